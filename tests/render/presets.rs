//! Looks that are saved and loaded give the same picture.

use bevy::{asset::AssetMetaCheck, prelude::*, render::render_resource::TextureFormat};
use bevy_material_fx::{IfExists, prelude::*};

use crate::{
    picture::*,
    props::*,
    studio::{Options, Studio},
};

crate::tests![a_saved_look_loads_to_the_same_picture];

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
