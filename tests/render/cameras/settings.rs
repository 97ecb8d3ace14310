//! The kinds of camera, and which of them go together.

use bevy::{
    anti_alias::{fxaa::Fxaa, taa::TemporalAntiAliasing},
    camera::{Exposure, visibility::RenderLayers},
    core_pipeline::{
        oit::OrderIndependentTransparencySettings,
        prepass::{DeferredPrepass, DepthPrepass},
        tonemapping::Tonemapping,
    },
    light::{Atmosphere, Skybox, atmosphere::ScatteringMedium},
    pbr::{AtmosphereSettings, ScreenSpaceAmbientOcclusion},
    post_process::bloom::Bloom,
    prelude::*,
};

use crate::{props::*, studio::Studio};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Setting {
    NoHdr,
    Multisampled,
    Taa,
    FxaaFilter,
    Ssao,
    Orthographic,
    Prepass,
    Deferred,
    DeferredByDefault,
    Oit,
    Fog,
    Cubemap,
    Sky,
    Blooming,
    Exposed,
    SplitScreen,
    ToTexture,
    Layers,
    Ranges,
    LateCamera,
    Resized,
    FarAway,
}
use Setting::*;

#[rustfmt::skip]
pub const SETTINGS: [Setting; 21] = [
    NoHdr, Multisampled, Taa, FxaaFilter, Ssao, Orthographic, Prepass, Deferred, DeferredByDefault, Oit, Fog, Cubemap,
    Blooming, Exposed, SplitScreen, ToTexture, Layers, Ranges, LateCamera, Resized, FarAway,
];

/// What Bevy itself does not support together.
pub fn conflict(a: Setting, b: Setting) -> bool {
    let one_way = |a, b| {
        matches!(
            (a, b),
            (Multisampled, Taa | Ssao | Deferred | Oit)
                | (NoHdr, Blooming | Sky)
                | (Taa, SplitScreen)
                | (Sky, Cubemap | Orthographic)
        )
    };
    one_way(a, b) || one_way(b, a)
}

/// A few sets of settings, in which every compatible pair occurs at least once.
pub fn sets_covering_every_pair() -> Vec<Vec<Setting>> {
    let pairs = SETTINGS
        .iter()
        .enumerate()
        .flat_map(|(index, &a)| SETTINGS[index + 1..].iter().map(move |&b| (a, b)));
    let mut uncovered: Vec<_> = pairs.filter(|&(a, b)| !conflict(a, b)).collect();
    let mut sets = Vec::new();
    while let Some(&(a, b)) = uncovered.first() {
        let mut set = vec![a, b];
        // Small, so that one setting does not hide another's fault.
        while set.len() < 5 {
            let gain = |new: Setting| {
                uncovered
                    .iter()
                    .filter(|&&(a, b)| a == new && set.contains(&b) || b == new && set.contains(&a))
                    .count()
            };
            let fits = SETTINGS
                .into_iter()
                .filter(|&new| set.iter().all(|&old| old != new && !conflict(old, new)));
            set.extend(fits.max_by_key(|&new| gain(new)));
        }
        uncovered.retain(|(a, b)| !(set.contains(a) && set.contains(b)));
        sets.push(set);
    }
    sets
}

pub fn add_atmosphere(studio: &mut Studio) {
    let medium = studio.add(ScatteringMedium::earth(16, 16));
    studio.spawn((Atmosphere::earth(medium), at(0.0, -6_360_100.0, 0.0)));
    let (small, tiny) = (UVec2::splat(32), UVec3::splat(8));
    studio.set_camera(AtmosphereSettings {
        transmittance_lut_size: small,
        sky_view_lut_size: small,
        aerial_view_lut_size: tiny,
        ..default()
    });
}

pub fn configure(studio: &mut Studio, settings: &[Setting], origin: Vec3) {
    let place = Transform::from_translation(origin + Vec3::Z * 10.0);
    studio.set_camera((perspective(4.0, 10.0), place, Tonemapping::Reinhard));
    for setting in settings {
        match setting {
            NoHdr => studio.without_hdr(),
            Multisampled => studio.set_camera(Msaa::Sample4),
            Taa => studio.set_camera(TemporalAntiAliasing::default()),
            FxaaFilter => studio.set_camera(Fxaa::default()),
            Ssao => studio.set_camera(ScreenSpaceAmbientOcclusion::default()),
            Orthographic => studio.set_camera(orthographic(4.0)),
            Prepass => studio.set_camera(DepthPrepass),
            Deferred => studio.set_camera((DepthPrepass, DeferredPrepass)),
            Oit => studio.set_camera(OrderIndependentTransparencySettings::default()),
            Fog => studio.set_camera(DistanceFog {
                color: Color::WHITE,
                falloff: FogFalloff::Exponential { density: 0.003 },
                ..default()
            }),
            Cubemap => {
                let image = Some(studio.add(cube_map()));
                studio.set_camera(Skybox { image, brightness: 500.0, ..default() });
            }
            Sky => add_atmosphere(studio),
            Blooming => studio.set_camera(Bloom {
                intensity: 0.05,
                max_mip_dimension: 64,
                ..Bloom::NATURAL
            }),
            Exposed => studio.set_camera(Exposure { ev100: 8.7 }),
            Layers => studio.set_camera(RenderLayers::layer(3)),
            DeferredByDefault | SplitScreen | ToTexture | Ranges | LateCamera | Resized
            | FarAway => {}
        }
    }
}
