//! Tests that draw. Each builds a small scene in a real headless app and checks its pixels. Any
//! logged error, and any warning from this crate that a test does not expect, fails it.
//!
//! `MATERIAL_FX_MODELS` lists the folders of glTF sample models, as `PATH` does. `MATERIAL_FX_PICTURES` names a
//! folder to save each test's pictures in. `MATERIAL_FX_REQUIRE_GPU` makes a missing adapter a
//! failure.

#[path = "../../examples/common/bounds.rs"]
mod bounds;
#[path = "../../examples/common/figure.rs"]
mod figure;
#[path = "../../examples/common/headless.rs"]
mod headless;
#[cfg(feature = "inspector")]
#[path = "../common/labels.rs"]
mod labels;
#[path = "../common/mannequin.rs"]
mod mannequin;
#[path = "../common/pipelined.rs"]
mod pipelined;

mod advice;
mod back_ends;
mod bad_input;
mod batches;
mod batching;
mod binding_limits;
mod bystanders;
mod cameras;
mod caps;
mod cast_light;
mod cold_start;
mod compressed_meshes;
mod custom_material;
mod cutters;
mod dissolve_finish;
mod dissolve_hierarchy;
mod dissolve_in_a_level;
mod dissolve_maps;
mod dissolve_shapes;
mod dissolve_surface;
mod ember_looks;
mod embers;
mod field_accents;
mod field_distortion;
mod field_glow;
mod field_groups;
mod field_in_a_level;
mod field_patterns;
mod field_sizes;
mod field_sparks;
mod followers;
mod game_components;
mod game_materials;
mod holes;
#[cfg(feature = "inspector")]
mod inspector;
mod log;
mod models;
mod monkey;
mod on_time;
#[cfg(feature = "picking")]
mod picking;
mod picture;
mod pooling;
mod presets;
mod props;
mod scene_depth;
mod second_look;
mod see_through;
mod shells;
mod shields;
mod shortcuts;
mod smoothing;
mod studio;
mod system_order;
mod tints;
mod waits;
mod warming_up;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

type Test = (&'static str, fn(&mut studio::Studio));

/// Lists a module's tests.
macro_rules! tests {
    ($($name:ident),* $(,)?) => {
        pub const TESTS: &[crate::Test] = &[$((concat!(module_path!(), "::", stringify!($name)), $name)),*];
    };
}
use tests;

/// Whether it is among those that also run on OpenGL.
fn is_core(name: &str) -> bool {
    let groups = [
        "field_glow",
        "field_accents",
        "field_sparks",
        "field_distortion",
        "field_in_a_level",
        "scene_depth",
        "shields",
        "shells",
        "field_groups",
        "compressed_meshes",
        "dissolve_surface",
        "dissolve_in_a_level",
        "game_components",
        "ember",
        "cutters",
        "caps",
        "cast_light::a_",
        "see_through",
        "second_look",
        "followers",
        "tints",
        "shortcuts",
        "custom_material",
    ];
    // The first two make a device of their own, with features that OpenGL lacks. For the others,
    // Bevy draws no such scene within WebGL2's limits.
    let needs_more = ["bindless", "every_alpha_mode", "only_the_gpu_culls", "its_own_lightmap"]
        .iter()
        .any(|part| name.contains(part));
    // They open a second context, and Mesa 22 has corrupted its heap in one.
    let is_unsafe = name.contains("copies_are_made") || name.ends_with("one_warning");
    groups.iter().any(|group| name.starts_with(group)) && !needs_more && !is_unsafe
}

fn main() -> ExitCode {
    let mut arguments = Arguments::from_args();
    // The tests of a batch share one app, to compile each pipeline once.
    arguments.test_threads = Some(1);
    log::install();

    let (no_adapter, draws_atmosphere) =
        (studio::adapter().is_none(), studio::can_draw_atmosphere());
    if no_adapter && std::env::var_os("MATERIAL_FX_REQUIRE_GPU").is_some() {
        eprintln!("no graphics adapter was found, so the render tests cannot run");
        return ExitCode::FAILURE;
    }
    let trial = |((path, test), as_in_a_game): (Test, bool)| {
        let name = path.trim_start_matches("render::");
        let obstacle = if no_adapter {
            "no graphics adapter"
        } else if name.starts_with("models::") && models::folder().is_none() {
            "MATERIAL_FX_MODELS is not set"
        } else if studio::is_opengl() && (as_in_a_game || !is_core(name)) {
            "not run on OpenGL"
        } else if name.contains("atmosphere") && !draws_atmosphere {
            "this driver crashes on atmospheres"
        } else {
            ""
        };
        let trial = Trial::test(
            format!("{}{name}", if as_in_a_game { "as_in_a_game::" } else { "" }),
            move || {
                studio::run(name, test, as_in_a_game);
                Ok(())
            },
        );
        trial.with_kind(obstacle).with_ignored_flag(!obstacle.is_empty())
    };
    let mut batches = batches().map(|(tests, as_in_a_game)| {
        let tests = tests.into_iter().map(|test| (test, as_in_a_game));
        // It checks the pipelines that its own process has built.
        tests
            .chain(back_ends::TESTS.iter().map(|&test| (test, false)))
            .map(trial)
            .collect::<Vec<_>>()
    });
    if let Some(batch) = batches::own() {
        let conclusion = libtest_mimic::run(&arguments, std::mem::take(&mut batches[batch]));
        studio::close();
        return conclusion.exit_code();
    }
    let is_wanted = |trial: &Trial| !arguments.is_filtered_out(trial);
    batches::run((0..batches.len()).filter(|&batch| batches[batch].iter().any(is_wanted)))
}

/// With whether they have pipelined rendering and compile in the background. Tests that need the same
/// pipelines belong together.
fn batches() -> [(Vec<Test>, bool); 7] {
    let fields = [
        field_glow::TESTS,
        field_accents::TESTS,
        field_patterns::TESTS,
        field_groups::TESTS,
        field_sizes::TESTS,
        compressed_meshes::TESTS,
    ];
    let dissolves = [
        dissolve_surface::TESTS,
        dissolve_shapes::TESTS,
        dissolve_maps::TESTS,
        dissolve_finish::TESTS,
        ember_looks::TESTS,
        see_through::TESTS,
        caps::TESTS,
        cast_light::TESTS,
        smoothing::TESTS,
        shortcuts::TESTS,
        holes::TESTS,
        #[cfg(feature = "picking")]
        picking::TESTS,
        tints::TESTS,
    ];
    let tools = [
        models::TESTS,
        custom_material::TESTS,
        advice::TESTS,
        warming_up::TESTS,
        binding_limits::TESTS,
        presets::TESTS,
        #[cfg(feature = "inspector")]
        inspector::editing::TESTS,
        #[cfg(feature = "inspector")]
        inspector::files::TESTS,
        #[cfg(feature = "inspector")]
        inspector::hosting::TESTS,
        #[cfg(feature = "inspector")]
        inspector::playing::TESTS,
    ];
    let cameras = [cameras::TESTS, bystanders::TESTS, system_order::TESTS];
    let in_both = [
        field_distortion::TESTS,
        field_in_a_level::TESTS,
        scene_depth::TESTS,
        field_sparks::TESTS,
        shields::TESTS,
        shells::TESTS,
        dissolve_hierarchy::TESTS,
        dissolve_in_a_level::TESTS,
        game_components::TESTS,
        pooling::TESTS,
        cold_start::TESTS,
        on_time::TESTS,
        waits::TESTS,
        embers::TESTS,
        cutters::TESTS,
        second_look::TESTS,
        followers::TESTS,
        batching::TESTS,
        monkey::TESTS,
    ];
    [
        (fields.concat(), false),
        (dissolves.concat(), false),
        (tools.concat(), false),
        (bad_input::TESTS.to_vec(), false),
        (cameras.concat(), false),
        (in_both.concat(), false),
        (in_both.concat(), true),
    ]
}
