//! Measures models, and writes each mesh's noise placement and shape to its row.

use bevy::{
    ecs::{entity::EntityHashSet, system::SystemParam},
    math::{Affine3A, Vec3A},
    prelude::*,
};

use super::{
    Cuttable, Dissolve, DissolveStyle, LengthUnit,
    derived::edited,
    hierarchy::{Look, Model, Part},
    hull::Hull,
    shape::{Extent, ShapeRequest, bounds},
};
use crate::{
    instance::{InstanceRow, InstanceTable, RowKind, texel},
    mesh_cache::{MeshCache, Poses, unit_axes},
    warnings::Warnings,
};

// The lines and words of a row. `inputs.wgsl` reads them.
/// Negative to use the material's.
pub(super) const PROGRESS: (usize, usize) = (0, 0);
pub(super) const CUTTERS: [(usize, usize); 2] = [(0, 1), (0, 2)];
const MODEL_SIZE: (usize, usize) = (0, 3);
const REST_SCALE: usize = 1;
const SEED_AND_SHRINKS: (usize, usize) = (1, 3);
const REST_OFFSET: usize = 2;
const SHAPE_CODE: (usize, usize) = (2, 3);
const SHAPE: usize = 3;

/// Scenery can be a whole level, whose size says nothing about how large its holes should be.
const SCENERY_SIZE: f32 = 2.0;

/// A model's longest side, which is 0 until it is known, and its root's scale at that size.
#[derive(Clone, Copy, Default)]
pub(super) struct Measure {
    pub size: f32,
    scale: f32,
}

/// On a mesh whose own material dissolves. It is a model by itself, with its material's style.
#[derive(Component)]
#[component(clone_behavior = Ignore)]
pub(super) struct OwnLook {
    pub request: ShapeRequest,
    measure: Measure,
}

impl OwnLook {
    pub fn new(request: ShapeRequest) -> Self {
        Self { request, measure: default() }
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
    extent: Local<'s, Extent>,
}

impl Fitter<'_, '_> {
    fn has_moved(&self, entity: Entity, transform: &Ref<GlobalTransform>) -> bool {
        transform.is_changed() || self.poses.skins.contains(entity)
    }

    /// Writes the members' rows. Measures the size if it is 0, and leaves it 0 if there is nothing to
    /// measure yet.
    fn fit(
        &mut self,
        root: Entity,
        members: &mut [Member],
        request: &ShapeRequest,
        measure: &mut Measure,
    ) {
        let Measure { size, scale } = measure;
        let transform = self.poses.transforms.get(root).map_or(default(), |transform| *transform);
        if *size == 0.0 || request.follows_pose() {
            self.measure(members, transform.translation_vec3a(), request.is_sphere());
        }
        let to_root = unit_axes(&transform).transpose();
        if *size == 0.0 {
            let (min, max) = bounds(self.extent.extremes.iter().map(|&point| to_root * point));
            let longest = (max - min).max_element();
            if !(longest.is_finite() && longest > 0.0) {
                return;
            }
            *size = longest;
        }

        // A model may grow from a speck as it appears.
        let root_scale = transform.affine().matrix3.x_axis.length();
        let growth = root_scale / *scale;
        if *scale == 0.0 {
            *scale = root_scale;
        } else if growth.is_normal() && (growth - 1.0).abs() > 1e-3 {
            (*size, *scale) = (*size * growth, root_scale);
            members
                .iter()
                .filter(|member| member.placed)
                .for_each(|member| self.rescale(member.row, growth));
        }

        let shape = request.fit(&self.extent, &transform);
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
            self.table.set_word(member.row, SEED_AND_SHRINKS, seed << 1 | u32::from(shape.shrinks));
            self.table.set_word(member.row, SHAPE_CODE, shape.code);
            self.table.set(member.row, SHAPE, shape.terms);
        }
    }

    fn rescale(&mut self, row: u32, growth: f32) {
        for line in [REST_SCALE, REST_OFFSET] {
            let before = Vec4::from(self.table.get(row, line).map(f32::from_bits)).xyz();
            self.table.set(row, line, texel(before * growth, 0.0));
        }
    }

    fn measure(&mut self, members: &[Member], origin: Vec3A, with_samples: bool) {
        let Extent { extremes, samples } = &mut *self.extent;
        extremes.clear();
        samples.clear();
        for member in members {
            let Some(hull) = self.hulls.get_or(member.mesh, &self.meshes, Hull::of) else {
                continue;
            };
            let posed = |(joint, points): &(usize, Vec<Vec3>),
                         visit: &mut dyn FnMut(&Affine3A, &[Vec3])| {
                if let Some(mut pose) = self.poses.world_from_rest(member.entity, *joint) {
                    pose.translation -= origin;
                    visit(&pose, points);
                }
            };
            for group in &hull.extremes {
                posed(group, &mut |pose, points| {
                    extremes
                        .extend(points.iter().map(|&point| pose.transform_point3a(point.into())))
                });
            }
            for group in hull.samples.iter().filter(|_| with_samples) {
                posed(group, &mut |pose, points| {
                    let area = hull.sample_area * pose.matrix3.determinant().abs().powf(2.0 / 3.0);
                    samples.extend(
                        points.iter().map(|&point| (pose.transform_point3a(point.into()), area)),
                    );
                });
            }
        }
    }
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
            && (!part.fitted || (part.follows_pose && fitter.has_moved(entity, &transform)))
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
        if is_scenery && model.measure.size == 0.0 {
            model.measure.size = SCENERY_SIZE;
        }
        fitter.fit(root, members, &request, &mut model.measure);
        let uses_size = style.embers.count > 0
            || style.displacement.moves_vertices()
            || style.unit == LengthUnit::World;
        for member in members {
            if let Ok((_, mut part, ..)) = parts.get_mut(member.entity) {
                (part.placed, part.fitted) = (member.placed, member.placed);
                (part.follows_pose, part.sheds) =
                    (request.follows_pose() || uses_size, style.embers.count > 0);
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
            let size = own.measure.size.to_bits();
            fitter.table.set(row.address, 0, [(-1.0_f32).to_bits(), 0, 0, size]);
        }
        let placed = own.measure.size > 0.0;
        if !placed
            || own.is_changed()
            || (own.request.follows_pose() && fitter.has_moved(entity, &transform))
        {
            let OwnLook { request, measure } = own.bypass_change_detection();
            let member = Member { entity, mesh: mesh.id(), row: row.address, placed };
            fitter.fit(entity, &mut [member], request, measure);
        }
    }
}
