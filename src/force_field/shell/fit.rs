//! Measures the model that a shell wraps. The measure must not follow the model's animation.

use bevy::{ecs::system::SystemParam, math::Affine3A, prelude::*};

use super::members::Shell;
use crate::{
    force_field::{
        shape::{
            form::Form,
            pieces::{Piece, Pieces},
            placement::{Build, OwnShape},
        },
        shield::ForceField,
    },
    model::{
        cache::MeshCache,
        hierarchy::MAX_DEPTH,
        hull::{Extent, Hull, VERTICES_PER_FRAME},
        pose::Poses,
        posed_mesh::PosedMesh,
        vertices::{deforms, stratified},
    },
};

/// A hull has only a mesh's farthest vertices, and the surface between them can bulge.
const ROOM: f32 = 1.08;
/// The most that a bubble's longest axis exceeds another.
const MAX_STRETCH: f32 = 3.0;
/// Limbs swing, so a character's bubble is rounder than the character.
const MAX_STRETCH_IF_DEFORMING: f32 = 1.45;
/// A model that has outgrown its fit by more than this is another model.
const MAX_GROWTH: f32 = 2.0;
/// How fast a bubble closes on where it must be, as the rate of an exponential decay.
const EAGERNESS: f32 = 15.0;
/// When meshes come or go, the fit stays unless it is out by this share. So a muzzle flash does
/// not make it jump.
const TOLERANCE: f32 = 0.25;
const FRAMES_BETWEEN_CHECKS: u32 = 6;
/// A skin has no need to hold its model, only to know roughly how large it is.
const FRAMES_BETWEEN_CHECKS_OF_A_SKIN: u32 = 64;
/// A hull knows nothing of morphs, so this many vertices of a morphed mesh are posed too.
const MORPHED_SAMPLES: usize = 64;

/// In the root's own space.
#[derive(Component, Clone, Copy)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Fit {
    center: Vec3,
    /// Of the box round the model.
    half_size: Vec3,
    /// Of the ellipsoid that holds it.
    radii: Vec3,
    /// The centre and radii of the bubble, which closes on that ellipsoid.
    shown: [Vec3; 2],
    /// Whether every vertex was read for it.
    is_complete: bool,
}

impl Fit {
    fn round(points: &[Vec3], max_stretch: f32, is_complete: bool) -> Option<Self> {
        let (min, max) = (points.iter())
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        let (center, half_size) = (min.midpoint(max), (max - min) / 2.0);
        let radii = half_size.max(Vec3::splat(half_size.max_element() / max_stretch));
        let fit = Self { center, half_size, radii, shown: [center, radii], is_complete };
        let radii = radii * (ROOM * fit.growth_to_hold(points));
        (radii.is_finite() && radii.min_element() > 0.0).then_some(Self {
            radii,
            shown: [center, radii],
            ..fit
        })
    }

    /// A bubble that its model pokes out of moves after it, and grows only if that is not enough.
    /// It never shrinks, so no animation can make it pump.
    fn holding(self, points: &[Vec3], fresh: Self, build: Build) -> Self {
        let moved = Self { center: fresh.center, ..self };
        let growth = moved.growth_to_hold(points);
        if growth > MAX_GROWTH {
            Self { radii: fresh.radii.max(self.radii), shown: self.shown, ..fresh }
        } else if build != Build::Bubble
            || (self.is_at_rest() && self.growth_to_hold(points) <= 1.0)
        {
            self
        } else {
            Self { radii: self.radii * if growth > 1.0 { growth * ROOM } else { 1.0 }, ..moved }
        }
    }

    fn is_at_rest(&self) -> bool {
        self.shown == [self.center, self.radii]
    }

    fn advance(&mut self, seconds: f32) {
        let close_enough = 0.02 * self.radii.min_element();
        let goals = [self.center, self.radii];
        for (shown, goal) in self.shown.iter_mut().zip(goals) {
            let eased = goal.lerp(*shown, (-EAGERNESS * seconds).exp());
            *shown = if eased.distance(goal) < close_enough { goal } else { eased };
        }
    }

    fn growth_to_hold(&self, points: &[Vec3]) -> f32 {
        let squares = points.iter().map(|&at| ((at - self.center) / self.radii).length_squared());
        squares.fold(0.0, f32::max).sqrt()
    }

    fn is_like(&self, other: &Self) -> bool {
        let apart = (self.radii - other.radii).abs() + (self.center - other.center).abs();
        (apart / self.radii).max_element() < TOLERANCE
    }

    fn form(&self, build: Build) -> Form {
        match build {
            Build::Bubble => Form::ellipsoid(self.shown[0], self.shown[1]),
            _ => Form { center: self.center, half_size: self.half_size, ..default() },
        }
    }
}

#[derive(SystemParam)]
pub(crate) struct Measurer<'w, 's> {
    poses: Poses<'w, 's>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
    hulls: ResMut<'w, MeshCache<Hull>>,
    nodes: Query<'w, 's, (Option<&'static Visibility>, Option<&'static ChildOf>)>,
}

impl Measurer<'_, '_> {
    /// Whether it is hidden by something below `root`, as a beam that is off would be.
    fn is_put_away(&self, piece: Entity, root: Entity) -> bool {
        let parent = |&entity: &Entity| Some(self.nodes.get(entity).ok()?.1?.parent());
        let below_root = core::iter::successors(Some(piece), parent)
            .take(MAX_DEPTH)
            .take_while(|&entity| entity != root);
        self.nodes
            .iter_many(below_root)
            .matched()
            .any(|(visibility, _)| visibility == Some(&Visibility::Hidden))
    }

    /// The model's outermost points in its current pose, and a fit round them.
    fn measure(
        &mut self,
        (root, pieces): (Entity, &[Piece]),
        own_from_world: Affine3A,
        budget: &mut usize,
    ) -> Option<(Vec<Vec3>, Fit)> {
        let meshes = self.meshes.as_deref()?;
        let (mut points, mut pose) = (Vec::new(), default());
        let (mut is_complete, mut max_stretch) = (true, MAX_STRETCH);
        for piece in pieces {
            if self.is_put_away(piece.entity, root) {
                continue;
            }
            let Some((id, mesh)) = piece.mesh.and_then(|id| Some((id, meshes.get(id)?))) else {
                continue;
            };
            let hull = self.hulls.get_or(id, meshes, |_| Hull::default())?;
            is_complete &= hull.refine(mesh, budget);
            self.poses.capture(piece.entity, &mut pose, None);
            let mut extent = Extent::default();
            extent.add(hull, |joint| Some(own_from_world * *pose.joint(joint)), false);
            points.extend(extent.extremes().map(Vec3::from));
            if deforms(mesh) {
                max_stretch = MAX_STRETCH_IF_DEFORMING;
            }
            if let Some(morphed) =
                PosedMesh::new(mesh, &pose).filter(|_| !pose.morph_weights.is_empty())
            {
                let some = stratified(morphed.triangles.positions.len(), MORPHED_SAMPLES);
                let some = some.filter_map(|vertex| morphed.vertex(vertex));
                points.extend(some.map(|point| own_from_world.transform_point3(point)));
            }
        }
        points.retain(|point| point.is_finite());
        Fit::round(&points, max_stretch, is_complete).map(|fit| (points, fit))
    }
}

pub(crate) fn fit_shells(
    mut commands: Commands,
    mut shells: Query<(
        Entity,
        Ref<Shell>,
        &ForceField,
        &GlobalTransform,
        &Pieces,
        &mut OwnShape,
        Option<&mut Fit>,
    )>,
    mut measurer: Measurer,
    time: Res<Time<Virtual>>,
    mut frame: Local<u32>,
) {
    *frame = frame.wrapping_add(1);
    let mut budget = VERTICES_PER_FRAME;
    for (entity, shell, field, transform, pieces, mut own, stored) in &mut shells {
        let mut fit = stored.as_deref().copied().filter(|_| own.form.is_some());
        let period = match own.build {
            _ if fit.is_some_and(|fit| !fit.is_at_rest()) => 1,
            Build::Bubble => FRAMES_BETWEEN_CHECKS,
            _ => FRAMES_BETWEEN_CHECKS_OF_A_SKIN,
        };
        let is_turn = frame.wrapping_add(entity.index_u32()).is_multiple_of(period);
        let is_settled = fit.is_some_and(|fit| fit.is_complete);
        if (shell.is_changed() || !is_settled || (is_turn && !field.is_down()))
            && let Some((points, fresh)) =
                measurer.measure((entity, pieces), transform.affine().inverse(), &mut budget)
        {
            let kept = fit.filter(|fit| is_settled && (!shell.is_changed() || fit.is_like(&fresh)));
            fit = Some(kept.map_or(fresh, |fit| fit.holding(&points, fresh, own.build)));
        }
        let Some(mut fit) = fit.filter(|_| !pieces.is_empty()) else {
            own.set_if_neq(OwnShape { form: None, ..*own });
            continue;
        };
        fit.advance(time.delta_secs());
        own.set_if_neq(OwnShape { form: Some(fit.form(own.build)), ..*own });
        match stored {
            Some(mut stored) => *stored = fit,
            None => _ = commands.entity(entity).try_insert(fit),
        }
    }
}
