//! `ForceFieldMaterial` as the GPU sees it.

use bevy::{
    ecs::system::SystemParamItem,
    material::key::ErasedMaterialKey,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MATERIAL_BIND_GROUP_INDEX, MaterialPipeline, MaterialPipelineKey, MeshPipelineKey},
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
    shader::{ShaderDefVal, ShaderRef},
};

use super::{
    material::{ForceFieldMaterial, PatternKind},
    shape::placement::Build,
};
use crate::{
    engine::{
        bind_groups::add_bindings,
        companions, glow,
        pipelines::{KeyVariant, KeyVariants, define, define_in_both_stages, is_defined},
        scene_copy::{SCENE_GROUP, scene_layout},
    },
    frame::warnings::Warnings,
    mask::{features::Features, textures::SLOTS as MASK_SLOTS},
    settings::{LengthUnit, repaired},
    table::scroll_velocity,
    textures::{
        BindingParam, Bindings, Channel, EffectMaterial, ImageUse, MapUniform, Slots, TextureNeeds,
        bind_at, layout_entries,
    },
};

crate::shader_checks::uniform! {
    struct FieldUniform is "Field" in "shaders/inputs.wesl" {
        color: Vec3,
        base_glow: f32,
        damage_color: Vec3,
        shade: f32,
        noise_velocity: IVec3,
        noise_frequency: f32,
        pattern_velocity: IVec3,
        pattern_size: f32,
        rim_color: Vec4,
        contact_color: Vec4,
        pattern_color: Vec4,
        ripple_color: Vec4,
        back_color: Vec4,
        rim: Vec2,
        contact: Vec2,
        border: Vec2,
        seam: Vec2,
        front: Vec2,
        back_intensity: f32,
        near_fade: f32,
        distortion: f32,
        skin_shimmer: f32,
        fringe: f32,
        line_width: f32,
        pattern_intensity: f32,
        has_pattern_image: u32,
        energy_frequency: f32,
        ripple_reach: f32,
        ripple_width: f32,
        ripple_intensity: f32,
        flash_radius: f32,
        ripple_distortion: f32,
        ripple_displacement: f32,
        thinning: f32,
        flicker: f32,
        white_heat: f32,
        rim_breakup: f32,
        pulse: f32,
        current: f32,
        band: f32,
        cracks: f32,
        crack_frequency: f32,
        overload: f32,
        counts_world_units: u32,
        map: MapUniform,
    }
}

/// Below a mask's, with which they can share a group.
pub(super) const SLOTS: Slots = Slots { noise: 232, uniform: 233, first_image: 234 };

/// Widths divide in the shader.
const MIN_WIDTH: f32 = 1e-6;
/// The most that the shader's slope comes to on a ring of height 1, which is near a field's outline.
const STEEPEST_RING: f32 = 3.0;

fn emission(color: Color) -> Vec3 {
    color.to_linear().to_vec3() * color.alpha()
}

/// With 1 in `w` if there is one.
fn accent(color: Option<Color>) -> Vec4 {
    color.map_or(Vec4::ZERO, |color| emission(color).extend(1.0))
}

impl FieldUniform {
    fn new(material: &ForceFieldMaterial, map: MapUniform, has_pattern_image: bool) -> Self {
        let ForceFieldMaterial { noise, pattern, ripple, .. } = material;
        let band = |width: f32, intensity: f32| {
            Vec2::new(width.max(MIN_WIDTH), if width > 0.0 { intensity } else { 0.0 })
        };
        let frequency = |size: f32| (size * noise.bake.cells as f32).recip();
        Self {
            color: emission(material.color),
            base_glow: material.base_glow,
            damage_color: emission(material.damage.color),
            shade: material.shade,
            noise_velocity: scroll_velocity(noise.scroll * frequency(noise.size)),
            noise_frequency: frequency(noise.size),
            pattern_velocity: scroll_velocity(Vec3::Y * pattern.speed / pattern.size),
            pattern_size: pattern.size,
            rim_color: accent(material.rim.color),
            contact_color: accent(material.contact.color),
            pattern_color: accent(pattern.color),
            ripple_color: accent(ripple.color),
            back_color: accent(material.back_color),
            rim: band(material.rim.width, material.rim.intensity),
            contact: band(material.contact.width, material.contact.intensity),
            border: band(material.border.width, material.border.intensity),
            seam: band(material.seam.width, material.seam.intensity),
            front: band(material.front.width, material.front.intensity),
            back_intensity: material.back_intensity,
            near_fade: material.near_fade.max(MIN_WIDTH),
            distortion: material.distortion.strength,
            skin_shimmer: material.shimmers_on_a_skin().into(),
            fringe: material.distortion.fringe,
            line_width: pattern.line_width,
            pattern_intensity: if pattern.kind == PatternKind::None {
                0.0
            } else {
                pattern.intensity
            },
            has_pattern_image: has_pattern_image.into(),
            energy_frequency: frequency(pattern.size),
            ripple_reach: ripple.speed * ripple.duration,
            ripple_width: ripple.width.max(MIN_WIDTH),
            ripple_intensity: ripple.intensity,
            flash_radius: ripple.flash_radius.max(MIN_WIDTH),
            ripple_distortion: ripple.distortion,
            ripple_displacement: ripple.displacement,
            thinning: material.damage.thinning,
            flicker: material.damage.flicker,
            white_heat: material.rim.white_heat,
            rim_breakup: material.rim.breakup,
            pulse: pattern.pulse,
            current: pattern.current,
            band: pattern.band,
            cracks: material.damage.cracks,
            crack_frequency: material.damage.crack_size.recip(),
            overload: material.damage.overload,
            counts_world_units: (material.unit == LengthUnit::World).into(),
            map,
        }
    }
}

/// Which of a field's two draws a pipeline is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pass {
    Glow,
    /// With no hit, front or damage. A skin then needs half the varyings.
    CalmGlow,
    /// For a sphere seen from outside, whose near side covers all the rest.
    DistortFront,
    DistortBothSides,
}

/// What a field is drawn on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Carrier {
    Mesh,
    Bubble,
    Skin,
}

fn key_variant(carrier: Carrier, pass: Pass) -> KeyVariant {
    KeyVariant {
        number: 4 * carrier as u8 + pass as u8,
        make: |own, number| {
            let carrier = [Carrier::Mesh, Carrier::Bubble, Carrier::Skin][usize::from(number / 4)];
            let passes = [Pass::Glow, Pass::CalmGlow, Pass::DistortFront, Pass::DistortBothSides];
            let pass = passes[usize::from(number % 4)];
            ErasedMaterialKey::new(FieldKey { carrier, pass, ..own.to_key() })
        },
    }
}

/// The features that a force field's shader is compiled with. Public only because `AsBindGroup`
/// names it.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FieldKey {
    pass: Pass,
    carrier: Carrier,
    pattern: PatternKind,
    rim: bool,
    contact: bool,
    border: bool,
    fringe: bool,
    map: bool,
    ripples: bool,
    displaces: bool,
    only_near_hits: bool,
    shades: bool,
    accents: bool,
    white_heat: bool,
    rim_breakup: bool,
    pulse: bool,
    current: bool,
    band: bool,
    cracks: bool,
    overload: bool,
    /// If a dissolve cuts it.
    pub(super) cut: Option<Features>,
    /// Whether its images and the mask's have one binding between them.
    pub(super) shares_image: bool,
}

/// Overlapping ripples lift a vertex by at most this many times `ripple.displacement`.
const MAX_LIFT: f32 = 2.0;
crate::shader_checks::same_in_shader!("shaders/varyings.wesl": MAX_LIFT);

impl ForceFieldMaterial {
    pub(super) fn bind(&self, param: &BindingParam) -> Result<BindingResources, AsBindGroupError> {
        let material = repaired(self, &mut drop);
        let mut bindings = Bindings::new(param, SLOTS, &material.noise.bake)?;
        let map = bindings.map(&material.noise.map);
        let has_pattern_image = bindings.image(&material.pattern.image, Channel::Red).is_some();
        let uniform = FieldUniform::new(&material, map, has_pattern_image);
        Ok(bindings.finish(&uniform))
    }

    pub(super) fn has_contact_glow(&self) -> bool {
        self.contact.width > 0.0 && self.contact.intensity > 0.0
    }

    fn has_ripples(&self) -> bool {
        self.ripple.intensity > 0.0 && self.ripple.duration > 0.0
    }

    pub(super) fn finite_depth_bias(&self) -> f32 {
        if self.depth_bias.is_finite() { self.depth_bias } else { 0.0 }
    }

    /// What stands inside a field whose far side glows keeps its outline. A skin covers little else.
    fn shimmers_on_a_skin(&self) -> bool {
        emission(self.color) == Vec3::ZERO
            || (self.back_intensity <= 0.0 && !self.has_contact_glow())
    }

    /// How far it can shift the scene along each axis of the screen, in its lengths, while its ripples
    /// are at most so high.
    pub(super) fn greatest_shift(&self, build: Build, ripple_height: f32) -> f32 {
        let by_noise = f32::from(build != Build::Skin || self.shimmers_on_a_skin());
        let slope = STEEPEST_RING * ripple_height;
        let by_ripples = self.ripple.distortion.max(0.0) * (1.0 - 1.0 / (1.0 + slope));
        self.distortion.strength * (by_noise + by_ripples) * (1.0 + self.distortion.fringe.max(0.0))
    }

    pub(super) fn variants_for(&self, build: Build) -> KeyVariants {
        let (carrier, from_inside) = match build {
            Build::Skin => (Carrier::Skin, Pass::DistortFront),
            Build::Bubble => (Carrier::Bubble, Pass::DistortBothSides),
            Build::RigidMesh | Build::DeformingMesh => (Carrier::Mesh, Pass::DistortBothSides),
        };
        let distortion = [Pass::DistortFront, from_inside].map(|pass| key_variant(carrier, pass));
        KeyVariants {
            instead: build.is_shell().then(|| key_variant(carrier, Pass::Glow)),
            also: (build == Build::Skin).then(|| key_variant(carrier, Pass::CalmGlow)),
            distortion: (self.distortion.strength > 0.0).then_some(distortion),
            ..default()
        }
    }

    /// How far ripples can move a vertex, in its lengths.
    pub(super) fn greatest_lift(&self) -> f32 {
        let lift = MAX_LIFT * self.ripple.displacement.abs();
        if self.has_ripples() && !lift.is_nan() { lift } else { 0.0 }
    }
}

#[doc(hidden)]
impl AsBindGroup for ForceFieldMaterial {
    type Data = FieldKey;
    type Param = BindingParam<'static>;

    fn label() -> &'static str {
        "force_field_material"
    }

    fn bind_group_data(&self) -> FieldKey {
        FieldKey {
            pass: Pass::Glow,
            carrier: Carrier::Mesh,
            pattern: self.pattern.kind,
            rim: self.rim.width > 0.0 && self.rim.intensity > 0.0,
            contact: self.has_contact_glow(),
            border: self.border.width > 0.0 && self.border.intensity > 0.0,
            fringe: self.distortion.fringe > 0.0,
            map: self.noise.map.image.is_some(),
            ripples: self.has_ripples(),
            displaces: self.greatest_lift() > 0.0,
            only_near_hits: self.only_near_hits,
            shades: self.shade > 0.0,
            accents: [
                self.rim.color,
                self.contact.color,
                self.pattern.color,
                self.ripple.color,
                self.back_color,
            ]
            .iter()
            .any(Option::is_some),
            white_heat: self.rim.white_heat > 0.0,
            rim_breakup: self.rim.breakup > 0.0,
            pulse: self.pattern.pulse > 0.0,
            current: self.pattern.current > 0.0,
            band: self.pattern.band > 0.0,
            cracks: self.damage.cracks > 0.0,
            overload: self.damage.overload > 0.0,
            cut: None,
            shares_image: false,
        }
    }

    fn build_bind_group(
        &self,
        _layout: &BindGroupLayout,
        _device: &RenderDevice,
        param: &mut SystemParamItem<'_, '_, Self::Param>,
        _force_no_bindless: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        add_bindings(output, self.bind(param)?);
        Ok(())
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        layout_entries::<FieldUniform>(SLOTS, 2)
    }
}

impl EffectMaterial for ForceFieldMaterial {
    fn texture_needs(&self, warnings: &Warnings) -> TextureNeeds {
        let Self { noise, pattern, .. } = warnings.repaired(self);
        let images = [
            ImageUse::of(&noise.map.image, noise.map.channel),
            ImageUse::of(&pattern.image, Channel::Red),
        ];
        TextureNeeds { noises: vec![noise.bake], images: images.into_iter().flatten().collect() }
    }

    fn key_variants(&self) -> KeyVariants {
        self.variants_for(Build::RigidMesh)
    }
}

impl Material for ForceFieldMaterial {
    fn vertex_shader() -> ShaderRef {
        "embedded://bevy_material_fx/force_field/shaders/vertex.wesl".into()
    }

    fn fragment_shader() -> ShaderRef {
        "embedded://bevy_material_fx/force_field/shaders/fragment.wesl".into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        AlphaMode::Premultiplied
    }

    fn enable_prepass() -> bool {
        false
    }

    /// `glow::specialize` sees to it.
    fn enable_oit() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _pipeline: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _layout: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        bind_at(descriptor, MATERIAL_BIND_GROUP_INDEX);
        descriptor.layout[SCENE_GROUP] = scene_layout();
        let field = key.bind_group_data;
        let mirrored_view = key.mesh_key.contains(MeshPipelineKey::INVERT_CULLING);
        let far_side = if mirrored_view { Face::Front } else { Face::Back };
        // The far side of a skin is behind its model.
        let is_skin = field.carrier == Carrier::Skin;
        descriptor.primitive.cull_mode =
            (is_skin || field.pass == Pass::DistortFront).then_some(far_side);
        if field.carrier != Carrier::Mesh {
            companions::draw::specialize(descriptor);
        }

        for (name, own) in [("FIELD_MAP_BINDING", 0), ("FIELD_PATTERN_BINDING", 1)] {
            let binding =
                if field.shares_image { MASK_SLOTS.first_image } else { SLOTS.first_image + own };
            define_in_both_stages(descriptor, ShaderDefVal::UInt(name.into(), binding));
        }
        field.cut.inspect(|cut| cut.define(descriptor));
        let is_disguise = field.cut.is_some_and(Features::is_second);

        let glow = matches!(field.pass, Pass::Glow | Pass::CalmGlow);
        let is_calm = is_disguise || field.pass == Pass::CalmGlow;
        if glow {
            glow::specialize(descriptor, key.mesh_key, field.shades);
        } else if let Some(fragment) = &mut descriptor.fragment {
            fragment.targets.iter_mut().flatten().for_each(|target| target.blend = None);
        }
        let pattern = |kind| glow && field.pattern == kind;
        let deforms = is_defined(descriptor, "SKINNED") || is_defined(descriptor, "MORPH_TARGETS");
        define(
            descriptor,
            [
                (glow, "FIELD_GLOW"),
                (is_calm, "FIELD_CALM"),
                ((deforms || is_skin) && !is_calm, "FIELD_DEFORMS"),
                (field.cut.is_some(), "FIELD_CUT"),
                (is_disguise, "FIELD_DISGUISE"),
                (is_skin || is_disguise, "FIELD_HUGS"),
                (
                    field.map || field.cut.is_some_and(|cut| cut.reads_map() || cut.kept.cut_out),
                    "FIELD_UVS",
                ),
                (field.carrier != Carrier::Mesh, "FIELD_SHELL"),
                (is_skin, "FIELD_SKIN"),
                (mirrored_view, "FIELD_MIRRORED_VIEW"),
                (
                    glow && !matches!(
                        field.pattern,
                        PatternKind::None | PatternKind::Energy | PatternKind::Lightning
                    ),
                    "FIELD_PROJECTED",
                ),
                (glow && field.rim, "FIELD_RIM"),
                // A skin is near its own model all over.
                (glow && field.contact && !is_skin && !is_disguise, "FIELD_CONTACT"),
                (glow && field.border, "FIELD_BORDER"),
                (glow && field.pattern != PatternKind::None, "FIELD_PATTERN"),
                (pattern(PatternKind::Hexagons), "FIELD_HEXAGONS"),
                (pattern(PatternKind::Grid), "FIELD_GRID"),
                (pattern(PatternKind::ScanLines), "FIELD_SCAN_LINES"),
                (pattern(PatternKind::Energy), "FIELD_ENERGY"),
                (pattern(PatternKind::Texture), "FIELD_TEXTURE"),
                (pattern(PatternKind::Lightning), "FIELD_LIGHTNING"),
                (glow && field.accents, "FIELD_ACCENTS"),
                (glow && field.white_heat, "FIELD_WHITE_HEAT"),
                (glow && field.rim_breakup, "FIELD_RIM_BREAKUP"),
                (glow && field.pulse, "FIELD_PULSE"),
                (glow && field.current, "FIELD_CURRENT"),
                (glow && field.band, "FIELD_BAND"),
                (glow && field.cracks && !is_calm, "FIELD_CRACKS"),
                (glow && field.overload && !is_calm, "FIELD_OVERLOAD"),
                (!glow && field.fringe, "FIELD_FRINGE"),
                (field.map, "FIELD_MAP"),
                (field.ripples && !is_calm, "FIELD_RIPPLES"),
                (field.displaces && !is_calm, "FIELD_DISPLACES"),
                (field.only_near_hits, "FIELD_ONLY_NEAR_HITS"),
            ],
        );
        Ok(())
    }
}
