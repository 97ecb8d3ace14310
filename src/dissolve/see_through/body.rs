//! Measures the entity that is kept in sight.

use std::sync::Arc;

use bevy::{
    camera::{primitives::Aabb, visibility::RenderLayers},
    ecs::{entity::EntityHashSet, system::SystemParam},
    prelude::*,
    shape::{Aabb3d, BoundingVolume},
};

use crate::volumes::world_bounds;

/// How fast the box follows a change of shape, as the rate of an exponential decay. It is slow, so
/// that a stride does not shake the hole.
const EAGERNESS: f32 = 3.0;

/// The box round an entity's meshes.
#[derive(Clone)]
pub(super) struct Body {
    origin: Vec3,
    /// From the origin to the box's middle.
    offset: Vec3,
    pub half_size: Vec3,
    /// Those that any of its meshes is on.
    pub layers: RenderLayers,
    /// The entity and all below it.
    pub members: Arc<EntityHashSet>,
}

impl Body {
    pub fn center(&self) -> Vec3 {
        self.origin + self.offset
    }

    /// From its middle to its side in this direction, taken as an ellipsoid.
    pub fn reach(&self, direction: Vec3) -> f32 {
        (self.half_size * direction).length()
    }

    /// It follows the entity's own movement at once.
    pub fn eased_from(mut self, before: &Self, seconds: f32) -> Self {
        let lag = (-EAGERNESS * seconds).exp();
        // A model that has just loaded has no shape to ease from.
        if before.half_size != Vec3::ZERO {
            self.offset = self.offset.lerp(before.offset, lag);
            self.half_size = self.half_size.lerp(before.half_size, lag);
        }
        self
    }
}

#[derive(SystemParam)]
pub(crate) struct Bodies<'w, 's> {
    children: Query<'w, 's, &'static Children>,
    transforms: Query<'w, 's, &'static GlobalTransform>,
    meshes: Query<
        'w,
        's,
        (
            &'static Aabb,
            &'static GlobalTransform,
            &'static InheritedVisibility,
            Option<&'static RenderLayers>,
        ),
        With<Mesh3d>,
    >,
}

impl Bodies<'_, '_> {
    /// An entity that has no mesh is a point, and one whose meshes are hidden is on no layer.
    /// `None` if it is nowhere.
    pub(super) fn measure(&self, entity: Entity) -> Option<Body> {
        let origin = self.transforms.get(entity).ok()?.translation();
        let members: EntityHashSet =
            self.children.iter_descendants(entity).chain([entity]).collect();
        let shown =
            self.meshes.iter_many(&members).matched().filter(|(.., visible, _)| visible.get());
        let boxes = shown.filter_map(|(bounds, transform, _, layers)| {
            let bounds = world_bounds(bounds, transform);
            let (min, max) = (bounds.min(), bounds.max());
            min.cmple(max).all().then(|| (Aabb3d { min, max }, layers.cloned().unwrap_or_default()))
        });
        let has_meshes = self.meshes.iter_many(&members).matched().next().is_some();
        let (bounds, layers) = boxes.reduce(|a, b| (a.0.merge(&b.0), a.1.union(&b.1))).unwrap_or((
            Aabb3d { min: origin.into(), max: origin.into() },
            if has_meshes { RenderLayers::none() } else { default() },
        ));
        let (offset, half_size) =
            (Vec3::from(bounds.center()) - origin, Vec3::from(bounds.half_size()));
        (offset.is_finite() && half_size.is_finite()).then(|| Body {
            origin,
            offset,
            half_size,
            layers,
            members: members.into(),
        })
    }
}
