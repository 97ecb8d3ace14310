//! Checks that a registered material can dissolve, and says why a mesh does not.
//!
//! A pipeline that does not validate ends the game, so a material that would make one is refused.

use core::{any::TypeId, marker::PhantomData};

use bevy::{
    ecs::{archetype::Archetype, component::Components, system::SystemParam},
    platform::collections::HashMap,
    prelude::*,
    render::renderer::RenderDevice,
    shader::{ShaderImport, ShaderRef, Source},
    utils::TypeIdHashMap,
};
use indexmap::IndexSet;

use super::pipeline::is_custom;
use crate::{
    frame::warnings::Warnings,
    mask::{detail::Detail, textures::mask_entries},
    readiness::ShaderEdits,
};

/// Why a type of material cannot dissolve, by the type of its `MeshMaterial3d`.
#[derive(Resource, Default)]
pub(crate) struct Refusals(TypeIdHashMap<String>);

impl Refusals {
    pub fn reason<M: Material>(&self) -> Option<&String> {
        self.0.get(&TypeId::of::<MeshMaterial3d<M>>())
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

/// Whether an `M` can dissolve.
#[derive(Resource)]
pub(crate) struct Registration<M> {
    /// `None` until there is an `M`, so that an unused material loads nothing.
    shaders: Option<Vec<OwnShader>>,
    pub verdict: Verdict,
    marker: PhantomData<M>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Verdict {
    /// There has been no `M` yet.
    Unchecked,
    /// This shader or import is not there, so Bevy cannot compile the material either.
    Missing(String),
    Dissolves,
    /// [`Refusals`] has the reason.
    Refused,
}

impl<M> Default for Registration<M> {
    fn default() -> Self {
        Self { shaders: None, verdict: Verdict::Unchecked, marker: PhantomData }
    }
}

fn own_shaders<M: Material>(server: &AssetServer) -> Vec<OwnShader> {
    const IN_VERTEX: &[&str] = &["dissolve_input"];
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

fn segments(import: &ShaderImport) -> Vec<&str> {
    let (ShaderImport::AssetPath(path) | ShaderImport::Custom(path)) = import;
    path.split([':', '/']).filter(|segment| !segment.is_empty()).collect()
}

/// Whether the name of the module's package starts with `prefix`.
fn is_in(module: &[&str], prefix: &str) -> bool {
    module.first().is_some_and(|package| package.starts_with(prefix))
}

impl OwnShader {
    /// Looks in the game's own imports too. Fails with what has not loaded.
    fn makes_its_call(&self, shaders: &Assets<Shader>) -> Result<bool, String> {
        let modules: HashMap<Vec<&str>, &Shader> =
            shaders.iter().map(|(_, shader)| (segments(&shader.import_path), shader)).collect();
        let own = shaders
            .get(&self.handle)
            .ok_or_else(|| format!("the shader {} to load", self.name()))?;
        let (mut unread, mut imports, mut calls) = (vec![own], IndexSet::new(), false);
        while let Some(shader) = unread.pop() {
            calls |= self.is_called_in(shader);
            for import in shader.imports.iter().map(segments) {
                let module = modules.get(&import).filter(|_| !is_in(&import, "bevy_"));
                unread.extend(module.filter(|_| !imports.contains(&import)));
                imports.insert(import);
            }
        }
        // Bevy lists each import both as a module and as an item of one. One that is not there may
        // be compiled out, so it counts only if it is ours or may hold the call.
        let is_missing = |import: &&Vec<&str>| {
            let is_related =
                |other: &Vec<&str>| other.starts_with(import) || import.starts_with(other);
            (is_in(import, "bevy_material_fx") || !(calls || is_in(import, "bevy_")))
                && !modules.keys().any(is_related)
        };
        imports.iter().find(is_missing).map_or(Ok(calls), |module| {
            let (module, name) = (module.join("::"), self.name());
            Err(format!("{module}, which the shader {name} imports and no shader defines"))
        })
    }

    fn is_called_in(&self, shader: &Shader) -> bool {
        let Source::Wesl(text) = &shader.source else {
            return false;
        };
        let code = text.lines().filter_map(|line| line.split("//").next());
        let mut names =
            code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
        names.any(|name| self.calls.contains(&name))
    }

    fn name(&self) -> String {
        self.handle.path().map_or_else(|| self.handle.id().to_string(), ToString::to_string)
    }
}

fn clashing_binding<M: Material>(device: &RenderDevice) -> Option<u32> {
    let bindings =
        M::bind_group_layout_entries(device, true).into_iter().map(|entry| entry.binding);
    let ours = [mask_entries(), Detail::entries()].concat();
    bindings.filter(|&binding| ours.iter().any(|ours| ours.binding == binding)).min()
}

#[derive(SystemParam)]
pub(crate) struct ShaderAssets<'w> {
    assets: Res<'w, Assets<Shader>>,
    edits: Res<'w, ShaderEdits>,
    server: Res<'w, AssetServer>,
}

/// It runs again when a shader is edited, and changes the resource only with the verdict.
pub(crate) fn check<M: Material>(
    mut registration: ResMut<Registration<M>>,
    mut refusals: ResMut<Refusals>,
    shaders: ShaderAssets,
    device: Res<RenderDevice>,
    materials: Res<Assets<M>>,
) {
    let is_decided = matches!(registration.verdict, Verdict::Dissolves | Verdict::Refused);
    if (is_decided && !shaders.edits.is_changed()) || materials.is_empty() {
        return;
    }
    let own = &mut registration.bypass_change_detection().shaders;
    let own = own.get_or_insert_with(|| own_shaders::<M>(&shaders.server));
    let verdict = match faults::<M>(own, &shaders.assets, &device) {
        Err(missing) => Verdict::Missing(missing),
        Ok(faults) if faults.is_empty() => Verdict::Dissolves,
        Ok(faults) => {
            let advice = "Change that as the manual's page on custom materials shows";
            refusals.insert::<M>(format!("{}. {advice}", faults.join(", and ")));
            Verdict::Refused
        }
    };
    if registration.verdict != verdict {
        registration.verdict = verdict;
    }
}

fn faults<M: Material>(
    own: &[OwnShader],
    shaders: &Assets<Shader>,
    device: &RenderDevice,
) -> Result<Vec<String>, String> {
    let mut faults = Vec::new();
    for shader in own {
        if !shader.makes_its_call(shaders)? {
            faults.push(format!(
                "its shader {} does not call `{}`",
                shader.name(),
                shader.calls[0]
            ));
        }
    }
    faults.extend(
        clashing_binding::<M>(device).map(|taken| format!("a dissolve needs its binding {taken}")),
    );
    Ok(faults)
}

/// Explains why meshes stay whole.
#[derive(SystemParam)]
pub(crate) struct Explainer<'w, 's> {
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
