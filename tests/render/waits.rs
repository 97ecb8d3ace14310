//! What never arrives holds a dissolve once, for `max_wait`, and is named in one message.

use std::{marker::PhantomData, time::Duration};

use bevy::{
    asset::{AssetLoader, LoadContext, io::Reader},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_material_fx::prelude::*;

use crate::{
    log,
    picture::*,
    props::*,
    studio::{Options, PATIENCE, Studio},
};

crate::tests![
    a_load_that_never_ends_is_waited_for_once,
    an_appear_waits_for_its_model_and_says_so,
    a_mistyped_import_is_waited_for_once,
    a_shader_that_fails_leaves_the_mesh_whole_and_is_not_waited_for_again,
    a_missing_texture_is_waited_for_once,
    a_warm_up_is_not_kept_waiting_by_a_mesh_that_is_not_there,
    a_slow_compile_is_given_max_wait_and_no_more,
];

const FRAME: f32 = 0.25;
/// The default `max_wait`, in frames.
const WAIT: usize = 12;

#[derive(TypePath)]
struct NeverEnds<A>(PhantomData<A>);

impl<A: Asset> AssetLoader for NeverEnds<A> {
    type Asset = A;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        _: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> std::io::Result<A> {
        std::future::pending().await
    }

    fn extensions(&self) -> &[&str] {
        &["toml"]
    }
}

#[derive(Asset, AsBindGroup, Clone, TypePath)]
struct Faulty<const MISTYPED: bool> {}

impl<const MISTYPED: bool> Material for Faulty<MISTYPED> {
    fn fragment_shader() -> ShaderRef {
        let name = if MISTYPED { "mistyped_import" } else { "broken_cut" };
        bevy::asset::AssetPath::from(format!("../tests/render/shaders/{name}.wesl")).into()
    }
}

fn impatient_studio() -> Studio {
    let plugins = |app: &mut App| {
        app.register_asset_loader(NeverEnds::<DissolveStyle>(PhantomData))
            .register_asset_loader(NeverEnds::<WorldAsset>(PhantomData))
            .register_asset_loader(NeverEnds::<Image>(PhantomData))
            .add_plugins((
                MaterialPlugin::<Faulty<true>>::default(),
                DissolvePlugin::<Faulty<true>>::default(),
            ))
            .add_plugins((
                MaterialPlugin::<Faulty<false>>::default(),
                DissolvePlugin::<Faulty<false>>::default(),
            ));
    };
    let mut studio = Studio::new(Options {
        plugins,
        max_wait: MaterialFxPlugin::default().max_wait,
        ..default()
    });
    studio.settle();
    studio
}

/// With time stopped, so that no wait runs out.
fn pass_frames(studio: &mut Studio) {
    for _ in 0..20 {
        std::thread::sleep(Duration::from_millis(5));
        studio.step(0.0);
    }
}

/// How many frames pass before its progress moves, out of at most 40.
fn frames_held(studio: &mut Studio, model: Entity, dissolve: Dissolve) -> usize {
    let start = dissolve.progress();
    studio.insert(model, dissolve);
    pass_frames(studio);
    let is_held = |_: &_| {
        studio.step_through_errors(FRAME);
        studio.get::<Dissolve>(model).progress() == start
    };
    (0..40).take_while(is_held).count()
}

/// `spawn` makes an enemy, and its `Dissolve`.
#[track_caller]
fn assert_waits_once(
    studio: &mut Studio,
    words: &[&str],
    spawn: impl Fn(&mut Studio) -> (Entity, Dissolve),
) {
    let (first, dissolve) = spawn(studio);
    let held = frames_held(studio, first, dissolve);
    assert!((WAIT - 1..=WAIT).contains(&held), "{words:?} held it for {held} frames");
    studio.world().despawn(first);
    let (second, dissolve) = spawn(studio);
    assert_eq!(frames_held(studio, second, dissolve), 0, "{words:?}");
    log::expect_warning(words);
}

fn a_load_that_never_ends_is_waited_for_once(_: &mut Studio) {
    let studio = &mut impatient_studio();
    let enemy = |studio: &mut Studio| studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    let vanish = || Dissolve::vanish(0.5);
    let style: Handle<DissolveStyle> = studio.world().load_asset("../rustfmt.toml");
    let scene: Handle<WorldAsset> = studio.world().load_asset("../Cargo.toml");
    for warm in [default(), DissolveStyle { shape: DissolveShape::texture(default()), ..default() }]
    {
        let model = enemy(studio);
        studio.insert(model, (Dissolve::warm_up().with_style(warm), Visibility::Hidden));
    }
    studio.settle();

    assert_waits_once(studio, &["rustfmt.toml", "to load"], |studio| {
        (enemy(studio), vanish().with_style(style.clone()))
    });
    assert_near(studio.picture().share(anywhere, is_lit), 0.5, 0.1, "in the default style");
    assert_waits_once(studio, &["Cargo.toml", "to load"], |studio| {
        let root = enemy(studio);
        studio.spawn((WorldAssetRoot(scene.clone()), ChildOf(root)));
        (root, vanish())
    });
}

fn an_appear_waits_for_its_model_and_says_so(_: &mut Studio) {
    let studio = &mut impatient_studio();
    let scene = WorldAssetRoot(studio.world().load_asset("../Cargo.toml"));
    let base_color_texture = Some(studio.world().load_asset("../rustfmt.toml"));
    let textured =
        studio.mesh(square(4.0), StandardMaterial { base_color_texture, ..default() }, ORIGIN);
    for (model, name) in [(studio.spawn(scene), "Cargo.toml"), (textured, "rustfmt.toml")] {
        assert_eq!(frames_held(studio, model, Dissolve::appear(0.5)), 40);
        assert_eq!(frames_held(studio, model, Dissolve::appear(0.4)), 40, "once it is replaced");
        log::expect_warning(&[name, "waits on"]);
    }
}

fn a_mistyped_import_is_waited_for_once(_: &mut Studio) {
    let studio = &mut impatient_studio();
    // A bake could otherwise keep the only background thread from trying the pipelines.
    let baked = studio.mesh(square(1.0), flat(GREEN), ORIGIN);
    studio.insert(baked, (Dissolve::warm_up(), Visibility::Hidden));
    studio.settle();
    assert_waits_once(studio, &["mistyped_import.wesl", "bevy_material_fx::disolve"], |studio| {
        (studio.mesh(square(4.0), Faulty::<true> {}, ORIGIN), Dissolve::vanish(0.5))
    });
    // As the mesh's own material, it reaches Bevy's pipeline cache, which retries it for ever.
    assert_waits_once(studio, &["Faulty<true>", "imports"], |studio| {
        let own = bevy_material_fx::Dissolving {
            base: Faulty::<true> {},
            style: default(),
            progress: 0.0,
        };
        (studio.mesh(square(4.0), own, ORIGIN), Dissolve::vanish(0.5))
    });
}

fn a_shader_that_fails_leaves_the_mesh_whole_and_is_not_waited_for_again(_: &mut Studio) {
    let studio = &mut impatient_studio();
    let first = studio.mesh(square(4.0), Faulty::<false> {}, ORIGIN);
    studio.settle();
    studio.insert(first, Dissolve::vanish(1.0));
    let start = std::time::Instant::now();
    while !studio.get::<Dissolve>(first).is_ready() {
        assert!(start.elapsed() < PATIENCE);
        studio.step_through_errors(0.0);
    }
    studio.step_through_errors(0.5);
    assert_eq!(studio.get::<Dissolve>(first).progress(), 0.5);
    assert_eq!(studio.picture().share(anywhere, is_green), 1.0);

    // Another style, and so other pipelines.
    let second = studio.mesh(square(4.0), Faulty::<false> {}, ORIGIN);
    studio.insert(second, Dissolve::vanish(1.0).with_style(DissolveStyle::pixelate()));
    studio.step_through_errors(FRAME);
    assert_eq!(studio.get::<Dissolve>(second).progress(), FRAME);
    while !studio.get::<Dissolve>(second).is_ready() {
        assert!(start.elapsed() < PATIENCE);
        studio.step_through_errors(0.0);
    }
    (0..4).for_each(|_| _ = studio.step_through_errors(0.0));
    log::expect_warning(&["Faulty", "failed to compile"]);
}

fn a_missing_texture_is_waited_for_once(_: &mut Studio) {
    let studio = &mut impatient_studio();
    let absent = studio.world().resource::<Assets<Image>>().reserve_handle();
    let material = studio.add(StandardMaterial { base_color_texture: Some(absent), ..default() });
    assert_waits_once(studio, &["StandardMaterial", "textures"], |studio| {
        let mesh = Mesh3d(studio.add(Mesh::from(square(4.0))));
        (studio.spawn((mesh, MeshMaterial3d(material.clone()))), Dissolve::vanish(0.5))
    });
}

fn a_slow_compile_is_given_max_wait_and_no_more(_: &mut Studio) {
    let max_wait = Duration::from_secs_f32(FRAME);
    let studio = &mut Studio::new(Options { compile_at_once: false, max_wait, ..default() });
    let model = studio.mesh(square(4.0), flat(GREEN), ORIGIN);
    studio.settle();
    studio.insert(model, Dissolve::vanish(1.0).with_style(bare_style()));
    let progress = [(); 3].map(|()| {
        assert_eq!(studio.shoot_after(FRAME).share(anywhere, is_green), 1.0);
        studio.get::<Dissolve>(model).progress()
    });
    assert_eq!(progress, [0.0, 0.25, 0.5]);
    log::expect_warning(&["StandardMaterial", "to compile", "max_wait"]);
    assert_near(studio.shoot().share(anywhere, is_green), 0.5, 0.06, "it shows once it can");
}

fn a_warm_up_is_not_kept_waiting_by_a_mesh_that_is_not_there(studio: &mut Studio) {
    let model = studio.mesh(square(1.0), flat(GREEN), ORIGIN);
    let placeholder = studio.mesh(square(1.0), flat(GREEN), ORIGIN);
    studio.insert(placeholder, (Mesh3d::default(), ChildOf(model)));
    studio.insert(model, Dissolve::warm_up().with_style(DissolveStyle::burn()));
    studio.settle();
    assert!(studio.get::<Dissolve>(model).is_ready());
}
