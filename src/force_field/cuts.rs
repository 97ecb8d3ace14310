//! Has the fields that a dissolve acts on drawn with its cut.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, math::Affine3A, prelude::*};

use super::{
    cut_material::CutField,
    material::FieldMaterial,
    shape::placement::{Build, OwnShape, Reach},
    shell::{look::ShellLook, members::Owners},
    shield::ForceField,
};
use crate::{
    engine::companions::queue::mirror_bits,
    mask::{
        derive::{Derived, Deriver, Recipe},
        follower::{Maskable, Masking},
    },
    model::pose::Poses,
    readiness::{Checks, Compiled, MeshToDraw},
};

/// Beside a [`Masking`].
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct FieldCut {
    /// The last material that was ready. It stays until the next is.
    ready: Option<Arc<Derived>>,
    /// Keeps that next one alive.
    compiling: Option<Arc<Derived>>,
    /// Whether it may be seen whole until one is ready, as otherwise it would blink.
    was_on_screen: bool,
}

/// What a field, or a piece of a skin, is drawn with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Drawn {
    Whole,
    /// With the address of its mask's row.
    Cut(AssetId<CutField>, u32),
    Withheld,
}

impl Drawn {
    pub fn of(cut: Option<(&Masking, &FieldCut)>) -> Self {
        let Some((masking, cut)) = cut.filter(|(it, _)| it.progress > 0.0 || it.is_near_cutter)
        else {
            return Self::Whole;
        };
        match &cut.ready {
            Some(material) => Self::Cut(material.to_draw.id.typed(), masking.row.address()),
            None if cut.was_on_screen || masking.progress == 0.0 => Self::Whole,
            None => Self::Withheld,
        }
    }
}

#[derive(SystemParam)]
pub(super) struct Cutter<'w, 's> {
    meshes: Query<'w, 's, (MeshToDraw, Option<&'static FieldMaterial>)>,
    shells: Query<'w, 's, &'static ShellLook>,
    poses: Poses<'w, 's>,
    deriver: Deriver<'w, 's, CutField>,
    checks: Checks<'w, 's>,
}

impl Cutter<'_, '_> {
    /// For `entity`, which is all or part of `shield`.
    fn material(
        &mut self,
        (entity, shield): (Entity, Entity),
        root: Entity,
        recipe: Recipe,
    ) -> Option<(Arc<Derived>, Compiled)> {
        let own = self.meshes.get(entity).ok();
        let (source, build, mesh) = match (&own, self.shells.get(shield)) {
            (Some((mesh, Some(look))), _) => {
                (look.id(), Build::RigidMesh, (mesh.id(), mesh.entity_bits()))
            }
            (_, Ok(ShellLook { material, sphere: Some(sphere) })) => {
                (material.id(), Build::Bubble, (sphere.id(), mirror_bits(false)))
            }
            (Some((mesh, None)), Ok(look)) => (
                look.material.id(),
                Build::Skin,
                (mesh.id(), mirror_bits(self.poses.is_mirrored(entity))),
            ),
            _ => return None,
        };
        let variants = self.deriver.sources.get(source)?.variants_for(build);
        let (derived, loading) = self.deriver.derive(source, recipe, None)?;
        let compiled = self.checks.derived(root, (&derived, loading), Some(variants), mesh);
        Some((derived, compiled))
    }
}

/// It looks at each of them in every frame, since they are few beside a level's meshes.
pub(super) fn choose_cuts(
    mut commands: Commands,
    mut masked: Query<(Entity, &Masking, Option<&mut FieldCut>)>,
    former: Query<Entity, (With<FieldCut>, Without<Masking>)>,
    (reaches, owners): (Query<&Reach>, Res<Owners>),
    mut cutter: Cutter,
) {
    for entity in &former {
        commands.entity(entity).try_remove::<FieldCut>();
    }
    for (entity, masking, stored) in &mut masked {
        let shield = owners.of(entity).unwrap_or(entity);
        let is_present = reaches.get(shield).is_ok_and(Reach::is_present);
        let mut cut = FieldCut {
            ready: stored.as_ref().and_then(|stored| stored.ready.clone()),
            compiling: None,
            was_on_screen: is_present
                && stored.as_ref().is_none_or(|it| it.was_on_screen || masking.progress == 0.0),
        };
        match masking
            .recipe
            .clone()
            .and_then(|recipe| cutter.material((entity, shield), masking.root, recipe))
        {
            Some((material, Compiled::Yes)) => cut.ready = Some(material),
            Some((material, _)) => cut.compiling = Some(material),
            None => {}
        }
        match stored {
            Some(mut stored) => *stored = cut,
            None => _ = commands.entity(entity).try_insert(cut),
        }
    }
}

/// Tells the dissolves where each is.
pub(super) fn describe_maskables(
    mut maskables: Query<
        (&mut Maskable, Option<&Mesh3d>, Option<(&ForceField, &OwnShape, Option<&ShellLook>)>),
        With<Masking>,
    >,
) {
    for (mut maskable, mesh, shield) in &mut maskables {
        let is_up =
            shield.is_some_and(|(field, own, _)| own.build != Build::Skin && !field.is_down());
        let mut now = Maskable {
            mesh: mesh.map(|mesh| mesh.id()),
            own_from_mesh: None,
            stands_out: is_up,
            ..*maskable
        };
        if let Some((_, own, Some(ShellLook { sphere: Some(sphere), .. }))) = shield {
            now.own_from_mesh = own.form.map(|form| {
                Affine3A::from_scale_rotation_translation(
                    form.half_size,
                    Quat::IDENTITY,
                    form.center,
                )
            });
            now.mesh = own.form.map(|_| sphere.id());
        }
        maskable.set_if_neq(now);
    }
}
