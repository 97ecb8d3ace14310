//! Draws a picture of each preset, one after another, in a studio of its own.
//!
//! The studio's entities are disabled except from `PostUpdate` on, so a game's `Single<Camera3d>` still finds one camera.

use std::time::{Duration, SystemTime};

use bevy::{
    camera::{RenderTarget, visibility::RenderLayers},
    ecs::entity_disabling::Disabled,
    platform::collections::HashMap,
    prelude::*,
    render::render_resource::TextureFormat,
};
use bevy_egui::{EguiTextureHandle, EguiUserTextures, egui::TextureId};

use super::{look::AnyLook, state::Source};
use crate::{
    dissolve::{Dissolve, DissolveStyle},
    force_field::ForceFieldMaterial,
    particles::Clouds,
    readiness::MaterialFxReadiness,
};

const SIDE: u32 = 160;
/// One that games are unlikely to use.
const LAYER: usize = 61;
const PLACE: Vec3 = vec3(0.0, -500.0, 0.0);
/// A dissolve is played this far, so that its particles show.
const PROGRESS: f32 = 0.45;
/// For shaders that never compile.
const PATIENCE: Duration = Duration::from_secs(60);
const RECHECK_SECONDS: f64 = 1.0;

#[derive(Clone, Default)]
pub(super) enum Thumbnail {
    #[default]
    Waiting,
    Drawn(AssetId<Image>),
    Broken(String),
}

/// On each entity of the studio.
#[derive(Component)]
pub(super) struct InStudio;

struct Sitting {
    source: Source,
    image: Handle<Image>,
    model: Entity,
    started: Duration,
    frames_ready: u32,
}

#[derive(Default)]
struct Known {
    thumbnail: Thumbnail,
    image: Option<Handle<Image>>,
    /// When its file was last changed, and when that is next looked up, in egui's time.
    changed: Option<SystemTime>,
    recheck_at: f64,
}

#[derive(Resource, Default)]
pub(super) struct Thumbnails {
    known: HashMap<Source, Known>,
    next: Option<(Source, AnyLook)>,
    sitting: Option<Sitting>,
    /// The pictures that egui has, and those that this pass has shown.
    lent: Vec<AssetId<Image>>,
    on_show: Vec<AssetId<Image>>,
}

impl Thumbnails {
    /// Has it drawn if the studio is free, so only what is on show is ever drawn.
    pub fn get(
        &mut self,
        source: &Source,
        now: f64,
        read: impl FnOnce() -> Result<AnyLook, String>,
    ) -> Thumbnail {
        let known = self.known.get(source);
        if self.is_busy() || known.is_some_and(|known| now < known.recheck_at) {
            return known.map(|known| known.thumbnail.clone()).unwrap_or_default();
        }
        let changed = match source {
            Source::File(file) => file.metadata().and_then(|it| it.modified()).ok(),
            _ => None,
        };
        let is_outdated = known.is_none_or(|known| known.changed != changed);
        let known = self.known.entry(source.clone()).or_default();
        (known.changed, known.recheck_at) = (changed, now + RECHECK_SECONDS);
        if is_outdated {
            let state = read().map(|subject| self.next = Some((source.clone(), subject)));
            known.thumbnail = state.map_or_else(Thumbnail::Broken, |()| Thumbnail::Waiting);
        }
        known.thumbnail.clone()
    }

    pub fn is_busy(&self) -> bool {
        self.next.is_some() || self.sitting.is_some()
    }
}

/// Lets egui show a thumbnail in this pass.
pub(super) fn lend(world: &mut World, image: AssetId<Image>) -> TextureId {
    world.resource_mut::<Thumbnails>().on_show.push(image);
    world.resource_mut::<EguiUserTextures>().add_image(EguiTextureHandle::Weak(image))
}

/// At the end of a pass. bevy_egui binds every picture that it has in every frame, shown or not.
pub(super) fn take_back_unshown(world: &mut World) {
    let Thumbnails { lent, on_show, .. } = world.resource_mut::<Thumbnails>().into_inner();
    let mut unshown = core::mem::replace(lent, core::mem::take(on_show));
    unshown.retain(|image| !lent.contains(image));
    for image in unshown {
        world.resource_mut::<EguiUserTextures>().remove_image(image);
    }
}

fn seat(world: &mut World, source: Source, subject: AnyLook) -> Sitting {
    let image =
        world.add_asset(Image::new_target_texture(SIDE, SIDE, TextureFormat::Rgba8UnormSrgb, None));
    let at = |x, y, z| {
        (InStudio, RenderLayers::layer(LAYER), Transform::from_translation(PLACE + vec3(x, y, z)))
    };
    let solid = |world: &mut World, mesh: Mesh, grey| {
        (
            Mesh3d(world.add_asset(mesh)),
            MeshMaterial3d::<StandardMaterial>(world.add_asset(Color::from(Srgba::gray(grey)))),
        )
    };
    let (marker, layer, eye) = at(0.0, 1.0, 3.7);
    world.spawn((
        (marker, layer, eye.looking_at(PLACE + Vec3::Y * 0.15, Vec3::Y)),
        (Camera3d::default(), RenderTarget::from(image.clone()), Msaa::Off),
        Camera { order: -1000, clear_color: Color::srgb(0.07, 0.08, 0.12).into(), ..default() },
        AmbientLight { brightness: 150.0, ..default() },
    ));
    world.spawn((at(-2.5, 3.0, 3.0), PointLight { intensity: 6e5, range: 12.0, ..default() }));
    let floor = solid(world, Plane3d::new(Vec3::Y, Vec2::splat(3.0)).into(), 0.2);
    world.spawn((at(0.0, -0.9, 0.0), floor));
    let figure = solid(world, Capsule3d::new(0.7, 0.9).into(), 0.7);
    let mut model = world.spawn((at(0.0, 0.25, 0.0), figure)).id();
    match subject {
        AnyLook::Style(style) => {
            // Given by value, it would share the asset of any like it, and show that one's edits.
            let style = world.add_asset::<DissolveStyle>(*style);
            let mut dissolve = Dissolve::vanish(1.2).with_style(style).with_seed(1);
            dissolve.pause();
            world.entity_mut(model).insert(dissolve);
        }
        AnyLook::Field(look) => {
            world.entity_mut(model).entry::<Transform>().and_modify(|mut it| {
                (it.scale, it.translation) = (it.scale * 0.55, it.translation - Vec3::Y * 0.5)
            });
            let mesh = Mesh3d(world.add_asset(Sphere::new(1.25).mesh().uv(48, 24)));
            let look = MeshMaterial3d::<ForceFieldMaterial>(world.add_asset(*look));
            model = world.spawn((at(0.0, 0.0, 0.0), mesh, look)).id();
        }
    }
    Sitting {
        source,
        image,
        model,
        started: world.resource::<Time<Real>>().elapsed(),
        frames_ready: 0,
    }
}

impl Sitting {
    /// Returns whether its picture is complete.
    fn pose(&mut self, world: &mut World) -> bool {
        let is_ready = world.resource::<MaterialFxReadiness>().is_ready(self.model);
        self.frames_ready = if is_ready { self.frames_ready + 1 } else { 0 };
        let is_late = world.resource::<Time<Real>>().elapsed() > self.started + PATIENCE;
        let is_frozen = world.resource::<Time<Virtual>>().delta_secs() < 1e-3;
        let mut dissolve = world.get_mut::<Dissolve>(self.model);
        match &mut dissolve {
            _ if is_late && !is_ready => true,
            // Its particles' shaders are asked for a little after its own.
            _ if self.frames_ready < 6 => false,
            Some(dissolve) if dissolve.progress() < PROGRESS => {
                if is_frozen {
                    dissolve.set_progress(PROGRESS)
                } else {
                    dissolve.resume()
                }
                false
            }
            _ => true,
        }
    }
}

fn studio(world: &mut World) -> Vec<Entity> {
    world.query_filtered::<Entity, (With<InStudio>, Allow<Disabled>)>().iter(world).collect()
}

/// In `First`.
pub(super) fn hide_studio(world: &mut World) {
    world.resource_scope(|world, mut thumbnails: Mut<Thumbnails>| {
        let done = thumbnails.sitting.take_if(|sitting| sitting.pose(world));
        if let Some(Sitting { model, .. }) = done {
            // Or they would drift through the next picture.
            world.resource_mut::<Clouds>().clear(model);
        }
        for entity in studio(world) {
            let mut entity = world.entity_mut(entity);
            if done.is_some() { entity.despawn() } else { _ = entity.insert(Disabled) }
        }
        if let Some(Sitting { source, image, .. }) = done
            && let Some(Known { thumbnail, image: kept, .. }) = thumbnails.known.get_mut(&source)
        {
            (*thumbnail, *kept) = (Thumbnail::Drawn(image.id()), Some(image));
        }
    });
}

/// Between `Update` and `PostUpdate`.
pub(super) fn show_studio(world: &mut World) {
    for entity in studio(world) {
        world.entity_mut(entity).remove::<Disabled>();
    }
    if let Some((source, subject)) = world.resource_mut::<Thumbnails>().next.take() {
        let sitting = seat(world, source, subject);
        world.resource_mut::<Thumbnails>().sitting = Some(sitting);
    }
}
