//! Hands the clouds to the renderer, as companions.

use bevy::{camera::primitives::Sphere, math::Affine3A, prelude::*, render::Extract};

use super::cloud::{Cloud, Clouds, Layer};
use crate::engine::{
    companions::list::{Companion, CompanionKind, Companions, Piece},
    sorting::Glows,
};

/// Round all that its particles can reach. `None` if it has none.
fn bounds(cloud: &Cloud) -> Option<Sphere> {
    let blocks = cloud.layers.iter().flat_map(|layer| &layer.blocks);
    let ([min, max], reach) = blocks.map(|block| (block.corners, block.reach)).reduce(
        |([min, max], reach), ([low, high], other)| {
            ([min.min(low), max.max(high)], reach.max(other))
        },
    )?;
    let places = Sphere { center: min.midpoint(max), radius: min.distance(max) / 2.0 };
    let Sphere { center, radius } = cloud.anchor.as_ref().map_or(places, |anchor| anchor.bounds);
    Some(Sphere { center, radius: radius + reach })
}

/// For each block, its address and its layer's. They are small enough for a float.
fn addresses(layers: &[Layer]) -> impl Iterator<Item = f32> {
    let drawn = layers.iter().filter_map(|layer| Some((layer.row?, &layer.blocks)));
    let pairs = drawn.flat_map(|(layer, blocks)| {
        blocks.iter().map(move |block| [block.row.address(), layer.address()])
    });
    pairs.flatten().map(|address| address as f32)
}

pub(super) fn extract_clouds(
    clouds: Extract<Res<Clouds>>,
    mut companions: ResMut<Companions>,
    mut glows: ResMut<Glows>,
    mut numbers: Local<Vec<f32>>,
) {
    for cloud in clouds.all.values().filter(|cloud| cloud.is_compiled && cloud.audience.is_visible)
    {
        let Some(bounds) = bounds(cloud) else {
            continue;
        };
        let joints =
            cloud.anchor.as_ref().map_or(&[Affine3A::IDENTITY][..], |anchor| &anchor.joints);
        let joints = companions.add_poses(joints.iter().copied());
        for (order, layers) in cloud.layers.chunk_by(|a, b| a.material == b.material).enumerate() {
            numbers.clear();
            numbers.extend(addresses(layers));
            if numbers.is_empty() {
                continue;
            }
            // In pairs, of which a place holds six.
            let extras = 6 * companions.add_numbers(&numbers);
            companions.add_piece(Piece {
                mesh: cloud.mesh.id(),
                vertex_data: None,
                joints: joints.clone(),
                extras,
                copies: numbers.len() as u32 / 2,
                mask_row: 0,
                is_mirrored: false,
                bounds,
                layers: cloud.audience.layers.clone(),
                range: cloud.audience.range.clone(),
            });
            let companion = Companion {
                kind: CompanionKind::Particles,
                row: 0,
                material: layers[0].material.id().untyped(),
                center: bounds.center.into(),
                radius: bounds.radius,
                depth_bias: order as f32 * 1e-3 * bounds.radius,
            };
            companions.add(companion, &mut glows);
        }
    }
}
