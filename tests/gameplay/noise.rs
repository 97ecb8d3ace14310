use bevy::prelude::default;
use bevy_material_fx::{NoiseError, NoiseKind, NoiseSettings};

const KINDS: [NoiseKind; 3] = [NoiseKind::Gradient, NoiseKind::Cellular, NoiseKind::Ridged];

/// Each bake with its side and number of dimensions.
fn bakes(settings: &NoiseSettings) -> [(Vec<u8>, usize, u32); 2] {
    [
        (settings.bake_2d(150).unwrap().data.unwrap(), 150, 2),
        (settings.bake_3d(40).unwrap().data.unwrap(), 40, 3),
    ]
}

#[test]
fn the_seed_alone_decides_the_bytes() {
    let checksum = |seed, kind| {
        let bytes = bakes(&NoiseSettings { kind, seed, ..default() })
            .into_iter()
            .flat_map(|(bytes, ..)| bytes);
        bytes.fold(0_u32, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()))
    };
    // Pinned, because a saved look must keep its noise in later releases.
    assert_eq!(KINDS.map(|kind| checksum(7, kind)), [1905099954, 3542459266, 563783691]);
    assert!(KINDS.iter().all(|&kind| checksum(7, kind) != checksum(8, kind)));
}

#[test]
fn the_seam_is_as_smooth_as_the_rest() {
    for kind in KINDS {
        for (bytes, side, dimensions) in
            bakes(&NoiseSettings { kind, cells: 3, octaves: 2, ..default() })
        {
            for stride in (0..dimensions).map(|axis| side.pow(axis)) {
                let step_from = |layer: usize| -> u32 {
                    let texels = (0..bytes.len()).filter(|index| index / stride % side == layer);
                    texels
                        .map(|index| {
                            u32::from(bytes[index].abs_diff(
                                bytes[index - layer * stride + (layer + 1) % side * stride],
                            ))
                        })
                        .sum()
                };
                let roughest_inside = (0..side - 1).map(step_from).max().unwrap();
                assert!(
                    step_from(side - 1) <= roughest_inside * 5 / 4,
                    "{kind:?} in {dimensions}D"
                );
            }
        }
    }
}

#[test]
fn a_threshold_cuts_its_own_share() {
    for (bytes, ..) in
        KINDS.into_iter().flat_map(|kind| bakes(&NoiseSettings { kind, ..default() }))
    {
        for threshold in (16..=240).step_by(16) {
            let below =
                bytes.iter().filter(|&&byte| byte < threshold).count() as f32 / bytes.len() as f32;
            assert!((below - f32::from(threshold) / 256.0).abs() < 0.01);
        }
    }
}

#[test]
fn limits_are_refused_by_name() {
    let usual = NoiseSettings::default();
    assert_eq!(usual.bake_2d(0).unwrap_err(), NoiseError::Size { size: 0, max: 4096 });
    assert_eq!(usual.bake_3d(257).unwrap_err(), NoiseError::Size { size: 257, max: 256 });
    for (settings, field) in [
        (NoiseSettings { octaves: u32::MAX, ..default() }, "octaves"),
        (NoiseSettings { cells: 0, ..default() }, "cells"),
        (NoiseSettings { roughness: f32::NAN, ..default() }, "roughness"),
    ] {
        assert!(settings.bake_2d(8).unwrap_err().to_string().contains(field));
    }
    let extreme =
        NoiseSettings { cells: 64, octaves: 12, roughness: 0.0, seed: u32::MAX, ..default() };
    assert_eq!(extreme.bake_3d(1).unwrap().data.unwrap().len(), 1);
}
