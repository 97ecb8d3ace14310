//! Asks Bevy for a material's pipelines outside its own passes over visible entities.
//!
//! The keys made here must equal the ones that `bevy_pbr` makes, or a different pipeline is
//! compiled.

use core::{
    any::TypeId,
    hash::{BuildHasher, Hash, Hasher},
    mem::discriminant,
};

use bevy::{
    asset::UntypedAssetId,
    camera::visibility::VisibilityRange,
    material::{
        MaterialProperties, OpaqueRendererMethod,
        key::{ErasedMaterialKey, ErasedMaterialPipelineKey, ErasedMeshPipelineKey},
    },
    mesh::MeshVertexBufferLayoutRef,
    pbr::{
        Lightmap, MeshPipelineKey, PreparedMaterial, PrepassFragmentShader, PrepassVertexShader,
        alpha_mode_pipeline_key,
    },
    platform::{hash::FixedHasher, sync::Arc},
    prelude::*,
    render::{
        erased_render_asset::ErasedRenderAssets, mesh::RenderMesh, render_asset::RenderAssets,
        render_resource::*,
    },
    shader::ShaderDefVal,
};

/// A kind of pass that some view draws, by the bits that it adds to a pipeline's key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Pass {
    Main(MeshPipelineKey),
    Prepass { key: MeshPipelineKey, is_deferred: bool },
    Shadow(MeshPipelineKey),
}

impl Pass {
    /// Motion vectors aside.
    pub fn writes_depth_alone(self) -> bool {
        match self {
            Self::Main(_) => false,
            Self::Prepass { key, .. } => !key.contains(MeshPipelineKey::NORMAL_PREPASS),
            Self::Shadow(_) => true,
        }
    }
}

/// Equal for draws that use the same pipelines in any [`Pass`]. It is a hash of all that Bevy
/// specialises on besides the view, and can be made in the main world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PipelineKey(u64);

impl PipelineKey {
    pub fn of<M: Material<Data: Hash>>(material: &M) -> Self {
        Self::default().and((
            TypeId::of::<M>(),
            material.bind_group_data(),
            discriminant(&material.alpha_mode()),
            discriminant(&material.opaque_render_method()),
            material.reads_view_transmission_texture(),
        ))
    }

    pub fn and(self, more: impl Hash) -> Self {
        Self(FixedHasher.hash_one((self, more)))
    }
}

/// Makes, from a material's key, that of another of its draws.
#[derive(Clone, Copy)]
pub(crate) struct KeyVariant {
    /// Tells it from the material's other variants.
    pub number: u8,
    pub make: fn(&ErasedMaterialKey, u8) -> ErasedMaterialKey,
}

impl PartialEq for KeyVariant {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl Eq for KeyVariant {}

impl Hash for KeyVariant {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

/// How a material's draws differ from the one that Bevy would queue.
#[derive(Clone, Copy, Default, Hash)]
pub(crate) struct KeyVariants {
    /// The draw of a companion, which Bevy does not queue.
    pub instead: Option<KeyVariant>,
    /// Another draw of that companion: a skin's while it is calm, or the count for a cap.
    pub also: Option<KeyVariant>,
    /// Its distortion: on its front faces alone, and on both sides.
    pub distortion: Option<[KeyVariant; 2]>,
    /// Whether another material is drawn for it in the passes that write depth alone.
    pub shares_depth: bool,
}

/// A material on a mesh, both prepared for rendering.
pub(crate) struct Drawable {
    material: UntypedAssetId,
    pub properties: Arc<MaterialProperties>,
    layout: MeshVertexBufferLayoutRef,
    mesh_bits: MeshPipelineKey,
}

impl Drawable {
    /// Fails with whichever of the two is not prepared.
    pub fn find(
        world: &World,
        material: UntypedAssetId,
        mesh: AssetId<Mesh>,
    ) -> Result<Self, UntypedAssetId> {
        let prepared = world
            .resource::<ErasedRenderAssets<PreparedMaterial>>()
            .get(material)
            .ok_or(material)?;
        let mesh = world.resource::<RenderAssets<RenderMesh>>().get(mesh).ok_or(mesh.untyped())?;
        Ok(Self {
            material,
            properties: prepared.properties.clone(),
            layout: mesh.layout.clone(),
            mesh_bits: MeshPipelineKey::from_bits_retain(mesh.key_bits.bits()),
        })
    }

    pub fn material_key(&self, variant: Option<KeyVariant>) -> ErasedMaterialKey {
        let own = &self.properties.material_key;
        variant.map_or_else(|| own.clone(), |variant| (variant.make)(own, variant.number))
    }

    /// The arguments of [`pipeline`](Self::pipeline) for all that an entity can need in `pass`.
    pub fn permutations(
        &self,
        pass: Pass,
        entity_bits: MeshPipelineKey,
        variants: KeyVariants,
    ) -> Vec<(Pass, ErasedMaterialKey)> {
        let own = &self.properties.material_key;
        let mut all = Vec::new();
        match pass {
            _ if variants.shares_depth && pass.writes_depth_alone() => {}
            Pass::Main(view) => {
                // A mirrored piece in a mirror is the right way round again.
                let key = view ^ entity_bits;
                if variants.instead.is_none() {
                    let keys = self.with_and_without_history(key).into_iter();
                    all.extend(keys.map(|key| (Pass::Main(key), own.clone())));
                }
                let own_draws = [variants.instead, variants.also].into_iter().flatten();
                let others = variants.distortion.into_iter().flatten().chain(own_draws);
                all.extend(others.map(|other| (Pass::Main(key), self.material_key(Some(other)))));
            }
            Pass::Prepass { key: view, is_deferred } => {
                for key in self.with_and_without_history(view | entity_bits) {
                    all.push((Pass::Prepass { key, is_deferred }, own.clone()));
                }
            }
            Pass::Shadow(light) => {
                let key = light | (entity_bits & MeshPipelineKey::LIGHTMAPPED);
                all.push((Pass::Shadow(key), own.clone()));
            }
        }
        all
    }

    /// Queues it if it is new. `None` if the material is not drawn in `pass`.
    pub fn pipeline(
        &self,
        world: &mut World,
        pass: Pass,
        material_key: ErasedMaterialKey,
    ) -> Option<CachedRenderPipelineId> {
        match pass {
            Pass::Main(key) => self.main_pass(world, key, material_key),
            Pass::Prepass { key, is_deferred } => self.prepass(world, key, is_deferred),
            Pass::Shadow(key) => self.shadow(world, key),
        }
    }

    /// For motion vectors, a skinned or morphed mesh changes pipeline once it has a previous pose.
    fn with_and_without_history(&self, key: MeshPipelineKey) -> Vec<MeshPipelineKey> {
        let mut history = MeshPipelineKey::empty();
        if key.contains(MeshPipelineKey::MOTION_VECTOR_PREPASS) {
            history.set(
                MeshPipelineKey::HAS_PREVIOUS_SKIN,
                self.layout.0.contains(Mesh::ATTRIBUTE_JOINT_INDEX),
            );
            history.set(
                MeshPipelineKey::HAS_PREVIOUS_MORPH,
                self.mesh_bits.contains(MeshPipelineKey::MORPH_TARGETS),
            );
        }
        if history.is_empty() { vec![key] } else { vec![key, key | history] }
    }

    /// `key` has the bits of the view and of the entity.
    pub fn main_pass(
        &self,
        world: &mut World,
        key: MeshPipelineKey,
        material_key: ErasedMaterialKey,
    ) -> Option<CachedRenderPipelineId> {
        let material_bits: MeshPipelineKey = self.properties.mesh_pipeline_key_bits.downcast();
        let key = self.erase(key | material_bits | self.alpha_bits(key), material_key);
        self.properties.base_specialize?(world, key, &self.layout, &self.properties).ok()
    }

    /// `None` if the material is not drawn in the prepass.
    fn prepass(
        &self,
        world: &mut World,
        mut key: MeshPipelineKey,
        view_is_deferred: bool,
    ) -> Option<CachedRenderPipelineId> {
        let properties = &self.properties;
        if !properties.prepass_enabled
            || properties.reads_view_transmission_texture
            || !is_solid(properties.alpha_mode)
        {
            return None;
        }
        if view_is_deferred && properties.render_method == OpaqueRendererMethod::Deferred {
            key |= MeshPipelineKey::DEFERRED_PREPASS;
        } else {
            key.remove(MeshPipelineKey::LIGHTMAP_BICUBIC_SAMPLING);
        }
        self.depth_pass(world, key | self.alpha_bits(key))
    }

    /// `None` if the material casts no shadow.
    fn shadow(
        &self,
        world: &mut World,
        mut key: MeshPipelineKey,
    ) -> Option<CachedRenderPipelineId> {
        if !matches!(self.properties.alpha_mode, AlphaMode::Opaque | AlphaMode::Multiply) {
            key |= MeshPipelineKey::MAY_DISCARD;
        }
        self.properties.shadows_enabled.then(|| self.depth_pass(world, key))?
    }

    fn depth_pass(
        &self,
        world: &mut World,
        mut key: MeshPipelineKey,
    ) -> Option<CachedRenderPipelineId> {
        let properties = &self.properties;
        if properties.get_shader(PrepassVertexShader).is_some()
            || properties.get_shader(PrepassFragmentShader).is_some()
        {
            key |= MeshPipelineKey::PREPASS_READS_MATERIAL;
        }
        let key = self.erase(key, properties.material_key.clone());
        properties.prepass_specialize?(world, &key, &self.layout, properties).ok()
    }

    fn alpha_bits(&self, key: MeshPipelineKey) -> MeshPipelineKey {
        alpha_mode_pipeline_key(self.properties.alpha_mode, &Msaa::from_samples(key.msaa_samples()))
    }

    fn erase(
        &self,
        key: MeshPipelineKey,
        material_key: ErasedMaterialKey,
    ) -> ErasedMaterialPipelineKey {
        ErasedMaterialPipelineKey {
            type_id: self.material.type_id(),
            mesh_key: ErasedMeshPipelineKey::new(key | self.mesh_bits),
            material_key,
        }
    }
}

/// Whether it is not blended.
pub(crate) fn is_solid(mode: AlphaMode) -> bool {
    matches!(mode, AlphaMode::Opaque | AlphaMode::Mask(_) | AlphaMode::AlphaToCoverage)
}

/// Whether it is neither blended nor glass.
pub(crate) fn is_opaque(material: &impl Material) -> bool {
    is_solid(material.alpha_mode()) && !material.reads_view_transmission_texture()
}

/// What an entity adds to its pipelines' keys.
pub(crate) fn entity_key_bits(
    lightmap: Option<&Lightmap>,
    range: Option<&VisibilityRange>,
) -> MeshPipelineKey {
    let mut bits = MeshPipelineKey::empty();
    bits.set(MeshPipelineKey::LIGHTMAPPED, lightmap.is_some());
    bits.set(
        MeshPipelineKey::LIGHTMAP_BICUBIC_SAMPLING,
        lightmap.is_some_and(|map| map.bicubic_sampling),
    );
    bits.set(
        MeshPipelineKey::VISIBILITY_RANGE_DITHER,
        range.is_some_and(|range| !range.is_abrupt()),
    );
    bits
}

/// Defines, in both stages, each name whose flag is set.
pub(crate) fn define(
    descriptor: &mut RenderPipelineDescriptor,
    names: impl IntoIterator<Item = (bool, &'static str)>,
) {
    for name in names.into_iter().filter_map(|(is_set, name)| is_set.then_some(name)) {
        define_in_both_stages(descriptor, name.into());
    }
}

pub(crate) fn define_in_both_stages(descriptor: &mut RenderPipelineDescriptor, def: ShaderDefVal) {
    if let Some(fragment) = &mut descriptor.fragment {
        fragment.shader_defs.push(def.clone());
    }
    descriptor.vertex.shader_defs.push(def);
}

pub(crate) fn is_defined(descriptor: &RenderPipelineDescriptor, name: &'static str) -> bool {
    descriptor.vertex.shader_defs.contains(&ShaderDefVal::from(name))
}
