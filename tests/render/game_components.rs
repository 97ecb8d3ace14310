//! A mesh's tag, bounds, visibility and lightmap stay the game's while it has an effect.

use bevy::{
    camera::{primitives::Aabb, visibility::NoCpuCulling},
    mesh::MeshTag,
    prelude::*,
};
use bevy_material_fx::{prelude::*, *};

use crate::{game_materials::Tagged, picture::*, props::*, studio::Studio};

crate::tests![
    a_shader_reads_its_own_tag_throughout,
    no_component_of_the_games_is_changed_or_marked,
    what_is_displaced_into_view_is_drawn,
    a_mesh_that_only_the_gpu_culls_vanishes_and_returns,
    each_mesh_keeps_its_own_lightmap,
    a_material_that_is_marked_late_does_not_blink,
];

fn a_shader_reads_its_own_tag_throughout(studio: &mut Studio) {
    let tile = studio.mesh(square(4.0), Tagged {}, ORIGIN);
    studio.insert(tile, MeshTag::new(2));
    let whole = studio.shoot();
    assert_eq!(whole.share(anywhere, is_green), 1.0);
    studio.insert(tile, Cuttable::default());
    assert_eq!(studio.shoot().differences(&whole), 0);
    studio.insert(tile, Dissolve::warm_up());
    assert_eq!(studio.shoot().differences(&whole), 0);

    studio.insert(tile, held(0.5, &bare_style()));
    assert_near(studio.shoot().share(anywhere, is_green), 0.5, 0.06, "half gone");
    studio.insert(tile, MeshTag::new(1));
    assert_near(studio.shoot_after(0.0).share(anywhere, is_red), 0.5, 0.06, "a new tag");
    studio.entity(tile).remove::<MeshTag>();
    assert_eq!(studio.shoot_after(0.0).count(is_lit), 0, "no tag");
    studio.entity(tile).remove::<Dissolve>().insert(MeshTag::new(4));
    assert_eq!(studio.shoot_after(0.0).share(anywhere, is_blue), 1.0);
}

fn no_component_of_the_games_is_changed_or_marked(studio: &mut Studio) {
    let model = studio.mesh(square(2.0), flat(GREEN), at(-1.0, 0.0, 0.0));
    let mut look = ForceFieldMaterial::plasma();
    look.noise.bake.seed = 77;
    let field = studio.mesh(ball(0.9), look, at(1.0, 0.0, 0.0));
    studio.play(0.0, 2);
    let bounds = Aabb::from_min_max(Vec3::splat(-7.0), Vec3::splat(9.0));
    [model, field].into_iter().for_each(|entity| studio.insert(entity, (bounds, MeshTag::new(5))));
    let state = |studio: &mut Studio| {
        [model, field].map(|entity| {
            let entity = studio.entity(entity);
            let changed = [
                entity.get_change_ticks::<Aabb>(),
                entity.get_change_ticks::<Mesh3d>(),
                entity.get_change_ticks::<MeshTag>(),
                entity.get_change_ticks::<InheritedVisibility>(),
                entity.get_change_ticks::<MeshMaterial3d<StandardMaterial>>(),
            ];
            let values = (
                entity.get::<Aabb>(),
                entity.get::<MeshTag>(),
                entity.get::<InheritedVisibility>(),
            );
            format!("{values:?} {changed:?}")
        })
    };
    let before = state(studio);

    let mut style = DissolveStyle { ember_layers: vec![], ..DissolveStyle::teleport() };
    style.embers.lifetime = 0.2;
    studio.insert(model, Dissolve::vanish(0.4).with_style(style));
    studio.get::<ForceField>(field).raised = false;
    assert!(studio.shoot().count(is_lit) > 4000);
    for _ in 0..8 {
        studio.step(0.1);
        assert_eq!(state(studio), before);
    }
    assert_eq!((studio.picture().count(is_lit), studio.drawn()), (0, 0));
    studio.entity(model).remove::<Dissolve>();
    assert!(studio.shoot_after(0.0).count(is_green) > 4000);
    assert_eq!(state(studio), before);
}

fn what_is_displaced_into_view_is_drawn(studio: &mut Studio) {
    let displacement = Displacement { reach: 0.5, offset: Vec3::Y * 3.0, scatter: 0.0 };
    let style = DissolveStyle { displacement, unit: LengthUnit::World, ..bare_style() };
    let sheet = || Plane3d::new(Vec3::Z, Vec2::splat(0.5)).mesh().subdivisions(30);
    let below = at(0.0, -3.0, 0.0);
    let model = studio.mesh(sheet(), flat(GREEN), below);
    studio.insert(model, held(0.5, &style));
    assert!(studio.shoot().count(is_green) > 100, "a dissolve");

    studio.reset();
    studio.mesh(sheet(), DissolveMaterial { base: flat(GREEN), style, progress: 0.5 }, below);
    assert!(studio.shoot().count(is_green) > 100, "a dissolve material");

    studio.reset();
    let ripple = Ripple { displacement: 2.0, width: 3.0, ..default() };
    let look = ForceFieldMaterial { ripple, base_glow: 1.0, ..blank_field() };
    let field = studio.mesh(ball(0.5), look, below);
    assert_eq!(studio.shoot().count(is_lit), 0);
    studio.world().trigger(ForceFieldHit::new(field, Vec3::Y * -2.5));
    assert!(studio.shoot_after(0.05).count(is_lit) > 100, "a ripple");
}

fn a_mesh_that_only_the_gpu_culls_vanishes_and_returns(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(wall, (NoCpuCulling, held(0.5, &bare_style())));
    assert_near(studio.shoot().share(anywhere, is_green), 0.5, 0.06, "half gone");
    studio.get::<Dissolve>(wall).set_progress(1.0);
    assert_eq!((studio.shoot().count(is_lit), studio.drawn()), (0, 0));
    studio.entity(wall).remove::<Dissolve>();
    assert_eq!(studio.shoot_after(0.0).share(anywhere, is_green), 1.0);
}

fn each_mesh_keeps_its_own_lightmap(studio: &mut Studio) {
    let room = studio.lightmapped_tiles(ORIGIN);
    let whole = studio.shoot();
    assert!(whole.at_place(-1.0, -1.0).distance(whole.at_place(1.0, 1.0)) > 0.1);
    studio.insert(room, held(0.002, &bare_style()));
    assert!(studio.shoot().differences(&whole) < 150);
    studio.entity(room).remove::<Dissolve>().insert(Cuttable::new(bare_style()));
    studio.spawn((Cutter::plane(), at(0.0, 1.0, 0.0)));
    studio.until(|studio| !is_lit(studio.picture().at_place(0.0, 1.4)));
    let change = studio.shoot().minus(&whole);
    assert_eq!(change.share(|at| at.y < 0.5, |apart| apart.max_element() > 1.0), 0.0);
}

/// Has `mark_late` mark this entity's material.
#[derive(Component)]
struct MarkedLate;

pub fn plugin(app: &mut App) {
    let mark_late =
        |mut materials: Query<&mut MeshMaterial3d<StandardMaterial>, With<MarkedLate>>| {
            materials.iter_mut().for_each(|mut material| material.set_changed());
        };
    app.add_systems(Last, mark_late);
}

fn a_material_that_is_marked_late_does_not_blink(studio: &mut Studio) {
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.insert(wall, held(0.5, &default()));
    let before = studio.shoot();
    studio.insert(wall, MarkedLate);
    for _ in 0..3 {
        assert_eq!(studio.shoot_after(0.0).differences(&before), 0);
    }
}
