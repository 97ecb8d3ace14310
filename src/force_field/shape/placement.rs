//! What is known of each shield's surface, as of the last frame that was made ready to draw.
//!
//! Rays read only these, so a game's system can cast one and edit any component of its own.

use bevy::{math::Affine3A, prelude::*, shape::BoundingSphere};

use super::{
    form::{Form, FormKind},
    front::FrontSphere,
};
use crate::{
    axes::{axis_lengths, unit_axes},
    engine::distortion::Wall,
};

/// A shell's thickness if it sets none, as a share of its model's longest side.
const DEFAULT_THICKNESS: f32 = 0.012;
/// Lengths are world units on a field that is between these sizes across.
const SMALLEST_UNSCALED: f32 = 2.0;
const LARGEST_UNSCALED: f32 = 4.0;
/// Walls of a group that are parallel, and nearer than this share of the smaller field, coincide.
const COINCIDENT: f32 = 1e-3;
/// The least cosine between the normals of such walls.
const PARALLEL: f32 = 0.995;
crate::shader_checks::same_in_shader!("../shaders/merging.wesl": COINCIDENT, PARALLEL);
mod in_a_disguise {
    crate::shader_checks::same_in_shader!("../shaders/disguise.wesl": LARGEST_UNSCALED = super::LARGEST_UNSCALED);
}

/// What a shield is made of.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Build {
    #[default]
    RigidMesh,
    /// Skinned or morphed.
    DeformingMesh,
    Skin,
    Bubble,
}

impl Build {
    pub fn deforms(self) -> bool {
        matches!(self, Self::DeformingMesh | Self::Skin)
    }

    pub fn is_shell(self) -> bool {
        matches!(self, Self::Skin | Self::Bubble)
    }
}

/// In the entity's own space.
#[derive(Component, Clone, Copy, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct OwnShape {
    pub build: Build,
    /// `None` until a mesh has loaded.
    pub form: Option<Form>,
    /// A shell's, in world units.
    pub thickness: Option<f32>,
}

/// A sphere round a shield that a ray can meet.
#[derive(Component, Clone, Copy, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Reach {
    pub center: Vec3,
    pub radius: f32,
}

impl Reach {
    /// For a shield that is down, hidden or shapeless.
    pub const NONE: Self = Self { center: Vec3::ZERO, radius: -1.0 };

    pub fn is_present(&self) -> bool {
        self.radius >= 0.0
    }
}

impl Default for Reach {
    fn default() -> Self {
        Self::NONE
    }
}

impl From<BoundingSphere> for Reach {
    fn from(sphere: BoundingSphere) -> Self {
        Self { center: sphere.center.into(), radius: sphere.radius() }
    }
}

/// The other fields of its group that it is one shape with.
#[derive(Component, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Merged {
    /// Those that it touches come first.
    pub others: Vec<Entity>,
    pub touching: usize,
    /// Round the whole shape.
    pub reach: Reach,
}

/// `None` while it has no shape, or no size.
#[derive(Component, Default, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Placement(pub Option<Placed>);

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Placed {
    pub build: Build,
    /// In field space.
    pub form: Form,
    pub front: FrontSphere,
    pub world_from_field: Affine3A,
    pub field_from_world: Affine3A,
    /// Takes its own space to field space.
    pub scale: Vec3,
    /// The same for its mesh's rest pose, which a skeleton may scale otherwise.
    pub rest_scale: Vec3,
    /// A shell's, in world units.
    pub thickness: f32,
}

impl Placed {
    pub fn new(
        own: &OwnShape,
        transform: &GlobalTransform,
        rest_scale: Option<Vec3>,
    ) -> Option<Self> {
        let scale = axis_lengths(&transform.affine().matrix3);
        let rest_scale = rest_scale.unwrap_or(scale);
        let mut form = own.form?.scaled(rest_scale);
        let size = 2.0 * form.half_size.max_element();
        let thickness = own.thickness.unwrap_or(DEFAULT_THICKNESS * size);
        let thickness = if own.build.is_shell() { thickness } else { 0.0 };
        // Its triangles grow with it.
        form.longest_edge *= 1.0 + thickness / form.half_size.max_element().max(1e-20);
        form.half_size += thickness;

        // A flat barrier may well be scaled to zero along its normal.
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = unit_axes(transform);
        let [x, y, z] = [(x, y.cross(z)), (y, z.cross(x)), (z, x.cross(y))]
            .map(|(axis, across)| if axis == Vec3A::ZERO { across } else { axis });
        let matrix3 = Mat3A::from_cols(x, y, z);
        let world_from_field = Affine3A { matrix3, translation: transform.translation_vec3a() };
        let field_from_world = world_from_field.inverse();
        (field_from_world.is_finite() && form.half_size.is_finite()).then_some(Self {
            build: own.build,
            form,
            front: default(),
            world_from_field,
            field_from_world,
            scale,
            rest_scale,
            thickness,
        })
    }

    /// The length of 1 that suits it.
    pub fn natural_unit(&self) -> f32 {
        let sides = 2.0 * self.form.half_size;
        let longest = sides.max_element();
        // A long fence is as fine as a short one of its height.
        let second = sides.element_sum() - longest - sides.min_element();
        match self.build {
            _ if longest < 1e-12 => 1.0,
            // Limbs are far thinner than the model is long.
            Build::Skin => longest / LARGEST_UNSCALED,
            _ if longest < SMALLEST_UNSCALED => longest / SMALLEST_UNSCALED,
            _ => (second / LARGEST_UNSCALED).max(1.0),
        }
    }

    pub fn center(&self) -> Vec3 {
        self.world_from_field.transform_point3(self.form.center)
    }

    /// Of its form.
    pub fn reach(&self) -> Reach {
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = self.world_from_field.matrix3;
        let shear = x.dot(y).abs() + y.dot(z).abs() + z.dot(x).abs();
        Reach { center: self.center(), radius: self.form.radius() * (1.0001 + shear) }
    }

    pub fn wall(&self, merged: &Merged) -> Wall {
        let radius = if self.form.is_flat() { 0.0 } else { self.form.half_size.max_element() };
        let own = Reach { center: self.center(), radius };
        let around = if merged.others.is_empty() { own } else { merged.reach };
        let is_sphere = self.form.is_closed && self.world_from_field.matrix3.determinant() > 0.0;
        Wall {
            center: own.center,
            radius,
            shows_only_front_outside: is_sphere.then_some((around.center, around.radius)),
        }
    }

    pub fn own_from_world(&self, point: Vec3) -> Vec3 {
        let own = self.field_from_world.transform_point3(point) / self.scale;
        Vec3::select(own.is_finite_mask(), own, Vec3::ZERO)
    }

    pub fn world_from_own(&self, point: Vec3) -> Vec3 {
        self.world_from_field.transform_point3(point * self.scale)
    }

    /// Whether it has an inside, in which the walls of a group can vanish.
    pub fn is_solid(&self) -> bool {
        !self.build.deforms() && matches!(self.form.kind, FormKind::Round | FormKind::Box)
    }

    /// How far its wall may be from `other`'s and still coincide.
    pub fn tolerance(&self, other: &Self) -> f32 {
        COINCIDENT * self.form.half_size.max_element().min(other.form.half_size.max_element())
    }

    pub fn normal_at(&self, world_point: Vec3) -> Vec3 {
        let normal = self.form.normal_at(self.field_from_world.transform_point3(world_point));
        (self.field_from_world.matrix3.transpose() * normal).normalize_or_zero()
    }

    /// Whether this point of its wall has vanished inside `other`. Walls that cross run on a
    /// little, so that there is no slit between them. Walls that lie back to back both vanish, and
    /// of two that face the same way the senior's stays.
    pub fn is_hidden_by(&self, other: &Self, is_senior: bool, point: Vec3) -> bool {
        if point.distance(other.center()) > 2.0 * other.form.radius() {
            return false;
        }
        // A facet lies a little inside its sphere, and would be lost in an equal one.
        let offset = self.field_from_world.transform_point3(point) - self.form.center;
        let share = (offset / self.form.half_size).length();
        let share = if self.form.kind == FormKind::Round && share > 0.8 { share } else { 1.0 };
        let point = self.world_from_field.transform_point3(self.form.center + offset / share);

        let normal = self.normal_at(point);
        let [before, behind] = [1.0, -1.0].map(|side| {
            let probe = point + normal * side * self.tolerance(other);
            let probe = other.field_from_world.transform_point3(probe);
            other.form.contains(probe) && other.front.has_reached(probe)
        });
        let is_parallel = || normal.dot(other.normal_at(point)).abs() > PARALLEL;
        (before && behind) || ((before || (behind && is_senior)) && is_parallel())
    }
}
