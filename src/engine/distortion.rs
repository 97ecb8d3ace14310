//! The render phase in which fields bend the scene.
//!
//! It is not Bevy's transmissive phase, which splits the game's glass into steps by counting items,
//! never batches, and ignores an upscaler's resolution.

use core::ops::Range;

use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    core_pipeline::{
        Core3d, Core3dSystems,
        core_3d::{Transparent3d, main_opaque_pass_3d},
        oit::OrderIndependentTransparencySettings,
    },
    ecs::entity::EntityHash,
    math::FloatOrd,
    pbr::{MeshPipeline, ScreenSpaceTransmission, main_transmissive_pass_3d},
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems,
        camera::ExtractedCamera,
        diagnostic::RecordDiagnostics,
        render_phase::*,
        render_resource::*,
        renderer::{RenderContext, ViewQuery},
        sync_world::MainEntity,
        view::{ExtractedView, ViewDepthStencilTexture, ViewTarget},
    },
};
use indexmap::IndexMap;

use super::scene_copy::{self, copy_scene};

pub(super) struct Distortion3d {
    /// A mesh, or a companion.
    pub key: (Entity, MainEntity),
    /// Grows toward the camera. The nearest field is drawn last, and its bending is what stays.
    pub nearness: f32,
    pub pipeline: CachedRenderPipelineId,
    pub draw_function: DrawFunctionId,
    pub indexed: bool,
    pub batch_range: Range<u32>,
    pub extra_index: PhaseItemExtraIndex,
}

/// Roughly where a field is, which orders its distortion and picks the sides to draw.
#[derive(Clone, Copy)]
pub(crate) struct Wall {
    pub center: Vec3,
    /// About how far its surface is from its centre. 0 for a flat one.
    pub radius: f32,
    /// The centre and radius of a sphere, from outside which its near side covers all the rest.
    pub shows_only_front_outside: Option<(Vec3, f32)>,
}

pub(super) type DistortionPhases = ViewSortedRenderPhases<Distortion3d>;

pub(super) fn plugin(app: &mut App) {
    let has_items = |phases: Res<DistortionPhases>| !phases.is_empty();
    app.add_plugins(SortedRenderPhasePlugin::<Distortion3d, MeshPipeline>::new(default()))
        .sub_app_mut(RenderApp)
        .init_resource::<DrawFunctions<Distortion3d>>()
        .add_systems(
            Render,
            (
                sort_phase_system::<Distortion3d>.in_set(RenderSystems::PhaseSort),
                (|mut phases: ResMut<DistortionPhases>| phases.clear())
                    .in_set(RenderSystems::Cleanup),
            )
                .run_if(has_items),
        )
        .add_systems(
            Core3d,
            // One system, so that Bevy's sky cannot come between the two and be painted over.
            copy_scene
                .pipe(distortion_pass)
                .in_set(Core3dSystems::MainPass)
                .after(main_opaque_pass_3d)
                .before(main_transmissive_pass_3d)
                .run_if(scene_copy::is_read),
        );
}

fn distortion_pass(
    world: &World,
    view: ViewQuery<(
        &ExtractedCamera,
        &ExtractedView,
        &ViewTarget,
        &ViewDepthStencilTexture,
        Option<&MainPassResolutionOverride>,
        (Has<ScreenSpaceTransmission>, Has<OrderIndependentTransparencySettings>),
    )>,
    (phases, transparent): (Res<DistortionPhases>, Res<ViewSortedRenderPhases<Transparent3d>>),
    mut context: RenderContext,
) {
    let view_entity = view.entity();
    let (camera, view, target, depth, resolution, (has_transmission, has_oit)) = view.into_inner();
    let Some(phase) = phases.get(&view.retained_view_entity) else {
        return;
    };
    let mut color = target.get_color_attachment();
    // The transparent pass resolves the samples again. Glass reads them before it, and under
    // order-independent transparency it may be left out.
    let has_glows =
        transparent.get(&view.retained_view_entity).is_some_and(|it| !it.items.is_empty());
    if has_glows && !has_transmission && !has_oit {
        color.resolve_target = None;
    }
    let diagnostics = context.diagnostic_recorder();
    let diagnostics = diagnostics.as_deref();
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("material_fx_distortion"),
        color_attachments: &[Some(color)],
        depth_stencil_attachment: Some(depth.get_attachment(StoreOp::Store)),
        ..default()
    });
    let span = diagnostics.pass_span(&mut pass, "material_fx_distortion");
    if let Some(viewport) =
        Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution)
    {
        pass.set_camera_viewport(&viewport);
    }
    if let Err(error) = phase.render(&mut pass, world, view_entity) {
        error!("force fields could not bend the scene: {error}");
    }
    span.end(&mut pass);
}

impl PhaseItem for Distortion3d {
    fn entity(&self) -> Entity {
        self.key.0
    }

    fn main_entity(&self) -> MainEntity {
        self.key.1
    }

    fn draw_function(&self) -> DrawFunctionId {
        self.draw_function
    }

    fn batch_range(&self) -> &Range<u32> {
        &self.batch_range
    }

    fn batch_range_mut(&mut self) -> &mut Range<u32> {
        &mut self.batch_range
    }

    fn extra_index(&self) -> PhaseItemExtraIndex {
        self.extra_index.clone()
    }

    fn batch_range_and_extra_index_mut(&mut self) -> (&mut Range<u32>, &mut PhaseItemExtraIndex) {
        (&mut self.batch_range, &mut self.extra_index)
    }
}

impl SortedPhaseItem for Distortion3d {
    type SortKey = FloatOrd;

    fn sort_key(&self) -> FloatOrd {
        FloatOrd(self.nearness)
    }

    /// Items last one frame, so their keys are never stale.
    fn recalculate_sort_keys(
        _items: &mut IndexMap<(Entity, MainEntity), Self, EntityHash>,
        _view: &ExtractedView,
    ) {
    }

    fn indexed(&self) -> bool {
        self.indexed
    }
}

impl CachedRenderPipelinePhaseItem for Distortion3d {
    fn cached_pipeline(&self) -> CachedRenderPipelineId {
        self.pipeline
    }
}
