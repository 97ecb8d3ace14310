//! Each shortcut that is taken for speed, against the picture without it.

use bevy::{
    core_pipeline::prepass::DepthPrepass,
    mesh::Indices,
    pbr::RenderMaterialInstances,
    prelude::*,
    render::render_resource::{PipelineCache, PipelineDescriptor},
};
use bevy_material_fx::{Distortion, LengthUnit, prelude::*};

use crate::{figure::Figure, picture::*, props::*, studio::Studio};

crate::tests![
    triangles_behind_a_front_are_not_missed,
    triangles_behind_a_front_are_not_missed_on_a_running_figure,
    a_closed_mesh_that_a_cutter_only_nears_is_left_alone,
    hits_that_are_far_from_a_triangle_are_not_missed,
    laying_its_own_depth_changes_no_pixel,
    only_a_small_fields_shift_of_under_half_a_pixel_is_dropped,
];

/// With one more triangle, which has no area. One that spans the mesh stops any from being skipped.
fn with_an_edge(mut mesh: Mesh, spans_it: bool) -> Mesh {
    let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap();
    let apart =
        |index: &usize| Vec3::from(positions[*index]).distance(positions[0].into()).to_bits();
    let end = (0..positions.len()).max_by_key(apart).filter(|_| spans_it).unwrap_or(0) as u32;
    let indices = mesh.indices().unwrap().iter().map(|index| index as u32);
    mesh.insert_indices(Indices::U32(indices.chain([0, end, end]).collect()));
    mesh
}

/// Draws what `build` makes of the mesh with its shortcuts and without, and compares the pictures.
#[track_caller]
fn assert_same(studio: &mut Studio, mesh: &Mesh, what: &str, build: impl Fn(&mut Studio, Mesh)) {
    let [quick, whole] = [false, true].map(|spans_it| {
        studio.reset();
        build(studio, with_an_edge(mesh.clone(), spans_it));
        studio.shoot()
    });
    assert!(whole.count(is_lit) > 300, "{what}");
    assert_eq!(quick.differences(&whole), 0, "{what}");
}

fn triangles_behind_a_front_are_not_missed(studio: &mut Studio) {
    let shapes = [
        DissolveShape::sweep(vec3(1.0, 2.0, 0.0)),
        DissolveShape::growing_sphere(Vec3::X * 0.2),
        DissolveShape::shrinking_sphere(Vec3::X * 0.2),
    ];
    // Stretched, so that its longest edge in the world is not the mesh's.
    let place = at(-0.5, 0.0, 0.0).with_scale(vec3(4.0, 8.0, 3.0));
    for (shape, noise_amount) in shapes.iter().flat_map(|shape| [(shape, 0.0), (shape, 0.3)]) {
        let style = DissolveStyle {
            shape: DissolveShape { noise_amount, ..shape.clone() },
            ..bare_style()
        };
        let mesh = Sphere::new(0.2).mesh().uv(24, 24);
        assert_same(studio, &mesh, &format!("{:?}", style.shape.kind), |studio, mesh| {
            studio.shadow_wall();
            let model = studio.mesh(mesh, flat(GREEN), place);
            studio.insert(model, held(0.65, &style).with_seed(1));
        });
    }
}

fn triangles_behind_a_front_are_not_missed_on_a_running_figure(studio: &mut Studio) {
    let style = bare_shape(DissolveShape::sweep(Vec3::Y));
    studio.world().insert_resource(GlobalAmbientLight { brightness: 3000.0, ..default() });
    let figure = studio.figure(at(0.0, -1.9, 0.0).with_scale(Vec3::splat(2.0)));
    studio.insert(figure, held(0.6, &style));
    studio.play(0.2, 2);
    let quick = studio.shoot();

    let parts = studio.world().resource::<Figure>().meshes.clone();
    let originals = parts
        .each_ref()
        .map(|part| studio.world().resource::<Assets<Mesh>>().get(part).unwrap().clone());
    for part in &parts {
        studio.edit(part, |mesh| *mesh = with_an_edge(mesh.clone(), true));
    }
    let whole = studio.shoot();
    for (part, original) in parts.iter().zip(originals) {
        studio.edit(part, |mesh| *mesh = original);
    }
    assert!(whole.count(is_lit) > 300);
    assert_eq!(quick.differences(&whole), 0);
}

fn a_closed_mesh_that_a_cutter_only_nears_is_left_alone(studio: &mut Studio) {
    let [(closed, drawn_cut), (open, _)] = [36, 30].map(|corners| {
        studio.reset();
        // The last face is the bottom, which is not seen.
        let mut brick = Mesh::from(Cuboid::from_length(0.2));
        let indices = brick.indices().unwrap().iter().take(corners).map(|index| index as u32);
        brick.insert_indices(Indices::U32(indices.collect()));
        let brick = (Mesh3d(studio.add(brick)), MeshMaterial3d(studio.add(flat(GREEN))));
        let wall = studio.spawn((Cuttable::default(), ORIGIN, Visibility::default()));
        for index in 0..400 {
            let place = at((index % 20) as f32 * 0.2 - 1.9, (index / 20) as f32 * 0.2 - 1.9, 0.0);
            studio.spawn((brick.clone(), place, ChildOf(wall)));
        }
        studio.spawn((Cutter { softness: 0.6, ..Cutter::sphere(0.8) }, at(0.1, 0.2, 0.0)));
        let picture = studio.shoot();
        let drawn = studio.render_world().resource::<RenderMaterialInstances>().instances.values();
        (picture, drawn.filter(|used| used.asset_id != brick.1.id().untyped()).count())
    });
    assert!(closed.count(is_red) > 20 && closed.differences(&open) == 0);
    assert!((60..250).contains(&drawn_cut), "{drawn_cut}");
}

fn hits_that_are_far_from_a_triangle_are_not_missed(studio: &mut Studio) {
    let panel = Plane3d::new(Vec3::Z, Vec2::splat(0.9)).mesh().subdivisions(20).build();
    let meshes =
        [(Sphere::new(0.7).mesh().uv(48, 24), vec3(2.7, 1.9, 2.0)), (panel, Vec3::splat(2.0))];
    for (mesh, scale) in meshes {
        for mut look in [ForceFieldMaterial::classic(), ForceFieldMaterial::hex()] {
            // Nothing but the ripples moves.
            (look.noise.scroll, look.sparks.count) = (Vec3::ZERO, 0);
            (look.pattern.pulse, look.pattern.current) = (0.0, 0.0);
            assert_same(
                studio,
                &mesh,
                &format!("{scale} {:?}", look.pattern.kind),
                |studio, mesh| {
                    studio.checkered_backdrop();
                    let shield = studio.mesh(mesh, look.clone(), ORIGIN.with_scale(scale));
                    studio.settle();
                    for x in [-1.2, 0.9, 0.1, -0.4] {
                        studio.hit(shield, x, -0.6 * x, 1.0);
                        studio.step(0.125);
                    }
                },
            );
        }
    }
}

fn laying_its_own_depth_changes_no_pixel(studio: &mut Studio) {
    studio.shadow_wall();
    for (x, z) in [(-0.9, 0.5), (-0.3, 0.0), (-0.6, 1.0)] {
        let model = studio.mesh(
            Torus::new(0.3, 1.0),
            StandardMaterial::default(),
            at(x, x, z).looking_to(Vec3::ONE, Vec3::Y),
        );
        studio.insert(model, held(0.4, &default()));
    }
    for msaa in studio.sample_counts_with_depth() {
        studio.set_camera((msaa, DepthPrepass));
        let after_prepass = studio.shoot();
        studio.unset_camera::<DepthPrepass>();
        assert_eq!(studio.shoot().differences(&after_prepass), 0, "{msaa:?}");
    }
    let mut pipelines = studio.render_world().resource::<PipelineCache>().pipelines();
    assert!(pipelines.any(|pipeline| {
        matches!(&pipeline.descriptor, PipelineDescriptor::RenderPipelineDescriptor(it)
            if it.fragment.iter().any(|stage| stage.shader_defs.contains(&"LAYS_OWN_DEPTH".into())))
    }));
}

fn only_a_small_fields_shift_of_under_half_a_pixel_is_dropped(studio: &mut Studio) {
    studio.checkered_backdrop();
    let before = studio.shoot();
    // A world unit is 32 pixels. A hit's ring bends the scene further.
    for case @ (radius, pixels, is_hit, bends) in [
        (0.45, 0.45, false, false),
        (0.45, 0.55, false, true),
        (0.45, 0.45, true, true),
        (0.55, 0.45, false, true),
    ] {
        let distortion = Distortion { strength: pixels / 32.0, fringe: 0.0 };
        let mut look = ForceFieldMaterial { distortion, color: Color::BLACK, ..blank_field() };
        (look.ripple, look.unit) = (default(), LengthUnit::World);
        let shield = studio.mesh(ball(radius), look, ORIGIN);
        studio.settle();
        if is_hit {
            studio.hit(shield, 0.0, 0.0, radius);
        }
        assert_eq!(studio.shoot_after(0.1).differences(&before) > 0, bends, "{case:?}");
        studio.world().despawn(shield);
    }
}
