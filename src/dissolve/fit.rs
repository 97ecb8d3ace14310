//! Fixes the noise to each mesh, and fits sweeps and spheres to whole models.

use bevy::{
    ecs::{entity::EntityHashSet, system::SystemParam},
    math::Vec3A,
    prelude::*,
};

use super::{
    Cuttable, Dissolve, DissolveStyle, ShapeKind,
    derived::edited,
    hierarchy::{Look, Model, Part},
    hull::Hull,
    playback::Origin,
};
use crate::{
    instance::{InstanceRow, InstanceTable, RowKind, Texel, texel},
    mesh_cache::{MeshCache, Poses},
    warnings::Warnings,
};

// The lines and words of a row. `inputs.wgsl` reads them.
/// Negative to use the material's.
pub(super) const PROGRESS: (usize, usize) = (0, 0);
pub(super) const CUTTERS: [(usize, usize); 2] = [(0, 1), (0, 2)];
const MODEL_SIZE: (usize, usize) = (0, 3);
const REST_SCALE: usize = 1;
const SEED_AND_SHAPE: (usize, usize) = (1, 3);
const REST_OFFSET: usize = 2;
const SPHERE_START: (usize, usize) = (2, 3);
const SHAPE: usize = 3;

/// Scenery can be a whole level, whose size says nothing about how large its holes should be.
const SCENERY_SIZE: f32 = 2.0;

/// The part of a style, and of a `Dissolve`, that rows depend on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ShapeRequest {
    kind: ShapeKind,
    direction: Vec3,
    world_space: bool,
    point: Vec3,
    /// `None` for one of the entity's own.
    seed: Option<u32>,
}

impl From<&DissolveStyle> for ShapeRequest {
    fn from(DissolveStyle { shape, noise, .. }: &DissolveStyle) -> Self {
        Self {
            kind: shape.kind,
            direction: shape.direction.normalize_or(Vec3::Y),
            world_space: shape.world_space,
            point: if shape.point.is_finite() { shape.point } else { Vec3::ZERO },
            seed: (!noise.per_entity).then_some(0),
        }
    }
}

impl ShapeRequest {
    fn follows_pose(&self) -> bool {
        !matches!(self.kind, ShapeKind::Noise | ShapeKind::Texture)
    }

    fn apply(&mut self, dissolve: &mut Dissolve, transform: &GlobalTransform, warnings: &Warnings) {
        if let Origin::World(point) = dissolve.origin {
            let point = warnings.point("Dissolve's origin", point);
            let local = point.map(|point| transform.affine().inverse().transform_point3(point));
            dissolve.origin =
                local.filter(|local| local.is_finite()).map_or(Origin::FromStyle, Origin::Local);
        }
        if let Origin::Local(point) = dissolve.origin {
            self.point = point;
            if self.kind != ShapeKind::ShrinkingSphere {
                self.kind = ShapeKind::GrowingSphere;
            }
        }
        self.seed = dissolve.seed.or(self.seed);
    }
}

/// On a mesh whose own material dissolves. It is a model by itself, with its material's style.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct OwnLook {
    pub request: ShapeRequest,
    size: f32,
}

impl OwnLook {
    pub fn new(request: ShapeRequest) -> Self {
        Self { request, size: 0.0 }
    }
}

struct Member {
    entity: Entity,
    mesh: AssetId<Mesh>,
    row: u32,
    placed: bool,
}

#[derive(SystemParam)]
pub(super) struct Fitter<'w, 's> {
    poses: Poses<'w, 's>,
    meshes: Res<'w, Assets<Mesh>>,
    hulls: ResMut<'w, MeshCache<Hull>>,
    table: ResMut<'w, InstanceTable>,
    /// The model's hull, from its root.
    points: Local<'s, Vec<Vec3A>>,
}

impl Fitter<'_, '_> {
    fn has_moved(&self, entity: Entity, transform: &Ref<GlobalTransform>) -> bool {
        transform.is_changed() || self.poses.skins.contains(entity)
    }

    /// Writes the members' rows. Measures `size` if it is 0, and leaves it 0 if there is nothing to
    /// measure yet.
    fn fit(
        &mut self,
        root: Entity,
        members: &mut [Member],
        request: &ShapeRequest,
        size: &mut f32,
    ) {
        let transform = self.poses.transforms.get(root).map_or(default(), |transform| *transform);
        if *size == 0.0 || request.follows_pose() {
            self.gather_points(members, transform.translation_vec3a());
        }
        let to_root = Mat3A::from_cols_array_2d(
            &transform
                .affine()
                .matrix3
                .to_cols_array_2d()
                .map(|axis| Vec3::from(axis).normalize_or_zero().into()),
        )
        .transpose();
        if *size == 0.0 {
            let (min, max) = bounds(self.points.iter().map(|&point| to_root * point));
            let longest = (max - min).max_element();
            if !(longest.is_finite() && longest > 0.0) {
                return;
            }
            *size = longest;
        }

        let (shape_number, shape, sphere_start) = self.shape(request, &transform);
        let seed = request.seed.unwrap_or_else(|| (root.to_bits() ^ root.to_bits() >> 13) as u32);
        for member in members {
            if !member.placed
                && let Some(scale) = self.poses.rest_scale(member.entity)
            {
                // Skinned meshes share one rest pose. Rigid ones each have their own origin.
                let is_rigid = !self.poses.skins.contains(member.entity);
                let at = self.poses.transforms.get(member.entity).ok().filter(|_| is_rigid);
                let offset = at.map_or(Vec3A::ZERO, |at| {
                    at.translation_vec3a() - transform.translation_vec3a()
                });
                self.table.set(member.row, REST_SCALE, texel(scale, 0.0));
                self.table.set(member.row, REST_OFFSET, texel((to_root * offset).into(), 0.0));
                member.placed = scale != Vec3::ZERO;
            }
            self.table.set_word(member.row, MODEL_SIZE, size.to_bits());
            self.table.set_word(member.row, SEED_AND_SHAPE, seed << 2 | shape_number);
            self.table.set_word(member.row, SPHERE_START, sphere_start.to_bits());
            self.table.set(member.row, SHAPE, shape);
        }
    }

    fn gather_points(&mut self, members: &[Member], origin: Vec3A) {
        self.points.clear();
        for member in members {
            let hull = self.hulls.get_or(member.mesh, &self.meshes, Hull::of);
            for (joint, points) in hull.into_iter().flat_map(|hull| &hull.0) {
                if let Some(mut pose) = self.poses.world_from_rest(member.entity, *joint) {
                    pose.translation -= origin;
                    self.points
                        .extend(points.iter().map(|&point| pose.transform_point3a(point.into())));
                }
            }
        }
    }

    /// The shape's number in the shader, and the terms that take it from 0 to 1 over the model.
    fn shape(&self, request: &ShapeRequest, transform: &GlobalTransform) -> (u32, Texel, f32) {
        let origin = transform.translation();
        let points = self.points.iter().copied();
        let (number, terms, start) = match request.kind {
            ShapeKind::Noise | ShapeKind::Texture => return default(),
            ShapeKind::Sweep => {
                let direction = match request.world_space {
                    true => request.direction,
                    false => transform
                        .affine()
                        .transform_vector3(request.direction)
                        .normalize_or(Vec3::Y),
                };
                let (min, max) = bounds(points.map(|point| point.dot_into_vec(direction.into())));
                let length = (max - min).x;
                (1, direction.extend(-min.x - origin.dot(direction)) / length, 0.0)
            }
            // By the square of the radius, as that is how the area inside it grows.
            ShapeKind::GrowingSphere | ShapeKind::ShrinkingSphere => {
                let center = transform.affine().transform_vector3a(request.point.into());
                let (min, max) = bounds(points.clone());
                let nearest = center.distance_squared(center.max(min).min(max));
                let span = points.map(|point| point.distance_squared(center)).fold(0.0, f32::max)
                    - nearest;
                let number = if request.kind == ShapeKind::GrowingSphere { 2 } else { 3 };
                (number, (origin + Vec3::from(center)).extend(span.sqrt().recip()), nearest / span)
            }
        };
        // A sweep along the normal of a flat mesh has no length. Noise alone still dissolves it.
        if terms.is_finite() && start.is_finite() {
            (number, texel(terms.xyz(), terms.w), start)
        } else {
            default()
        }
    }
}

fn bounds(points: impl Iterator<Item = Vec3A>) -> (Vec3A, Vec3A) {
    points.fold((Vec3A::MAX, Vec3A::MIN), |(min, max), point| (min.min(point), max.max(point)))
}

pub(super) fn fit_models(
    mut parts: Query<(Entity, &mut Part, &Mesh3d, &InstanceRow, Ref<GlobalTransform>)>,
    mut models: Query<(Entity, &mut Model, Option<&mut Dissolve>, Has<Cuttable>)>,
    (styles, mut style_events): (
        Res<Assets<DissolveStyle>>,
        MessageReader<AssetEvent<DissolveStyle>>,
    ),
    mut fitter: Fitter,
    warnings: Res<Warnings>,
) {
    let mut stale = EntityHashSet::new();
    let edited = edited(&mut style_events);
    if !edited.is_empty() {
        stale.extend(
            models
                .iter()
                .filter(|(_, model, ..)| edited.contains(&model.style.id()))
                .map(|(root, ..)| root),
        );
    }
    let is_derived = |part: &Part| matches!(part.look, Look::Derived(_));
    for (entity, part, .., transform) in &parts {
        if is_derived(part)
            && (!part.fitted || (part.shaped && fitter.has_moved(entity, &transform)))
        {
            stale.insert(part.root);
        }
    }
    if stale.is_empty() {
        return;
    }

    let mut members: Vec<_> = (parts.iter())
        .filter(|(_, part, _, row, _)| {
            is_derived(part) && row.kind == RowKind::Dissolve && stale.contains(&part.root)
        })
        .map(|(entity, part, mesh, row, _)| {
            (part.root, Member { entity, mesh: mesh.id(), row: row.address, placed: part.placed })
        })
        .collect();
    members.sort_by_key(|(root, _)| root.index_u32());
    let (roots, mut members): (Vec<_>, Vec<_>) = members.into_iter().unzip();

    let fallback = DissolveStyle::default();
    let mut rest = &mut members[..];
    for same_root in roots.chunk_by(|a, b| a == b) {
        let members = rest.split_off_mut(..same_root.len()).unwrap_or_default();
        let Ok((root, mut model, dissolve, is_scenery)) = models.get_mut(same_root[0]) else {
            continue;
        };
        let style = styles.get(&model.style).unwrap_or(&fallback);
        let mut request = ShapeRequest::from(style);
        if let Some(mut dissolve) = dissolve
            && let Ok(transform) = fitter.poses.transforms.get(root)
        {
            request.apply(dissolve.bypass_change_detection(), &transform, &warnings);
        }
        if is_scenery && model.size == 0.0 {
            model.size = SCENERY_SIZE;
        }
        fitter.fit(root, members, &request, &mut model.size);
        for member in members {
            if let Ok((_, mut part, ..)) = parts.get_mut(member.entity) {
                (part.placed, part.fitted) = (member.placed, member.placed);
                (part.shaped, part.sheds) = (request.follows_pose(), style.embers.count > 0);
            }
        }
    }
}

pub(super) fn fit_own_looks(
    mut meshes: Query<(
        Entity,
        &mut OwnLook,
        &Mesh3d,
        &InstanceRow,
        Ref<GlobalTransform>,
        Has<Part>,
    )>,
    mut fitter: Fitter,
) {
    for (entity, mut own, mesh, row, transform, is_part) in &mut meshes {
        if !is_part {
            let size = own.size.to_bits();
            fitter.table.set(row.address, 0, [(-1.0_f32).to_bits(), 0, 0, size]);
        }
        let placed = own.size > 0.0;
        if !placed
            || own.is_changed()
            || (own.request.follows_pose() && fitter.has_moved(entity, &transform))
        {
            let OwnLook { request, size } = own.bypass_change_detection();
            let member = Member { entity, mesh: mesh.id(), row: row.address, placed };
            fitter.fit(entity, &mut [member], request, size);
        }
    }
}
