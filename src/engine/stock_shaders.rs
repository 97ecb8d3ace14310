//! Lets our shaders call Bevy's entry points, which WGSL forbids.
//!
//! Each of these gets a twin whose name ends in `_library`, in which they are plain functions. So
//! what Bevy does to a vertex is never repeated here.

use std::{io, path::Path};

use bevy::{
    asset::{AsyncReadExt, io::AssetSourceId},
    prelude::*,
    tasks::block_on,
};

const MODULES: [&str; 3] = ["render/mesh", "render/pbr_prepass", "prepass/prepass"];

/// All in them that only an entry point may have.
const STAGE_ATTRIBUTES: [&str; 3] = ["@vertex", "@fragment", "@builtin(front_facing)"];

#[derive(Resource)]
struct Libraries(#[expect(dead_code, reason = "keeps them loaded")] Vec<Handle<Shader>>);

pub(super) fn plugin(app: &mut App) {
    app.add_systems(Startup, add_libraries);
}

fn add_libraries(mut commands: Commands, server: Res<AssetServer>) {
    // The files are in memory, so nothing waits. In a browser a reader cannot be sent to a task.
    let libraries = MODULES.into_iter().filter_map(|module| {
        block_on(as_library(&server, module))
            .inspect_err(|error| error!("Bevy's shader {module} cannot be read: {error}"))
            .ok()
    });
    commands.insert_resource(Libraries(libraries.map(|shader| server.add(shader)).collect()));
}

async fn as_library(server: &AssetServer, module: &str) -> io::Result<Shader> {
    let embedded = server.get_source(AssetSourceId::from("embedded")).map_err(io::Error::other)?;
    let path = format!("bevy_pbr/{module}.wesl");
    let mut file = embedded.reader().read(Path::new(&path)).await.map_err(io::Error::other)?;
    let mut source = String::new();
    file.read_to_string(&mut source).await?;
    let source = STAGE_ATTRIBUTES.iter().fold(source, |text, each| text.replace(each, ""));
    Ok(Shader::from_wesl(source, format!("embedded://bevy_pbr/{module}_library.wesl")))
}
