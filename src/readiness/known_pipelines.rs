//! The main world's record of the pipeline cache, so that a known key is ready at once.

use bevy::{
    asset::UntypedAssetId,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use crate::engine::{
    pipelines::{Pass, PipelineKey},
    precompile::{Draw, Report, Requests, SharedReport},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Status {
    Compiled,
    Compiling,
    Failed,
    /// A shader that it needs has not arrived.
    Stalled,
    /// Nothing can be compiled until this mesh or material is on the GPU.
    Unprepared(UntypedAssetId),
    /// There has been no 3D camera to compile for.
    NoView,
}

#[derive(Resource, Default)]
pub(super) struct KnownPipelines {
    passes: Vec<Pass>,
    compiled: HashSet<(PipelineKey, Pass)>,
    failed: HashSet<PipelineKey>,
    stalled: Vec<PipelineKey>,
    unprepared: HashSet<UntypedAssetId>,
    /// The types of material that have had a pipeline fail. Their others are not waited for.
    pub failed_materials: HashSet<&'static str>,
    /// Answers that were given before this frame may no longer hold.
    pub has_changed: bool,
    has_camera: bool,
    requests: HashMap<(PipelineKey, UntypedAssetId, AssetId<Mesh>), Draw>,
}

impl KnownPipelines {
    /// Also asks for whatever is missing.
    pub fn status(&mut self, draw: Draw) -> Status {
        if self.passes.is_empty() {
            return if self.has_camera { Status::Compiling } else { Status::NoView };
        }
        if self.missing_passes(draw.key).next().is_none() {
            return Status::Compiled;
        }
        if self.failed.contains(&draw.key) {
            return Status::Failed;
        }
        self.requests.insert((draw.key, draw.material, draw.mesh), draw);
        if self.stalled.contains(&draw.key) {
            return Status::Stalled;
        }
        let assets = [draw.source, Some(draw.material), Some(draw.mesh.untyped())];
        let unprepared = assets.into_iter().flatten().find(|id| self.unprepared.contains(id));
        unprepared.map_or(Status::Compiling, Status::Unprepared)
    }

    fn missing_passes(&self, key: PipelineKey) -> impl Iterator<Item = Pass> {
        self.passes.iter().copied().filter(move |&pass| !self.compiled.contains(&(key, pass)))
    }

    fn receive(&mut self, report: &mut Report, shaders_changed: bool) {
        let retries = shaders_changed && !self.failed.is_empty();
        if shaders_changed {
            self.failed.clear();
            self.failed_materials.clear();
        }
        self.has_changed = retries || self.passes != report.passes;
        self.passes.clone_from(&report.passes);
        self.stalled.clone_from(&report.stalled);
        self.unprepared = report.unprepared.iter().copied().collect();
        self.compiled.extend(report.compiled.drain(..));
        self.failed.extend(report.failed.drain(..));
    }

    fn take_requests(&mut self) -> Vec<(Draw, Pass)> {
        let draws = core::mem::take(&mut self.requests).into_values();
        draws.flat_map(|draw| self.missing_passes(draw.key).map(move |pass| (draw, pass))).collect()
    }
}

/// Marked as changed when a shader is reloaded. Unlike the event, that outlasts the plugin's sleep.
#[derive(Resource, Default)]
pub(crate) struct ShaderEdits;

pub(super) fn note_shader_edits(
    mut events: MessageReader<AssetEvent<Shader>>,
    mut edits: ResMut<ShaderEdits>,
) {
    if events.read().filter(|event| matches!(event, AssetEvent::Modified { .. })).count() > 0 {
        edits.set_changed();
    }
}

pub(super) fn receive(
    mut known: ResMut<KnownPipelines>,
    report: Res<SharedReport>,
    cameras: Query<&Camera, With<Camera3d>>,
    shader_edits: Res<ShaderEdits>,
) {
    known.receive(&mut report.lock(), shader_edits.is_changed());
    known.has_camera = cameras.iter().any(|camera| camera.is_active);
}

pub(super) fn send(mut known: ResMut<KnownPipelines>, mut requests: ResMut<Requests>) {
    requests.0 = known.take_requests();
}

#[cfg(test)]
mod tests {
    use bevy::{asset::uuid::Uuid, pbr::MeshPipelineKey};

    use super::*;

    const CAMERA: Pass = Pass::Main(MeshPipelineKey::NONE);
    const SUN: Pass = Pass::Shadow(MeshPipelineKey::NONE);

    fn draw(key: u32, assets: u128) -> Draw {
        let uuid = Uuid::from_u128(assets);
        Draw {
            key: PipelineKey::default().and(key),
            material: AssetId::<StandardMaterial>::from(uuid).untyped(),
            source: None,
            mesh: uuid.into(),
            entity_bits: MeshPipelineKey::NONE,
            variants: default(),
        }
    }

    fn tell(known: &mut KnownPipelines, passes: &[Pass], compiled: &[Pass]) {
        let compiled = compiled.iter().map(|&pass| (draw(1, 0).key, pass)).collect();
        known.receive(&mut Report { passes: passes.to_vec(), compiled, ..default() }, false);
    }

    #[test]
    fn new_assets_with_a_known_key_are_ready_at_once() {
        let known = &mut KnownPipelines::default();
        tell(known, &[CAMERA], &[CAMERA]);
        assert_eq!(known.status(draw(1, 77)), Status::Compiled);
        assert!(known.take_requests().is_empty());
        assert_eq!(known.status(draw(2, 77)), Status::Compiling);
    }

    #[test]
    fn only_a_new_kind_of_pass_is_asked_for_and_one_that_returns_is_remembered() {
        let known = &mut KnownPipelines::default();
        tell(known, &[CAMERA, SUN], &[CAMERA]);
        assert_eq!(known.status(draw(1, 0)), Status::Compiling);
        assert!(matches!(known.take_requests()[..], [(_, Pass::Shadow(_))]));
        tell(known, &[CAMERA], &[SUN]);
        tell(known, &[CAMERA, SUN], &[]);
        assert!(known.has_changed);
        assert_eq!(known.status(draw(1, 0)), Status::Compiled);
    }

    #[test]
    fn a_failure_stands_until_a_shader_is_edited() {
        let known = &mut KnownPipelines::default();
        let report =
            &mut Report { passes: vec![CAMERA], failed: vec![draw(1, 0).key], ..default() };
        for (is_edited, status) in
            [(false, Status::Failed), (false, Status::Failed), (true, Status::Compiling)]
        {
            known.receive(report, is_edited);
            assert_eq!(known.status(draw(1, 0)), status);
        }
    }
}
