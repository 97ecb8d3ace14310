//! The command line.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum CameraKind {
    /// Bevy's default, which has no prepass.
    Default,
    /// With a depth prepass.
    Prepass,
}

#[derive(Clone, clap::Parser)]
pub struct Options {
    /// Run only the scenes whose names contain one of these.
    pub filters: Vec<String>,
    /// The cameras to run each scene on.
    #[arg(long, value_delimiter = ',', default_value = "default,prepass")]
    pub cameras: Vec<CameraKind>,
    /// Multiply the number of things in each scene.
    #[arg(long, default_value_t = 1.0)]
    pub scale: f32,
    /// How many turns each variant gets, of up to 18 frames.
    #[arg(long, default_value_t = 6, value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: u32,
    /// Render each frame while the next is updated, as games do.
    #[arg(long, conflicts_with = "stages")]
    pub pipelined: bool,
    /// Also give the CPU time of each stage of the frame, and the GPU time of its passes.
    #[arg(long)]
    pub stages: bool,
    /// Processes that share this file compile their shaders together, and are timed one at a time.
    #[arg(long, value_name = "FILE")]
    pub lock: Option<PathBuf>,
    /// Save a picture of each scene in this folder.
    #[arg(long, value_name = "FOLDER")]
    pub pictures: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long, hide = true)]
    bench: bool,
}
