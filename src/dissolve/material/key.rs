//! What a dissolve's shaders are compiled with.

use bevy::render::render_resource::{BindGroupLayoutDescriptor, ShaderStages};

use crate::{
    engine::binding_limits::Usage,
    mask::{detail, features::Features, textures::SLOTS},
    textures::bindings::{SAMPLER, TABLE},
};

/// Public only because `AsBindGroup` names it.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct DissolveKey {
    pub(super) features: Features,
    pub(super) has_opaque_base: bool,
    pub(super) has_transmissive_base: bool,
    /// The look's numbers are in the material's uniform, and not in the table.
    pub(super) is_pinned: bool,
    /// `None` where there is room for them all.
    pub(super) reduced: Option<FragmentTextures>,
}

/// Those of our textures that the main pass's fragment stage has room for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FragmentTextures {
    pub table: bool,
    pub map: bool,
    pub noise: bool,
    pub cut_out: bool,
    pub normal_map: bool,
}

impl DissolveKey {
    /// With the most needed textures that fit in `room`, and the plainer cut that those allow.
    /// `None` if all that is `wanted` fits.
    pub(super) fn reduced_to(
        self,
        room: Usage,
        wanted: Usage,
        has_own_shader: bool,
    ) -> Option<Self> {
        let (mut textures, has_sampler) = (room.textures, room.samplers > 0);
        if wanted.minus(room) == Usage::default() {
            return None;
        }
        let mut take = |is_wanted: bool| {
            let fits = is_wanted && textures > 0;
            textures -= u32::from(fits);
            fits
        };
        let mut features = self.features;
        // A game's own shader may read the table for `mesh_tag`.
        let needs_table =
            features.cutters || features.map.moves || has_own_shader || !self.is_pinned;
        let table = take(needs_table);
        let map = take(features.reads_map() && has_sampler);
        let noise = take(has_sampler);
        features.cutters &= table;
        features.map.moves &= table;
        if !map {
            features = features.without_map();
        }
        let cut_out = take(features.kept.cut_out && room.samplers > 1);
        let normal_map = take(features.kept.normal_map && room.samplers > 1);
        (features.kept.cut_out, features.kept.normal_map) = (cut_out, normal_map);
        // Failing all else, it has the mesh's tint.
        let table = table || take(true);
        let reduced = Some(FragmentTextures { table, map, noise, cut_out, normal_map });
        Some(Self { features, reduced, ..self })
    }
}

impl FragmentTextures {
    /// A material's layout without the others. The vertex stage always needs the table.
    pub fn reduce(self, full: &BindGroupLayoutDescriptor) -> BindGroupLayoutDescriptor {
        let mut layout = full.clone();
        layout.entries.retain_mut(|entry| match entry.binding {
            TABLE => {
                entry.visibility.set(ShaderStages::FRAGMENT, self.table);
                true
            }
            binding if binding == SLOTS.first_image => self.map,
            binding if binding == SLOTS.noise => self.noise,
            SAMPLER => self.map || self.noise,
            detail::CUT_OUT => self.cut_out,
            detail::NORMAL_MAP => self.normal_map,
            detail::SAMPLER => self.cut_out || self.normal_map,
            _ => true,
        });
        layout
    }
}
