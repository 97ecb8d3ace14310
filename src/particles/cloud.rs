//! The particles of one mesh or one shield. They outlive it.
//!
//! A cloud is no entity, so a game's queries, picking and saved scenes never meet one.

use std::collections::VecDeque;

use bevy::{
    camera::{
        primitives::Sphere,
        visibility::{RenderLayers, VisibilityRange},
    },
    ecs::entity::Entities,
    math::Affine3A,
    prelude::*,
};
use indexmap::IndexMap;

use super::{
    material::ParticleMaterial,
    rows::{
        block::{BLOCK_SIZE, BlockRow, Particle},
        layer::LayerRow,
    },
    settings::{Embers, Layers},
};
use crate::{
    frame::warnings::Warnings,
    table::{InstanceTable, Row},
};

/// They fill half of the table.
const MAX_BLOCKS: usize = 1 << 15;
/// Gathering particles are already in flight when they start, and when they are called off.
const FADE_SECONDS: f32 = 0.15;

/// The entity that sheds them, and which of its clouds this is. A shield's is number 0.
pub(crate) type CloudId = (Entity, u32);

#[derive(Resource, Default)]
pub(crate) struct Clouds {
    pub(super) all: IndexMap<CloudId, Cloud, bevy::platform::hash::FixedHasher>,
    blocks: usize,
}

pub(crate) struct Cloud {
    /// The effect that waits for its shaders.
    pub(super) root: Entity,
    pub(super) settings: Layers,
    pub(super) layers: Vec<Layer>,
    pub(super) mesh: Handle<Mesh>,
    pub(super) is_compiled: bool,
    /// Whether its effect has asked for it in this frame.
    pub(super) is_held: bool,
    /// Of gathering particles.
    fade: f32,
    pub audience: Audience,
    /// Particles that have one fly to it, and move with it.
    pub anchor: Option<Anchor>,
    /// From `pack_tint`.
    pub tint: u32,
}

#[derive(Default)]
pub(crate) struct Audience {
    pub is_visible: bool,
    pub layers: RenderLayers,
    /// With the point that the range is measured from.
    pub range: Option<(VisibilityRange, Vec3A)>,
}

#[derive(Default)]
pub(crate) struct Anchor {
    /// For each joint, what takes the rest pose to the world.
    pub joints: Vec<Affine3A>,
    pub bounds: Sphere,
}

pub(super) struct Layer {
    pub material: Handle<ParticleMaterial>,
    /// Only while it has particles.
    pub row: Option<Row<LayerRow>>,
    pub is_outdated: bool,
    /// Oldest first.
    pub blocks: VecDeque<Block>,
}

pub(super) struct Block {
    pub row: Row<BlockRow>,
    filled: usize,
    /// The virtual time by which all its particles have ended.
    ends: f64,
    /// Round their places.
    pub corners: [Vec3A; 2],
    /// How far they get from those.
    pub reach: f32,
}

impl Cloud {
    pub(super) fn new(root: Entity, mesh: Handle<Mesh>) -> Self {
        Self {
            root,
            settings: default(),
            layers: Vec::new(),
            mesh,
            is_compiled: false,
            is_held: true,
            fade: 0.0,
            audience: default(),
            anchor: None,
            tint: 0,
        }
    }

    /// Ends the particles in flight.
    pub(super) fn clear(&mut self) {
        for block in self.layers.iter_mut().flat_map(|layer| &mut layer.blocks) {
            (block.ends, block.filled) = (f64::MIN, BLOCK_SIZE);
        }
    }
}

impl Clouds {
    pub fn get_mut(&mut self, id: CloudId) -> Option<&mut Cloud> {
        self.all.get_mut(&id)
    }

    /// Ends the particles of one effect.
    #[cfg(feature = "inspector")]
    pub fn clear(&mut self, root: Entity) {
        self.all.values_mut().filter(|cloud| cloud.root == root).for_each(Cloud::clear);
    }

    /// Keeps it for this frame. One that is not held goes with its last particle.
    pub fn hold(&mut self, id: CloudId) -> Option<&mut Cloud> {
        let cloud = self.all.get_mut(&id)?;
        cloud.is_held = true;
        Some(cloud)
    }

    /// `particles` come with the numbers of their layers. Those for which there is no room are left out.
    pub fn add(
        &mut self,
        id: CloudId,
        particles: impl IntoIterator<Item = (usize, Particle)>,
        table: &mut InstanceTable,
        warnings: &Warnings,
    ) {
        let Some(Cloud { layers, settings, anchor, .. }) = self.all.get_mut(&id) else {
            return;
        };
        for (number, particle) in particles {
            let Some((layer, embers)) = layers.get_mut(number).zip(settings.get(number)) else {
                continue;
            };
            if !(particle.place + particle.velocity + particle.unit).is_finite() {
                continue;
            }
            if layer.blocks.back().is_none_or(|block| block.filled == BLOCK_SIZE) {
                let has_room = self.blocks < MAX_BLOCKS;
                let Some(row) = has_room.then(|| table.allocate(warnings)).flatten() else {
                    continue;
                };
                self.blocks += 1;
                let corners = [particle.place.into(); 2];
                layer.blocks.push_back(Block {
                    row,
                    filled: 0,
                    ends: f64::MIN,
                    corners,
                    reach: 0.0,
                });
            }
            if let Some(block) = layer.blocks.back_mut() {
                block.push(particle, embers, anchor.is_some(), table);
            }
        }
    }
}

impl Block {
    fn push(
        &mut self,
        particle: Particle,
        embers: &Embers,
        gathers: bool,
        table: &mut InstanceTable,
    ) {
        let [birth, traits] = particle.packed();
        table.set(self.row, BlockRow::births.element(self.filled), birth);
        table.set(self.row, BlockRow::traits.element(self.filled), traits);
        self.filled += 1;
        let life = if gathers { 0.0 } else { embers.lifetime };
        self.ends = self.ends.max(particle.moment + f64::from(life));
        let place = Vec3A::from(particle.place);
        self.corners = [self.corners[0].min(place), self.corners[1].max(place)];
        let reach = embers.reach() * particle.unit + particle.velocity.length() * embers.coasting();
        self.reach = self.reach.max(reach);
    }
}

/// Drops what has ended, and keeps the rows of the rest current.
pub(super) fn update_clouds(
    clouds: ResMut<Clouds>,
    mut table: ResMut<InstanceTable>,
    entities: &Entities,
    time: Res<Time<Virtual>>,
    warnings: Res<Warnings>,
) {
    let (Clouds { all, blocks }, now) = (clouds.into_inner(), time.elapsed_secs_f64());
    all.retain(|&(source, number), cloud| {
        let is_held = core::mem::take(&mut cloud.is_held);
        let has_particles =
            |cloud: &Cloud| cloud.layers.iter().any(|layer| !layer.blocks.is_empty());
        let direction = if is_held && has_particles(cloud) { 1.0 } else { -1.0 };
        cloud.fade = (cloud.fade + direction * time.delta_secs() / FADE_SECONDS).clamp(0.0, 1.0);
        let gathers = cloud.anchor.is_some();
        if gathers && !is_held && cloud.fade == 0.0 {
            cloud.clear();
        }
        for (layer, embers) in cloud.layers.iter_mut().zip(&*cloud.settings) {
            while let Some(ended) = layer.blocks.pop_front_if(|block| block.ends <= now) {
                table.free(ended.row);
                *blocks -= 1;
            }
            layer.is_outdated |= layer.row.is_none();
            if let Some(row) = table.keep_while(&mut layer.row, !layer.blocks.is_empty(), &warnings)
            {
                if core::mem::take(&mut layer.is_outdated) {
                    table.write(row, &LayerRow { gathers: gathers.into(), ..embers.into() });
                }
                table.set(row, LayerRow::opacity, if gathers { cloud.fade } else { 1.0 });
                table.set(row, LayerRow::tint, cloud.tint);
            }
        }
        let is_warming_up = number == 0 && !cloud.is_compiled && entities.contains_spawned(source);
        is_held || has_particles(cloud) || is_warming_up
    });
}
