//! Builds the mesh of an emitter: a triangle at each of many points of a surface.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{PrimitiveTopology, VertexAttributeValues},
    prelude::*,
};

use crate::model::{
    attributes::{Attribute, Skin},
    sampler::{SurfacePoint, SurfaceSampler},
    vertices::Triangles,
};

/// Not a quad, because embers are a few pixels wide and their cost is in the vertices.
const AROUND_UNIT_CIRCLE: [[f32; 2]; 3] = [[-1.0, -1.732_051], [2.0, 0.0], [-1.0, 1.732_051]];

/// Embers come from all the triangles of a mesh that has at most this many.
pub(super) const MAX_TRIANGLES: usize = 1 << 14;
/// And otherwise from this many, each of which costs a cache miss.
const SPREAD_TRIANGLES: usize = 1 << 13;

pub(crate) struct Surface {
    /// `None` if the vertices are only on the GPU.
    pub sampler: Option<SurfaceSampler>,
    /// The ember meshes in use, with their numbers of samples.
    pub built: Vec<(u32, AssetId<Mesh>)>,
}

impl Surface {
    pub fn of(mesh: &Mesh) -> Self {
        let sampler = Triangles::of(mesh).map(|all| {
            let most = if all.count <= MAX_TRIANGLES { all.count } else { SPREAD_TRIANGLES };
            SurfaceSampler::new(&all, most)
        });
        Self { sampler, built: Vec::new() }
    }
}

/// The four strongest of the joints that move a point between three vertices.
fn blend_joints(skin: Skin, corners: [usize; 3], shares: Vec3) -> ([u16; 4], [f32; 4]) {
    let mut blend: Vec<(u16, f32)> = Vec::with_capacity(12);
    for (corner, share) in corners.into_iter().zip(shares.to_array()) {
        let (joints, weights) = skin.get(corner).unwrap_or_default();
        for (joint, weight) in joints.into_iter().zip(weights) {
            match blend.iter_mut().find(|(known, _)| *known == joint) {
                Some((_, sum)) => *sum += weight * share,
                None => blend.push((joint, weight * share)),
            }
        }
    }
    blend.sort_by(|a, b| b.1.total_cmp(&a.1));
    blend.resize(4, (0, 0.0));
    let total = blend.iter().map(|(_, weight)| weight).sum::<f32>().max(1e-9);
    (core::array::from_fn(|slot| blend[slot].0), core::array::from_fn(|slot| blend[slot].1 / total))
}

/// The first so many samples are themselves evenly spread, so emitters can share one mesh and each
/// draw its own number. The colour attribute holds the corner and the sample's number.
pub(super) fn ember_mesh(source: &Mesh, sampler: &SurfaceSampler, count: u32) -> Option<Mesh> {
    let triangles = Triangles::of(source)?;
    let vertices = triangles.positions.len();
    let source_uvs = Attribute::uvs(source).filter(|uvs| uvs.len() >= vertices);
    let skin = Skin::of(source);

    let (mut points, mut uvs, mut corners, mut influences) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut normals = Vec::new();
    for number in 0..count {
        let SurfacePoint { position, corners: [a, b, c], shares } =
            sampler.point(&triangles, number)?;
        points.extend([position; 3]);
        let [p, q, r] = [a, b, c].map(|corner| triangles.positions.get(corner).unwrap_or_default());
        normals.extend([(q - p).cross(r - p).normalize_or(Vec3::Z); 3]);
        if let Some(from) = source_uvs {
            let [a, b, c] = [a, b, c].map(|corner| from.get(corner).unwrap_or_default().xy());
            uvs.extend([a * shares.x + b * shares.y + c * shares.z; 3]);
        }
        if let Some(skin) = skin {
            influences.extend([blend_joints(skin, [a, b, c], shares); 3]);
        }
        corners.extend(AROUND_UNIT_CIRCLE.map(|[x, y]| [x, y, number as f32, 0.0]));
    }

    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, points)
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, corners);
    if source_uvs.is_some() {
        mesh.insert_attribute(Mesh::ATTRIBUTE_UV_0, uvs);
    }
    if skin.is_some() {
        let (joints, weights): (Vec<_>, Vec<_>) = influences.into_iter().unzip();
        mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(joints));
        mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, weights);
    }
    Some(mesh)
}
