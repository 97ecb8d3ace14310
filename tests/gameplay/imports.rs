//! The crate's files import each other only downward, and only `engine` knows Bevy's internals.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use syn::{UseTree, visit::Visit};

/// Each may import only from the lines above it.
const LAYERS: &[&[&str]] = &[
    &["axes", "settings", "shader_checks"],
    &["frame"],
    &["cast_light", "engine", "noise", "preset", "scene_migration"],
    &["model", "table"],
    &["textures", "volumes"],
    &["readiness"],
    &["mask"],
    &["particles"],
    &["dissolve", "force_field"],
    &["inspector", "plugin"],
];

/// Names from which Bevy's own passes are built.
const INTERNALS: &[&str] = &[
    "DirtySpecializations",
    "DrawFunctions",
    "ExtractedView",
    "PipelineCache",
    "PreparedMaterial",
    "RenderCommand",
    "RenderMaterialInstances",
    "RenderMeshInstances",
    "RenderSystems",
    "ViewKeyCache",
    "VisibleEntities",
];

type Module = Vec<String>;

/// Every path that a file names, with the inline modules that it is named in.
#[derive(Default)]
struct Paths {
    inline: Module,
    found: Vec<(Module, Vec<String>)>,
}

impl Paths {
    fn add_tree(&mut self, mut path: Vec<String>, tree: &UseTree) {
        match tree {
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_tree(path.clone(), tree));
            }
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_tree(path, &step.tree);
            }
            UseTree::Name(last) => path.push(last.ident.to_string()),
            UseTree::Rename(last) => path.push(last.ident.to_string()),
            UseTree::Glob(_) => {}
        }
        self.found.push((self.inline.clone(), path));
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names = path.segments.iter().map(|segment| segment.ident.to_string());
        self.found.push((self.inline.clone(), names.collect()));
        syn::visit::visit_path(self, path);
    }

    /// `pub(super)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.inline.push(item.ident.to_string());
        syn::visit::visit_item_mod(self, item);
        self.inline.pop();
    }
}

fn read_modules(folder: &Path, parent: &[String], all: &mut BTreeMap<Module, Paths>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let mut module = parent.to_vec();
        module.extend(
            path.file_stem()
                .unwrap()
                .to_str()
                .filter(|name| !["mod", "lib"].contains(name))
                .map(String::from),
        );
        if path.is_dir() {
            read_modules(&path, &module, all);
        } else if path.extension().unwrap() == "rs" {
            let file = syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap();
            all.entry(module).or_default().visit_file(&file);
        }
    }
}

fn modules() -> BTreeMap<Module, Paths> {
    let mut all = BTreeMap::new();
    read_modules(Path::new("src"), &[], &mut all);
    all
}

/// For each file, the others that it names. A name that a `mod.rs` re-exports counts as that file's.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let all = modules();
    let resolve = |file: &Module, (inline, path): &(Module, Vec<String>)| {
        let mut full = [&file[..], inline].concat();
        let names_a_child = path.len() > 1 && all.contains_key(&[&full[..], &path[..1]].concat());
        if !names_a_child && !["crate", "super"].contains(&path[0].as_str()) {
            return None;
        }
        for name in path {
            match name.as_str() {
                "crate" => full.clear(),
                "super" => _ = full.pop(),
                _ => full.push(name.clone()),
            }
        }
        (0..=full.len())
            .rev()
            .map(|length| full[..length].to_vec())
            .find(|each| all.contains_key(each))
    };
    let of_file = |(file, paths): (&Module, &Paths)| {
        let others = paths.found.iter().filter_map(|path| resolve(file, path));
        (file.clone(), others.filter(|other| other != file).collect())
    };
    all.iter().map(of_file).collect()
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = imports();
    assert!(left.values().flatten().count() > 200, "the imports were not found");
    // Peels off the files that import none of the rest, or that none of the rest import.
    while let Some((loose, _)) = left.iter().find(|(file, imports)| {
        !imports.iter().any(|other| left.contains_key(other))
            || !left.values().any(|others| others.contains(*file))
    }) {
        left.remove(&loose.clone());
    }
    let circle: Vec<_> = left.keys().map(|file| file.join("::")).collect();
    assert_eq!(circle, [""; 0]);
}

#[test]
fn each_folder_imports_only_from_the_layers_before_it() {
    let layer = |name: &String| {
        let found = LAYERS.iter().position(|layer| layer.contains(&name.as_str()));
        found.unwrap_or_else(|| panic!("{name} is in no layer"))
    };
    for (file, others) in imports().iter().filter(|(file, _)| !file.is_empty()) {
        for other in others.iter().filter(|other| other.first() != file.first()) {
            assert!(
                other.first().is_some_and(|top| layer(top) < layer(&file[0])),
                "{file:?} imports {other:?}"
            );
        }
    }
}

#[test]
fn only_the_engine_folder_names_bevys_internals() {
    let mut users = BTreeSet::new();
    for (file, paths) in modules() {
        if paths
            .found
            .iter()
            .flat_map(|(_, path)| path)
            .any(|name| INTERNALS.contains(&name.as_str()))
        {
            users.insert(if file[0] == "engine" { "engine".into() } else { file.join("::") });
        }
    }
    assert_eq!(Vec::from_iter(users), ["engine"]);
}

#[test]
fn each_piece_of_the_engine_has_its_test_in_the_manual() {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    for piece in modules().keys().filter(|file| file.len() == 2 && file[0] == "engine") {
        let row = page.lines().find(|line| line.starts_with(&format!("| `{}` |", piece[1])));
        let row = row.unwrap_or_else(|| panic!("{piece:?} has no row"));
        let (group, test) = row.rsplit('`').nth(1).unwrap().split_once("::").unwrap();
        let text = fs::read_to_string(format!("tests/render/{group}.rs"))
            .or_else(|_| fs::read_to_string(format!("tests/render/{group}/mod.rs")));
        assert!(text.unwrap().contains(&format!("fn {test}(")), "{group}::{test} does not exist");
    }
}
