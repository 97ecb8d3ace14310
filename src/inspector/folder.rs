//! The game's assets folder: what typed paths mean, and which presets and images are in it.

use std::path::{Component, Path, PathBuf};

use bevy::{
    prelude::*,
    tasks::{IoTaskPool, Task, futures::check_ready},
};

use crate::preset::{MAX_PRESET_BYTES, Preset, PresetError, read};

const IMAGE_EXTENSIONS: &[&str] =
    &["png", "jpg", "jpeg", "tga", "bmp", "webp", "hdr", "exr", "ktx2", "dds"];
const RESCAN_SECONDS: f64 = 3.0;

/// Paths from the folder, in order, with forward slashes.
#[derive(Default)]
pub(super) struct Contents {
    pub presets: Vec<String>,
    pub images: Vec<String>,
}

#[derive(Default)]
pub(super) struct AssetFolder {
    root: PathBuf,
    contents: Contents,
    scan: Option<Task<Contents>>,
    pub rescan_at: f64,
}

fn with_slashes(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

fn scan(root: &Path) -> Contents {
    let mut contents = Contents::default();
    for entry in
        walkdir::WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().flatten()
    {
        let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "ron" {
            contents.presets.push(with_slashes(path));
        } else if IMAGE_EXTENSIONS.iter().any(|known| extension == *known) {
            contents.images.push(with_slashes(path));
        }
    }
    contents
}

impl AssetFolder {
    pub fn of(app: &App) -> Self {
        let plugins = app.get_added_plugins::<AssetPlugin>();
        let root = PathBuf::from(plugins.first().map_or("assets", |plugin| &plugin.file_path));
        #[cfg(not(target_arch = "wasm32"))]
        let root = bevy::asset::io::file::FileAssetReader::get_base_path().join(root);
        Self { root, ..default() }
    }

    /// They are kept up to date only while something asks for them.
    pub fn contents(&mut self, now: f64) -> &Contents {
        if let Some(found) = self.scan.as_mut().and_then(check_ready) {
            (self.contents, self.scan) = (found, None);
        }
        if self.scan.is_none() && now >= self.rescan_at {
            let root = self.root.clone();
            self.scan = Some(IoTaskPool::get().spawn(async move { scan(&root) }));
            self.rescan_at = now + RESCAN_SECONDS;
        }
        &self.contents
    }

    /// A typed path, as a path from the folder. It may start with the folder's own name or its whole path.
    pub fn interpret(&self, typed: &str) -> Result<String, String> {
        let typed = typed.trim().trim_matches('"').replace('\\', "/");
        let whole = Path::new(&typed);
        let mut path =
            whole.strip_prefix(&self.root).unwrap_or(Path::new(typed.trim_start_matches('/')));
        let is_elsewhere = whole.is_absolute()
            && !whole.starts_with(&self.root)
            && !self.root.join(path).exists()
            && whole.parent().is_some_and(|parent| parent.parent().is_some() && parent.exists());
        if let Some(name) = self.root.file_name().filter(|name| !self.root.join(name).exists()) {
            path = path.strip_prefix(name).unwrap_or(path);
        }
        let leaves = |part| matches!(part, Component::ParentDir | Component::Prefix(_));
        if is_elsewhere || path.components().any(leaves) {
            return Err(format!("`{typed}` is outside the assets folder, {}", self.root.display()));
        }
        Ok(with_slashes(path.strip_prefix(".").unwrap_or(path)))
    }

    pub fn file(&self, path: impl AsRef<Path>) -> PathBuf {
        self.root.join(path)
    }

    /// The extension may be left out.
    pub fn preset_file<P: Preset>(&self, typed: &str) -> Result<PathBuf, String> {
        let path = self.interpret(typed)?;
        let name = path.strip_suffix(&format!(".{}", P::EXTENSION)).unwrap_or(&path);
        if name.is_empty() {
            return Err("type a name, such as looks/acid".into());
        }
        Ok(self.file(format!("{name}.{}", P::EXTENSION)))
    }

    /// From the folder, if it is in there.
    pub fn name_of(&self, file: &Path) -> String {
        file.strip_prefix(&self.root).map_or_else(|_| file.display().to_string(), with_slashes)
    }

    /// Its images are found as the game would find them. A file from elsewhere counts as lying in the folder.
    pub fn read<P: Preset>(&self, file: &Path, server: &AssetServer) -> Result<P, PresetError> {
        if std::fs::metadata(file)?.len() > MAX_PRESET_BYTES as u64 {
            return Err(PresetError::TooLarge);
        }
        let inside = file.strip_prefix(&self.root).ok().or(file.file_name().map(Path::new));
        let path = inside.unwrap_or(file).to_owned().into();
        read(str::from_utf8(&std::fs::read(file)?)?, &path, &mut |image| server.load(image))
    }
}
