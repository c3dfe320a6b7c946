//! Imports run one way.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::{self, Visit};
use syn::{Item, UseTree, Visibility};
use wherewhen_tests::root;

/// The folders of `shared/src`, lowest first, as `docs/design.md` lists them.
const LAYERS: [&str; 10] = [
    "text",
    "json",
    "contract",
    "reading",
    "kubernetes",
    "schedule",
    "admission",
    "rules",
    "baseline",
    "targets",
];

/// From the crate's root.
type Route = Vec<String>;

#[derive(Default)]
struct Module {
    children: Vec<String>,
    /// What `pub use` passes on, by name. That is no import of the module's own.
    offered: BTreeMap<String, Route>,
    mentioned: Vec<Route>,
}

fn leaves(tree: &UseTree, prefix: &[String]) -> Vec<(String, Route)> {
    let below = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => leaves(&path.tree, &below(&path.ident)),
        UseTree::Name(name) => vec![(name.ident.to_string(), below(&name.ident))],
        UseTree::Rename(rename) => vec![(rename.rename.to_string(), below(&rename.ident))],
        UseTree::Glob(_) => vec![("*".to_owned(), prefix.to_vec())],
        UseTree::Group(group) => group.items.iter().flat_map(|tree| leaves(tree, prefix)).collect(),
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            Item::Mod(module) if module.ident == "tests" => {}
            Item::Mod(module) if module.content.is_none() => self.children.push(module.ident.to_string()),
            Item::Use(import) if matches!(import.vis, Visibility::Inherited) => {
                self.mentioned.extend(leaves(&import.tree, &[]).into_iter().map(|(_, route)| route));
            }
            Item::Use(import) => self.offered.extend(leaves(&import.tree, &[])),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let route: Route = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        if route.len() > 1 || self.offered.contains_key(&route[0]) {
            self.mentioned.push(route);
        }
        visit::visit_path(self, path);
    }
}

struct Crate(BTreeMap<Route, Module>);

impl Crate {
    fn load(root_file: &Path) -> Self {
        let (mut modules, mut unread) = (BTreeMap::new(), vec![(Route::new(), root_file.to_owned())]);
        while let Some((route, file)) = unread.pop() {
            let mut module = Module::default();
            module.visit_file(&syn::parse_file(&std::fs::read_to_string(&file).unwrap()).unwrap());
            for child in &module.children {
                let route = [route.as_slice(), std::slice::from_ref(child)].concat();
                let path = root_file.with_file_name(route.join("/"));
                unread.push((
                    route,
                    if path.join("mod.rs").exists() {
                        path.join("mod.rs")
                    } else {
                        path.with_extension("rs")
                    },
                ));
            }
            modules.insert(route, module);
        }
        Self(modules)
    }

    /// The module that defines what a path names, through any re-exports. `None` for another crate's.
    fn resolve(&self, from: &Route, path: &[String]) -> Option<Route> {
        let mut at = from.clone();
        for (position, step) in path.iter().enumerate() {
            let module = &self.0[&at];
            match step.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if module.children.contains(step) => at.push(step.clone()),
                _ if module.offered.contains_key(step) => {
                    return self.resolve(&at, &[&module.offered[step], &path[position + 1..]].concat());
                }
                // Exported macros are at the root, wherever they are written.
                "fields" if at.is_empty() => return None,
                _ => return (position > 0).then_some(at),
            }
        }
        Some(at)
    }

    fn imports(&self) -> BTreeSet<(Route, Route)> {
        let of_module = |(from, module): (&Route, &Module)| {
            let imported = module.mentioned.iter().filter_map(|path| self.resolve(from, path));
            imported.filter(|to| to != from).map(|to| (from.clone(), to)).collect::<Vec<_>>()
        };
        self.0.iter().flat_map(of_module).collect()
    }

    /// The imports that lie on a circle, or between two.
    fn circles(&self) -> BTreeSet<(Route, Route)> {
        let mut imports = self.imports();
        loop {
            let (importers, imported): (BTreeSet<_>, BTreeSet<_>) = imports.iter().cloned().unzip();
            let count = imports.len();
            imports.retain(|(from, to)| imported.contains(from) && importers.contains(to));
            if imports.len() == count {
                return imports;
            }
        }
    }
}

fn crate_roots() -> Vec<PathBuf> {
    let members =
        ["policies", "tools"].into_iter().flat_map(|folder| std::fs::read_dir(root().join(folder)).unwrap());
    let folders = members.map(|entry| entry.unwrap().path().join("src"));
    let others =
        ["shared/src", "tests/src", "tests/suite", "tests/tables", "tests/e2e"].map(|path| root().join(path));
    let files = folders.chain(others).flat_map(|folder| [folder.join("lib.rs"), folder.join("main.rs")]);
    files.filter(|file| file.exists()).collect()
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let roots = crate_roots();
    assert!(roots.len() > 10);
    for file in roots {
        assert_eq!(Crate::load(&file).circles(), BTreeSet::new(), "{}", file.display());
    }
}

#[test]
fn a_circle_through_a_re_export_is_found() {
    let folder = tempfile::tempdir().unwrap();
    for (file, text) in [
        ("lib.rs", "mod a; mod b; pub use a::A;"),
        ("a.rs", "use crate::b::B;"),
        ("b.rs", "type B = crate::A;"),
    ] {
        std::fs::write(folder.path().join(file), text).unwrap();
    }
    assert_eq!(Crate::load(&folder.path().join("lib.rs")).circles().len(), 2);
}

#[test]
fn the_shared_crate_imports_only_from_lower_layers() {
    let height = |route: &Route| {
        let position = LAYERS.iter().position(|layer| route.first().is_some_and(|folder| folder == layer));
        position.unwrap_or_else(|| panic!("{route:?} is in no layer"))
    };
    for (from, to) in Crate::load(&root().join("shared/src/lib.rs")).imports() {
        assert!(height(&to) <= height(&from), "{from:?} imports {to:?}");
    }
}
