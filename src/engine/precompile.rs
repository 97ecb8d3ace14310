//! Compiles a draw's pipelines before Bevy is asked to draw it, and reports when they exist.
//!
//! Bevy compiles only for what a camera sees, and skips a mesh until that is done. A plain swap of
//! materials would therefore blink, and a hidden model could not be warmed up.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bevy::{
    asset::UntypedAssetId,
    core_pipeline::prepass::DeferredPrepass,
    pbr::*,
    platform::collections::HashMap,
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems,
        render_resource::{CachedPipelineState, CachedRenderPipelineId, PipelineCache},
        view::ExtractedView,
    },
    shader::ShaderCacheError,
};

use super::{
    own_depth::DepthTwins,
    pipelines::{Drawable, KeyVariants, Pass, PipelineKey},
};
use crate::frame::schedule::Extraction;

/// One example of the draws that share a [`PipelineKey`].
#[derive(Clone, Copy)]
pub(crate) struct Draw {
    pub key: PipelineKey,
    pub material: UntypedAssetId,
    /// The material that it stands in for. A model that appears may never have been drawn with it.
    pub source: Option<UntypedAssetId>,
    pub mesh: AssetId<Mesh>,
    pub entity_bits: MeshPipelineKey,
    pub variants: KeyVariants,
}

/// What the main world wants compiled. It asks again in each frame until it has its answer.
#[derive(Resource, Default)]
pub(crate) struct Requests(pub Vec<(Draw, Pass)>);

#[derive(Default)]
pub(crate) struct Report {
    /// Those of the last frame that had a 3D camera, so a minimised window changes nothing.
    pub passes: Vec<Pass>,
    /// The meshes and materials of the last requests that were not on the GPU.
    pub unprepared: Vec<UntypedAssetId>,
    /// Those that Bevy keeps trying again, because a shader has not arrived.
    pub stalled: Vec<PipelineKey>,
    /// These two grow until the main world empties them.
    pub compiled: Vec<(PipelineKey, Pass)>,
    pub failed: Vec<PipelineKey>,
}

/// In both worlds.
#[derive(Resource, Clone, Default)]
pub(crate) struct SharedReport(Arc<Mutex<Report>>);

impl SharedReport {
    pub fn lock(&self) -> MutexGuard<'_, Report> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct InFlight {
    ids: Vec<CachedRenderPipelineId>,
    shaders: Shaders,
}

/// A missing shader shows as an error only now and then, between Bevy's retries.
#[derive(Clone, Copy, PartialEq)]
enum Shaders {
    /// Some shader has just arrived, so the next error may be from a try that began before it.
    JustChanged,
    NotKnownMissing,
    Missing,
}

#[derive(Resource, Default)]
struct Compiler {
    /// From the first effect on. Cameras can change while the plugin sleeps.
    watches_passes: bool,
    requests: Vec<(Draw, Pass)>,
    /// These are followed to their end, even if nothing wants them any more.
    in_flight: HashMap<(PipelineKey, Pass), InFlight>,
    /// Whether Bevy has been seen to compile on another thread. On macOS and in browsers it blocks
    /// the frame instead, so until then each frame starts only one pipeline.
    is_asynchronous: bool,
}

pub(super) fn plugin(app: &mut App) {
    let report = SharedReport::default();
    app.init_resource::<Requests>().insert_resource(report.clone());
    app.sub_app_mut(RenderApp)
        .insert_resource(report)
        .init_resource::<Compiler>()
        .add_systems(ExtractSchedule, extract_requests.in_set(Extraction))
        .add_systems(
            Render,
            (
                report_passes.run_if(|compiler: Res<Compiler>| compiler.watches_passes),
                queue_pipelines.run_if(|compiler: Res<Compiler>| !compiler.requests.is_empty()),
                report_finished.run_if(|compiler: Res<Compiler>| !compiler.in_flight.is_empty()),
            )
                .chain()
                .in_set(RenderSystems::Queue),
        );
}

fn extract_requests(
    requests: Extract<Res<Requests>>,
    mut shader_events: Extract<MessageReader<AssetEvent<Shader>>>,
    mut compiler: ResMut<Compiler>,
) {
    if shader_events.read().count() > 0 {
        compiler.in_flight.values_mut().for_each(|each| each.shaders = Shaders::JustChanged);
    }
    compiler.watches_passes = true;
    compiler.requests.clone_from(&requests.0);
}

pub(super) fn report_passes(
    views: Query<(&ExtractedView, Has<DeferredPrepass>, Has<Camera3d>)>,
    main_keys: Res<ViewKeyCache>,
    prepass_keys: Res<ViewKeyPrepassCache>,
    light_keys: Res<LightKeyCache>,
    report: Res<SharedReport>,
) {
    let mut passes = Vec::new();
    for (ExtractedView { retained_view_entity: view, .. }, is_deferred, is_camera) in &views {
        passes.extend(light_keys.get(view).copied().map(Pass::Shadow));
        if is_camera {
            passes.extend(main_keys.get(view).copied().map(Pass::Main));
            let prepass = prepass_keys.get(view);
            let prepass = prepass.filter(|key| key.intersects(MeshPipelineKey::ALL_PREPASS_BITS));
            passes.extend(prepass.map(|&key| Pass::Prepass { key, is_deferred }));
        }
    }
    passes.sort_unstable_by_key(|pass| match *pass {
        Pass::Main(key) => (0, key.bits()),
        Pass::Prepass { key, is_deferred } => (1 + u8::from(is_deferred), key.bits()),
        Pass::Shadow(key) => (3, key.bits()),
    });
    passes.dedup();
    if let Some(Pass::Main(_)) = passes.first() {
        report.lock().passes = passes;
    }
}

/// Exclusive, because Bevy specialises materials through the whole world.
fn queue_pipelines(world: &mut World) {
    world.resource_scope(|world, compiler: Mut<Compiler>| {
        let Compiler { requests, in_flight, is_asynchronous, .. } = compiler.into_inner();
        let started_before = world.resource::<PipelineCache>().pipelines().count();
        let (mut unprepared, mut has_started_one) = (Vec::new(), false);
        'requests: for (draw, pass) in requests.drain(..) {
            if in_flight.contains_key(&(draw.key, pass)) {
                continue;
            }
            let materials = [Some(draw.material), draw.source].into_iter().flatten().rev();
            let found = materials.map(|material| Drawable::find(world, material, draw.mesh));
            let drawables = match found.collect::<Result<Vec<_>, _>>() {
                Ok(drawables) => drawables,
                Err(missing) => {
                    unprepared.push(missing);
                    continue;
                }
            };
            let mut ids = Vec::new();
            for drawable in &drawables {
                for (pass, key) in drawable.permutations(pass, draw.entity_bits, draw.variants) {
                    if has_started_one && !*is_asynchronous {
                        continue 'requests;
                    }
                    let id = drawable.pipeline(world, pass, key);
                    has_started_one |= id.is_some_and(|id| id.id() >= started_before);
                    ids.extend(id);
                    *is_asynchronous |= id.is_some_and(|id| is_being_created(world.resource(), id));
                }
            }
            in_flight.insert((draw.key, pass), InFlight { ids, shaders: Shaders::NotKnownMissing });
        }
        world.resource::<SharedReport>().lock().unprepared = unprepared;
    });
}

fn is_being_created(cache: &PipelineCache, id: CachedRenderPipelineId) -> bool {
    matches!(cache.get_render_pipeline_state(id), CachedPipelineState::Creating(_))
}

fn report_finished(
    compiler: ResMut<Compiler>,
    cache: Res<PipelineCache>,
    twins: Res<DepthTwins>,
    report: Res<SharedReport>,
) {
    let Compiler { in_flight, is_asynchronous, .. } = compiler.into_inner();
    let mut report = report.lock();
    report.stalled.clear();
    in_flight.retain(|&(key, pass), InFlight { ids, shaders }| {
        *is_asynchronous |= ids.iter().any(|&id| is_being_created(&cache, id));
        let with_twins = ids.iter().flat_map(|&id| [Some(id), twins.of(id)]).flatten();
        let mut states = with_twins.map(|id| cache.get_render_pipeline_state(id));
        if states.clone().all(|state| matches!(state, CachedPipelineState::Ok(_))) {
            report.compiled.push((key, pass));
        } else if states.clone().any(has_failed) {
            report.failed.push(key);
        } else {
            if states.any(|state| matches!(state, CachedPipelineState::Err(_))) {
                let is_stale = *shaders == Shaders::JustChanged;
                *shaders = if is_stale { Shaders::NotKnownMissing } else { Shaders::Missing };
            }
            report.stalled.extend((*shaders == Shaders::Missing).then_some(key));
            return true;
        }
        false
    });
}

/// Bevy tries again after the other errors, which mean that a shader has not arrived.
fn has_failed(state: &CachedPipelineState) -> bool {
    matches!(
        state,
        CachedPipelineState::Err(
            ShaderCacheError::ProcessShaderError(_) | ShaderCacheError::CreateShaderModule(_)
        )
    )
}
