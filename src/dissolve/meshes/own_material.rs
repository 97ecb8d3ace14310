//! Meshes whose own material is a `Dissolving`. Each is a model by itself, whether or not it is also
//! a part.

use bevy::prelude::*;

use super::{
    dormant,
    fitter::{Fit, Measure},
    shape::ShapeRequest,
};
use crate::{
    dissolve::{
        material::{CutsABase, Dissolving},
        style::DissolveStyle,
    },
    engine::{culling::withhold, overrides::MeshOverride},
    frame::warnings::Warnings,
    mask::{derive::Cutting, rows::MeshRow},
    table::{InstanceRow, InstanceTable, release_row},
};

/// What the mesh's row needs of its material.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(crate) struct OwnMaterial {
    pub progress: f32,
    /// `None` until the material has loaded.
    pub cutting: Option<Box<Cutting>>,
    pub(super) request: ShapeRequest,
    pub(super) measure: Measure,
    pub(super) is_fitted: bool,
}

pub(crate) fn claim<M: Material>(
    mut commands: Commands,
    new: Query<Entity, (With<MeshMaterial3d<Dissolving<M>>>, Without<OwnMaterial>)>,
    mut table: ResMut<InstanceTable>,
    warnings: Res<Warnings>,
) {
    for entity in &new {
        if let Some(row) = table.allocate::<MeshRow>(&warnings) {
            let own = OwnMaterial {
                progress: 0.0,
                cutting: None,
                request: (&DissolveStyle::default()).into(),
                measure: default(),
                is_fitted: false,
            };
            dormant::wake(&mut commands, entity);
            commands.entity(entity).try_insert((
                own,
                InstanceRow::from(row),
                MeshOverride::default(),
                Fit::default(),
            ));
        }
    }
}

pub(crate) fn release<M: Material>(
    mut commands: Commands,
    mut lost: RemovedComponents<MeshMaterial3d<Dissolving<M>>>,
    owners: Query<Entity, With<OwnMaterial>>,
) {
    for entity in owners.iter_many(lost.read()).matched() {
        commands.entity(entity).try_remove::<OwnMaterial>();
        commands.queue(release_row::<MeshRow>(entity));
    }
}

pub(crate) fn follow_edits<M: Material>(
    mut meshes: Query<
        (&MeshMaterial3d<Dissolving<M>>, &mut OwnMaterial),
        Or<(
            Added<OwnMaterial>,
            Changed<MeshMaterial3d<Dissolving<M>>>,
            AssetChanged<MeshMaterial3d<Dissolving<M>>>,
        )>,
    >,
    materials: Res<Assets<Dissolving<M>>>,
) {
    for (material, mut own) in &mut meshes {
        if let Some(material @ Dissolving { style, progress, .. }) = materials.get(material) {
            own.progress = if progress.is_nan() { 0.0 } else { progress.clamp(0.0, 1.0) };
            own.request = style.into();
            own.cutting = Some(material.cutting().into());
        }
    }
}

/// A mesh that was given its material since [`claim`] ran has no row to be drawn from.
pub(crate) fn withhold_unclaimed<M: Material>(
    mut commands: Commands,
    meshes: Query<
        (Entity, &ViewVisibility),
        (With<MeshMaterial3d<Dissolving<M>>>, Without<OwnMaterial>),
    >,
) {
    let late = meshes.iter().filter(|(_, in_view)| in_view.get());
    withhold(&mut commands, late.map(|(entity, _)| entity));
}
