//! Dissolves on a device with 16 textures and 16 samplers a stage, however many the base takes.

use bevy::{
    core_pipeline::prepass::DepthPrepass,
    ecs::system::{SystemParamItem, lifetimeless::SRes},
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::{
        render_resource::{binding_types::texture_2d, *},
        renderer::RenderDevice,
        settings::{WgpuFeatures, WgpuLimits, WgpuSettings},
        texture::FallbackImage,
    },
};
use bevy_material_fx::prelude::*;

use crate::{
    log,
    picture::*,
    props::*,
    studio::{Options, Studio},
};

crate::tests![a_dissolve_fits_in_whatever_room_is_left];

/// Stands for Bevy's `pbr_*_textures` features, which add from one to nine.
#[derive(Asset, Clone, Default, TypePath)]
struct MoreTextures<const COUNT: u32>;

impl<const COUNT: u32> MaterialExtension for MoreTextures<COUNT> {}

impl<const COUNT: u32> AsBindGroup for MoreTextures<COUNT> {
    type Data = ();
    type Param = SRes<FallbackImage>;

    fn label() -> &'static str {
        "more_textures"
    }

    fn bind_group_data(&self) {}

    fn build_bind_group(
        &self,
        _: &BindGroupLayout,
        _: &RenderDevice,
        fallback: &mut SystemParamItem<Self::Param>,
        _: bool,
        output: &mut BindGroupBuilder,
    ) -> Result<(), AsBindGroupError> {
        let view = || {
            UnpreparedBindingResource::TextureView(
                TextureViewDimension::D2,
                fallback.d2.texture_view.clone(),
            )
        };
        output.extend((100..100 + COUNT).map(|binding| (binding, view())));
        Ok(())
    }

    fn bind_group_layout_entries(_: &RenderDevice, _: bool) -> Vec<BindGroupLayoutEntry> {
        let texture = texture_2d(TextureSampleType::Float { filterable: true });
        (100..100 + COUNT).map(|binding| texture.build(binding, ShaderStages::FRAGMENT)).collect()
    }
}

type Rich<const COUNT: u32> = ExtendedMaterial<StandardMaterial, MoreTextures<COUNT>>;

fn a_dissolve_fits_in_whatever_room_is_left(_: &mut Studio) {
    fn register<const COUNT: u32>(app: &mut App) {
        app.add_plugins((
            MaterialPlugin::<Rich<COUNT>>::default(),
            DissolvePlugin::<Rich<COUNT>>::default(),
        ));
    }
    fn spawn<const COUNT: u32>(studio: &mut Studio, y: f32) -> Entity {
        let material = Rich::<COUNT> { base: flat(GREEN), extension: default() };
        let strip = studio.mesh(Rectangle::new(1.8, 1.2), material, at(-1.0, y, 0.0));
        studio.insert(strip, held(0.5, &bare_style()));
        strip
    }
    let gpu = WgpuSettings {
        constrained_limits: Some(WgpuLimits::default()),
        disabled_features: Some(
            WgpuFeatures::TEXTURE_BINDING_ARRAY | WgpuFeatures::BUFFER_BINDING_ARRAY,
        ),
        ..default()
    };
    let plugins =
        |app: &mut App| _ = app.add_plugins((register::<2>, register::<3>, register::<4>));
    let studio = &mut Studio::new(Options { gpu, plugins, ..default() });
    assert_eq!(
        studio.world().resource::<RenderDevice>().limits().max_sampled_textures_per_shader_stage,
        16
    );
    studio.shadow_wall();
    let lit = studio.shoot().at(100, 64).x;
    let heights = [-1.3, 0.0, 1.3];
    let strips = [
        spawn::<2>(studio, heights[0]),
        spawn::<3>(studio, heights[1]),
        spawn::<4>(studio, heights[2]),
    ];

    let sky = studio.add(cube_map());
    let environment =
        EnvironmentMapLight { diffuse_map: sky.clone(), specular_map: sky, ..default() };
    // The last of these leaves the three bases room for 2, 1 and 0 of our textures.
    let settings: [&dyn Fn(&mut Studio); 3] =
        [&|_| {}, &|studio| studio.set_camera(environment.clone()), &|studio| {
            studio.set_camera((DepthPrepass, bevy::pbr::ScreenSpaceTransmission::default()))
        }];
    for (step, change) in settings.into_iter().enumerate() {
        change(studio);
        let picture = studio.shoot();
        for y in heights {
            let strip = picture
                .places()
                .filter(|(at, _)| (at.x + 1.0).abs() < 0.85 && (at.y - y).abs() < 0.55);
            let count = strip.clone().count() as f32;
            let is_shaded = |at: Vec2| picture.at_place(at.x + 2.0, at.y).x < lit / 2.0;
            let remains = strip.clone().filter(|(_, color)| is_green(*color)).count() as f32;
            let agreed =
                strip.filter(|(at, color)| is_green(*color) == is_shaded(*at)).count() as f32;
            assert_near(remains / count, 0.5, 0.15, (step, y));
            assert!(agreed / count > 0.8, "step {step} at {y}: the shadow has other holes");
        }
    }

    studio.spawn((Cutter::cuboid(Vec3::new(1.0, 9.0, 1.0)), at(-1.0, 0.0, 0.0)));
    for strip in strips {
        studio.insert(strip, (held(0.001, &bare_style()), Cuttable::default()));
    }
    let picture = studio.shoot();
    assert_eq!(heights.map(|y| is_green(picture.at_place(-1.0, y))), [false, false, true]);
    log::expect_warning(&["MoreTextures<4>", "cutters"]);
}
