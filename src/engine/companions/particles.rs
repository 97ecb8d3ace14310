//! Queues the companions that are particles.

use bevy::{
    core_pipeline::core_3d::Transparent3d,
    pbr::{SetMeshViewBindGroup, SetMeshViewBindingArrayBindGroup},
    prelude::*,
    render::render_phase::DrawFunctions,
};

use super::{
    draw::DrawCompanions,
    list::CompanionKind,
    queue::{Queuer, Views, seen_companions},
};

pub(super) type DrawParticles =
    (SetMeshViewBindGroup<0>, SetMeshViewBindingArrayBindGroup<1>, DrawCompanions);

/// Exclusive, because Bevy specialises materials through the whole world.
pub(super) fn queue(world: &mut World, views: &mut Views) {
    let function = world.resource::<DrawFunctions<Transparent3d>>().read().id::<DrawParticles>();
    let mut queuer = Queuer::default();
    for seen in seen_companions(world, views, |kind| matches!(kind, CompanionKind::Particles)) {
        queuer.add_glow(world, &seen, None, function);
    }
}
