//! Measures models, and writes each mesh's noise placement and shape to its row.

use bevy::{
    ecs::{entity::EntityHashSet, entity_disabling::Disabled, system::SystemParam},
    math::{Affine3A, Vec3A},
    mesh::skinning::SkinnedMesh,
    prelude::*,
};

use super::{
    Cuttable, Dissolve, DissolveStyle, LengthUnit,
    derived::edited,
    embers::Shedding,
    hierarchy::{Model, Part},
    shape::ShapeRequest,
    style::Styles,
};
use crate::{
    axes::unit_axes,
    engine::overrides::MeshOverride,
    frame::warnings::Warnings,
    model::{
        cache::MeshCache,
        hull::{Extent, Hull},
        pose::Poses,
    },
    table::{InstanceRow, InstanceTable, RowKind},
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
/// How many lines the mask is made from.
pub(super) const MASK_LINES: usize = 4;
pub(super) const MESH_TAG: (usize, usize) = (MASK_LINES, 0);

/// Scenery can be a whole level, whose size says nothing about how large its holes should be.
const SCENERY_SIZE: f32 = 2.0;
crate::shader_numbers::same_in_shader!("cutter/cutter.wgsl": SCENERY_SIZE);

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
    request: ShapeRequest,
    unit: LengthUnit,
    /// How far its vertices can move, in `unit`s.
    displacement: f32,
    measure: Measure,
}

impl OwnLook {
    pub fn new(style: &DissolveStyle, before: Option<&Self>) -> Self {
        Self {
            request: style.into(),
            unit: style.unit,
            displacement: style.displacement.greatest(),
            measure: before.map_or_else(default, |before| before.measure),
        }
    }
}

/// The models that must be fitted even if they have not moved.
#[derive(Resource, Default)]
pub(super) struct Unfitted(pub EntityHashSet);

struct Member {
    entity: Entity,
    root: Entity,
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
}

impl Fitter<'_, '_> {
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
        let mut extent = Extent::default();
        if *size == 0.0 || request.follows_pose() {
            for member in members.iter() {
                self.hulls.get_or(member.mesh, &self.meshes, Hull::of);
            }
            let to_root = Affine3A::from_translation(-transform.translation());
            for member in members.iter() {
                if let Some(hull) = self.hulls.get(member.mesh) {
                    let pose_of = self.poses.world_from_rest(member.entity);
                    extent.add(hull, |joint| Some(to_root * pose_of(joint)?), request.is_sphere());
                }
            }
        }
        let axes = unit_axes(&transform);
        if *size == 0.0 {
            let spans = [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| extent.span(axis));
            let longest = Vec3::from(spans.map(|(min, max)| max - min)).max_element();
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
            for member in members.iter().filter(|member| member.placed) {
                for line in [REST_SCALE, REST_OFFSET] {
                    set_vector(&mut self.table, member.row, line, |before| before * growth);
                }
            }
        }

        let shape = request.fit(&extent, &transform);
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
                set_vector(&mut self.table, member.row, REST_SCALE, |_| scale);
                set_vector(&mut self.table, member.row, REST_OFFSET, |_| {
                    axes.mul_transpose_vec3a(offset).into()
                });
                member.placed = scale != Vec3::ZERO;
            }
            self.table.set_word(member.row, MODEL_SIZE, size.to_bits());
            self.table.set_word(member.row, SEED_AND_SHRINKS, seed << 1 | u32::from(shape.shrinks));
            self.table.set_word(member.row, SHAPE_CODE, shape.code);
            self.table.set(member.row, SHAPE, shape.terms);
        }
    }
}

/// Changes the first three words of a line, and leaves the fourth.
fn set_vector(table: &mut InstanceTable, row: u32, line: usize, change: impl FnOnce(Vec3) -> Vec3) {
    let [x, y, z, last] = table.get(row, line);
    let [x, y, z] = change([x, y, z].map(f32::from_bits).into()).to_array().map(f32::to_bits);
    table.set(row, line, [x, y, z, last]);
}

pub(super) fn fit_models(
    mut commands: Commands,
    mut parts: ParamSet<(
        Query<&Part, Or<(Changed<GlobalTransform>, With<SkinnedMesh>)>>,
        Query<(
            Entity,
            &mut Part,
            &Mesh3d,
            &InstanceRow,
            Has<Disabled>,
            &mut MeshOverride,
            Option<&mut Shedding>,
        )>,
    )>,
    mut models: Query<(Entity, &mut Model, Option<&mut Dissolve>, Has<Cuttable>)>,
    (styles, mut style_events): (Styles, MessageReader<AssetEvent<DissolveStyle>>),
    (mut fitter, mut unfitted): (Fitter, ResMut<Unfitted>),
    warnings: Res<Warnings>,
) {
    let mut restyled = core::mem::take(&mut unfitted.0);
    let edited = edited(&mut style_events);
    if !edited.is_empty() {
        let users = models.iter().filter(|(_, model, ..)| edited.contains(&model.style.id()));
        restyled.extend(users.map(|(root, ..)| root));
    }
    let mut stale = restyled.clone();
    stale.extend(parts.p0().iter().filter(|part| part.follows_pose).map(|part| part.root));
    if stale.is_empty() {
        return;
    }

    let mut parts = parts.p1();
    let mut members: Vec<_> = (parts.iter())
        .filter(|(_, part, _, row, is_disabled, ..)| {
            // One that was spawned disabled has no true transform until it is enabled.
            part.ticket.is_some()
                && row.kind == RowKind::Dissolve
                && stale.contains(&part.root)
                && (part.placed || !is_disabled)
        })
        .map(|(entity, part, mesh, row, ..)| Member {
            entity,
            root: part.root,
            mesh: mesh.id(),
            row: row.address,
            placed: part.placed,
        })
        .collect();
    members.sort_by_key(|member| member.root.index_u32());

    for members in members.chunk_by_mut(|a, b| a.root == b.root) {
        let Ok((root, mut model, dissolve, is_scenery)) = models.get_mut(members[0].root) else {
            continue;
        };
        let style = styles.get(&model.style);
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

        let sheds = style.embers.count > 0;
        let uses_size =
            sheds || style.displacement.moves_vertices() || style.unit == LengthUnit::World;
        let margin = style.displacement.greatest() * style.unit.in_world_units(model.measure.size);
        for member in members {
            let Ok((_, mut part, .., mut values, shedding)) = parts.get_mut(member.entity) else {
                continue;
            };
            values.set_if_neq(MeshOverride { margin, ..*values });
            (part.placed, part.follows_pose) = (member.placed, request.follows_pose() || uses_size);
            if !member.placed {
                unfitted.0.insert(root);
            } else if sheds && restyled.contains(&root) {
                Shedding::request(&mut commands, member.entity, shedding);
            }
        }
    }
}

pub(super) fn fit_own_looks(
    mut meshes: Query<
        (
            Entity,
            &mut OwnLook,
            &Mesh3d,
            &InstanceRow,
            &mut MeshOverride,
            Ref<GlobalTransform>,
            Has<Part>,
        ),
        Without<Disabled>,
    >,
    mut fitter: Fitter,
) {
    for (entity, mut own, mesh, row, mut values, transform, is_part) in &mut meshes {
        // For a frame after its material was swapped for a field's, the row is the field's.
        if row.kind != RowKind::Dissolve {
            continue;
        }
        if !is_part {
            let size = own.measure.size.to_bits();
            fitter.table.set(row.address, 0, [(-1.0_f32).to_bits(), 0, 0, size]);
            let tag = values.tag.or(Some(row.address));
            values.set_if_neq(MeshOverride { material: None, tag, ..*values });
        }
        let placed = own.measure.size > 0.0;
        let has_moved = transform.is_changed() || fitter.poses.skins.contains(entity);
        let follows_pose = own.request.follows_pose() || own.displacement > 0.0;
        if !placed || own.is_changed() || (follows_pose && has_moved) {
            let OwnLook { request, unit, displacement, measure } = own.bypass_change_detection();
            let member = Member { entity, root: entity, mesh: mesh.id(), row: row.address, placed };
            fitter.fit(entity, &mut [member], request, measure);
            let margin = *displacement * unit.in_world_units(measure.size);
            values.set_if_neq(MeshOverride { margin, ..*values });
        }
    }
}
