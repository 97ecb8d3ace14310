//! Chamfered shapes and a panel texture, from which the figure and the set are built.

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    mesh::{PrimitiveTopology, VertexAttributeValues},
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use image::{GrayImage, Luma};

/// A solid through these cross-sections, from the bottom up. Each is a height, half a width, half
/// a depth and a shift along Z, and has its corners cut off by up to `chamfer`.
pub fn loft(sections: &[[f32; 4]], chamfer: f32) -> Mesh {
    let rings: Vec<[Vec3; 8]> = (sections.iter())
        .map(|&[y, x, z, shift]| {
            let cut = chamfer.min(0.55 * x.min(z));
            let half = [(x, z - cut), (x - cut, z), (cut - x, z), (-x, z - cut)];
            core::array::from_fn(|corner| {
                let ((x, z), side) = (half[corner % 4], if corner < 4 { 1.0 } else { -1.0 });
                vec3(x * side, y, z * side + shift)
            })
        })
        .collect();
    let mut corners = Vec::new();
    for [low, high] in rings.array_windows() {
        for (this, next) in (0..8).map(|corner| (corner, (corner + 1) % 8)) {
            corners.extend([low[this], high[this], high[next], low[this], high[next], low[next]]);
        }
    }
    let (bottom, top) = (rings[0], rings[rings.len() - 1]);
    for corner in 1..7 {
        corners.extend([bottom[0], bottom[corner], bottom[corner + 1]]);
        corners.extend([top[0], top[corner + 1], top[corner]]);
    }
    Mesh::new(PrimitiveTopology::TriangleList, default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
        .with_computed_flat_normals()
}

/// A box round `at`, with every edge bevelled.
pub fn slab(size: [f32; 3], at: [f32; 3]) -> Mesh {
    let half = Vec3::from(size) / 2.0;
    let bevel = (0.3 * half.min_element()).min(0.05);
    let section = |y: f32, inset: f32| [y, half.x - inset, half.z - inset, 0.0];
    let (inner, outer) = (half.y - bevel, half.y);
    loft(
        &[section(-outer, bevel), section(-inner, 0.0), section(inner, 0.0), section(outer, bevel)],
        bevel,
    )
    .translated_by(at.into())
}

/// An eight-sided rod round `at`, along an axis.
pub fn rod(radius: f32, length: f32, axis: Vec3, at: [f32; 3]) -> Mesh {
    loft(&[-0.5, 0.5].map(|end| [end * length, radius, radius, 0.0]), radius)
        .rotated_by(Quat::from_rotation_arc(Vec3::Y, axis))
        .translated_by(at.into())
}

/// With a colour, and with [`panels`] projected on it, one repeat to each `repeat` units.
pub fn painted(mesh: Mesh, color: Color, repeat: f32) -> Mesh {
    let [positions, normals] = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL].map(|it| {
        mesh.attribute(it).and_then(VertexAttributeValues::as_float3).unwrap_or_default()
    });
    let uvs: Vec<Vec2> = (positions.iter().zip(normals))
        .map(|(&[x, y, z], &normal)| {
            // The weights settle a chamfer, which faces two axes alike.
            let facing = (Vec3::from(normal).abs() * vec3(1.0, 0.9, 1.1)).max_position();
            [vec2(z, -y), vec2(x, z), vec2(x.abs(), -y)][facing] / repeat
        })
        .collect();
    let colors = vec![color.to_linear().to_f32_array(); uvs.len()];
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors)
}

pub fn joined(pieces: impl IntoIterator<Item = Mesh>) -> Mesh {
    let whole = pieces.into_iter().reduce(|mut whole, piece| {
        whole.merge(&piece).expect("the pieces have the same attributes");
        whole
    });
    whole.expect("there is a piece")
}

/// Plates with seams, rivets and vents. It has mips, so that it does not sparkle in the distance.
pub fn panels() -> Image {
    const SIDE: u32 = 512;
    // In eighths of the side.
    const PLATES: [[u32; 4]; 9] = [
        [0, 0, 4, 3],
        [4, 0, 8, 2],
        [4, 2, 6, 4],
        [6, 2, 8, 4],
        [0, 3, 4, 4],
        [0, 4, 2, 8],
        [2, 4, 6, 7],
        [6, 4, 8, 8],
        [2, 7, 6, 8],
    ];
    let plates = GrayImage::from_fn(SIDE, SIDE, |x, y| {
        let at = uvec2(x, y);
        let shades =
            PLATES.iter().enumerate().filter_map(|(index, &[left, top, right, bottom])| {
                let before = at.checked_sub(uvec2(left, top) * SIDE / 8)?;
                let inset = before.min((uvec2(right, bottom) * SIDE / 8 - 1).checked_sub(at)?);
                let is_rivet = inset.as_vec2().distance(Vec2::splat(11.0)) < 2.6;
                let is_vent = index % 5 == 3 && inset.min_element() > 22 && (x / 5) % 2 == 0;
                Some(match inset.min_element() {
                    0..2 => 70,
                    _ if is_rivet || is_vent => 130,
                    2..4 => 255,
                    _ => [240, 216, 230, 205][index % 4],
                })
            });
        Luma([shades.max().unwrap_or_default()])
    });
    let mips = (0..=SIDE.ilog2()).flat_map(|level| {
        let mip = image::imageops::thumbnail(&plates, SIDE >> level, SIDE >> level);
        mip.into_raw().into_iter().flat_map(|grey| [grey, grey, grey, 255])
    });
    let size = Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
    // Particles that take a surface's colour read its texture in the main world.
    let usages = RenderAssetUsages::all();
    let mut image =
        Image::new_uninit(size, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, usages);
    image.data = Some(mips.collect());
    image.texture_descriptor.mip_level_count = SIDE.ilog2() + 1;
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler.set_address_mode(ImageAddressMode::Repeat).set_anisotropic_filter(8);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}
