//! An `AnimationClip` drives a dissolve.

use bevy::{
    animation::{AnimatedBy, AnimationTargetId, animated_field},
    prelude::*,
};
use bevy_material_fx::prelude::*;

use crate::{server_with, step};

#[test]
fn the_progress_follows_the_clip_in_the_same_frame() {
    let mut app = server_with((AssetPlugin::default(), TransformPlugin, AnimationPlugin));
    let (world, target) = (app.world_mut(), AnimationTargetId::from_name(&Name::new("Ghost")));
    let keys =
        AnimatableKeyframeCurve::new([(0.0, 0.0), (1.0, 0.8), (2.0, 0.2), (3.0, 7.0)]).unwrap();
    let mut clip = AnimationClip::default();
    clip.add_curve_to_target(
        target,
        AnimatableCurve::new(animated_field!(DissolveProgress::0), keys),
    );
    let (graph, node) = AnimationGraph::from_clip(world.add_asset(clip));
    let mut player = AnimationPlayer::default();
    player.play(node);
    let graph = AnimationGraphHandle(world.add_asset(graph));
    // Its own clock would have ended long before.
    let ghost =
        world.spawn((player, graph, target, Dissolve::vanish(0.1), DissolveProgress(0.0))).id();
    world.entity_mut(ghost).insert(AnimatedBy(ghost));
    (0..3).for_each(|_| step(&mut app, 0.0));

    for expected in [0.4, 0.8, 0.5, 0.2, 1.0] {
        step(&mut app, 0.5);
        let progress = app.world().get::<Dissolve>(ghost).unwrap().progress();
        assert!((progress - expected).abs() < 1e-4, "{progress}, and not {expected}");
    }
}
