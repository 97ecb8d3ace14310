//! The effects as they are commonly done: a minimal material, one asset for each entity, edited
//! every frame.

use bevy::{
    asset::uuid_handle,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};

const DISSOLVE_SHADER: Handle<Shader> = uuid_handle!("0d6f1c1e-6b0a-4f43-9a55-3f0c6d1b7a01");
const SHIELD_SHADER: Handle<Shader> = uuid_handle!("0d6f1c1e-6b0a-4f43-9a55-3f0c6d1b7a02");

#[derive(Asset, AsBindGroup, Clone, Reflect)]
pub struct Progress {
    #[uniform(100)]
    pub progress: f32,
}

impl MaterialExtension for Progress {
    fn fragment_shader() -> ShaderRef {
        DISSOLVE_SHADER.into()
    }
}

pub type UsualDissolve = ExtendedMaterial<StandardMaterial, Progress>;

#[derive(Asset, AsBindGroup, Clone, Default, TypePath)]
pub struct UsualShield {
    /// The last hit's point and age.
    #[uniform(0)]
    hit: Vec4,
}

impl Material for UsualShield {
    fn fragment_shader() -> ShaderRef {
        SHIELD_SHADER.into()
    }

    fn reads_view_transmission_texture(&self) -> bool {
        true
    }

    fn enable_shadows() -> bool {
        false
    }
}

pub fn plugin(app: &mut App) {
    let mut shaders = app.world_mut().resource_mut::<Assets<Shader>>();
    for (handle, name, source) in [
        (DISSOLVE_SHADER, "usual_dissolve", include_str!("usual_dissolve.wesl")),
        (SHIELD_SHADER, "usual_shield", include_str!("usual_shield.wesl")),
    ] {
        shaders.insert(&handle, Shader::from_wesl(source, name)).expect("a UUID is always valid");
    }
    app.add_plugins((
        MaterialPlugin::<UsualDissolve>::default(),
        MaterialPlugin::<UsualShield>::default(),
    ))
    .add_systems(Update, animate);
}

fn animate(
    mut dissolves: ResMut<Assets<UsualDissolve>>,
    mut shields: ResMut<Assets<UsualShield>>,
    time: Res<Time>,
) {
    for (_, material) in dissolves.iter_mut() {
        material.extension.progress =
            (material.extension.progress + time.delta_secs() / 2.0).fract();
    }
    for (_, shield) in shields.iter_mut() {
        shield.hit = Vec3::Y.extend((shield.hit.w + time.delta_secs()) % 0.1);
    }
}
