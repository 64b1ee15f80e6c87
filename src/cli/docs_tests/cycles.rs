//! No files import each other in a circle.
//!
//! A path counts for the file that defines its item, so a `mod.rs` that only passes names on is in no circle.
//! Method calls are not seen.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use petgraph::graphmap::DiGraphMap;
use regex::Regex;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^ *//.*").unwrap());
static USE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^ *(pub(?:\([^)]*\))? )?(use [^;]*;)").unwrap());
static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[a-z_]+(::\w+)+").unwrap());

/// Such as `["crate", "cli", "output"]`.
type Path = Vec<String>;

struct Module {
    file: String,
    /// What its `use` items bring in, by name.
    imports: BTreeMap<String, Path>,
    /// Every path that it needs itself, which a re-export is not.
    needs: Vec<Path>,
}

impl Module {
    fn read(file: &str, code: &str) -> Self {
        let code = COMMENT.replace_all(code, "");
        let mut module = Self { file: file.to_owned(), imports: BTreeMap::new(), needs: Vec::new() };
        for found in USE.captures_iter(&code) {
            let Ok(item) = syn::parse_str::<syn::ItemUse>(&found[2]) else { continue };
            let is_re_export = found.get(1).is_some();
            for (name, path) in flatten(&item.tree, Path::new()) {
                if !is_re_export {
                    module.needs.push(path.clone());
                }
                module.imports.insert(name, path);
            }
        }
        for found in PATH.find_iter(&USE.replace_all(&code, "")) {
            module.needs.push(found.as_str().split("::").map(str::to_owned).collect());
        }
        module
    }
}

/// Each name that a `use` brings in, with its path.
fn flatten(tree: &syn::UseTree, mut path: Path) -> Vec<(String, Path)> {
    let (item, rename) = match tree {
        syn::UseTree::Path(step) => {
            path.push(step.ident.to_string());
            return flatten(&step.tree, path);
        }
        syn::UseTree::Group(group) => {
            return group.items.iter().flat_map(|tree| flatten(tree, path.clone())).collect();
        }
        syn::UseTree::Name(leaf) => (leaf.ident.to_string(), None),
        syn::UseTree::Rename(leaf) => (leaf.ident.to_string(), Some(leaf.rename.to_string())),
        syn::UseTree::Glob(_) => ("*".to_owned(), None),
    };
    if item != "self" {
        path.push(item);
    }
    vec![(rename.unwrap_or_else(|| path.last().unwrap().clone()), path)]
}

/// The file that defines what `path` means in the module `from`. `None` for a module or another crate's item.
fn definer<'a>(modules: &'a BTreeMap<Path, Module>, from: &Path, path: &[String]) -> Option<&'a str> {
    let mut at = from.clone();
    for (index, name) in path.iter().enumerate() {
        let child = [at.clone(), vec![name.clone()]].concat();
        match name.as_str() {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => at = child,
            _ => {
                let module = modules.get(&at)?;
                return match module.imports.get(name) {
                    // As in `use toml::toml`.
                    Some(import) if import[0] == *name => None,
                    Some(import) => definer(modules, &at, &[import, &path[index + 1..]].concat()),
                    None if index == 0 => None,
                    None => Some(&module.file),
                };
            }
        }
    }
    None
}

/// Each group of files that can all reach each other. `sources` are paths below `src/`, with their code.
fn cycles<'a>(sources: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<Vec<String>> {
    let mut modules = BTreeMap::new();
    for (file, code) in sources {
        let name = file.trim_end_matches(".rs").trim_end_matches("/mod");
        modules.insert(name.split('/').map(str::to_owned).collect(), Module::read(file, code));
    }
    let mut graph = DiGraphMap::<&str, ()>::new();
    for (name, module) in &modules {
        for file in module.needs.iter().filter_map(|path| definer(&modules, name, path)) {
            graph.add_edge(&module.file, file, ());
        }
    }
    let mut cycles = Vec::new();
    for mut group in petgraph::algo::kosaraju_scc(&graph).into_iter().filter(|group| group.len() > 1) {
        group.sort_unstable();
        cycles.push(group.into_iter().map(str::to_owned).collect());
    }
    cycles
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let sources = super::sources();
    let found = cycles(sources.iter().map(|(_, file, code)| (file.as_str(), code.as_str())));
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_circle_is_found_through_a_parent_and_through_a_re_export() {
    let parent = "pub(crate) use b::{B as Other};\nfn helper() { a::run() }";
    let find = |a, b| cycles([("m/mod.rs", parent), ("m/a.rs", a), ("m/b.rs", b)]);
    assert_eq!(find("use super::helper;", ""), [["m/a.rs", "m/mod.rs"]]);
    assert_eq!(
        find("use crate::m::{self};\nfn run() { m::Other::new() }", "use super::a::A;"),
        [["m/a.rs", "m/b.rs"]]
    );
    assert!(find("use super::Other;\n// super::helper", "use std::fmt;").is_empty());
}
