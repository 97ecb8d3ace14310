//! Gives each shell its material, and has that made ready for its meshes.

use bevy::{
    ecs::{entity::EntityHashSet, system::SystemParam},
    prelude::*,
};

use super::{
    component::{ForceFieldShell, ShellKind},
    members::Shell,
};
use crate::{
    engine::{companions::queue::mirror_bits, pipelines::PipelineKey},
    force_field::{
        material::ForceFieldMaterial,
        shape::{form::Form, pieces::Pieces, placement::OwnShape},
    },
    model::pose::Poses,
    preset::SharedLooks,
    readiness::{Checks, MaterialFxReadiness, MaterialToDraw},
    textures::EffectMaterial,
};

/// What a shell is drawn with.
#[derive(Component, PartialEq)]
#[component(clone_behavior = Ignore)]
pub(crate) struct ShellLook {
    pub material: Handle<ForceFieldMaterial>,
    /// A bubble's mesh, of radius 1.
    pub sphere: Option<Handle<Mesh>>,
}

#[derive(SystemParam)]
pub(crate) struct LookAssets<'w, 's> {
    shared: ResMut<'w, SharedLooks<ForceFieldMaterial>>,
    materials: ResMut<'w, Assets<ForceFieldMaterial>>,
    meshes: ResMut<'w, Assets<Mesh>>,
    server: Res<'w, AssetServer>,
    /// Only bubbles keep it alive.
    sphere: Local<'s, Option<AssetId<Mesh>>>,
}

impl LookAssets<'_, '_> {
    fn sphere(&mut self) -> Handle<Mesh> {
        let known = self.sphere.and_then(|id| self.meshes.get_strong_handle(id));
        let sphere = known.unwrap_or_else(|| self.meshes.add(Form::ellipsoid_mesh()));
        *self.sphere = Some(sphere.id());
        sphere
    }
}

pub(crate) fn resolve_looks(
    mut commands: Commands,
    mut shells: Query<
        (Entity, &mut ForceFieldShell, Option<&mut ShellLook>),
        (With<Shell>, Or<(Changed<ForceFieldShell>, Without<ShellLook>)>),
    >,
    mut assets: LookAssets,
) {
    for (entity, mut asked, look) in &mut shells {
        let source = &mut asked.bypass_change_detection().look.0;
        let material = assets.shared.resolve(source, &mut assets.materials, &assets.server);
        let now = ShellLook {
            material,
            sphere: (asked.kind == ShellKind::Bubble).then(|| assets.sphere()),
        };
        match look {
            Some(mut look) => _ = look.set_if_neq(now),
            None => _ = commands.entity(entity).try_insert(now),
        }
    }
}

/// Shells that are down or hidden are checked too, which is how they are warmed up.
pub(crate) fn check_shells(
    shells: Query<(Entity, Ref<Shell>, Ref<ShellLook>, &OwnShape, &Pieces)>,
    (handles, scenes): (Query<&Mesh3d>, Query<&WorldAssetRoot>),
    poses: Poses,
    materials: Res<Assets<ForceFieldMaterial>>,
    mut material_events: MessageReader<AssetEvent<ForceFieldMaterial>>,
    mut checks: Checks,
    mut unfinished: Local<EntityHashSet>,
) {
    let are_all_due = material_events.read().count() > 0 || checks.are_outdated();
    let due = core::mem::take(&mut *unfinished);
    for (root, shell, look, own, pieces) in &shells {
        let has_changed = shell.is_changed() || look.is_changed();
        if !(has_changed || are_all_due || due.contains(&root)) {
            continue;
        }
        let scenes = scenes.iter_many(&shell.scenes).matched().map(|scene| scene.0.id().untyped());
        let absent = pieces.iter().filter(|piece| piece.mesh.is_none());
        let absent = handles
            .iter_many(absent.map(|piece| piece.entity))
            .matched()
            .map(|mesh| mesh.id().untyped());
        for asset in scenes.chain(absent) {
            if checks.is_loading(asset) {
                checks.wait_for_model(root, asset);
            }
        }

        let id = look.material.id().untyped();
        if let Some(material) = materials.get(&look.material) {
            checks.waits_for_textures(root, id, |warnings| material.texture_needs(warnings));
            let variants = material.variants_for(own.build);
            let key = PipelineKey::of(material).and(variants);
            let name = ForceFieldMaterial::short_type_path();
            let to_draw = MaterialToDraw { id, source: None, key, variants, name };
            if let Some(sphere) = &look.sphere {
                checks.pipelines(root, to_draw, sphere.id(), mirror_bits(false));
            } else {
                for (piece, mesh) in pieces.iter().filter_map(|piece| Some((piece, piece.mesh?))) {
                    checks.pipelines(
                        root,
                        to_draw,
                        mesh,
                        mirror_bits(poses.is_mirrored(piece.entity)),
                    );
                }
            }
        } else {
            checks.note_absent(root, id);
        }
        // A new mesh's transform, which may mirror it, is known only in the next frame.
        if checks.take_unfinished() || has_changed {
            unfinished.insert(root);
        }
    }
}

/// Only a shield that is seen waits to rise.
pub(crate) fn note_seen(
    shells: Query<(Entity, &Pieces), With<Shell>>,
    in_view: Query<&ViewVisibility>,
    mut readiness: ResMut<MaterialFxReadiness>,
) {
    if readiness.is_holding_any() {
        for (root, pieces) in &shells {
            if in_view
                .iter_many(pieces.iter().map(|piece| piece.entity))
                .matched()
                .any(|seen| seen.get())
            {
                readiness.note_seen(root);
            }
        }
    }
}
