//! A `DissolveStyle` as the GPU sees it.

use bevy::{
    ecs::system::SystemParamItem,
    prelude::*,
    render::render_resource::{
        AsBindGroupError, BindGroupLayoutDescriptor, BindGroupLayoutEntry, BindingResources,
        ShaderStages, ShaderType,
    },
};

use super::{Cut, DissolveStyle, LengthUnit, ShapeKind};
use crate::{
    settings::{MAX_GRADIENT_COLORS, repaired},
    table::scroll_velocity,
    textures::{
        BindingParam, Bindings, MapUniform,
        bindings::{FIRST_IMAGE, NOISE, SAMPLER, TABLE},
        layout_entries,
    },
};

/// Blocks across one tile of noise.
const BLOCKS_PER_TILE: f32 = 64.0;
crate::shader_numbers::same_in_shader!("shaders/mask.wgsl": BLOCKS_PER_TILE);

pub(super) fn style_entries() -> Vec<BindGroupLayoutEntry> {
    layout_entries::<StyleUniform>(1)
}

/// Asks for a retry until the style's noise is baked.
pub(super) fn bind_style(
    textures: &SystemParamItem<'_, '_, BindingParam>,
    style: &DissolveStyle,
    progress: f32,
) -> Result<BindingResources, AsBindGroupError> {
    let style = repaired(style, &mut drop);
    let mut bindings = Bindings::new(textures, &style.noise.bake)?;
    let map = bindings.map(&style.shape.map);
    Ok(bindings.finish(&StyleUniform::new(&style, progress, map)))
}

/// `Style` in `inputs.wgsl`.
#[derive(ShaderType)]
struct StyleUniform {
    noise_velocity: IVec3,
    progress: f32,
    scorch_color: Vec3,
    scorch_strength: f32,
    interior_color: Vec3,
    interior_tint: f32,
    interior_glow: Vec3,
    noise_amount: f32,
    displacement: Vec3,
    scatter: f32,
    edge_width: f32,
    edge_contrast: f32,
    scorch_width: f32,
    displacement_reach: f32,
    ember_drift: Vec3,
    ember_turbulence: f32,
    ember_size: f32,
    ember_lifetime: f32,
    ember_kind: u32,
    is_model_sized: u32,
    noise_frequency: f32,
    edge_steps: f32,
    ember_steps: f32,
    noise_cells: u32,
    edge_colors: [Vec4; MAX_GRADIENT_COLORS],
    ember_colors: [Vec4; MAX_GRADIENT_COLORS],
    map: MapUniform,
}

impl StyleUniform {
    /// `style` must be in range.
    fn new(style: &DissolveStyle, progress: f32, map: MapUniform) -> Self {
        let DissolveStyle { noise, edge, scorch, interior, displacement, embers, .. } = style;
        let features_per_tile =
            if style.cut == Cut::Blocky { BLOCKS_PER_TILE } else { noise.bake.cells as f32 };
        let frequency = (noise.size * features_per_tile).recip();
        let rgb = |color: Color| color.to_linear().to_vec3();
        Self {
            noise_velocity: scroll_velocity(frequency * noise.scroll),
            progress: if progress.is_nan() { 0.0 } else { progress.clamp(0.0, 1.0) },
            scorch_color: rgb(scorch.color),
            scorch_strength: if scorch.width > 0.0 { scorch.strength } else { 0.0 },
            interior_color: rgb(interior.color),
            interior_tint: interior.tint,
            interior_glow: rgb(interior.glow),
            noise_amount: style.shape.noise_amount,
            displacement: displacement.offset,
            scatter: displacement.scatter,
            edge_width: edge.width,
            edge_contrast: edge.contrast,
            scorch_width: scorch.width,
            displacement_reach: displacement.reach,
            ember_drift: embers.drift,
            ember_turbulence: embers.turbulence,
            ember_size: embers.size,
            ember_lifetime: embers.lifetime,
            ember_kind: embers.kind as u32,
            is_model_sized: (style.unit == LengthUnit::ModelSize).into(),
            noise_frequency: frequency,
            edge_steps: edge.colors.len() as f32 - 1.0,
            ember_steps: embers.colors.len() as f32 - 1.0,
            noise_cells: noise.bake.cells,
            edge_colors: gradient(&edge.colors),
            ember_colors: gradient(&embers.colors),
            map,
        }
    }
}

/// Square roots, so that blending does not drown a dim colour in a bright neighbour.
fn gradient(colors: &[Color]) -> [Vec4; MAX_GRADIENT_COLORS] {
    core::array::from_fn(|index| {
        let color = colors.get(index).or(colors.last()).copied().unwrap_or_default().to_linear();
        color.to_vec3().map(|channel| channel.max(0.0).sqrt()).extend(color.alpha)
    })
}

/// The features that a dissolve's shaders are compiled with. Each one costs varyings, which is what
/// limits a crowd of small meshes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct StyleKey {
    pub(super) cut: Cut,
    pub(super) map: bool,
    pub(super) sweep: bool,
    pub(super) sphere: bool,
    pub(super) cutters: bool,
    pub(super) opaque_base: bool,
    pub(super) interior: bool,
    pub(super) displaces: bool,
    /// `None` where there is room for them all.
    pub(super) reduced: Option<FragmentTextures>,
}

/// Those of the style's textures that the main pass's fragment stage has room for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct FragmentTextures {
    pub table: bool,
    pub map: bool,
    pub noise: bool,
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
            FIRST_IMAGE => self.map,
            NOISE => self.noise,
            SAMPLER => self.map || self.noise,
            _ => true,
        });
        layout
    }
}

impl StyleKey {
    pub(super) fn new(style: &DissolveStyle, cutters: bool, base: AlphaMode) -> Self {
        Self {
            cut: style.cut,
            map: style.shape.kind == ShapeKind::Texture,
            sweep: style.shape.kind == ShapeKind::Sweep,
            sphere: style.shape.kind.is_sphere(),
            cutters,
            opaque_base: base == AlphaMode::Opaque,
            interior: style.interior.visible,
            displaces: style.displacement.moves_vertices(),
            reduced: None,
        }
    }

    pub(super) fn reduced_to(self, kept: FragmentTextures) -> Self {
        let (map, cutters) = (self.map && kept.map, self.cutters && kept.table);
        Self { map, cutters, reduced: Some(kept), ..self }
    }
}
