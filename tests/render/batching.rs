//! Meshes that share a draw must look as they do alone.

use bevy::{
    core_pipeline::core_3d::AlphaMask3d,
    prelude::*,
    render::material_bind_groups::material_uses_bindless_resources,
    render::{render_phase::ViewBinnedRenderPhases, renderer::RenderDevice},
};
use bevy_material_fx::{prelude::*, *};

use crate::{picture::*, props::*, studio::Studio};

crate::tests![
    each_mesh_keeps_its_own_base_and_style,
    bindless_bases_in_any_colours_share_a_draw,
    an_edit_shows_at_once_and_only_on_its_own_meshes,
    like_fields_bend_the_scene_as_they_do_apart,
];

/// All edge beyond the first holes, in one colour.
fn edged(color: Color) -> DissolveStyle {
    DissolveStyle { edge: Edge { width: 0.3, colors: vec![color], ..default() }, ..bare_style() }
}

fn cell(index: usize) -> Vec2 {
    Vec2::new((index % 4) as f32, (index / 4) as f32) - 1.5
}

/// One mesh, so that nothing but the material can keep their draws apart.
fn squares(studio: &mut Studio, bases: impl Iterator<Item = StandardMaterial>) -> Vec<Entity> {
    let mesh = Mesh3d(studio.add(Mesh::from(square(1.0))));
    let spawn = |(index, base)| {
        let material = MeshMaterial3d::<StandardMaterial>(studio.add(base));
        studio.spawn((mesh.clone(), material, Transform::from_translation(cell(index).extend(0.0))))
    };
    bases.enumerate().map(spawn).collect()
}

fn grey(index: usize) -> f32 {
    0.2 + 0.04 * index as f32
}

fn greys(alpha_mode: AlphaMode) -> impl Iterator<Item = StandardMaterial> {
    (0..16).map(move |index| StandardMaterial {
        alpha_mode,
        ..flat(LinearRgba::gray(grey(index)).into())
    })
}

#[track_caller]
fn assert_looks(picture: &Picture, edges: impl Fn(usize) -> Color) {
    for index in 0..16 {
        let share = |color: Vec3| {
            picture.share(|at| within(0.5)(at - cell(index)), |seen| seen.abs_diff_eq(color, 0.01))
        };
        assert!(share(Vec3::splat(grey(index))) > 0.2, "the base of {index}");
        assert!(share(edges(index).to_linear().to_vec3()) > 0.05, "the edge of {index}");
    }
}

fn each_mesh_keeps_its_own_base_and_style(studio: &mut Studio) {
    let edge = |index: usize| [RED, GREEN, BLUE][index % 3];
    for mode in [AlphaMode::Opaque, AlphaMode::AlphaToCoverage, AlphaMode::Blend] {
        studio.reset();
        for (index, entity) in squares(studio, greys(mode)).into_iter().enumerate() {
            studio.insert(entity, held(0.3, &edged(edge(index))));
        }
        assert_looks(&studio.shoot(), edge);
    }
}

fn bindless_bases_in_any_colours_share_a_draw(studio: &mut Studio) {
    let edge = |index: usize| Color::linear_rgb(1.0, grey(index), 0.0);
    for (index, entity) in squares(studio, greys(AlphaMode::Opaque)).into_iter().enumerate() {
        studio.insert(entity, held(0.3, &edged(edge(index))));
    }
    assert_looks(&studio.shoot(), edge);
    let world = studio.render_world();
    let is_bindless =
        material_uses_bindless_resources::<StandardMaterial>(world.resource::<RenderDevice>());
    let phases = world.resource::<ViewBinnedRenderPhases<AlphaMask3d>>().values();
    let draws: usize =
        phases.map(|phase| phase.multidrawable_meshes.len() + phase.batchable_meshes.len()).sum();
    assert_eq!(draws, if is_bindless { 1 } else { 16 });
}

fn an_edit_shows_at_once_and_only_on_its_own_meshes(studio: &mut Studio) {
    let styles = [RED, GREEN].map(|color| studio.add(edged(color)));
    for (index, entity) in squares(studio, greys(AlphaMode::Opaque)).into_iter().enumerate() {
        studio.insert(entity, Dissolve::at(0.3).with_seed(1).with_style(styles[index % 2].clone()));
    }
    studio.settle();
    for colors in [[BLUE, GREEN], [BLUE, BLUE], [GREEN, BLUE], [BLUE, RED]] {
        for (style, color) in styles.iter().zip(colors) {
            if studio.world().resource::<Assets<DissolveStyle>>().get(style) != Some(&edged(color))
            {
                studio.edit(style, |style| *style = edged(color));
            }
        }
        assert_looks(&studio.shoot_after(0.0), |index| colors[index % 2]);
    }
}

fn like_fields_bend_the_scene_as_they_do_apart(studio: &mut Studio) {
    studio.checkered_backdrop();
    let plain = studio.shoot();
    let lens = ForceFieldMaterial {
        distortion: Distortion { strength: 0.2, fringe: 0.0 },
        ..blank_field()
    };
    let (mesh, shared) = (Mesh3d(studio.add(ball(0.45))), MeshMaterial3d(studio.add(lens.clone())));
    let fields: Vec<_> = (0..16)
        .map(|index| Transform::from_translation(cell(index).extend(0.0)))
        .map(|place| studio.spawn((mesh.clone(), shared.clone(), place)))
        .collect();
    let together = studio.shoot();
    assert!(together.differences(&plain) > 1000);

    for field in fields {
        let own = MeshMaterial3d(studio.add(lens.clone()));
        studio.insert(field, own);
    }
    assert_eq!(studio.shoot().differences(&together), 0);
}
