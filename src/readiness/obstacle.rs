//! What an effect can wait for.

use core::fmt;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Obstacle {
    /// The pipelines of this type of material.
    Compiling(&'static str),
    /// A scene, mesh, material or texture of the game's model, by its path.
    ModelLoading(String),
    /// A style or its map, by its path.
    LookLoading(String),
    /// A shader of the game's, or something that it imports, is not there. It says which.
    ShaderMissing(String),
    /// A mesh or material that Bevy has not put on the GPU.
    Undrawable(String),
    /// There is no 3D camera to compile for.
    NoCamera,
    /// A detail is still to come, such as its noise at full quality. This never holds an effect.
    Refining,
}

impl Obstacle {
    /// Whether it may never clear, and the effect can do without.
    pub(super) fn can_be_given_up(&self) -> bool {
        matches!(
            self,
            Self::LookLoading(_) | Self::ShaderMissing(_) | Self::Undrawable(_) | Self::NoCamera
        )
    }
}

/// Follows "waited for".
impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Compiling(material) => write!(
                f,
                "the shaders of {material} to compile. Warm it up during a loading screen, or raise \
                 MaterialFxPlugin::max_wait"
            ),
            Self::ModelLoading(path) | Self::LookLoading(path) => write!(f, "{path} to load"),
            Self::ShaderMissing(what) => write!(f, "{what}"),
            Self::Undrawable(asset) => {
                write!(f, "{asset}, which Bevy cannot draw: it, or one of its textures, is missing")
            }
            Self::NoCamera => {
                write!(f, "an active 3D camera, without which it cannot be warmed up")
            }
            Self::Refining => write!(f, "a detail"),
        }
    }
}
