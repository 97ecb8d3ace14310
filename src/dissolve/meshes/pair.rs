//! Gives a part the side that is drawn where it has dissolved.

use std::sync::Arc;

use bevy::{ecs::system::SystemParam, prelude::*, render::render_resource::Face};

use super::{
    appearance::{SecondSide, Target},
    members::{DirtyParts, Part},
};
use crate::{
    dissolve::{
        looks::Looks,
        second_look::{Passes, SecondLook, SecondMaterial, as_standard},
    },
    engine::pipelines::PipelineKey,
    mask::{
        derive::{Derivations, Derived, Deriver, Masked, Pair, Recipe},
        detail::Detail,
        features::{Cap, Features, KeptFeatures, Pairing, Side},
        rows::LookRow,
    },
    readiness::{Checks, Compiled, MaterialToDraw, MeshToDraw, MeshToDrawItem},
};

/// The second side that a part needs.
pub(crate) struct Wanted {
    material: SecondMaterial,
    recipe: Recipe,
    is_queued: bool,
}

/// The parts whose first side was chosen in this frame, and whether that is ready. Each type of
/// second material takes its own out.
#[derive(Resource, Default)]
pub(crate) struct Unpaired(pub Vec<(Entity, Wanted, bool)>);

/// From the recipe of a plain dissolve, those of the first side and of the second.
pub(super) fn pair_up<M: Material>(
    plain: Recipe,
    (source, own): (AssetId<M>, &M),
    second: SecondMaterial,
    keeps_detail: bool,
    is_mirrored: impl FnOnce() -> bool,
) -> (Recipe, Wanted) {
    let detail = as_standard(own).filter(|_| keeps_detail).map_or_else(default, Detail::of);
    // Bevy has no other support for a mirrored mesh than a material that culls its front.
    let winding = match as_standard(own).and_then(|own| own.cull_mode) {
        Some(culled) => culled == Face::Front,
        None => is_mirrored(),
    };
    let kept = KeptFeatures { winding: winding && !second.is_field, ..detail.features() };
    let first = Passes::of(own);
    let second_depth = (second.passes.plain)
        .map(|(culled, bias)| (kept.wound(culled).filter(|_| !kept.back_faces), bias));
    let pairing = match first.is_solid() && second.passes.is_solid() {
        true if first.plain.is_some() && first.plain == second_depth => Pairing::Alike,
        true => Pairing::Overlapping,
        false => Pairing::Abutting,
    };
    // The two sides must stay in one surface.
    let both = Features { pairing, displaces: false, cap: Cap::None, ..plain.features };
    let interior = both.interior && first.is_solid() && !second.passes.is_solid();
    let pair = Some(Arc::new(Pair { sources: [source.untyped(), second.id], detail }));
    let side = |features| Recipe { features, pair: pair.clone(), ..plain.clone() };
    let wanted = Wanted {
        material: second,
        recipe: side(Features { side: Side::Second, interior: false, kept, ..both }),
        is_queued: second.passes.rank > first.rank,
    };
    (side(Features { side: Side::First, interior, ..both }), wanted)
}

#[derive(SystemParam)]
pub(crate) struct Pairer<'w, 's, D: Masked> {
    deriver: Deriver<'w, 's, D>,
    checks: Checks<'w, 's>,
}

impl<D: Masked> Pairer<'_, '_, D> {
    /// It is ready only once what is drawn at the end is too.
    fn second_side(
        &mut self,
        (root, mesh): (Entity, &MeshToDrawItem),
        Wanted { material: second, recipe, is_queued }: Wanted,
        numbers: Option<&LookRow>,
    ) -> Option<(SecondSide, Compiled)> {
        let Self { deriver, checks } = self;
        let (source, mesh) = (second.id.typed(), (mesh.id(), mesh.entity_bits()));
        let mut derive = |recipe| -> Option<(Arc<Derived>, Compiled)> {
            let (derived, loading) = deriver.derive(source, recipe, numbers)?;
            let compiled = checks.derived(root, (&derived, loading), None, mesh);
            Some((derived, compiled))
        };
        let features = recipe.features;
        let (material, compiled) = derive(recipe.clone())?;
        let (whole, at_the_end) = if second.is_field || features.kept != default() {
            let (whole, compiled) = derive(Recipe { features: features.whole(), ..recipe })?;
            (Some(whole), compiled)
        } else {
            let key = PipelineKey::of(deriver.sources.get(source)?);
            let plain =
                MaterialToDraw { id: second.id, key, variants: default(), ..material.to_draw };
            (None, checks.pipelines(root, plain, mesh.0, mesh.1))
        };
        let shares_depth = features.pairing == Pairing::Alike;
        let SecondMaterial { id: source, is_field, .. } = second;
        let side = SecondSide { material, is_queued, shares_depth, is_field, whole, source };
        Some((side, compiled.max(at_the_end)))
    }
}

/// For the parts whose second material is a `D::Base`.
pub(crate) fn choose_second_sides<D: Masked>(
    mut unpaired: ResMut<Unpaired>,
    mut parts: Query<(&Part, &mut Target, MeshToDraw)>,
    mut second_looks: Query<&mut SecondLook>,
    mut dirty: ResMut<DirtyParts>,
    looks: Res<Looks>,
    mut pairer: Pairer<D>,
) {
    let is_ours =
        |(_, wanted, _): &mut (_, Wanted, _)| wanted.material.id.try_typed::<D::Base>().is_ok();
    for (entity, wanted, is_first_ready) in unpaired.0.extract_if(.., is_ours) {
        let Ok((&Part { root, .. }, mut target, mesh)) = parts.get_mut(entity) else {
            continue;
        };
        let Some(mut appearance) = target.appearance().cloned() else {
            continue;
        };
        let numbers = looks.parts(appearance.look.style.id()).map(|parts| &parts.numbers);
        let Some((side, compiled)) = pairer.second_side((root, &mesh), wanted, numbers) else {
            continue;
        };
        if compiled == Compiled::No
            && let Ok(mut second) = second_looks.get_mut(root)
        {
            second.failed = Some(side.source);
        }
        appearance.second = Some(side.into());
        match &mut *target {
            Target::Pending { appearance: held, .. }
                if compiled != Compiled::Yes || !is_first_ready =>
            {
                *held = Some(appearance);
            }
            target => *target = Target::Ready(appearance),
        }
        if pairer.checks.take_unfinished() {
            dirty.0.push(entity);
        }
    }
}

/// An edit of a second material can change its pipelines, and so its sides.
pub(crate) fn note_superseded<D: Masked>(
    known: Res<Derivations<D>>,
    parts: Query<(Entity, &Target)>,
    mut dirty: ResMut<DirtyParts>,
) {
    if !known.superseded.is_empty() {
        let is_superseded = |target: &Target| {
            let second = target.appearance().and_then(|used| used.second.as_ref());
            second.is_some_and(|second| known.superseded.contains(&second.material.to_draw.id))
        };
        dirty.0.extend(parts.iter().filter(|(_, target)| is_superseded(target)).map(|it| it.0));
    }
}
