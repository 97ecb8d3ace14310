//! Says whether a point of a model is gone.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    looks::Looks,
    meshes::{own_material::OwnMaterial, swap::Swap},
};
use crate::{
    mask::{
        features::Order,
        rows::MeshRow,
        sample::{Mask, Place},
    },
    model::{probe::MeshProbe, surface::Corners, triangle::shares_at, vertices::deforms},
    table::{InstanceRow, InstanceTable},
    textures::read::TextureReader,
    volumes::Volumes,
};

/// Says whether a point of a model has dissolved or been cut away, so that rays can pass through.
///
/// It agrees with the last frame's picture, and so needs a renderer: on a server nothing is gone. Of
/// the game's data it reads transforms, meshes and images.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_material_fx::prelude::*;
/// fn first_solid(In(hits): In<Vec<(Entity, Vec3)>>, holes: Holes) -> Option<Entity> {
///     let solid = hits.into_iter().find(|&(entity, point)| !holes.is_gone(entity, point));
///     solid.map(|(entity, _)| entity)
/// }
/// ```
#[derive(SystemParam)]
pub struct Holes<'w, 's> {
    meshes:
        Query<'w, 's, (&'static Swap, Option<&'static OwnMaterial>, Option<&'static InstanceRow>)>,
    children: Query<'w, 's, &'static Children>,
    probe: MeshProbe<'w, 's>,
    table: Option<Res<'w, InstanceTable>>,
    looks: Option<Res<'w, Looks>>,
    volumes: Option<Res<'w, Volumes>>,
    reader: TextureReader<'w>,
}

impl Holes<'_, '_> {
    /// Whether a dissolve or a cutter has removed this point of the world from `entity`. That is a
    /// mesh, or anything above one: the point is then taken to be on the nearest mesh below it.
    pub fn is_gone(&self, entity: Entity, point: Vec3) -> bool {
        self.is_gone_in(None, entity, point)
    }

    /// As [`is_gone`](Self::is_gone), and also where a [`SeeThrough`](crate::SeeThrough) has opened
    /// the scenery for this camera. It suits a click, and the other a bullet.
    pub fn is_gone_for(&self, camera: Entity, entity: Entity, point: Vec3) -> bool {
        self.is_gone_in(Some(camera), entity, point)
    }

    fn is_gone_in(&self, camera: Option<Entity>, entity: Entity, point: Vec3) -> bool {
        point.is_finite()
            && self.mesh_at(entity, point).and_then(|mesh| self.is_gone_from(camera, mesh, point))
                == Some(true)
    }

    fn mesh_at(&self, entity: Entity, point: Vec3) -> Option<Entity> {
        if self.probe.has_mesh(entity) {
            return Some(entity);
        }
        let below = self.children.iter_descendants(entity).filter_map(|mesh| {
            let probed = self.probe.get(mesh)?;
            let at_least = probed
                .surface
                .bounds(&probed.pose, 0.0)?
                .closest_point(point)
                .distance(point.into());
            Some((at_least, mesh, probed))
        });
        let mut below: Vec<_> = below.collect();
        below.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut nearest = (None, f32::MAX);
        for (at_least, mesh, probed) in below {
            if at_least < nearest.1
                && let Some((found, _)) =
                    probed.posed().and_then(|posed| posed.nearest(point, nearest.1))
            {
                nearest = (Some(mesh), found.distance(point));
            }
        }
        nearest.0
    }

    /// `None` if it has no holes.
    fn is_gone_from(&self, camera: Option<Entity>, mesh: Entity, point: Vec3) -> Option<bool> {
        let (swap, own, row) = self.meshes.get(mesh).ok()?;
        let (look, features, textures) = match swap {
            Swap::Gone | Swap::Withheld => return Some(true),
            Swap::StandIn(shown) if shown.second.is_none() => {
                let parts = self.looks.as_ref()?.parts(shown.look.style.id())?;
                (parts.numbers, shown.material.features, &parts.textures)
            }
            Swap::StandIn(_) | Swap::Transformed(_) => return None,
            Swap::Own => {
                let cutting = own?.cutting.as_ref()?;
                (cutting.pinned_look?, cutting.recipe.features, &cutting.recipe.textures)
            }
        };
        let (table, volumes) = (self.table.as_deref()?, self.volumes.as_deref()?);
        let row: MeshRow = table.read(row?.get()?);
        let mask = Mask::new((row, look), features, textures, table, &self.reader);
        let mut sight_lines =
            camera.into_iter().flat_map(|camera| volumes.sight_lines_in(row.cutters, camera));
        Some(
            volumes.solids_in(row.cutters).any(|cutter| mask.is_in_cutter(cutter, point))
                || sight_lines.any(|line| mask.is_in_sight_line(line, point))
                || (row.progress > 0.0 && mask.has_dissolved(self.place(&mask, mesh, point)?)),
        )
    }

    fn place(&self, mask: &Mask, mesh: Entity, point: Vec3) -> Option<Place> {
        let probed = self.probe.get(mesh)?;
        let is_blocky = mask.features.cut.has_blocks();
        let is_shaped_in_blocks = is_blocky && mask.features.order != Order::NoiseAlone;
        if !(deforms(probed.mesh) || mask.features.reads_map() || is_shaped_in_blocks) {
            let tiles = mask.tiles(probed.pose.joint(0).inverse().transform_point3(point));
            return Some(Place { tiles, world: point, uv: None, normal: Vec3::ZERO });
        }
        let surface = probed.posed()?;
        let (_, on_mesh) = surface.nearest(point, f32::MAX)?;
        let Corners { rest, posed, uvs } = surface.corners(on_mesh)?;
        let blend = |[a, b, c]: [Vec3; 3], shares| Mat3::from_cols(a, b, c) * shares;
        let in_noise @ Triangle3d { vertices: [a, b, c] } =
            Triangle3d { vertices: rest.map(|at| mask.tiles(at)) };
        let (mut tiles, mut shares) = (blend(in_noise.vertices, on_mesh.shares), on_mesh.shares);
        if is_blocky {
            tiles = mask.block_center(tiles);
            shares = shares_at(&in_noise, tiles);
        }
        let uv = uvs.map(|uvs| blend(uvs, shares).xy());
        Some(Place { tiles, world: blend(posed, shares), uv, normal: (b - a).cross(c - a) })
    }
}
