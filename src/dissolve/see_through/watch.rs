//! Keeps a hole for each entity in each view, and turns the open ones into sight lines.

use std::{collections::BTreeMap, sync::Arc};

use bevy::{
    camera::{
        primitives::{Frustum, Sphere},
        visibility::RenderLayers,
    },
    ecs::{entity::EntityHashMap, system::SystemParam},
    prelude::*,
};

use super::{
    body::{Bodies, Body},
    component::SeeThrough,
    hole::{Hole, Situation},
    scenery::Scenery,
};
use crate::{
    dissolve::{
        looks::{Look, LookWriter},
        style::{DissolveStyle, StyleSource},
    },
    frame::warnings::Warnings,
    mask::features::Cut,
    preset::{SharedLooks, Source},
    volumes::{SightLine, SightLook, Viewpoint, Volumes},
};

const MAX_WATCHED: usize = 16;

/// An entry outlasts its component until its holes have closed.
#[derive(Resource, Default)]
pub(crate) struct Watched(BTreeMap<Entity, Target>);

struct Target {
    /// In range.
    settings: SeeThrough,
    is_present: bool,
    style: Handle<DissolveStyle>,
    look: Option<(Arc<Look>, SightLook)>,
    body: Option<Body>,
    /// By camera.
    holes: EntityHashMap<Hole>,
}

fn in_range(settings: &SeeThrough, warnings: &Warnings) -> SeeThrough {
    SeeThrough {
        radius: warnings.amount("SeeThrough::radius", settings.radius).min(1e5),
        softness: warnings.share("SeeThrough::softness", settings.softness, 0.0),
        duration: warnings.amount("SeeThrough::duration", settings.duration),
        ..settings.clone()
    }
}

/// Lists the entities that have a [`SeeThrough`], each with its style as an asset.
pub(crate) fn list_targets(
    mut entities: Query<(Entity, &mut SeeThrough)>,
    mut watched: ResMut<Watched>,
    mut shared: ResMut<SharedLooks<DissolveStyle>>,
    mut styles: ResMut<Assets<DissolveStyle>>,
    server: Res<AssetServer>,
    warnings: Res<Warnings>,
) {
    watched.0.retain(|_, target| core::mem::take(&mut target.is_present) || target.is_open());
    let mut room =
        MAX_WATCHED.saturating_sub(entities.iter_many(watched.0.keys()).matched().count());
    for (entity, mut settings) in &mut entities {
        let known = watched.0.remove(&entity);
        if known.is_none() && room == 0 {
            warnings.once(format!(
                "more than {MAX_WATCHED} entities have a SeeThrough; scenery stays whole before the rest"
            ));
            continue;
        }
        room -= usize::from(known.is_none());
        let style = match &known {
            Some(known) if known.settings.style.0.is_same(&settings.style.0) => known.style.clone(),
            _ => {
                let mut quiet = StyleSource::from(DissolveStyle::see_through());
                let source = match &mut settings.bypass_change_detection().style.0 {
                    Source::Default => &mut quiet.0,
                    own => own,
                };
                shared.resolve(source, &mut styles, &server)
            }
        };
        let (look, body, holes) =
            known.map_or_else(default, |known| (known.look, known.body, known.holes));
        let settings = in_range(&settings, &warnings);
        watched.0.insert(entity, Target { settings, is_present: true, style, look, body, holes });
    }
}

impl Target {
    fn is_open(&self) -> bool {
        self.holes.values().any(|hole| hole.opening() > 0.0)
    }
}

#[derive(SystemParam)]
pub(crate) struct Cameras<'w, 's>(
    Query<
        'w,
        's,
        (
            Entity,
            &'static Camera,
            &'static GlobalTransform,
            &'static Projection,
            &'static Frustum,
            Option<&'static RenderLayers>,
        ),
        With<Camera3d>,
    >,
);

impl Cameras<'_, '_> {
    fn active(&self) -> impl Iterator<Item = (Viewpoint, &Frustum, &RenderLayers)> {
        let is_usable =
            |transform: &GlobalTransform| transform.affine().matrix3.determinant().is_normal();
        let active = self
            .0
            .iter()
            .filter(move |(_, camera, transform, ..)| camera.is_active && is_usable(transform));
        active.map(|(camera, _, &transform, projection, frustum, layers)| {
            let clip_from_view = projection.get_clip_from_view();
            // Depth is 1 at the near plane.
            let near = (clip_from_view.w_axis.z - 1.0) / clip_from_view.z_axis.z;
            let orthographic_near = (clip_from_view.w_axis.w == 1.0).then_some(near);
            (
                Viewpoint { camera, transform, orthographic_near },
                frustum,
                layers.unwrap_or_default(),
            )
        })
    }
}

pub(crate) fn open_holes(
    mut watched: ResMut<Watched>,
    (bodies, cameras, scenery): (Bodies, Cameras, Scenery),
    mut looks: LookWriter,
    server: Res<AssetServer>,
    mut volumes: ResMut<Volumes>,
    // So that holes follow a camera that is turned while the game is paused.
    time: Res<Time<Real>>,
) {
    volumes.sight_lines.clear();
    volumes.near_sight_lines.clear();
    let seconds = time.delta_secs();
    for (&entity, target) in &mut watched.0 {
        let is_loading =
            server.get_load_state(&target.style).is_some_and(|state| state.is_loading());
        if !is_loading && let Some((look, parts)) = looks.get(&target.style) {
            // Shards would make every see-through wall's shader larger.
            let cut =
                if parts.features.cut.has_blocks() { Cut::Blocky } else { parts.features.cut };
            let (address, cut) = (look.row.address(), cut as u32);
            target.look =
                Some((look.clone(), SightLook { address, cut, shift: parts.numbers.cutter_shift }));
        }
        if let Some(body) = bodies.measure(entity) {
            target.body = Some(match &target.body {
                Some(before) => body.eased_from(before, seconds),
                None => body,
            });
        }
        let mut holes = core::mem::take(&mut target.holes);
        let Target { settings, body: Some(body), look: Some((_, look)), .. } = target else {
            continue;
        };
        let reach = Sphere { center: body.center().into(), radius: body.half_size.length() };
        for (view, frustum, camera_layers) in cameras.active().filter(|_| settings.radius > 0.0) {
            let is_wanted = target.is_present
                && settings.camera.is_none_or(|only| only == view.camera)
                && camera_layers.intersects(&body.layers)
                && frustum.intersects_sphere(&reach, true);
            let hole = target
                .holes
                .entry(view.camera)
                .or_insert(holes.remove(&view.camera).unwrap_or_default());
            let now = Situation {
                settings,
                body,
                view: &view,
                camera_layers,
                cutters: &volumes.solids,
                is_wanted,
                seconds,
            };
            if let Some(planes) = hole.update(now, &scenery)
                && let Some((sight, distance)) = view.ray_from(body.center())
                && let radius = settings.radius * hole.opening()
                && radius > 0.0
            {
                volumes.near_sight_lines.extend(hole.parts());
                volumes.sight_lines.push(SightLine {
                    target: entity,
                    view,
                    center: body.center(),
                    to_local: Transform::IDENTITY
                        .looking_to(-sight.direction, view.transform.up())
                        .rotation
                        .inverse(),
                    convergence: if view.orthographic_near.is_some() {
                        0.0
                    } else {
                        distance.recip()
                    },
                    radius,
                    softness: settings.softness * radius,
                    planes,
                    layers: settings.layers,
                    exempt: body.members.clone(),
                    look: *look,
                });
            }
        }
    }
}
