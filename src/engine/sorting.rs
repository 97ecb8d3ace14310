//! Orders our glows among the game's blended meshes, whose own order is left alone.
//!
//! Bevy sorts by each mesh's middle. The middle of a lake can be nearer than a shield that floats
//! above it, and the water is then blended over the shield.

use bevy::{
    camera::primitives::Aabb,
    core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d},
    pbr::{PreparedMaterial, RenderMaterialInstances, queue_material_meshes},
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems,
        camera::DirtySpecializations,
        erased_render_asset::ErasedRenderAssets,
        render_phase::ViewSortedRenderPhases,
        sync_world::{MainEntity, MainEntityHashMap, MainEntityHashSet},
        view::{ExtractedView, RenderVisibleEntities},
    },
    shape::{Aabb3d, RayCast3d},
};

use super::{
    overrides::{OverrideSystems, Overrides},
    pipelines::is_solid,
};
use crate::{
    axes::{axis_lengths, unit_axes},
    frame::schedule::Extraction,
};

/// A glow counts as on this side of a sheet until its middle has sunk this share of its radius.
const ALLOWED_DIP: f32 = 0.25;

/// An item of the transparent phase that adds light.
pub(crate) struct Glow {
    /// Its key in the phase.
    pub item: (Entity, MainEntity),
    pub center: Vec3,
    pub radius: f32,
    pub depth_bias: f32,
}

/// The glows of this frame. They are added in `ExtractSchedule`, in [`GlowExtraction`].
#[derive(Resource, Default, Deref, DerefMut)]
pub(crate) struct Glows(Vec<Glow>);

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GlowExtraction;

/// The box around a blended mesh.
struct Bounds {
    center: Vec3A,
    axes: Mat3A,
    half_size: Vec3A,
}

#[derive(Resource, Default)]
struct BlendedBounds(MainEntityHashMap<Bounds>);

pub(super) fn plugin(app: &mut App) {
    let has_glows = |glows: Res<Glows>| !glows.is_empty();
    app.sub_app_mut(RenderApp)
        .init_resource::<Glows>()
        .init_resource::<BlendedBounds>()
        .configure_sets(ExtractSchedule, GlowExtraction.in_set(Extraction))
        .add_systems(
            ExtractSchedule,
            extract_bounds.after(GlowExtraction).after(OverrideSystems).run_if(has_glows),
        )
        .add_systems(
            Render,
            (
                dequeue_in_order
                    .in_set(RenderSystems::QueueMeshes)
                    .before(queue_material_meshes)
                    .run_if(|overrides: Res<Overrides>| overrides.is_in_use()),
                place_glows.in_set(RenderSystems::QueueSweep).run_if(has_glows),
            ),
        );
}

/// Takes out the meshes of ours that Bevy is about to. It would fill each gap with the last item,
/// which reorders those of the game's meshes that are equally far.
fn dequeue_in_order(
    views: Query<(&ExtractedView, &RenderVisibleEntities)>,
    dirty: Res<DirtySpecializations>,
    overrides: Res<Overrides>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
) {
    for (ExtractedView { retained_view_entity: view, .. }, visible) in &views {
        let (Some(phase), Some(visible)) = (phases.get_mut(view), visible.get::<Mesh3d>()) else {
            continue;
        };
        let leaving: MainEntityHashSet = (dirty.iter_to_dequeue(*view, visible).copied())
            .filter(|&mesh| phase.items.contains_key(&(Entity::PLACEHOLDER, mesh)))
            .filter(|&mesh| overrides.affects(mesh))
            .collect();
        if !leaving.is_empty() {
            phase.items.retain(|(_, mesh), _| !leaving.contains(mesh));
        }
    }
}

fn extract_bounds(
    meshes: Extract<Query<(&Aabb, &GlobalTransform)>>,
    instances: Res<RenderMaterialInstances>,
    materials: Res<ErasedRenderAssets<PreparedMaterial>>,
    glows: Res<Glows>,
    mut blended: ResMut<BlendedBounds>,
) {
    blended.0.clear();
    for (&mesh, instance) in &instances.instances {
        // One that is not prepared yet may be drawn this frame all the same.
        let may_blend = materials
            .get(instance.asset_id)
            .is_none_or(|material| !is_solid(material.properties.alpha_mode));
        if may_blend && let Ok((bounds, transform)) = meshes.get(mesh.id()) {
            let scale = Vec3A::from(axis_lengths(&transform.affine().matrix3));
            let center = transform.affine().transform_point3a(bounds.center);
            let half_size = bounds.half_extents * scale;
            blended.0.insert(mesh, Bounds { center, axes: unit_axes(transform), half_size });
        }
    }
    for glow in glows.iter() {
        blended.0.remove(&glow.item.1);
    }
}

impl Bounds {
    /// Whether this is a backdrop to `glow`: they overlap on screen, and the glow is on the eye's
    /// side of it, taken as a sheet.
    fn is_behind(&self, glow: &Glow, eye: Vec3) -> bool {
        let local = |point: Vec3| self.axes.mul_transpose_vec3a(Vec3A::from(point) - self.center);
        let (eye, center) = (local(eye), local(glow.center));
        let thin = self.half_size.min_position();
        let height = center[thin] * eye[thin].signum() - self.half_size[thin];
        let Ok(sight) = Dir3A::new(center - eye) else {
            return false;
        };
        let reach = Aabb3d::new(Vec3A::ZERO, (self.half_size + glow.radius).max(Vec3A::ZERO));
        eye[thin].abs() > self.half_size[thin]
            && height > -ALLOWED_DIP * glow.radius
            && RayCast3d::new(eye, sight, f32::MAX).aabb_intersection_at(&reach).is_some()
    }
}

/// Moves each glow after its backdrops. It also keeps a moving glow's place current, which Bevy
/// notes only once.
fn place_glows(
    views: Query<&ExtractedView>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    mut glows: ResMut<Glows>,
    blended: Res<BlendedBounds>,
) {
    for view in &views {
        let Some(phase) = phases.get_mut(&view.retained_view_entity) else {
            continue;
        };
        // Distances here are Bevy's sort keys, which grow toward the camera.
        let rangefinder = view.rangefinder3d();
        let mut sorted: Vec<_> =
            glows.iter().map(|glow| (rangefinder.distance(&glow.center), 0.0_f32, glow)).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));

        let is_orthographic = view.clip_from_view.w_axis.w == 1.0;
        let toward_eye = Vec3::from(unit_axes(&view.world_from_view).z_axis);
        for item in phase.items.values() {
            let Some(bounds) = blended.0.get(&item.entity.1) else {
                continue;
            };
            let distance = item.sorting_info.sort_distance(&rangefinder);
            let size = bounds.half_size.length();
            let far_end = rangefinder.distance(&bounds.center.into()) - size;
            let first = sorted.partition_point(|(at, ..)| *at < far_end);
            for (at, lift, glow) in
                sorted[first..].iter_mut().take_while(|(at, ..)| *at <= distance)
            {
                let eye = if is_orthographic {
                    glow.center + toward_eye * 100.0 * (size + glow.radius)
                } else {
                    view.world_from_view.translation()
                };
                if bounds.is_behind(glow, eye) {
                    // With room for rounding.
                    *lift = lift.max(distance - *at + 1e-5 * (1.0 + at.abs()));
                }
            }
        }
        for (_, lift, glow) in sorted {
            if let Some(item) = phase.items.get_mut(&glow.item) {
                item.sorting_info = TransparentSortingInfo3d::Sorted {
                    mesh_center: glow.center,
                    depth_bias: lift + glow.depth_bias,
                };
            }
        }
    }
    glows.clear();
}
