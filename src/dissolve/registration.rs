//! Checks that a registered material can dissolve, and says why a mesh does not.
//!
//! A pipeline that does not validate ends the game, so a material that would make one is refused.

use core::{any::TypeId, marker::PhantomData};

use bevy::{
    ecs::{archetype::Archetype, component::Components, system::SystemParam},
    platform::collections::HashSet,
    prelude::*,
    render::renderer::RenderDevice,
    shader::{ShaderRef, Source},
    utils::TypeIdMap,
};

use super::{material::is_custom, uniform::style_entries};
use crate::frame::warnings::Warnings;

/// Why a type of material cannot dissolve, by the type of its `MeshMaterial3d`.
#[derive(Resource, Default)]
pub(super) struct Refusals(TypeIdMap<String>);

impl Refusals {
    pub fn contains<M: Material>(&self) -> bool {
        self.0.contains_key(&TypeId::of::<MeshMaterial3d<M>>())
    }

    pub fn insert<M: Material>(&mut self, reason: String) {
        self.0.insert(TypeId::of::<MeshMaterial3d<M>>(), reason);
    }
}

/// A shader of the game's own, and the functions of ours of which it must call one.
struct OwnShader {
    handle: Handle<Shader>,
    calls: &'static [&'static str],
}

/// How far the check of `M` has got.
#[derive(Resource)]
pub(super) struct Check<M> {
    /// `None` until there is an `M`, so that an unused material loads nothing.
    shaders: Option<Vec<OwnShader>>,
    pub is_done: bool,
    /// It will be done soon. Otherwise Bevy cannot draw the material either.
    pub is_loading: bool,
    marker: PhantomData<M>,
}

impl<M> Default for Check<M> {
    fn default() -> Self {
        Self { shaders: None, is_done: false, is_loading: false, marker: PhantomData }
    }
}

fn own_shaders<M: Material>(server: &AssetServer) -> Vec<OwnShader> {
    const IN_VERTEX: &[&str] = &["dissolve_input", "dissolve_varyings"];
    const IN_FRAGMENT: &[&str] = &["dissolve_cut", "dissolve_measure"];
    let mut shaders = vec![(M::vertex_shader(), IN_VERTEX), (M::fragment_shader(), IN_FRAGMENT)];
    if M::enable_prepass() || M::enable_shadows() {
        shaders.push((M::prepass_vertex_shader(), IN_VERTEX));
        shaders.push((M::prepass_fragment_shader(), IN_FRAGMENT));
    }
    let own = shaders.into_iter().filter(|(shader, _)| is_custom(shader));
    let own = own.filter_map(|(shader, calls)| match shader {
        ShaderRef::Default => None,
        ShaderRef::Handle(handle) => Some(OwnShader { handle, calls }),
        ShaderRef::Path(path) => Some(OwnShader { handle: server.load(path), calls }),
    });
    own.collect()
}

impl OwnShader {
    /// Looks in the game's own imports too. `None` until they have all loaded.
    fn makes_its_call(&self, shaders: &Assets<Shader>) -> Option<bool> {
        let (mut unread, mut seen) = (vec![shaders.get(&self.handle)?], HashSet::new());
        while let Some(shader) = unread.pop() {
            let Source::Wgsl(text) = &shader.source else {
                continue;
            };
            let code = text.lines().filter_map(|line| line.split("//").next());
            let mut names =
                code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
            if names.any(|name| self.calls.contains(&name)) {
                return Some(true);
            }
            for import in &shader.imports {
                if !import.module_name().starts_with("bevy_") && seen.insert(import) {
                    unread.push(shaders.iter().find(|(_, other)| other.import_path == *import)?.1);
                }
            }
        }
        Some(false)
    }

    fn complaint(&self) -> String {
        let name =
            self.handle.path().map_or_else(|| self.handle.id().to_string(), ToString::to_string);
        format!("its shader {name} does not call `{}`", self.calls[0])
    }
}

fn clashing_binding<M: Material>(device: &RenderDevice) -> Option<u32> {
    let bindings =
        M::bind_group_layout_entries(device, true).into_iter().map(|entry| entry.binding);
    bindings.filter(|&binding| style_entries().iter().any(|ours| ours.binding == binding)).min()
}

pub(super) fn check<M: Material>(
    check: ResMut<Check<M>>,
    mut refusals: ResMut<Refusals>,
    shaders: Res<Assets<Shader>>,
    server: Res<AssetServer>,
    device: Res<RenderDevice>,
    materials: Res<Assets<M>>,
) {
    if check.is_done || materials.is_empty() {
        return;
    }
    let check = check.into_inner();
    let own = check.shaders.get_or_insert_with(|| own_shaders::<M>(&server));
    check.is_loading = own.iter().any(|shader| {
        server
            .get_recursive_dependency_load_state(&shader.handle)
            .is_some_and(|state| state.is_loading())
    });
    let mut faults = Vec::new();
    for shader in own.iter() {
        match shader.makes_its_call(&shaders) {
            None => return,
            Some(false) => faults.push(shader.complaint()),
            Some(true) => {}
        }
    }
    faults.extend(
        clashing_binding::<M>(&device).map(|taken| format!("a dissolve needs its binding {taken}")),
    );
    if !faults.is_empty() {
        let advice = "Change that as the manual's page on custom materials shows";
        refusals.insert::<M>(format!("{}. {advice}", faults.join(", and ")));
    }
    check.is_done = true;
}

/// Explains why meshes stay whole.
#[derive(SystemParam)]
pub(super) struct Explainer<'w, 's> {
    meshes: Query<'w, 's, (NameOrEntity, &'static Archetype), With<Mesh3d>>,
    components: &'w Components,
    types: Res<'w, AppTypeRegistry>,
    refusals: Res<'w, Refusals>,
    warnings: Res<'w, Warnings>,
}

impl Explainer<'_, '_> {
    /// Once for each type of material. A mesh with no material is not drawn, and needs no word.
    pub fn warn(&self, mesh: Entity) -> Option<()> {
        let (name, archetype) = self.meshes.get(mesh).ok()?;
        let types = self.types.read();
        let (type_id, material) = archetype.components().iter().find_map(|&component| {
            let type_id = self.components.get_info(component)?.type_id()?;
            let path = types.get(type_id)?.type_info().type_path_table().short_path();
            Some((type_id, path.strip_prefix("MeshMaterial3d<")?.strip_suffix('>')?))
        })?;
        self.warnings.once_for(format!("cannot dissolve {type_id:?}"), || {
            let reason = self.refusals.0.get(&type_id).cloned().unwrap_or_else(|| {
                format!(
                    "it is not registered. Add DissolvePlugin::<{material}>::default() to the app"
                )
            });
            format!(
                "{name} stays whole until the rest has gone, as does any mesh whose material is a \
                 {material}: {reason}, or put NoDissolve on the entity"
            )
        });
        Some(())
    }
}
