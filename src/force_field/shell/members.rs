//! Lists each shell's meshes, wherever the hierarchy changes.

use core::time::Duration;

use bevy::{
    ecs::{entity::EntityHashMap, entity_disabling::Disabled},
    mesh::PrimitiveTopology,
    prelude::*,
};

use super::component::{ForceFieldShell, NoForceFieldShell, ShellKind};
use crate::{
    force_field::{
        material::FieldMaterial,
        shape::{
            pieces::{Piece, Pieces},
            placement::{Build, OwnShape},
        },
        shield::ForceField,
    },
    frame::warnings::Warnings,
    model::{
        cache::EditedMeshes,
        hierarchy::{self, DirtySubtrees, Hierarchy},
    },
};

/// A game may well add the meshes a few frames after the shell.
const PATIENCE_FOR_MESHES: Duration = Duration::from_secs(1);

/// On the root of each shell. It counts as changed whenever the shell's meshes do.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Shell {
    /// The scenes at or below it, which may still be loading.
    pub scenes: Vec<Entity>,
    /// Real time.
    empty_since: Option<Duration>,
}

/// The shell that each mesh belongs to.
#[derive(Resource, Default)]
pub(crate) struct Owners(EntityHashMap<Entity>);

impl Owners {
    pub fn of(&self, mesh: Entity) -> Option<Entity> {
        self.0.get(&mesh).copied()
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Owners>()
        .add_plugins(hierarchy::plugin::<Shell, Shell, (NoForceFieldShell, FieldMaterial)>)
        .add_observer(remove_with_shell)
        .add_observer(release_pieces);
}

fn release_pieces(
    removed: On<Remove<Shell>>,
    mut shells: Query<&mut Pieces, Allow<Disabled>>,
    mut owners: ResMut<Owners>,
) {
    if let Ok(mut pieces) = shells.get_mut(removed.entity) {
        for piece in pieces.drain(..) {
            owners.0.remove(&piece.entity);
        }
    }
}

fn remove_with_shell(removed: On<Remove<ForceFieldShell>>, mut commands: Commands) {
    commands.entity(removed.entity).queue_silenced(|mut entity: EntityWorldMut| {
        if !(entity.contains::<ForceFieldShell>() || entity.contains::<FieldMaterial>()) {
            entity.remove::<Shell>().remove_with_requires::<ForceField>();
        }
    });
}

pub(crate) fn update_roots(
    mut commands: Commands,
    mut roots: Query<
        (
            Entity,
            Option<&ForceFieldShell>,
            Has<FieldMaterial>,
            Option<&mut Shell>,
            &mut OwnShape,
            &mut Pieces,
        ),
        Or<(
            Changed<ForceFieldShell>,
            (With<ForceFieldShell>, Without<Shell>),
            (With<Shell>, With<FieldMaterial>),
        )>,
    >,
    warnings: Res<Warnings>,
) {
    for (entity, asked, is_field, shell, mut own, mut pieces) in &mut roots {
        if is_field && asked.is_some() {
            warnings.once_for("shell on a field".into(), || format!(
                "{entity} is a force field already, so its ForceFieldShell is ignored. Put the shell \
                 on another entity"
            ));
        }
        let Some(asked) = asked.filter(|_| !is_field) else {
            if shell.is_some() {
                *own = default();
                commands.entity(entity).try_remove::<Shell>();
            }
            continue;
        };
        let build = if asked.kind == ShellKind::Skin { Build::Skin } else { Build::Bubble };
        match shell {
            Some(mut shell) if own.build != build => shell.set_changed(),
            Some(_) => {}
            None => {
                pieces.clear();
                commands.entity(entity).try_insert(Shell::default());
            }
        }
        let thickness =
            asked.thickness.map(|given| warnings.amount("ForceFieldShell::thickness", given));
        let form = own.form.filter(|_| own.build == build);
        own.set_if_neq(OwnShape { build, form, thickness });
    }
}

pub(crate) fn update_members(
    mut dirty: ResMut<DirtySubtrees<Shell>>,
    hierarchy: Hierarchy,
    nodes: Query<(Has<NoForceFieldShell>, Has<Mesh3d>, Has<FieldMaterial>, Has<WorldAssetRoot>)>,
    mut shells: Query<(&mut Shell, &mut Pieces)>,
    mut owners: ResMut<Owners>,
) {
    let found =
        hierarchy.walk(&core::mem::take(&mut dirty.0), |entity, of_parent: Option<Entity>| {
            let opts_out = nodes.get(entity).is_ok_and(|(opts_out, ..)| opts_out);
            shells.contains(entity).then_some(entity).or(of_parent.filter(|_| !opts_out))
        });
    let mut losers = Vec::new();
    for (entity, root) in found {
        let (_, is_mesh, is_field, is_scene) = nodes.get(entity).unwrap_or_default();
        let owner = root.filter(|_| is_mesh && !is_field);
        let before = match owner {
            Some(owner) => owners.0.insert(entity, owner),
            None => owners.0.remove(&entity),
        };
        losers.extend(before.filter(|_| before != owner));
        if let Some(Ok((mut shell, mut pieces))) = root.map(|root| shells.get_mut(root)) {
            if is_scene && !shell.scenes.contains(&entity) {
                shell.scenes.push(entity);
            }
            if owner.is_some() && before != owner {
                pieces.push(Piece::new(entity, None));
            }
        }
    }
    losers.sort_unstable();
    losers.dedup();
    for root in losers {
        if let Ok((mut shell, mut pieces)) = shells.get_mut(root) {
            pieces.retain(|piece| owners.0.get(&piece.entity) == Some(&root));
            shell.set_changed();
        }
    }
}

/// Notes the meshes that have loaded, or have been swapped or edited.
pub(crate) fn follow_meshes(
    mut shells: Query<(&mut Shell, &mut Pieces)>,
    handles: Query<&Mesh3d>,
    meshes: Option<Res<Assets<Mesh>>>,
    mut edited: EditedMeshes,
) {
    let edited = edited.read();
    for (mut shell, mut pieces) in &mut shells {
        for piece in pieces.iter_mut() {
            let id = handles.get(piece.entity).ok().map(|mesh| mesh.id());
            let is_edited = id.is_some_and(|id| edited.contains(&id));
            if piece.mesh == id && !is_edited {
                continue;
            }
            let has_triangles = id.and_then(|id| meshes.as_ref()?.get(id)).is_some_and(|mesh| {
                use PrimitiveTopology::*;
                matches!(mesh.primitive_topology(), TriangleList | TriangleStrip)
                    && mesh.try_contains_attribute(Mesh::ATTRIBUTE_POSITION).unwrap_or(true)
            });
            let now = id.filter(|_| has_triangles);
            if piece.mesh != now {
                (piece.mesh, piece.inflated, piece.bounds) = (now, None, None);
                shell.set_changed();
            } else if is_edited {
                shell.set_changed();
            }
        }
    }
}

pub(crate) fn warn_of_empty_shells(
    mut shells: Query<(Entity, &mut Shell, &Pieces)>,
    unspawned: Query<(), (With<WorldAssetRoot>, Without<Children>)>,
    time: Res<Time<Real>>,
    warnings: Res<Warnings>,
) {
    for (entity, mut shell, pieces) in &mut shells {
        let Shell { scenes, empty_since } = shell.bypass_change_detection();
        if !pieces.is_empty() || scenes.iter().any(|&scene| unspawned.contains(scene)) {
            *empty_since = None;
        } else if time.elapsed() >= *empty_since.get_or_insert(time.elapsed()) + PATIENCE_FOR_MESHES
        {
            warnings.once_for("empty shell".into(), || {
                format!("the ForceFieldShell on {entity} has no mesh on it or below it, so it shows nothing")
            });
        }
    }
}
