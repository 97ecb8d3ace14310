//! Looks that are saved and loaded give the same picture, and the built-in ones do not strobe.

use bevy::{asset::AssetMetaCheck, prelude::*, render::render_resource::TextureFormat};
use bevy_material_fx::{IfExists, prelude::*};

use crate::{
    picture::*,
    props::*,
    studio::{Options, Studio},
};

crate::tests![a_saved_look_loads_to_the_same_picture, none_flashes_more_than_three_times_a_second];

fn a_saved_look_loads_to_the_same_picture(_: &mut Studio) {
    let folder = tempfile::tempdir().unwrap();
    let ramp =
        image(UVec2::splat(32), TextureFormat::Rgba8UnormSrgb, |uv| Color::srgb(uv.y, uv.x, 0.5));
    ramp.try_into_dynamic().unwrap().save(folder.path().join("a \"ramp\".png")).unwrap();
    let assets = AssetPlugin {
        file_path: folder.path().display().to_string(),
        meta_check: AssetMetaCheck::Never,
        ..default()
    };
    let studio = &mut Studio::new(Options { assets, ..default() });
    let ramp: Handle<Image> = studio.world().load_asset("a \"ramp\".png");
    studio.until(|studio| studio.world().resource::<Assets<Image>>().contains(&ramp));

    let style =
        DissolveStyle { shape: DissolveShape::texture(ramp.clone()), ..DissolveStyle::burn() };
    let mut field =
        ForceFieldMaterial { color: Color::hsl(100.0, 0.9, 0.6), ..ForceFieldMaterial::hex() };
    field.noise.map.image = Some(ramp);
    style.save(&folder.path().join("looks/ice.dissolve.ron"), IfExists::Fail).unwrap();
    field.save(&folder.path().join("looks/slime.force_field.ron"), IfExists::Fail).unwrap();

    studio.checkered_backdrop();
    let wall = studio.mesh(square(1.8), flat(RED), at(-1.0, 0.0, 0.0));
    studio.insert(wall, held(0.4, &style));
    let shield = studio.mesh(ball(0.9), field, at(1.0, 0.0, 0.0));
    let made = studio.shoot();
    assert!(made.count(is_red) > 50 && made.count(is_green) > 50);

    let style: Handle<DissolveStyle> = studio.world().load_asset("looks/ice.dissolve.ron");
    let field: Handle<ForceFieldMaterial> =
        studio.world().load_asset("looks/slime.force_field.ron");
    studio.insert(wall, Dissolve::at(0.4).with_seed(1).with_style(style));
    studio.insert(shield, MeshMaterial3d(field.clone()));
    studio.until(|studio| studio.world().resource::<Assets<ForceFieldMaterial>>().contains(&field));
    assert_eq!(studio.shoot().differences(&made), 0);
}

/// The most times in one second that any ninth of the picture brightens and dims again by a twentieth.
fn flashes_in_a_second(studio: &mut Studio) -> usize {
    let pictures: Vec<_> = (0..30).map(|_| studio.shoot_after(1.0 / 30.0)).collect();
    let ninths = (0..9).map(|index| vec2((index % 3 - 1) as f32, (index / 3 - 1) as f32));
    let counts = ninths.map(|middle| {
        let (mut turns, mut extreme, mut direction) = (0, None, 1.0);
        for picture in &pictures {
            let level =
                picture.mean(|at| within(0.5)(at - middle), |color| color.max_element().min(1.0));
            let gain = (level - *extreme.get_or_insert(level)) * direction;
            if gain < -0.05 {
                (turns, direction) = (turns + 1, -direction);
            }
            if !(-0.05..=0.0).contains(&gain) {
                extreme = Some(level);
            }
        }
        turns / 2
    });
    counts.max().unwrap()
}

fn none_flashes_more_than_three_times_a_second(studio: &mut Studio) {
    studio.retarget(UVec2::splat(48), TextureFormat::Rgba16Float);
    let model = studio.mesh(ball(1.6), flat(Color::srgb(0.3, 0.3, 0.3)), ORIGIN);
    for (name, _) in DissolveStyle::BUILT_IN {
        studio.insert(
            model,
            Dissolve::vanish(1.0).with_style(DissolveStyle::built_in(name).unwrap()),
        );
        studio.settle();
        assert!(flashes_in_a_second(studio) <= 3, "{name}");
    }
    studio.world().despawn(model);
    for (name, _) in ForceFieldMaterial::BUILT_IN {
        let shield = studio.mesh(ball(1.6), ForceFieldMaterial::built_in(name).unwrap(), ORIGIN);
        for health in [1.0, 0.05, 0.0] {
            studio.get::<ForceField>(shield).health = health;
            studio.settle();
            assert!(flashes_in_a_second(studio) <= 3, "{name} at {health}");
        }
        studio.world().despawn(shield);
    }
    let mut strobe = ForceFieldMaterial::hologram();
    (strobe.pattern.size, strobe.pattern.speed, strobe.pattern.intensity) = (4.0, 24.0, 2.0);
    studio.mesh(square(4.0), strobe, ORIGIN);
    studio.settle();
    assert!(flashes_in_a_second(studio) > 3, "the measure sees a strobe");
}
