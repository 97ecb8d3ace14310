//! Reads a mesh's attributes as its vertex shader gets them, whether or not they are compressed.

use bevy::{
    mesh::{MeshVertexAttribute, VertexAttributeValues, octahedral_decode_signed},
    prelude::*,
};

/// One attribute of every vertex. Each is `None` if the mesh lacks it, or keeps its data only on
/// the GPU.
#[derive(Clone, Copy)]
pub(crate) struct Attribute<'a> {
    values: &'a VertexAttributeValues,
    packing: Packing,
}

#[derive(Clone, Copy)]
enum Packing {
    None,
    Range { origin: Vec4, scale: Vec4 },
    Octahedral,
}

/// The centre and half size of the box that compressed positions span, and the corner and size of
/// the rectangle that compressed UVs do. `None` if the mesh has neither.
pub(crate) fn packing_ranges(mesh: &Mesh) -> Option<[Vec4; 3]> {
    let (bounds, [uvs, _]) = (mesh.final_aabb, mesh.final_uv_ranges);
    let [center, half_size] = bounds.map_or_default(|bounds| [bounds.center(), bounds.half_size()]);
    let rectangle = uvs.map_or_default(|uvs| Vec4::from((uvs.min, uvs.max - uvs.min)));
    (bounds.is_some() || uvs.is_some())
        .then(|| [center.extend(0.0), half_size.extend(0.0), rectangle])
}

impl<'a> Attribute<'a> {
    fn of(
        mesh: &'a Mesh,
        attribute: MeshVertexAttribute,
        packing: impl FnOnce(&VertexAttributeValues) -> Option<Packing>,
    ) -> Option<Self> {
        let values = mesh.try_attribute(attribute).ok()?;
        Some(Self { values, packing: packing(values).unwrap_or(Packing::None) })
    }

    pub fn positions(mesh: &'a Mesh) -> Option<Self> {
        Self::of(mesh, Mesh::ATTRIBUTE_POSITION, |values| {
            let [origin, scale, _] = packing_ranges(mesh)?;
            matches!(values, VertexAttributeValues::Snorm16x4(_))
                .then_some(Packing::Range { origin, scale })
        })
    }

    pub fn normals(mesh: &'a Mesh) -> Option<Self> {
        Self::of(mesh, Mesh::ATTRIBUTE_NORMAL, |values| {
            matches!(values, VertexAttributeValues::Snorm16x2(_)).then_some(Packing::Octahedral)
        })
    }

    pub fn uvs(mesh: &'a Mesh) -> Option<Self> {
        Self::of(mesh, Mesh::ATTRIBUTE_UV_0, |values| {
            let [.., range] = packing_ranges(mesh).filter(|_| mesh.final_uv_ranges[0].is_some())?;
            matches!(values, VertexAttributeValues::Unorm16x2(_)).then_some(Packing::Range {
                origin: range.with_zw(Vec2::ZERO),
                scale: range.zwzw(),
            })
        })
    }

    pub fn colors(mesh: &'a Mesh) -> Option<Self> {
        Self::of(mesh, Mesh::ATTRIBUTE_COLOR, |_| None)
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// `None` past the last vertex, and for a format that holds whole numbers.
    #[inline]
    fn numbers(&self, vertex: usize) -> Option<Vec4> {
        fn read<T: Copy, const N: usize>(
            all: &[[T; N]],
            vertex: usize,
            float: impl Fn(T) -> f32,
        ) -> Option<Vec4> {
            let numbers = all.get(vertex)?;
            Some(
                core::array::from_fn(|lane| numbers.get(lane).map_or(0.0, |&each| float(each)))
                    .into(),
            )
        }
        use VertexAttributeValues::*;
        let numbers = match self.values {
            Float32x3(all) => read(all, vertex, |each| each),
            Float32x2(all) => read(all, vertex, |each| each),
            Float32x4(all) => read(all, vertex, |each| each),
            Float16x2(all) => read(all, vertex, f32::from),
            Float16x4(all) => read(all, vertex, f32::from),
            Snorm16x2(all) => read(all, vertex, |each| f32::from(each) / 32767.0),
            Snorm16x4(all) => read(all, vertex, |each| f32::from(each) / 32767.0),
            Unorm16x2(all) => read(all, vertex, |each| f32::from(each) / 65535.0),
            Unorm16x4(all) => read(all, vertex, |each| f32::from(each) / 65535.0),
            Snorm8x2(all) => read(all, vertex, |each| f32::from(each) / 127.0),
            Snorm8x4(all) => read(all, vertex, |each| f32::from(each) / 127.0),
            Unorm8x2(all) => read(all, vertex, |each| f32::from(each) / 255.0),
            Unorm8x4(all) => read(all, vertex, |each| f32::from(each) / 255.0),
            _ => None,
        }?;
        Some(match self.packing {
            Packing::None => numbers,
            Packing::Range { origin, scale } => origin + scale * numbers,
            Packing::Octahedral => octahedral_decode_signed(numbers.xy()).extend(0.0),
        })
    }

    /// A UV is in `x` and `y`.
    #[inline]
    pub fn get(&self, vertex: usize) -> Option<Vec3> {
        self.numbers(vertex).map(Vec4::truncate)
    }

    pub fn to_vec(self) -> Vec<Vec3> {
        (0..self.len()).map_while(|vertex| self.get(vertex)).collect()
    }
}

/// Each vertex's joints and their weights.
#[derive(Clone, Copy)]
pub(crate) struct Skin<'a> {
    joints: &'a [[u16; 4]],
    weights: Attribute<'a>,
}

impl<'a> Skin<'a> {
    pub fn of(mesh: &'a Mesh) -> Option<Self> {
        let Ok(VertexAttributeValues::Uint16x4(joints)) =
            mesh.try_attribute(Mesh::ATTRIBUTE_JOINT_INDEX)
        else {
            return None;
        };
        Some(Self { joints, weights: Attribute::of(mesh, Mesh::ATTRIBUTE_JOINT_WEIGHT, |_| None)? })
    }

    #[inline]
    pub fn get(&self, vertex: usize) -> Option<([u16; 4], [f32; 4])> {
        Some((*self.joints.get(vertex)?, self.weights.numbers(vertex)?.into()))
    }
}

#[cfg(test)]
mod tests {
    use bevy::mesh::AttributeQuantization;

    use super::*;

    #[test]
    fn a_compressed_mesh_reads_as_it_did_before() {
        let mut plain =
            Torus::new(1.0, 3.0).mesh().build().translated_by(Vec3::new(5.0, -2.0, 1.0));
        let count = plain.count_vertices();
        let uvs: Vec<_> =
            (0..count).map(|vertex| [2.0 + (vertex % 7) as f32, -(vertex as f32) / 99.0]).collect();
        plain.insert_attribute(Mesh::ATTRIBUTE_UV_0, uvs);
        plain.insert_attribute(
            Mesh::ATTRIBUTE_JOINT_INDEX,
            VertexAttributeValues::Uint16x4(vec![[3, 1, 0, 0]; count]),
        );
        plain.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[0.7_f32, 0.3, 0.0, 0.0]; count]);
        for weights in [
            AttributeQuantization::Unorm8,
            AttributeQuantization::Unorm16,
            AttributeQuantization::Float16,
        ] {
            let mut packed = plain.clone();
            packed
                .compress_positions()
                .unwrap()
                .compress_normals()
                .unwrap()
                .compress_uv0()
                .unwrap();
            packed.quantize_joint_weights(weights).unwrap();
            for read in [Attribute::positions, Attribute::normals, Attribute::uvs] {
                let (before, after) =
                    (read(&plain).unwrap().to_vec(), read(&packed).unwrap().to_vec());
                assert_eq!(after.len(), count);
                assert!(
                    before.iter().zip(after).all(|(before, after)| before.abs_diff_eq(after, 1e-3))
                );
            }
            let (joints, found) = Skin::of(&packed).unwrap().get(count - 1).unwrap();
            assert_eq!(joints, [3, 1, 0, 0]);
            assert!(Vec4::from(found).abs_diff_eq(Vec4::new(0.7, 0.3, 0.0, 0.0), 3e-3));
        }
    }
}
