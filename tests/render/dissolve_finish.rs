//! Uneven edges, cracked and glossy scorches, and the shattered cut.

use bevy::prelude::*;
use bevy_material_fx::{prelude::*, *};

use crate::{embers::span, picture::*, props::*, studio::Studio};

crate::tests![
    an_edge_varies_and_streaks_without_moving_the_cut,
    cracks_and_scan_lines_glow_only_in_the_scorch,
    a_scorch_can_be_glossy_or_glint,
    a_shattered_surface_goes_in_whole_pieces,
];

/// A red edge from 0 to 0.4 on a wall of `material`, and a black scorch on to 1.4, both upright.
fn banded(
    studio: &mut Studio,
    material: StandardMaterial,
    edit: fn(&mut DissolveStyle),
) -> Picture {
    let mut style = DissolveStyle {
        edge: Edge { width: 0.1, colors: vec![RED], ..default() },
        scorch: Scorch { width: 0.25, color: Color::BLACK, strength: 1.0, ..default() },
        ..bare_shape(DissolveShape::sweep(Vec3::X))
    };
    edit(&mut style);
    let wall = studio.mesh(square(4.0), material, ORIGIN);
    studio.insert(wall, held(0.5, &style));
    let picture = studio.shoot();
    studio.world().despawn(wall);
    picture
}

fn an_edge_varies_and_streaks_without_moving_the_cut(studio: &mut Studio) {
    studio.world().insert_resource(ClearColor(BLUE));
    let even = banded(studio, flat(GREEN), |_| {});
    let varied = banded(studio, flat(GREEN), |style| style.edge.variation = 1.0);
    let streaked = banded(studio, flat(GREEN), |style| style.edge.streaks = 3.0);
    let along_the_cut = |picture: &Picture| {
        span((0..100).map(|step| picture.at_place(0.05, step as f32 * 0.039 - 1.95).x))
    };
    assert_eq!(along_the_cut(&even), (1.0, 1.0));
    let (dead, hot) = along_the_cut(&varied);
    assert!(dead < 0.1 && hot > 1.5, "from {dead} to {hot}");
    let beyond = |picture: &Picture| picture.share(|at| at.x > 0.45, is_red);
    assert!(beyond(&even) == 0.0 && beyond(&streaked) > 0.02);
    assert_eq!(
        [&varied, &streaked].map(|picture| picture.count(is_blue)),
        [even.count(is_blue); 2]
    );
}

fn cracks_and_scan_lines_glow_only_in_the_scorch(studio: &mut Studio) {
    let plain = banded(studio, flat(GREEN), |_| {});
    let edits: [fn(&mut DissolveStyle); 2] = [
        |style| (style.scorch.cracks, style.scorch.crack_size) = (2.0, 0.1),
        |style| style.edge.scan_lines = 0.1,
    ];
    for (index, edit) in edits.into_iter().enumerate() {
        let added = banded(studio, flat(GREEN), edit).minus(&plain);
        let near = added.share(|at| (0.45..0.8).contains(&at.x), |color| color.x > 0.1);
        assert!((0.03..0.6).contains(&near), "{index}: {near}");
        assert_eq!(added.share(|at| at.x < -0.05 || at.x > 1.45, is_lit), 0.0, "{index}");
    }
}

fn a_scorch_can_be_glossy_or_glint(studio: &mut Studio) {
    studio.spawn((PointLight { intensity: 1e5, ..default() }, at(0.6, 0.0, 2.0)));
    let brightest = |picture: Picture| {
        span(
            picture
                .places()
                .filter(|(at, _)| (0.45..0.9).contains(&at.x))
                .map(|(_, color)| color.z),
        )
        .1
    };
    let matt = brightest(banded(studio, GREEN.into(), |_| {}));
    let glossy = brightest(banded(studio, GREEN.into(), |style| style.scorch.roughness = 0.2));
    let glinting = brightest(banded(studio, GREEN.into(), |style| {
        (style.scorch.glint, style.scorch.crack_size) = (1.0, 0.35)
    }));
    assert!(glossy > 5.0 * matt && glinting > 3.0 * matt, "{matt}, {glossy} and {glinting}");
}

fn a_shattered_surface_goes_in_whole_pieces(studio: &mut Studio) {
    let mut style =
        DissolveStyle { cut: Cut::Shattered, ..bare_shape(DissolveShape::sweep(Vec3::X)) };
    style.noise.size = 0.25;
    let wall = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let left: Vec<_> = (0..20)
        .map(|step| {
            studio.insert(wall, held(0.45 + step as f32 * 0.005, &style));
            studio.shoot().count(is_green)
        })
        .collect();
    let steps: Vec<_> = left.array_windows().map(|[before, after]| before - after).collect();
    assert!(
        steps.iter().filter(|&&step| step == 0).count() > 10
            && steps.iter().any(|&step| step > 200),
        "{steps:?}"
    );
    let picture = studio.picture();
    style.cut = Cut::Blocky;
    studio.insert(wall, held(0.545, &style));
    assert!(studio.shoot().differences(&picture) > 300, "they are not cubes");
}
