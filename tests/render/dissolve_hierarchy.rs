//! What `Dissolve` does to a hierarchy and its assets, and what it leaves alone.

use std::collections::HashSet;

use std::sync::Arc;

use bevy::{
    mesh::MeshTag, pbr::PreparedMaterial, pbr::RenderMeshInstances, prelude::*,
    render::erased_render_asset::ErasedRenderAssets,
};
use bevy_material_fx::prelude::*;

use crate::{custom_material::Unregistered, log, picture::*, props::*, studio::Studio};

crate::tests![
    it_covers_late_children_and_respects_nesting,
    each_entity_has_its_own_progress_and_keeps_its_tag,
    a_crowd_shares_one_asset_that_is_never_edited,
    edits_and_replacements_show_at_once_and_survive,
    cloning_reparenting_and_despawning_are_safe,
    a_vanished_entity_costs_no_draw_and_can_return,
    an_unsupported_material_warns_once_and_is_hidden_at_the_end,
    it_drives_a_dissolve_material,
    it_starts_on_a_pooled_entity_once_that_is_enabled,
    many_cycles_leak_nothing,
];

/// Four squares in a row, which share a mesh and a material.
fn row_of_squares(studio: &mut Studio) -> [Entity; 4] {
    let shared =
        (Mesh3d(studio.add(Mesh::from(square(1.0)))), MeshMaterial3d(studio.add(flat(GREEN))));
    [-1.5, -0.5, 0.5, 1.5].map(|x| studio.spawn((shared.clone(), at(x, 0.0, 0.0))))
}

#[track_caller]
fn assert_gone(picture: &Picture, expected: [f32; 4]) {
    let found = [-1.5, -0.5, 0.5, 1.5]
        .map(|x| 1.0 - picture.share(|at| within(0.5)(at - Vec2::X * x), is_lit));
    assert!(
        Vec4::from(found).abs_diff_eq(expected.into(), 0.07),
        "gone: {found:?}, expected {expected:?}"
    );
}

fn root(studio: &mut Studio, dissolve: Dissolve) -> Entity {
    studio.spawn((ORIGIN, Visibility::default(), dissolve))
}

fn dithered(progress: f32) -> Dissolve {
    held(progress, &DissolveStyle::fade())
}

fn it_covers_late_children_and_respects_nesting(studio: &mut Studio) {
    let [plain, exempt, nested, late] = row_of_squares(studio);
    let outer = root(studio, dithered(0.5));
    let group = studio.spawn((ORIGIN, Visibility::default(), NoDissolve, ChildOf(outer)));
    studio.insert(plain, ChildOf(outer));
    studio.insert(exempt, ChildOf(group));
    studio.insert(nested, (ChildOf(outer), dithered(0.2)));
    assert_gone(&studio.shoot(), [0.5, 0.0, 0.2, 0.0]);
    studio.insert(late, ChildOf(outer));
    assert_gone(&studio.shoot_after(0.0), [0.5, 0.0, 0.2, 0.5]);
    studio.get::<Dissolve>(outer).set_progress(1.0);
    assert_gone(&studio.shoot_after(0.0), [1.0, 0.0, 0.2, 1.0]);
    studio.entity(nested).remove::<Dissolve>();
    studio.entity(group).remove::<NoDissolve>();
    assert_gone(&studio.shoot_after(0.0), [1.0; 4]);
    studio.entity(outer).remove::<Dissolve>();
    assert_gone(&studio.shoot_after(0.0), [0.0; 4]);
}

fn each_entity_has_its_own_progress_and_keeps_its_tag(studio: &mut Studio) {
    studio.shadow_wall();
    let lit = studio.shoot().at(100, 64).x;
    let material = MeshMaterial3d(studio.add(flat(GREEN)));
    let mesh = Mesh3d(studio.add(Mesh::from(Rectangle::new(2.0, 0.125))));
    // A hundred bars, of which 32 fit the view.
    let progress = |index: usize| (index * 37 % 100) as f32 / 100.0;
    let height = |index: usize| index as f32 * 0.125 - 1.9375;
    let style = bare_shape(DissolveShape::sweep(Vec3::X));
    let bars: Vec<_> = (0..100)
        .map(|index| studio.spawn((mesh.clone(), material.clone(), at(-1.0, height(index), 0.0))))
        .collect();
    studio.insert(bars[3], MeshTag::new(77));
    bars.iter()
        .enumerate()
        .for_each(|(index, &bar)| studio.insert(bar, held(progress(index), &style)));
    let picture = studio.shoot();
    for index in 0..32 {
        let on_bar = |at: Vec2| (at.y - height(index)).abs() < 0.03;
        assert_near(
            picture.share(|at| on_bar(at) && at.x < 0.0, is_green),
            1.0 - progress(index),
            0.03,
            index,
        );
        assert_near(
            picture.share(|at| on_bar(at) && at.x > 0.0, |color| color.x > lit / 2.0),
            progress(index),
            0.05,
            index,
        );
    }

    studio.insert(bars[4], MeshTag::new(5));
    assert_eq!(
        studio.shoot_after(0.0).differences(&picture),
        0,
        "a tag set half-way does not disturb it"
    );
    bars.iter().for_each(|&bar| _ = studio.entity(bar).remove::<Dissolve>());
    studio.step(0.0);
    let tags =
        [3, 4, 5].map(|index| studio.entity(bars[index]).get::<MeshTag>().map(|tag| tag.value));
    assert_eq!(tags, [Some(77), Some(5), None]);
    assert!(bars.iter().all(|&bar| studio.entity(bar).get() == Some(&material)));
}

fn a_crowd_shares_one_asset_that_is_never_edited(studio: &mut Studio) {
    let shared =
        (Mesh3d(studio.add(Mesh::from(square(0.04)))), MeshMaterial3d(studio.add(flat(GREEN))));
    studio.play(0.0, 8);
    let before = (studio.prepared_materials(), studio.count::<DissolveStyle>());
    let crowd: Vec<_> = (0..10_000)
        .map(|index| {
            let place =
                at((index % 100) as f32 * 0.04 - 1.98, (index / 100) as f32 * 0.04 - 1.98, 0.0);
            studio.spawn((
                shared.clone(),
                place,
                Dissolve::vanish(1.0).with_style(DissolveStyle::fade()),
            ))
        })
        .collect();
    studio.settle();
    assert_eq!(
        (studio.prepared_materials(), studio.count::<DissolveStyle>()),
        (before.0 + 1, before.1 + 1)
    );

    let prepared = |studio: &mut Studio| {
        let all = studio.render_world().resource::<ErasedRenderAssets<PreparedMaterial>>().iter();
        all.map(|(_, material)| material.properties.clone()).collect::<Vec<_>>()
    };
    let at_first = prepared(studio);
    studio.play(0.5, 5);
    assert!(prepared(studio).iter().all(|now| at_first.iter().any(|then| Arc::ptr_eq(now, then))));
    assert_near(studio.picture().share(anywhere, is_green), 0.5, 0.05, "half-way");
    crowd.iter().for_each(|&entity| _ = studio.entity(entity).remove::<Dissolve>());
    studio.play(0.0, 8);
    assert_eq!((studio.prepared_materials(), studio.count::<DissolveStyle>()), before);
}

fn edits_and_replacements_show_at_once_and_survive(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let source = studio.get::<MeshMaterial3d<StandardMaterial>>(wall).0.clone();
    let style = studio.add(bare_shape(DissolveShape::sweep(Vec3::X)));
    studio.insert(wall, Dissolve::at(0.5).with_style(style.clone()));
    let halves = |picture: Picture| [-1.0, 1.0].map(|x| picture.at_place(x, 0.0));
    assert_eq!(halves(studio.shoot()), [Vec3::ZERO, Vec3::Y]);

    studio.edit(&source, |material| material.base_color = RED);
    assert_eq!(halves(studio.shoot_after(0.0)), [Vec3::ZERO, Vec3::X]);
    studio.edit(&style, |style| style.shape.direction = Vec3::NEG_X);
    assert_eq!(halves(studio.shoot_after(0.0)), [Vec3::X, Vec3::ZERO]);
    studio.edit(&style, |style| style.noise.bake.seed = 4242);
    assert_eq!(
        halves(studio.shoot_after(0.0)),
        [Vec3::X, Vec3::ZERO],
        "it stays while the new noise bakes"
    );
    studio.edit(&style, |style| style.noise.bake.seed = 0);
    let replacement = MeshMaterial3d(studio.add(flat(BLUE)));
    studio.insert(wall, replacement.clone());
    for _ in 0..4 {
        assert_eq!(halves(studio.shoot_after(0.0)), [Vec3::Z, Vec3::ZERO]);
    }
    studio.entity(wall).remove::<Dissolve>();
    assert_eq!(halves(studio.shoot_after(0.0)), [Vec3::Z; 2]);
    assert_eq!(studio.entity(wall).get(), Some(&replacement));
}

fn cloning_reparenting_and_despawning_are_safe(studio: &mut Studio) {
    let [original, moved, orphan, doomed] = row_of_squares(studio);
    let (first, second) = (root(studio, dithered(0.3)), root(studio, dithered(0.7)));
    studio.insert(original, (MeshTag::new(9), dithered(0.5)));
    studio.entity(first).add_children(&[moved, orphan, doomed]);
    assert_gone(&studio.shoot(), [0.5, 0.3, 0.3, 0.3]);

    studio.insert(moved, ChildOf(second));
    studio.entity(orphan).remove::<ChildOf>();
    studio.world().despawn(first);
    let clone = studio.entity(original).clone_and_spawn();
    studio.insert(clone, at(1.5, 0.0, 0.0));
    studio.get::<Dissolve>(clone).set_progress(0.2);
    assert_gone(&studio.shoot_after(0.0), [0.5, 0.7, 0.0, 0.2]);
    studio.entity(clone).remove::<Dissolve>();
    assert_gone(&studio.shoot_after(0.0), [0.5, 0.7, 0.0, 0.0]);
    assert_eq!(studio.get::<MeshTag>(clone).value, 9);
}

fn a_vanished_entity_costs_no_draw_and_can_return(studio: &mut Studio) {
    let [parent, child, ..] = row_of_squares(studio);
    studio.insert(child, (ChildOf(parent), at(1.0, 0.0, 0.0), NoDissolve));
    studio.insert(parent, Dissolve::vanish(1.0).with_style(DissolveStyle::fade()));
    studio.settle();
    assert_gone(&studio.shoot_after(1.5), [1.0, 0.0, 0.0, 0.0]);
    assert_eq!((studio.drawn(), *studio.get::<Visibility>(parent)), (3, Visibility::Inherited));

    studio.insert(parent, Visibility::Hidden);
    assert_gone(&studio.shoot_after(0.0), [1.0, 1.0, 0.0, 0.0]);
    studio.insert(parent, Visibility::Inherited);
    studio.get::<Dissolve>(parent).reverse();
    assert_gone(&studio.shoot_after(0.5), [0.5, 0.0, 0.0, 0.0]);
    assert_gone(&studio.shoot_after(0.6), [0.0; 4]);
    assert_gone(&studio.shoot_after(0.0), [0.0; 4]);
    assert!(
        !studio.entity(parent).contains::<Dissolve>()
            && !studio.entity(parent).contains::<MeshTag>()
    );
}

fn an_unsupported_material_warns_once_and_is_hidden_at_the_end(studio: &mut Studio) {
    let parent = root(studio, dithered(0.5));
    let odd = studio.mesh(square(1.0), Unregistered::default(), at(-1.5, 0.0, 0.0));
    studio.insert(odd, (Name::new("Cape"), ChildOf(parent)));
    assert_gone(&studio.shoot(), [0.0, 1.0, 1.0, 1.0]);
    studio.insert(parent, dithered(1.0));
    assert_gone(&studio.shoot(), [1.0; 4]);
    log::expect_warning(&["Cape", "DissolvePlugin::<Unregistered>", "NoDissolve"]);
}

fn it_drives_a_dissolve_material(studio: &mut Studio) {
    let own = DissolveMaterial { base: flat(GREEN), style: DissolveStyle::fade(), progress: 0.2 };
    let wall = studio.mesh(square(1.0), own, at(-1.5, 0.0, 0.0));
    studio.insert(wall, Dissolve::at(0.7));
    assert_gone(&studio.shoot(), [0.7, 1.0, 1.0, 1.0]);
    studio.entity(wall).remove::<Dissolve>();
    assert_gone(&studio.shoot_after(0.0), [0.2, 1.0, 1.0, 1.0]);
}

fn many_cycles_leak_nothing(studio: &mut Studio) {
    studio.retarget(UVec2::splat(8), bevy::render::render_resource::TextureFormat::Rgba16Float);
    let mesh = Mesh3d(studio.add(Mesh::from(square(0.1))));
    let census = |studio: &mut Studio| {
        studio.until(|studio| {
            studio.step(0.5);
            studio.world().query::<&Mesh3d>().iter(studio.app.world()).count() == 0
        });
        studio.play(0.0, 10);
        let assets = [
            studio.prepared_materials(),
            studio.count::<DissolveStyle>(),
            studio.count::<StandardMaterial>(),
            studio.count::<Mesh>(),
            studio.count::<Image>(),
        ];
        (assets, studio.world().query::<Entity>().iter(studio.app.world()).count())
    };
    // Bakes are kept, so they must not arrive between two counts.
    let warm_ups = [default(), DissolveStyle::burn()].map(|style| {
        let model = studio.mesh(square(1.0), flat(RED), ORIGIN);
        studio.insert(model, Dissolve::warm_up().with_style(style));
        model
    });
    studio.settle();
    warm_ups.into_iter().for_each(|model| _ = studio.world().despawn(model));
    let (mut censuses, mut rows) = (Vec::new(), HashSet::new());
    // 400 at a time, 10,000 in all, over 2,000 frames.
    for wave in 0..25 {
        let materials = [RED, GREEN, BLUE].map(|color| MeshMaterial3d(studio.add(flat(color))));
        for (index, material) in materials.into_iter().cycle().take(400).enumerate() {
            let mut style = if index % 50 == 0 { DissolveStyle::burn() } else { default() };
            style.edge.width = wave as f32 / 100.0;
            studio.spawn((
                mesh.clone(),
                material,
                Dissolve::vanish(1.0).with_style(style).then_despawn(),
            ));
        }
        studio.play(0.5, 40);
        let meshes = studio
            .world()
            .query_filtered::<Entity, With<Mesh3d>>()
            .iter(studio.app.world())
            .collect::<Vec<_>>();
        let drawn = studio.render_world().resource::<RenderMeshInstances>();
        rows.extend(
            meshes
                .iter()
                .filter_map(|&mesh| Some(drawn.render_mesh_queue_data(mesh.into())?.tag())),
        );
        studio.play(0.5, 30);
        censuses.push(census(studio));
    }
    assert!(censuses.iter().all(|census| *census == censuses[0]), "{censuses:?}");
    assert!(rows.len() >= 400 && rows.len() < 500, "{} rows were used", rows.len());
}

fn it_starts_on_a_pooled_entity_once_that_is_enabled(studio: &mut Studio) {
    use bevy::ecs::entity_disabling::Disabled;

    let [pooled, ..] = row_of_squares(studio);
    studio.settle();
    studio.insert(pooled, (Disabled, dithered(0.5)));
    studio.settle();
    studio.entity(pooled).remove::<Disabled>();
    assert_gone(&studio.shoot(), [0.5, 0.0, 0.0, 0.0]);
}
