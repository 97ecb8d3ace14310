//! Bevy's mesh picking passes through holes.

use bevy::{camera::NormalizedRenderTarget, prelude::*, window::PrimaryWindow};
use bevy_material_fx::prelude::*;
use bevy_picking::{
    InteractionPlugin, Pickable, PickingPlugin,
    hover::HoverMap,
    mesh_picking::MeshPickingPlugin,
    pointer::{Location, PointerId, PointerLocation},
};

use crate::{
    picture::assert_near,
    props::*,
    studio::{Options, Studio},
};

crate::tests![clicks_pass_through_holes_and_land_on_caps];

fn clicks_pass_through_holes_and_land_on_caps(_: &mut Studio) {
    let plugins =
        |app: &mut App| _ = app.add_plugins((PickingPlugin, InteractionPlugin, MeshPickingPlugin));
    let studio = &mut Studio::new(Options { plugins, ..default() });
    // Bevy picks nothing without one.
    studio.spawn((Window::default(), PrimaryWindow));
    let behind = studio.mesh(square(4.0), flat(BLUE), at(0.0, 0.0, -3.0));
    // One mesh of two walls. A hole goes through the first, and on the right half-way into the second.
    let mut house = Mesh::from(Cuboid::new(4.0, 4.0, 0.2));
    house
        .merge(&Mesh::from(Cuboid::new(2.0, 4.0, 1.0)).translated_by(Vec3::new(1.0, 0.0, -1.5)))
        .unwrap();
    let house = studio.mesh(house, flat(GREEN), ORIGIN);
    let mut style = bare_style();
    style.interior.capped = true;
    studio.insert(house, Cuttable::new(style));
    for (size, place) in
        [(Vec3::new(3.0, 2.0, 1.0), ORIGIN), (Vec3::new(3.0, 1.0, 3.0), at(0.0, 0.5, 0.0))]
    {
        studio.spawn((Cutter { softness: 0.0, ..Cutter::cuboid(size) }, place));
    }
    let id = PointerId::Custom(default());
    let pointer = studio.spawn(id);

    for has_pickable in [false, true] {
        if has_pickable {
            studio.insert(house, Pickable::default());
        }
        for (x, y, expected, z) in [
            (1.0, 1.5, house, 0.1),
            (-1.0, 0.0, behind, -3.0),
            (1.0, -0.5, house, -1.0),
            (1.0, 0.5, house, -1.5),
        ] {
            let target = NormalizedRenderTarget::Image(studio.target.clone().into());
            let position = (Vec2::new(x, -y) / 4.0 + 0.5) * 128.0;
            studio.insert(pointer, PointerLocation::new(Location { target, position }));
            studio.settle();
            let hovered: Vec<_> = studio.world().resource::<HoverMap>()[&id].iter().collect();
            let [(&entity, hit)] = hovered[..] else { panic!("{hovered:?} at {x}, {y}") };
            assert_eq!(entity, expected, "at {x}, {y}");
            assert_near(hit.position.unwrap().z, z, 0.01, (x, y));
        }
    }

    // Scenery that is ready for a sight line's caps shows none in a cutter's hole.
    studio.insert(house, Cuttable::new(bare_style()));
    studio.spawn(SeeThrough::default());
    studio.settle();
    assert_near(
        studio.world().resource::<HoverMap>()[&id][&house].position.unwrap().z,
        -2.0,
        0.01,
        "hollow",
    );
}
