//! Finds out what stands between one mesh and its effect, and reports it.

use bevy::{
    asset::UntypedAssetId,
    camera::visibility::VisibilityRange,
    ecs::{query::QueryData, system::SystemParam},
    pbr::{Lightmap, MeshPipelineKey},
    prelude::*,
};

use super::{
    gate::MaterialFxReadiness,
    known_pipelines::{KnownPipelines, Status},
    obstacle::Obstacle,
};
use crate::{
    engine::{
        mesh_layout::MeshLayouts,
        pipelines::{KeyVariants, PipelineKey, entity_key_bits},
        precompile::Draw,
    },
    frame::warnings::Warnings,
    textures::{TextureLibrary, TextureNeeds},
};

/// The components of a mesh that choose its pipelines.
#[derive(QueryData)]
pub(crate) struct MeshToDraw {
    mesh: &'static Mesh3d,
    lightmap: Option<&'static Lightmap>,
    range: Option<&'static VisibilityRange>,
}

impl MeshToDrawItem<'_, '_> {
    pub fn id(&self) -> AssetId<Mesh> {
        self.mesh.id()
    }

    pub fn entity_bits(&self) -> MeshPipelineKey {
        entity_key_bits(self.lightmap, self.range)
    }
}

/// Matches a mesh whose [`MeshToDraw`] may need other pipelines than before.
pub(crate) type MeshChanged =
    Or<(Changed<Mesh3d>, AssetChanged<Mesh3d>, Changed<Lightmap>, Changed<VisibilityRange>)>;

/// The material half of a draw.
#[derive(Clone, Copy)]
pub(crate) struct MaterialToDraw {
    pub id: UntypedAssetId,
    /// The material that it stands in for, whose pipelines are compiled too.
    pub source: Option<UntypedAssetId>,
    pub key: PipelineKey,
    pub variants: KeyVariants,
    /// Its type, as the game knows it.
    pub name: &'static str,
}

/// Of two, the greater holds for both together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Compiled {
    Yes,
    NotYet,
    /// It has failed, or has been given up.
    No,
}

#[derive(SystemParam)]
pub(crate) struct Checks<'w, 's> {
    readiness: ResMut<'w, MaterialFxReadiness>,
    known: ResMut<'w, KnownPipelines>,
    library: ResMut<'w, TextureLibrary>,
    layouts: MeshLayouts<'w>,
    pub server: Res<'w, AssetServer>,
    pub warnings: Res<'w, Warnings>,
    is_unfinished: Local<'s, bool>,
}

impl Checks<'_, '_> {
    /// Whether every mesh must be checked again, as after a change of camera.
    pub fn are_outdated(&self) -> bool {
        self.known.has_changed
    }

    /// Whether the checks since the last call may come out differently in the next frame.
    pub fn take_unfinished(&mut self) -> bool {
        core::mem::take(&mut *self.is_unfinished)
    }

    /// Makes the effect on `root` wait for `obstacle`. False if that has been given up.
    pub fn wait_for(&mut self, root: Entity, obstacle: Obstacle) -> bool {
        *self.is_unfinished = true;
        self.readiness.report(root, obstacle, &self.warnings)
    }

    pub fn is_loading(&self, asset: impl Into<UntypedAssetId>) -> bool {
        self.server.get_load_state(asset).is_some_and(|state| state.is_loading())
    }

    fn name(&self, asset: UntypedAssetId) -> String {
        self.server.get_path(asset).map_or_else(|| asset.to_string(), |path| path.to_string())
    }

    /// Whether a style or a map is on its way, and is still worth waiting for.
    pub fn waits_for_look(&mut self, root: Entity, asset: UntypedAssetId) -> bool {
        self.is_loading(asset) && self.wait_for(root, Obstacle::LookLoading(self.name(asset)))
    }

    pub fn wait_for_model(&mut self, root: Entity, asset: UntypedAssetId) {
        self.wait_for(root, Obstacle::ModelLoading(self.name(asset)));
    }

    /// For a mesh or material that is not there. Bevy does not draw such a mesh either, so it is
    /// waited for only while it loads.
    pub fn note_absent(&mut self, root: Entity, asset: UntypedAssetId) {
        *self.is_unfinished = true;
        if self.is_loading(asset) {
            self.wait_for_model(root, asset);
        }
    }

    /// Has the material's textures made ready. True while one of the game's images is on its way.
    pub fn waits_for_textures(
        &mut self,
        root: Entity,
        material: UntypedAssetId,
        needs: impl FnOnce(&Warnings) -> TextureNeeds,
    ) -> bool {
        let (is_baked, images) = self.library.require(material, || needs(&self.warnings));
        if !is_baked {
            self.wait_for(root, Obstacle::Refining);
        }
        images.into_iter().any(|image| self.waits_for_look(root, image.untyped()))
    }

    pub fn pipelines(
        &mut self,
        root: Entity,
        material: MaterialToDraw,
        mesh: AssetId<Mesh>,
        entity_bits: MeshPipelineKey,
    ) -> Compiled {
        let Some(layout) = self.layouts.get(mesh) else {
            self.note_absent(root, mesh.untyped());
            return Compiled::NotYet;
        };
        let MaterialToDraw { id, source, key, variants, name } = material;
        let key = key.and((layout, entity_bits));
        let obstacle = match self.known.status(Draw {
            key,
            material: id,
            source,
            mesh,
            entity_bits,
            variants,
        }) {
            Status::Compiled => return Compiled::Yes,
            Status::Failed => {
                self.known.failed_materials.insert(name);
                self.warnings.once(format!(
                    "a shader of {name} has failed to compile, so its effect is not drawn and is not \
                     waited for. Bevy's error says why"
                ));
                return Compiled::No;
            }
            Status::NoView => {
                self.wait_for(root, Obstacle::NoCamera);
                return Compiled::NotYet;
            }
            Status::Stalled => {
                let what = format!("a shader of {name}, or something that it imports");
                if self.wait_for(root, Obstacle::ShaderMissing(what)) {
                    return Compiled::NotYet;
                }
                self.known.failed_materials.insert(name);
                return Compiled::No;
            }
            Status::Compiling if self.known.failed_materials.contains(name) => Obstacle::Refining,
            Status::Compiling => Obstacle::Compiling(name),
            Status::Unprepared(asset) if asset == mesh => {
                Obstacle::Undrawable(format!("a mesh ({})", self.name(asset)))
            }
            Status::Unprepared(asset) => {
                Obstacle::Undrawable(format!("a {name} ({})", self.name(source.unwrap_or(asset))))
            }
        };
        self.wait_for(root, obstacle);
        Compiled::NotYet
    }
}
