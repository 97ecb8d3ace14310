//! A seeded monkey plays one random game with and without effects. Once the effects are removed,
//! nothing may tell the two apart.

use bevy::{
    camera::{Hdr, primitives::Aabb},
    core_pipeline::prepass::{DepthPrepass, NormalPrepass},
    ecs::entity_disabling::Disabled,
    mesh::MeshTag,
    prelude::*,
};
use bevy_material_fx::prelude::*;
use fastrand::Rng;

use crate::{
    game_materials::Tagged,
    picture::*,
    props::*,
    studio::{Options, Studio},
};

crate::tests![effects_leave_no_trace_on_a_random_game];

const FRAMES: u32 = 120;

/// `MATERIAL_FX_SEEDS` asks for a longer run.
fn effects_leave_no_trace_on_a_random_game(studio: &mut Studio) {
    let seeds = std::env::var("MATERIAL_FX_SEEDS").map_or(4, |count| count.parse().unwrap());
    let bare = &mut Studio::new(Options { has_plugin: false, ..default() });
    let mut affected_pixels = 0;
    for seed in 0..seeds {
        let [mut plain, mut affected] = [Game::new(bare, seed), Game::new(studio, seed)];
        let mut effects = Effects { rng: Rng::with_seed(!seed), own: Vec::new() };
        for frame in 0..FRAMES {
            plain.play();
            affected.play();
            effects.play(&mut affected);
            plain.studio.step(0.05);
            affected.studio.step(0.05);
            for (expected, found) in plain.components().into_iter().zip(affected.components()) {
                assert_eq!(found, expected, "seed {seed}, frame {frame}");
            }
        }
        affected_pixels += affected.studio.picture().differences(&plain.studio.picture());

        effects.remove(&mut affected);
        let [expected, found] = [&mut plain, &mut affected].map(|game| {
            // Long enough for the last embers to end, and for the plugin to fall asleep.
            game.studio.play(4.0, 30);
            for &entity in &game.things {
                game.studio.entity(entity).remove::<Disabled>();
            }
            (game.studio.shoot(), game.components(), game.component_counts())
        });
        assert!(expected.0.count(is_lit) > 1000);
        assert_eq!(found.0.differences(&expected.0), 0, "seed {seed}");
        assert_eq!((found.1, found.2), (expected.1, expected.2), "seed {seed}");
    }
    assert!(affected_pixels > 1000, "the effects were never seen");
}

struct Game<'a> {
    studio: &'a mut Studio,
    rng: Rng,
    things: Vec<Entity>,
    meshes: [Handle<Mesh>; 3],
    materials: [Handle<StandardMaterial>; 4],
    tagged: Handle<Tagged>,
    sun: Entity,
    /// Those whose mesh or material was set in this frame, and in the last.
    redressed: [Vec<Entity>; 2],
}

fn place(rng: &mut Rng) -> Transform {
    let mut spread = || rng.f32() * 2.4 - 1.2;
    at(spread(), spread(), spread() * 0.5).with_rotation(Quat::from_rotation_y(spread()))
}

impl<'a> Game<'a> {
    fn new(studio: &'a mut Studio, seed: u64) -> Self {
        studio.reset();
        let sun = studio.shadow_wall();
        let meshes = [
            Sphere::new(0.4).mesh().uv(12, 8),
            Cuboid::from_length(0.6).into(),
            square(0.9).into(),
        ];
        let materials = [
            StandardMaterial::from(RED),
            StandardMaterial { cull_mode: None, double_sided: true, ..flat(GREEN) },
            StandardMaterial { alpha_mode: AlphaMode::Mask(0.5), ..BLUE.into() },
            // Added, because Bevy's order of blended meshes depends on when it last queued them.
            StandardMaterial { alpha_mode: AlphaMode::Add, ..flat(LinearRgba::gray(0.25).into()) },
        ];
        Self {
            rng: Rng::with_seed(seed),
            things: Vec::new(),
            meshes: meshes.map(|mesh| studio.add(mesh)),
            materials: materials.map(|material| studio.add(material)),
            tagged: studio.add(Tagged {}),
            sun,
            redressed: default(),
            studio,
        }
    }

    fn play(&mut self) {
        self.redressed = [Vec::new(), std::mem::take(&mut self.redressed[0])];
        // First, because Bevy itself misses a change to an entity that is disabled in that frame.
        if let Some(&thing) = self.rng.choice(&self.things)
            && self.rng.u8(..4) == 0
        {
            match self.studio.entity(thing).contains::<Disabled>() {
                true => _ = self.studio.entity(thing).remove::<Disabled>(),
                false => self.studio.insert(thing, Disabled),
            }
        }
        for _ in 0..3 {
            self.change_a_thing();
        }
        if self.rng.u8(..12) == 0 {
            self.change_the_view();
        }
    }

    fn change_a_thing(&mut self) {
        let Self { studio, rng, things, redressed, .. } = self;
        let mesh = Mesh3d(rng.choice(&self.meshes).unwrap().clone());
        let material = MeshMaterial3d(rng.choice(&self.materials).unwrap().clone());
        if things.len() < 12 {
            let thing = studio.spawn((mesh, material, place(rng)));
            redressed[0].push(thing);
            return things.push(thing);
        }
        let index = rng.usize(1..things.len());
        // An older one, so that there is no cycle.
        let (thing, parent) = (things[index], things[rng.usize(..index)]);
        let mut entity = studio.entity(thing);
        if entity.contains::<Disabled>() {
            return;
        }
        let choice = rng.u8(..12);
        // Bevy then works the bounds out again, in this frame or the next as its systems happen to run.
        if (6..=8).contains(&choice) {
            redressed[0].push(thing);
            entity.get_mut::<Mesh3d>().unwrap().set_changed();
        }
        match choice {
            0 => entity.despawn(),
            1 => _ = entity.insert(ChildOf(parent)),
            2 => _ = entity.remove::<ChildOf>(),
            3 => _ = entity.insert(Visibility::Hidden),
            4 | 5 => _ = entity.insert(Visibility::Inherited),
            6 => _ = entity.insert(mesh),
            7 => _ = entity.remove::<MeshMaterial3d<Tagged>>().insert(material),
            8 => {
                entity.remove::<MeshMaterial3d<StandardMaterial>>();
                entity.insert((MeshMaterial3d(self.tagged.clone()), MeshTag::new(rng.u32(1..8))));
            }
            9 if redressed.concat().contains(&thing) => {}
            9 => _ = entity.insert(Aabb::from_min_max(Vec3::splat(-2.0), Vec3::splat(2.0))),
            _ => _ = entity.insert(place(rng)),
        }
        things.retain(|&thing| studio.world().get_entity(thing).is_ok());
    }

    fn change_the_view(&mut self) {
        let studio = &mut *self.studio;
        match self.rng.u8(..7) {
            0 => studio.set_camera(DepthPrepass),
            1 => studio.unset_camera::<(DepthPrepass, NormalPrepass)>(),
            2 => studio.set_camera(Msaa::from_samples(if self.rng.bool() { 4 } else { 1 })),
            3 => studio.unset_camera::<Hdr>(),
            4 => {
                let old = studio.camera;
                studio.world().despawn(old);
                studio.camera = studio.spawn_camera();
            }
            5 => studio.get::<DirectionalLight>(self.sun).shadow_maps_enabled ^= true,
            _ => studio.set_camera(at(self.rng.f32() * 2.0 - 1.0, 0.0, 10.0)),
        }
    }

    /// What the game owns, entity by entity.
    fn components(&mut self) -> Vec<String> {
        let world = self.studio.world();
        let describe = |&thing: &Entity| {
            let thing = world.entity(thing);
            let material = thing.get::<MeshMaterial3d<StandardMaterial>>();
            format!(
                "{:?}",
                (
                    (thing.get::<MeshTag>(), thing.get::<Aabb>()),
                    (thing.get::<Visibility>(), thing.get::<InheritedVisibility>()),
                    self.meshes.iter().position(|mesh| *mesh == thing.get::<Mesh3d>().unwrap().0),
                    self.materials
                        .iter()
                        .position(|known| Some(known) == material.map(|used| &used.0)),
                    thing.get::<Children>().map(|children| children.len()),
                )
            )
        };
        self.things.iter().map(describe).collect()
    }

    fn component_counts(&mut self) -> Vec<usize> {
        let world = self.studio.world();
        self.things.iter().map(|&thing| world.entity(thing).archetype().component_count()).collect()
    }
}

type SecondLooks = (DissolveInto<StandardMaterial>, DissolveInto<ForceFieldMaterial>);

struct Effects {
    rng: Rng,
    /// Fields and cutters.
    own: Vec<Entity>,
}

impl Effects {
    fn play(&mut self, game: &mut Game) {
        let (rng, studio) = (&mut self.rng, &mut *game.studio);
        let thing = *rng.choice(&game.things).unwrap();
        let styles = [DissolveStyle::burn, DissolveStyle::teleport, DissolveStyle::fade];
        let style = rng.choice(styles).unwrap()();
        match rng.u8(..22) {
            19 => studio.insert(thing, SeeThrough::new(0.6)),
            20 => {
                studio.insert(thing, (Cuttable::default(), CapMaterial(game.materials[0].clone())))
            }
            21 => _ = studio.entity(thing).remove::<(SeeThrough, CapMaterial)>(),
            16 => studio.insert(thing, DissolveInto(rng.choice(&game.materials).unwrap().clone())),
            17 => {
                let hologram = DissolveInto(studio.add(ForceFieldMaterial::hologram()));
                studio.insert(thing, hologram);
            }
            18 => _ = studio.entity(thing).remove::<SecondLooks>(),
            12 => {
                let skin = ForceFieldShell::skin(ForceFieldMaterial::default());
                studio.entity(thing).remove::<ForceFieldGroup>().insert(skin);
            }
            13 => studio.insert(
                thing,
                (ForceFieldShell::bubble(ForceFieldMaterial::default()), ForceFieldGroup(0)),
            ),
            14 => _ = studio.entity(thing).remove::<ForceFieldShell>(),
            15 if studio.entity(thing).contains::<ForceField>() => {
                studio.hit(thing, rng.f32(), rng.f32(), 1.0)
            }
            0 | 1 => studio.insert(thing, Dissolve::vanish(rng.f32()).with_style(style)),
            2 => studio.insert(thing, Dissolve::appear(rng.f32()).with_style(style)),
            3 => studio.insert(thing, Dissolve::at(rng.f32()).with_style(style)),
            4 => studio.insert(thing, Cuttable::default()),
            5 => studio.insert(thing, NoDissolve),
            6 => _ = studio.entity(thing).remove::<Dissolve>(),
            7 => _ = studio.entity(thing).remove::<(Cuttable, NoDissolve)>(),
            8 => self.own.push(studio.spawn((Cutter::sphere(0.5), place(rng)))),
            9 => {
                let field =
                    studio.mesh(Sphere::new(0.5), ForceFieldMaterial::default(), place(rng));
                studio.insert(field, (ForceField::rising(), ForceFieldGroup(0)));
                self.own.push(field);
            }
            _ if self.own.is_empty() => {}
            10 => studio.insert(*rng.choice(&self.own).unwrap(), Disabled),
            _ => _ = studio.world().despawn(self.own.swap_remove(rng.usize(..self.own.len()))),
        }
    }

    fn remove(self, game: &mut Game) {
        for own in self.own {
            game.studio.world().despawn(own);
        }
        for &thing in &game.things {
            game.studio.entity(thing).remove::<(
                Dissolve,
                Cuttable,
                NoDissolve,
                SecondLooks,
                SeeThrough,
                CapMaterial,
                ForceFieldShell,
                ForceFieldGroup,
            )>();
        }
    }
}
