//! Times whole frames of each effect beside its baselines. `docs/performance.md` gives the method.

#[path = "../../examples/common/bounds.rs"]
mod bounds;
#[path = "../../examples/common/figure.rs"]
mod figure;
#[path = "../../examples/common/headless.rs"]
mod headless;
#[cfg(feature = "inspector")]
#[path = "../../tests/common/labels.rs"]
mod labels;
#[path = "../../tests/common/mannequin.rs"]
mod mannequin;
#[path = "../../tests/common/pipelined.rs"]
mod pipelined;

mod bench;
mod dissolves;
mod fields;
mod first_frames;
mod gpu_timer;
#[cfg(feature = "inspector")]
mod inspector;
mod layers;
mod models;
mod options;
mod overheads;
mod rays;
mod rig;
mod see_through;
mod shells;
mod stages;
mod transitions;
mod usual;

use clap::Parser;

use bench::Bench;
use options::Options;

fn main() {
    let options = Options::parse();
    let bench = Bench::new(options.clone());
    for camera in options.cameras {
        let bench = bench.on_camera(camera);
        dissolves::run(&bench);
        models::run(&bench);
        transitions::run(&bench);
        see_through::run(&bench);
        fields::run(&bench);
        layers::run(&bench);
        shells::run(&bench);
        overheads::run_idle(&bench);
        #[cfg(feature = "inspector")]
        inspector::run(&bench);
    }
    rays::run(&bench);
    first_frames::run(&bench);
    overheads::run(&bench);
}
