//! The material that a model dissolves into, and whether it can be used.

use core::any::{Any, TypeId};

use bevy::{
    asset::UntypedAssetId,
    ecs::{
        lifecycle::HookContext, name::NameOrEntityItem, system::SystemParam, world::DeferredWorld,
    },
    platform::collections::HashSet,
    prelude::*,
    render::render_resource::Face,
};

use super::material::{
    may_lose_instance,
    registration::{Refusals, Registration, Verdict},
};
use crate::{
    frame::warnings::Warnings,
    mask::derive::{Deriver, Masked},
    readiness::{Checks, Obstacle},
};

/// Beside a [`Dissolve`](crate::Dissolve) or a [`Cuttable`](crate::Cuttable): what has dissolved is
/// drawn in this material.
///
/// It can be a `StandardMaterial`, a material that has a [`DissolvePlugin`](crate::DissolvePlugin),
/// or a [`ForceFieldMaterial`](crate::ForceFieldMaterial). The meshes keep their own
/// `MeshMaterial3d`. Of several on one entity, the last to be inserted counts.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn petrify(mut commands: Commands, enemy: Entity, stone: Handle<StandardMaterial>) {
///     let creep = Dissolve::vanish(2.0).with_style(DissolveStyle::petrify());
///     commands.entity(enemy).insert((creep, DissolveInto(stone)));
/// }
/// ```
#[derive(Component, Clone, Debug, Deref, DerefMut, Reflect)]
#[component(on_insert = note_asked::<M>, on_remove = note_withdrawn::<M>)]
#[reflect(Component, Default, Clone)]
#[require(SecondLook)]
#[type_path = "bevy_material_fx"]
pub struct DissolveInto<M: Material>(pub Handle<M>);

impl<M: Material> Default for DissolveInto<M> {
    fn default() -> Self {
        Self(default())
    }
}

/// Any [`DissolveInto`]. It counts as changed only when its state does.
#[derive(Component, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct SecondLook {
    /// The types of material that the entity asks for, with their names. The last counts.
    asked: Vec<(TypeId, &'static str)>,
    pub state: State,
    /// A material whose shaders have failed to compile.
    pub failed: Option<UntypedAssetId>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum State {
    /// The dissolve is a plain one.
    #[default]
    Unusable,
    Loading,
    Usable(SecondMaterial),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct SecondMaterial {
    pub id: UntypedAssetId,
    pub passes: Passes,
    pub pins_looks: bool,
    pub may_lose_instance: bool,
    /// Whether it is a force field, whose pattern is laid out over the whole model.
    pub is_field: bool,
}

/// How a material is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Passes {
    /// Whether it hides what is behind it, is in the prepass, and casts shadows. Of two sides, Bevy
    /// must queue the greater, and the other is drawn in its passes.
    pub rank: [bool; 3],
    /// For an opaque `StandardMaterial`, all else that decides its depth: the culling and the bias.
    pub plain: Option<(Option<Face>, u32)>,
}

impl Passes {
    pub fn of<M: Material>(material: &M) -> Self {
        use AlphaMode::*;
        let is_solid = matches!(material.alpha_mode(), Opaque | Mask(_) | AlphaToCoverage)
            && !material.reads_view_transmission_texture();
        let plain = as_standard(material).filter(|it| is_solid && it.alpha_mode == Opaque);
        Self {
            rank: [is_solid, is_solid && M::enable_prepass(), M::enable_shadows()],
            plain: plain.map(|plain| (plain.cull_mode, plain.depth_bias.to_bits())),
        }
    }

    pub fn is_solid(&self) -> bool {
        self.rank[0]
    }
}

pub(crate) fn as_standard<M: Material>(material: &M) -> Option<&StandardMaterial> {
    (material as &dyn Any).downcast_ref()
}

impl SecondLook {
    pub fn usable(&self) -> Option<SecondMaterial> {
        match self.state {
            State::Usable(material) => Some(material),
            State::Unusable | State::Loading => None,
        }
    }

    pub fn is_usable(&self) -> bool {
        self.usable().is_some()
    }

    fn set_state(mut this: Mut<Self>, state: State) {
        if this.state != state {
            this.state = state;
        }
    }
}

fn note_asked<M: Material>(mut world: DeferredWorld, context: HookContext) {
    note_withdrawn::<M>(world.reborrow(), context);
    if let Some(mut second) = world.get_mut::<SecondLook>(context.entity) {
        second.bypass_change_detection().asked.push((TypeId::of::<M>(), M::short_type_path()));
    }
}

fn note_withdrawn<M: Material>(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut second) = world.get_mut::<SecondLook>(context.entity) {
        second.bypass_change_detection().asked.retain(|(kind, _)| *kind != TypeId::of::<M>());
    }
}

/// The types of material that a model can dissolve into.
#[derive(Resource, Default)]
pub(crate) struct SecondTypes(HashSet<TypeId>);

impl SecondTypes {
    pub fn contains<M: Material>(&self) -> bool {
        self.0.contains(&TypeId::of::<M>())
    }

    pub fn insert<M: Material>(&mut self) {
        self.0.insert(TypeId::of::<M>());
    }
}

#[derive(SystemParam)]
pub(crate) struct Judge<'w, 's, D: Masked> {
    /// A force field needs none.
    registration: Option<Res<'w, Registration<<D as Masked>::Base>>>,
    refusals: Res<'w, Refusals>,
    deriver: Deriver<'w, 's, D>,
    checks: Checks<'w, 's>,
}

impl<D: Masked> Judge<'_, '_, D> {
    /// Fails with the reason to warn of, if there is a new one.
    fn judge(&mut self, root: Entity, id: AssetId<D::Base>) -> Result<State, Option<String>> {
        match self.registration.as_ref().map(|registration| &registration.verdict) {
            Some(Verdict::Refused) => return Err(self.refusals.reason::<D::Base>().cloned()),
            Some(Verdict::Missing(what)) => {
                let waits = self.checks.wait_for(root, Obstacle::ShaderMissing(what.clone()));
                return waits.then_some(State::Loading).ok_or(None);
            }
            _ => {}
        }
        let Some(passes) = self.deriver.sources.get(id).map(Passes::of) else {
            if self.checks.is_loading(id) {
                let waits = self.checks.waits_for_look(root, id.untyped());
                return waits.then_some(State::Loading).ok_or(None);
            }
            return Err(Some("it has been removed, has failed to load, or was never added".into()));
        };
        Ok(State::Usable(SecondMaterial {
            id: id.untyped(),
            passes,
            pins_looks: self.deriver.pins_looks(),
            may_lose_instance: D::HAS_PLAIN_BASE && may_lose_instance::<D::Base>(),
            is_field: !D::HAS_PLAIN_BASE,
        }))
    }
}

fn warn_unusable(warnings: &Warnings, root: NameOrEntityItem, material: &str, reason: &str) {
    warnings.once_for(format!("second look {material} {reason}"), || {
        format!("{root} dissolves to nothing, and not into its {material}: {reason}")
    });
}

pub(crate) fn judge_materials<D: Masked>(
    mut roots: Query<(NameOrEntity, &DissolveInto<D::Base>, &mut SecondLook)>,
    mut judge: Judge<D>,
) {
    for (root, into, mut second) in &mut roots {
        let Some(&(_, name)) = second.asked.last().filter(|it| it.0 == TypeId::of::<D::Base>())
        else {
            continue;
        };
        if judge.checks.are_outdated() {
            second.bypass_change_detection().failed = None;
        }
        let judged = match second.failed == Some(into.id().untyped()) {
            true => Err(None),
            false => judge.judge(root.entity, into.id()),
        };
        if let Err(Some(reason)) = &judged {
            warn_unusable(&judge.checks.warnings, root, name, reason);
        }
        SecondLook::set_state(second, judged.unwrap_or_default());
    }
}

/// For the entities that no type of material has judged.
pub(crate) fn judge_the_rest(
    mut commands: Commands,
    mut roots: Query<(NameOrEntity, &mut SecondLook)>,
    types: Res<SecondTypes>,
    warnings: Res<Warnings>,
) {
    for (root, second) in &mut roots {
        match second.asked.last() {
            Some((kind, _)) if types.0.contains(kind) => continue,
            Some((_, name)) => {
                let reason = format!(
                    "it is not registered. Add DissolvePlugin::<{name}>::default() to the app"
                );
                warn_unusable(&warnings, root, name, &reason);
            }
            None if second.state == State::Unusable => {
                commands.entity(root.entity).try_remove::<SecondLook>();
            }
            None => {}
        }
        SecondLook::set_state(second, State::Unusable);
    }
}
