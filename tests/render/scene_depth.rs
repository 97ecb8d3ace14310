//! Where fields get the scene's depth and colour from, and when those are copied.

use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    core_pipeline::prepass::DepthPrepass,
    diagnostic::DiagnosticsStore,
    prelude::*,
    render::{
        diagnostic::RenderDiagnosticsPlugin, render_resource::TextureFormat,
        sync_world::RenderEntity,
    },
};
use bevy_material_fx::{prelude::*, *};

use crate::{
    game_materials::Outline,
    picture::*,
    props::*,
    studio::{Options, Studio},
};

crate::tests![
    the_picture_is_the_same_with_and_without_a_prepass,
    a_solid_that_skips_the_prepass_still_touches,
    contact_glow_stays_in_place_in_a_split_screen,
    an_upscalers_resolution_is_followed,
    copies_are_made_only_while_a_field_needs_them,
];

/// A dome on a chequered floor, with a post through it and another in front.
fn dome(studio: &mut Studio) -> Entity {
    studio.set_camera((
        perspective(4.0, 8.0),
        at(0.0, -5.0, 4.0).looking_at(Vec3::Z * -2.5, Vec3::Z),
    ));
    studio.backdrop(|uv| Color::linear_rgb((uv.x * 9.0).fract(), (uv.y * 9.0).fract(), 0.0));
    for y in [-1.4, -2.5] {
        studio.mesh(Cuboid::new(0.3, 0.3, 4.0), flat(RED), at(y * 0.2, y, -2.0));
    }
    let contact = Contact { width: 0.4, intensity: 4.0, ..default() };
    let look = ForceFieldMaterial { color: BLUE, contact, ..ForceFieldMaterial::classic() };
    studio.mesh(ball(1.5), look, at(0.0, 0.0, -3.0))
}

/// Brighter than the rim can be.
fn contact(picture: &Picture) -> usize {
    picture.count(|color| color.z > 1.8)
}

fn the_picture_is_the_same_with_and_without_a_prepass(studio: &mut Studio) {
    for msaa in studio.sample_counts_with_depth() {
        studio.reset();
        dome(studio);
        studio.set_camera(msaa);
        let without = studio.shoot();
        assert!(
            contact(&without) > 100 && !studio.entity(studio.camera).contains::<DepthPrepass>()
        );
        studio.set_camera(DepthPrepass);
        assert_eq!(studio.shoot().differences(&without), 0, "{msaa:?}");
        // From the very first frame, now that the pipelines exist.
        for _ in 0..2 {
            studio.unset_camera::<DepthPrepass>();
            assert_eq!(studio.shoot_after(0.0).differences(&without), 0, "{msaa:?}");
            studio.set_camera(DepthPrepass);
            assert_eq!(studio.shoot_after(0.0).differences(&without), 0, "{msaa:?}");
        }
    }
}

fn a_solid_that_skips_the_prepass_still_touches(studio: &mut Studio) {
    studio.set_camera(DepthPrepass);
    let slope = ORIGIN.looking_to(Vec3::new(0.0, 1.0, 1.0), Vec3::Y);
    studio.mesh(square(8.0), Outline {}, slope);
    studio.mesh(
        square(4.0),
        ForceFieldMaterial { color: GREEN, contact: default(), ..blank_field() },
        ORIGIN,
    );
    assert!(studio.shoot().count(|color| color.y > 0.5) > 200);
}

fn contact_glow_stays_in_place_in_a_split_screen(studio: &mut Studio) {
    dome(studio);
    let alone = studio.shoot();
    studio.retarget(UVec2::new(300, 200), TextureFormat::Rgba16Float);
    let corner = UVec2::new(150, 40);
    studio.get::<Camera>(studio.camera).viewport =
        Some(Viewport { physical_position: corner, physical_size: alone.size, ..default() });
    let apart = studio.shoot().cropped(corner, alone.size).minus(&alone);
    assert!(contact(&alone) > 100 && apart.count(|apart| apart.max_element() > 12.0) < 20);
}

/// DLSS draws the main pass in a corner of the target.
fn an_upscalers_resolution_is_followed(studio: &mut Studio) {
    dome(studio);
    let native = studio.shoot();
    studio.retarget(native.size * 2, TextureFormat::Rgba16Float);
    let view = studio.entity(studio.camera).get::<RenderEntity>().unwrap().id();
    studio.render_world().entity_mut(view).insert(MainPassResolutionOverride(native.size));
    let picture = studio.shoot();
    assert!(contact(&native) > 100 && picture.count(is_lit) < 128 * 128);
    assert!(picture.cropped(UVec2::ZERO, native.size).differences(&native) < 10);
}

fn copies_are_made_only_while_a_field_needs_them(_: &mut Studio) {
    let plugins = |app: &mut App| _ = app.add_plugins(RenderDiagnosticsPlugin);
    let studio = &mut Studio::new(Options { plugins, ..default() });
    let passes = |studio: &mut Studio| {
        studio.settle();
        studio
            .world()
            .resource_mut::<DiagnosticsStore>()
            .iter_mut()
            .for_each(|each| each.clear_history());
        studio.settle();
        let store = studio.world().resource::<DiagnosticsStore>();
        ["material_fx_depth_copy", "material_fx_distortion"].map(|pass| {
            store.iter().any(|each| each.path().as_str().contains(pass) && each.history_len() > 0)
        })
    };
    assert_eq!(passes(studio), [false, false]);
    let field = dome(studio);
    assert_eq!(passes(studio), [true, true]);
    studio.set_camera(DepthPrepass);
    assert_eq!(passes(studio), [false, true], "the game's prepass is read");
    studio.unset_camera::<DepthPrepass>();

    let changes: [(fn(&mut EntityWorldMut), _); 2] = [
        (|field| _ = field.insert(ForceField::lowered()), "lowered"),
        (|field| _ = field.insert((ForceField::default(), at(99.0, 0.0, 0.0))), "out of view"),
    ];
    for (change, what) in changes {
        change(&mut studio.entity(field));
        assert_eq!(passes(studio), [false, false], "{what}");
    }
    let still = Distortion { strength: 0.0, ..default() };
    studio.mesh(ball(1.0), blank_field(), at(0.0, 0.0, -3.0));
    assert_eq!(passes(studio), [false, false]);
    studio.mesh(
        ball(1.0),
        ForceFieldMaterial { distortion: still, ..default() },
        at(0.0, 0.0, -3.0),
    );
    assert_eq!(passes(studio), [true, false]);
}
