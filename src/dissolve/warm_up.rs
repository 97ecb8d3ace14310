//! Compiles a dissolve's pipelines before it is shown. Bevy skips a mesh whose pipeline is not
//! ready, so a plain swap of materials would blink.

use core::{
    any::TypeId,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};
use std::sync::Arc;

use bevy::{
    asset::UntypedAssetId,
    core_pipeline::prepass::DeferredPrepass,
    ecs::{entity::EntityHashSet, entity_disabling::Disabled},
    pbr::*,
    platform::{
        collections::{HashMap, HashSet},
        time::Instant,
    },
    prelude::*,
    render::{
        Extract, Render, RenderApp, RenderSystems,
        render_resource::{CachedPipelineState, CachedRenderPipelineId, PipelineCache},
        view::ExtractedView,
    },
    shader::ShaderCacheError,
};

use super::{
    Dissolve,
    derived::Derived,
    embers::EmberBase,
    hierarchy::{Part, Scenes},
    playback::clock::Waiting,
};
use crate::{
    engine::pipelines::Drawable,
    frame::schedule::{Extraction, Stage},
    textures::TextureLibrary,
};

/// How long to wait for a mesh that Bevy is not drawing either, as when its texture is missing.
const PATIENCE_WITH_UNDRAWN: Duration = Duration::from_secs(1);
/// How long to wait for anything else, so that nothing can stall a game for good.
const PATIENCE: Duration = Duration::from_secs(20);

/// A request to draw one mesh with one derived material, and with its source afterwards.
pub(super) struct Ticket {
    pub derived: Arc<Derived>,
    mesh: AssetId<Mesh>,
    entity_bits: MeshPipelineKey,
    issued: Instant,
    /// Its style and textures have arrived, so its pipeline keys are final.
    settled: AtomicBool,
    /// Set by the render world.
    compiled: AtomicBool,
    /// Set by the render world: the mesh, or its own material, is not on the GPU.
    undrawn: AtomicBool,
    /// Changes only in [`Stage::Gate`], so that a frame sees one value.
    ready: AtomicBool,
}

impl Ticket {
    pub fn is_ready(&self) -> bool {
        self.ready.load(Relaxed)
    }

    pub fn shares_pipelines_with(&self, other: &Self) -> bool {
        self.derived.pipeline_hash == other.derived.pipeline_hash
            && self.derived.style == other.derived.style
            && self.mesh == other.mesh
    }
}

#[derive(Resource, Default)]
pub(super) struct Tickets {
    live: HashMap<(UntypedAssetId, AssetId<Mesh>, MeshPipelineKey), Arc<Ticket>>,
    /// One was requested, or was not ready, this frame. Otherwise no part can be waiting.
    stirred: bool,
}

impl Tickets {
    pub fn request(
        &mut self,
        derived: Arc<Derived>,
        mesh: AssetId<Mesh>,
        entity_bits: MeshPipelineKey,
    ) -> Arc<Ticket> {
        self.stirred = true;
        let ticket =
            self.live.entry((derived.handle.id(), mesh, entity_bits)).or_insert_with(|| {
                Arc::new(Ticket {
                    derived,
                    mesh,
                    entity_bits,
                    issued: Instant::now(),
                    settled: default(),
                    compiled: default(),
                    undrawn: default(),
                    ready: default(),
                })
            });
        ticket.clone()
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Tickets>()
        .add_systems(Stage::Gate, (check_tickets, hold_unready, hold_loading_scenes).chain());
    app.sub_app_mut(RenderApp)
        .init_resource::<Compiler>()
        .add_systems(ExtractSchedule, extract_tickets.in_set(Extraction))
        .add_systems(
            Render,
            compile
                .in_set(RenderSystems::Queue)
                .run_if(|compiler: Res<Compiler>| compiler.is_needed),
        );
}

fn is_loading(server: &AssetServer, id: impl Into<UntypedAssetId>) -> bool {
    server.get_load_state(id).is_some_and(|state| state.is_loading())
}

pub(super) fn check_tickets(
    tickets: ResMut<Tickets>,
    library: Res<TextureLibrary>,
    server: Res<AssetServer>,
) {
    let Tickets { live, stirred } = tickets.into_inner();
    live.retain(|_, ticket| Arc::strong_count(ticket) > 1);
    for ticket in live.values() {
        let compiled = ticket.compiled.load(Relaxed);
        if compiled && ticket.is_ready() {
            continue;
        }
        *stirred = true;
        let derived = &ticket.derived;
        let settled =
            library.is_settled(derived.handle.id()) && !is_loading(&server, &derived.style);
        ticket.settled.store(settled, Relaxed);
        let patience = if ticket.undrawn.load(Relaxed) { PATIENCE_WITH_UNDRAWN } else { PATIENCE };
        ticket.ready.store((settled && compiled) || ticket.issued.elapsed() > patience, Relaxed);
    }
}

fn hold_unready(
    mut parts: Query<(Entity, &mut Part, &ViewVisibility, Has<Disabled>)>,
    mut enabled: RemovedComponents<Disabled>,
    mut tickets: ResMut<Tickets>,
    mut waiting: ResMut<Waiting>,
) {
    let enabled: EntityHashSet = enabled.read().collect();
    if !core::mem::take(&mut tickets.stirred) {
        return;
    }
    for (entity, part, visibility, is_disabled) in &mut parts {
        let part = part.into_inner();
        // Bevy leaves a disabled mesh's visibility as it last was.
        let was_seen = visibility.get() && !is_disabled && !enabled.contains(&entity);
        match &part.ticket {
            Some(ticket) if ticket.is_ready() => part.warmed = true,
            Some(_) => waiting.add(part.root, !part.warmed && (part.fresh || was_seen)),
            None => {}
        }
        (part.fresh, part.seen) = (false, was_seen);
    }
}

fn hold_loading_scenes(
    (mut scenes, scene_roots): (ResMut<Scenes>, Query<&WorldAssetRoot>),
    dissolves: Query<(), With<Dissolve>>,
    server: Res<AssetServer>,
    mut waiting: ResMut<Waiting>,
) {
    scenes.0.retain(|&scene, &mut root| {
        let loading = dissolves.contains(root)
            && scene_roots.get(scene).is_ok_and(|scene| is_loading(&server, &scene.0));
        if loading {
            waiting.add(root, true);
        }
        loading
    });
}

/// The kinds of pass that are being drawn, by their keys.
#[derive(Default, PartialEq)]
struct Passes {
    main: HashSet<MeshPipelineKey>,
    /// With whether the camera is deferred.
    prepass: HashSet<(MeshPipelineKey, bool)>,
    shadow: HashSet<MeshPipelineKey>,
}

#[derive(Resource, Default)]
struct Compiler {
    is_needed: bool,
    pending: Vec<Arc<Ticket>>,
    passes: Passes,
    passes_changed: bool,
}

fn extract_tickets(tickets: Extract<Res<Tickets>>, mut compiler: ResMut<Compiler>) {
    let start_over = core::mem::take(&mut compiler.passes_changed);
    compiler.is_needed = !tickets.live.is_empty();
    for ticket in tickets.live.values() {
        if start_over {
            ticket.compiled.store(false, Relaxed);
        }
        if ticket.settled.load(Relaxed) && !ticket.compiled.load(Relaxed) {
            compiler.pending.push(ticket.clone());
        }
    }
}

fn compile(
    world: &mut World,
    views: &mut QueryState<(&ExtractedView, Has<DeferredPrepass>, Has<Camera3d>)>,
) {
    let mut passes = Passes::default();
    for (view, is_deferred, is_camera) in views.iter(world) {
        let view = &view.retained_view_entity;
        passes.shadow.extend(world.resource::<LightKeyCache>().get(view));
        if is_camera {
            passes.main.extend(world.resource::<ViewKeyCache>().get(view));
            let prepass = world.resource::<ViewKeyPrepassCache>().get(view);
            let prepass = prepass.filter(|key| key.intersects(MeshPipelineKey::ALL_PREPASS_BITS));
            passes.prepass.extend(prepass.map(|key| (*key, is_deferred)));
        }
    }

    let pending = core::mem::take(&mut world.resource_mut::<Compiler>().pending);
    for ticket in pending.iter().filter(|_| !passes.main.is_empty()) {
        // The source too, because a model that appears may never have been drawn with it.
        let materials = [ticket.derived.handle.id(), ticket.derived.source];
        let [derived, source] =
            materials.map(|material| pipelines(world, &passes, ticket, material));
        // The base of embers is never drawn by itself.
        let source = source.or_else(|| {
            (ticket.derived.source.type_id() == TypeId::of::<EmberBase>()).then(Vec::new)
        });
        ticket.undrawn.store(source.is_none(), Relaxed);
        let cache = world.resource::<PipelineCache>();
        let all_done = |ids: Vec<_>| ids.into_iter().all(|id| is_done(cache, id));
        ticket
            .compiled
            .store(derived.is_some_and(all_done) && source.is_some_and(all_done), Relaxed);
    }

    let mut compiler = world.resource_mut::<Compiler>();
    compiler.passes_changed = compiler.passes != passes && !compiler.passes.main.is_empty();
    compiler.passes = passes;
}

/// Queues every pipeline that the passes need. `None` until the material and mesh are prepared.
fn pipelines(
    world: &mut World,
    passes: &Passes,
    ticket: &Ticket,
    material: UntypedAssetId,
) -> Option<Vec<CachedRenderPipelineId>> {
    let drawable = Drawable::find(world, material, ticket.mesh)?;
    let mut ids = Vec::new();
    for &view in &passes.main {
        for key in drawable.with_and_without_history(view | ticket.entity_bits) {
            ids.extend(drawable.main_pass(world, key, drawable.properties.material_key.clone()));
        }
    }
    for &(view, is_deferred) in &passes.prepass {
        for key in drawable.with_and_without_history(view | ticket.entity_bits) {
            ids.extend(drawable.prepass(world, key, is_deferred));
        }
    }
    for &light in &passes.shadow {
        ids.extend(
            drawable.shadow(world, light | (ticket.entity_bits & MeshPipelineKey::LIGHTMAPPED)),
        );
    }
    Some(ids)
}

/// A pipeline that failed is done too: Bevy has logged why, and waiting would not help.
fn is_done(cache: &PipelineCache, id: CachedRenderPipelineId) -> bool {
    !matches!(
        cache.get_render_pipeline_state(id),
        CachedPipelineState::Queued
            | CachedPipelineState::Creating(_)
            | CachedPipelineState::Err(
                ShaderCacheError::ShaderNotLoaded(_)
                    | ShaderCacheError::ShaderImportNotYetAvailable
            )
    )
}
