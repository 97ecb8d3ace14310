//! Times whole frames of each effect beside its baselines. `docs/performance.md` gives the method.

#[path = "../../examples/common/figure.rs"]
mod figure;
#[path = "../../examples/common/headless.rs"]
mod headless;
#[cfg(feature = "inspector")]
#[path = "../../tests/common/labels.rs"]
mod labels;
#[path = "../../tests/common/mannequin.rs"]
mod mannequin;

mod dissolves;
mod fields;
mod first_frames;
mod gpu_timer;
#[cfg(feature = "inspector")]
mod inspector;
mod layers;
mod overheads;
mod rays;
mod rig;
mod see_through;
mod shells;
mod transitions;
mod usual;

use clap::Parser;

use rig::Bench;

#[derive(Parser)]
struct Arguments {
    /// Run only the scenes whose names contain one of these.
    filters: Vec<String>,
    /// Save a picture of each scene in this folder.
    #[arg(long, value_name = "FOLDER")]
    pictures: Option<std::path::PathBuf>,
    /// Leave the depth prepass off the camera, as Bevy's default does.
    #[arg(long)]
    no_prepass: bool,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let Arguments { filters, pictures, no_prepass, .. } = Arguments::parse();
    let bench = Bench::new(filters, pictures, !no_prepass);
    dissolves::run(&bench);
    transitions::run(&bench);
    see_through::run(&bench);
    fields::run(&bench);
    layers::run(&bench);
    shells::run(&bench);
    rays::run(&bench);
    first_frames::run(&bench);
    overheads::run(&bench);
    #[cfg(feature = "inspector")]
    inspector::run(&bench);
}
