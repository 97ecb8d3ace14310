//! Gives a mesh, and takes from it again, the components that its dissolve keeps there.

use bevy::prelude::*;

use super::{
    appearance::Target,
    cut::NearCutter,
    dormant,
    draw::Capped,
    fitter::{Fit, Measure},
    members::{Model, Part},
    own_material::OwnMaterial,
    solidity::Solidity,
    swap::{Swap, Vanished},
};
use crate::{
    engine::second_draws::list::SecondDraw,
    mask::rows::MeshRow,
    table::{InstanceRow, InstanceTable, release_row},
};

pub(crate) fn plugin(app: &mut App) {
    app.register_required_components::<Swap, Fit>()
        .register_required_components::<Swap, Solidity>()
        .register_required_components::<Model, Measure>()
        .register_required_components::<Part, Target>()
        .register_required_components::<Part, NearCutter>()
        .register_required_components::<Part, Swap>()
        .register_required_components::<OwnMaterial, Swap>();
}

pub(crate) fn release_former_members(
    mut commands: Commands,
    models: Query<Entity, (With<Measure>, Without<Model>)>,
    parts: Query<(Entity, Option<&InstanceRow>), (With<Target>, Without<Part>)>,
    meshes: Query<Entity, (With<Swap>, Without<Part>, Without<OwnMaterial>)>,
    mut table: ResMut<InstanceTable>,
) {
    for model in &models {
        commands.entity(model).try_remove::<Measure>();
    }
    for (part, row) in &parts {
        dormant::wake(&mut commands, part);
        commands.entity(part).try_remove::<(Target, NearCutter, SecondDraw, Capped)>();
        // A mesh whose own material dissolves keeps its row.
        if let Some(row) = row.and_then(InstanceRow::get) {
            table.set(row, MeshRow::cutters, UVec2::ZERO);
        }
    }
    for mesh in &meshes {
        commands.entity(mesh).try_remove::<(Swap, Fit, Solidity, Vanished)>();
        commands.queue(release_row::<MeshRow>(mesh));
    }
}
