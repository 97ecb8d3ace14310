//! The look of a force field.

use bevy::prelude::*;

use crate::{
    cast_light::CastLight,
    noise::NoiseSettings,
    particles::Embers,
    preset::{SceneLook, look_source, presets},
    settings::{LengthUnit, choice, settings},
    textures::NoiseMap,
};

settings! {
    /// A see-through, two-sided energy surface that glows and bends the scene behind it.
    ///
    /// Any number of entities can share one. What differs between them is in
    /// [`ForceField`](crate::ForceField).
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_material_fx::prelude::*;
    /// fn raise(mut commands: Commands, mut fields: ResMut<Assets<ForceFieldMaterial>>, dome: Handle<Mesh>) {
    ///     let green = Color::linear_rgb(0.2, 2.5, 0.6);
    ///     let look = fields.add(ForceFieldMaterial { color: green, ..ForceFieldMaterial::hex() });
    ///     commands.spawn((Mesh3d(dome), MeshMaterial3d(look), ForceField::rising()));
    /// }
    /// ```
    #[derive(Asset)]
    pub struct ForceFieldMaterial {
        /// What its lengths count.
        unit: LengthUnit = LengthUnit::ModelSize,
        /// The colour of every glow that has none of its own. Values above 1 bloom, and alpha dims it.
        color: Color = Color::linear_rgb(0.12, 0.75, 2.4),
        /// Glow over the whole surface, so that a field seen head-on still shows.
        base_glow: f32 = 0.01; 0.0..=10.0 "",
        /// How much of the background the field holds back where it glows, which keeps its colour
        /// against a bright sky.
        shade: f32 = 0.0; 0.0..=1.0 "",
        /// The brightness of the far side against the near side, seen from outside. Flat meshes
        /// and skins have no far side.
        back_intensity: f32 = 0.45; 0.0..=1.0 "",
        /// The colour of the far side, in place of all the others.
        back_color: Option<Color> = None,
        /// The field fades out over this distance before the camera's near plane. It does not grow
        /// with a large field.
        near_fade: f32 = 0.3; 0.0..=100.0 "lengths",
        /// Sorts the glow among blended meshes as if it were this much nearer the camera.
        depth_bias: f32 = 0.0; -100000.0..=100000.0 "world units",
        /// Draws the field only around hits and touches.
        only_near_hits: bool = false,
        /// Glow where the surface turns away from the camera.
        rim: Rim = Rim::default(),
        /// Glow where the surface meets opaque geometry.
        contact: Contact = Contact::default(),
        /// Glow along the outline of a flat barrier and the edges of a box.
        border: Border = Border::default(),
        /// Glow where the fields of a [`ForceFieldGroup`](crate::ForceFieldGroup) join.
        seam: Seam = Seam::default(),
        /// The bending of the scene behind.
        distortion: Distortion = Distortion::default(),
        /// The noise that drives distortion, flowing energy and thinning.
        noise: FieldNoise = FieldNoise::default(),
        /// Lines or texture on the surface.
        pattern: Pattern = Pattern::default(),
        /// What a hit looks like.
        ripple: Ripple = Ripple::default(),
        /// What low health looks like.
        damage: Damage = Damage::default(),
        /// The glowing edge that crosses the field as it rises or falls.
        front: Front = Front::default(),
        /// Particles thrown from a hit. Their `count` is for each hit of strength 1.
        sparks: Embers = Embers::default(),
        /// Particles that the field breaks into as it collapses.
        debris: Embers = Embers::default(),
        /// Light that hits and a collapse throw on its surroundings.
        light: CastLight = CastLight::default(),
    }
}

presets! {
    ForceFieldMaterial, "force_field.ron",
    /// Rim, contact glow and distortion, and nothing else.
    classic,
    /// A honeycomb whose cells light up as ripples pass, and fly apart when it breaks.
    hex,
    /// A sheet for doorways and walls, with a hot border and lines that flow.
    barrier,
    /// Forked arcs over a deep violet body, with colour fringes.
    plasma,
    /// Almost invisible: a shimmer with a faint outline.
    cloak,
    /// Rising distortion with no glow.
    heat_haze,
    /// A scan-lined ghost, for a model to [dissolve into](crate::DissolveInto) or out of.
    hologram,
}

look_source! {
    /// A [`ForceFieldMaterial`], or a handle to one. Make it with `into()`.
    ///
    /// Entities that are given equal values share one asset, so neither way costs more.
    pub struct FieldLook(ForceFieldMaterial);
}

impl SceneLook for ForceFieldMaterial {
    fn map_image(&mut self) -> &mut Option<Handle<Image>> {
        &mut self.noise.map.image
    }
}

pub(super) type FieldMaterial = MeshMaterial3d<ForceFieldMaterial>;

settings! {
    /// Fresnel glow: `intensity * (1 - facing / width)³`, where `facing` is the cosine between the
    /// normal and the line of sight.
    pub struct Rim {
        /// How far in from the outline it reaches. At 1 it ends where the surface faces the camera.
        width: f32 = 0.75; 0.0..=1.0 "",
        /// Its brightness at the outline.
        intensity: f32 = 1.2; 0.0..=100.0 "",
        /// A colour of its own, which borders and seams share.
        color: Option<Color> = None,
        /// A thin line of white along the rim, borders, seams, contact and the front.
        white_heat: f32 = 0.0; 0.0..=100.0 "",
        /// How far the field's noise tears it into wisps.
        breakup: f32 = 0.0; 0.0..=1.0 "",
    }
}

settings! {
    /// Glow along the line where the field meets opaque geometry:
    /// `intensity * (1 - distance / width)³`, with the distance taken along the field.
    pub struct Contact {
        /// How far it reaches from that line.
        width: f32 = 0.25; 0.0..=100.0 "lengths",
        /// Its brightness on the line.
        intensity: f32 = 1.5; 0.0..=100.0 "",
        /// A colour of its own.
        color: Option<Color> = None,
    }
}

settings! {
    /// Glow along the outline of a rectangle or disc, and along the edges of a box.
    pub struct Border {
        /// How far it reaches inward.
        width: f32 = 0.15; 0.0..=100.0 "lengths",
        /// Its brightness at the outline.
        intensity: f32 = 1.2; 0.0..=100.0 "",
    }
}

settings! {
    /// Glow along the line where two fields of a group join.
    pub struct Seam {
        /// How far it reaches from that line.
        width: f32 = 0.25; 0.0..=100.0 "lengths",
        /// Its brightness on the line.
        intensity: f32 = 1.0; 0.0..=100.0 "",
    }
}

settings! {
    /// Bending of the opaque scene behind a field.
    pub struct Distortion {
        /// The largest shift, measured on the field; never more than 4% of the view's height. At 0
        /// the screen is not copied.
        strength: f32 = 0.03; 0.0..=100.0 "lengths",
        /// How far red and blue part from green, as a share of the shift.
        fringe: f32 = 0.0; 0.0..=1.0 "",
    }
}

settings! {
    /// The moving noise of a force field.
    pub struct FieldNoise {
        /// The built-in 3D noise.
        bake: NoiseSettings = NoiseSettings { cells: 4, octaves: 2, ..default() },
        /// The size of its largest features.
        size: f32 = 0.6; 0.0001..=1000.0 "lengths",
        /// Its velocity, along the entity's axes.
        scroll: Vec3 = Vec3::new(0.05, 0.25, 0.1); -100.0..=100.0 "lengths a second",
        /// An image to use instead, on meshes with UVs. It moves one repeat in the time that
        /// `scroll` takes to cover `cells` times `size`.
        map: NoiseMap = NoiseMap::default(),
    }
}

choice! {
    /// What is drawn on a field's surface. None of them needs UVs.
    pub enum PatternKind {
        /// A plain surface.
        None,
        /// A honeycomb. On a sphere, twelve of the cells are pentagons.
        Hexagons,
        /// Squares.
        Grid,
        /// Lines across the entity's Y axis.
        ScanLines,
        /// Flowing veins that follow the field's noise.
        Energy,
        /// The pattern's `image`, projected along the entity's axes.
        Texture,
        /// Sharp arcs that fork into finer ones.
        Lightning,
    }
}

settings! {
    /// Lines or texture on a field's surface.
    pub struct Pattern {
        /// Which pattern.
        kind: PatternKind = PatternKind::Energy,
        /// The size of one cell, line spacing, vein or repeat of the image.
        size: f32 = 0.9; 0.0001..=1000.0 "lengths",
        /// The thickness of lines, as a share of `size`.
        line_width: f32 = 0.1; 0.0..=1.0 "",
        /// Its brightness at rest. Ripples light it up even at 0.
        intensity: f32 = 0.1; 0.0..=100.0 "",
        /// How fast scan lines and the image move up the entity's Y axis.
        speed: f32 = 0.15; -100.0..=100.0 "lengths a second",
        /// The image for `Texture`. Its colour multiplies the field's.
        image: Option<Handle<Image>> = None,
        /// A colour of its own.
        color: Option<Color> = None,
        /// How brightly hexagons light up, each in its own time. `speed` sets the pace.
        pulse: f32 = 0.0; 0.0..=100.0 "",
        /// How far its light gathers into currents that run along the lines.
        current: f32 = 0.0; 0.0..=1.0 "",
        /// The brightness of a band that travels up the field with its noise.
        band: f32 = 0.0; 0.0..=100.0 "",
    }
}

settings! {
    /// The flash and expanding ring of a [`ForceFieldHit`](crate::ForceFieldHit).
    pub struct Ripple {
        /// How fast the ring grows.
        speed: f32 = 2.5; 0.0..=1000.0 "lengths a second",
        /// How long a hit shows.
        duration: f32 = 0.9; 0.0..=60.0 "seconds",
        /// The thickness of the ring.
        width: f32 = 0.35; 0.0..=100.0 "lengths",
        /// The brightness of a hit or touch of strength 1. At 0 they are not drawn.
        intensity: f32 = 1.0; 0.0..=100.0 "",
        /// The reach of the flash at a hit, and of the glow at a touch.
        flash_radius: f32 = 0.6; 0.0..=100.0 "lengths",
        /// How strongly the ring bends the scene, in multiples of the field's distortion.
        distortion: f32 = 3.0; 0.0..=100.0 "",
        /// How far the ring lifts the vertices. The mesh needs enough of them.
        displacement: f32 = 0.0; -100.0..=100.0 "lengths",
        /// A colour of its own.
        color: Option<Color> = None,
    }
}

settings! {
    /// How a field changes as its [`health`](crate::ForceField::health) falls.
    pub struct Damage {
        /// The colour that it turns.
        color: Color = Color::linear_rgb(2.6, 0.22, 0.06),
        /// The share of the surface that has worn through when health is nearly gone.
        thinning: f32 = 0.55; 0.0..=1.0 "",
        /// How deeply it flickers below half health, never more than twice a second. 0 turns that
        /// off.
        flicker: f32 = 0.6; 0.0..=1.0 "",
        /// The brightness of cracks in that colour, which spread as health falls.
        cracks: f32 = 0.0; 0.0..=100.0 "",
        /// The size of the pieces between them.
        crack_size: f32 = 0.4; 0.0001..=1000.0 "lengths",
        /// The brightness of the one flash with which it collapses.
        overload: f32 = 0.0; 0.0..=100.0 "",
    }
}

settings! {
    /// The edge of a field that is rising, lowering or collapsing.
    pub struct Front {
        /// The thickness of the edge.
        width: f32 = 0.25; 0.0..=100.0 "lengths",
        /// Its brightness.
        intensity: f32 = 2.5; 0.0..=100.0 "",
    }
}
