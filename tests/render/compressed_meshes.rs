//! Bevy can pack a mesh's attributes into 16 bits. No effect may show that it has.

use bevy::{prelude::*, render::render_resource::TextureFormat};
use bevy_material_fx::prelude::*;

use crate::{picture::*, props::*, studio::Studio};

crate::tests![every_effect_looks_as_it_does_on_the_plain_mesh];

fn every_effect_looks_as_it_does_on_the_plain_mesh(studio: &mut Studio) {
    let mut plain = Mesh::from(Cuboid::new(1.6, 2.2, 0.8)).translated_by(Vec3::X * 0.3);
    let uvs: Vec<_> = (0..24).map(|vertex| [0.2 + 0.1 * (vertex % 4) as f32, 0.5]).collect();
    plain.insert_attribute(Mesh::ATTRIBUTE_UV_0, uvs);
    let mut packed = plain.clone();
    packed.compress_positions().unwrap().compress_normals().unwrap().compress_uv0().unwrap();

    let ramp = studio.add(image(UVec2::new(64, 1), TextureFormat::Rgba8Unorm, |uv| {
        LinearRgba::gray(uv.x).into()
    }));
    let mut worn = ForceFieldMaterial::hex();
    (worn.noise.map.image, worn.damage.thinning) = (Some(ramp), 1.0);
    (worn.noise.scroll, worn.pattern.speed, worn.damage.flicker) = (Vec3::ZERO, 0.0, 0.0);
    let half_health = ForceField { health: 0.5, ..default() };
    // Eddies follow the clock, which differs between the two runs.
    let mut burn = DissolveStyle { ember_layers: vec![], ..DissolveStyle::burn() };
    burn.embers.curl = 0.0;
    let burn = Dissolve::vanish(2.0).with_style(burn).with_seed(1);

    for effect in ["dissolve", "field", "skin"] {
        let [(expected, ray), (found, packed_ray)] = [&plain, &packed].map(|mesh| {
            studio.reset();
            let place = ORIGIN.with_rotation(Quat::from_euler(EulerRot::XYZ, 0.4, 0.6, 0.0));
            let model = match effect {
                "field" => studio.mesh(mesh.clone(), worn.clone(), place),
                _ => studio.mesh(mesh.clone(), flat(GREEN), place),
            };
            match effect {
                "dissolve" => studio.insert(model, burn.clone()),
                "field" => studio.insert(model, half_health.clone()),
                _ => {
                    studio.insert(model, (ForceFieldShell::skin(worn.clone()), half_health.clone()))
                }
            }
            studio.settle();
            studio.play(1.0, 10);
            (studio.shoot(), studio.cast(Vec2::new(0.4, 0.2)).map(|hit| hit.distance))
        });
        let (area, wrong) = (
            expected.count(is_lit),
            found.minus(&expected).count(|apart| apart.max_element() > 12.0),
        );
        assert!(area > 1000 && wrong < area / 100, "{effect}: {wrong} of {area} differ");
        assert_eq!(ray.is_some(), effect != "dissolve");
        assert_near(packed_ray.unwrap_or(0.0), ray.unwrap_or(0.0), 1e-3, effect);
    }
}
