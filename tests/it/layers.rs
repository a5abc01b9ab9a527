//! Imports go one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// Each layer, with those that it may import.
const LAYERS: &[(&str, &[&str])] = &[
    ("base", &[]),
    ("model", &["base"]),
    ("facts", &["base", "model"]),
    ("system", &["base", "model", "facts"]),
    ("checks", &["base", "model", "facts"]),
    ("engine", &["base", "model", "facts", "system", "checks"]),
    ("output", &["base", "model"]),
    ("app", &["base", "model", "facts", "system", "checks", "engine", "output"]),
];
const PURE_LAYERS: &[&str] = &["base", "model", "facts", "checks"];
const IMPURE: &[&str] = &[
    "fs", "env", "process", "net", "time::Instant", "time::SystemTime", "io::stdin", "io::stdout",
    "io::stderr",
];

struct Module {
    /// From the crate's root, as in `facts::code::outline`.
    name: Vec<String>,
    /// Every path that it uses from the crate or from `std`, in full.
    uses: Vec<Vec<String>>,
}

/// `a::{b, c::{d, e}}` as its three paths.
fn flatten(tree: &str) -> Vec<String> {
    let Some((prefix, list)) = tree.split_once('{') else { return vec![tree.trim().to_owned()] };
    let mut depth = 0;
    let ends_item = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    let items = list.trim_end().strip_suffix('}').unwrap().split(ends_item);
    items.flat_map(flatten).map(|item| format!("{}{item}", prefix.trim())).collect()
}

impl Module {
    fn read(file: &str, source: &str) -> Module {
        let name: Vec<String> =
            file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').map(str::to_owned).collect();
        let product = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let pattern = Regex::new(r"(?m)^ *(?:pub )?use ([^;]*);|\b((?:crate|super|std)(?:::\w+)+)").unwrap();
        let resolve = |path: String| {
            let parts: Vec<String> = path.split("::").map(str::to_owned).collect();
            let up = parts.iter().take_while(|part| *part == "super").count();
            match parts[0].as_str() {
                "crate" => Some(parts[1..].to_vec()),
                "super" => Some([&name[..name.len() - up], &parts[up..]].concat()),
                "std" => Some(parts),
                _ => None,
            }
        };
        let trees = pattern.captures_iter(product).map(|found| found.extract::<1>().1[0]);
        Module { uses: trees.flat_map(flatten).filter_map(resolve).collect(), name }
    }

    fn faults(&self) -> Vec<String> {
        let Some((layer, allowed)) = LAYERS.iter().find(|(layer, _)| *layer == self.name[0]) else {
            return vec![format!("{} is in no layer", self.name.join("::"))];
        };
        let is_refused = |path: &&Vec<String>| match path[0].as_str() {
            "std" => {
                PURE_LAYERS.contains(layer)
                    && IMPURE.iter().any(|name| path[1..].join("::").starts_with(name))
            }
            other => other != *layer && !allowed.contains(&other),
        };
        self.uses
            .iter()
            .filter(is_refused)
            .map(|path| format!("{} uses {}", self.name.join("::"), path.join("::")))
            .collect()
    }
}

/// The subfolders of a layer that import each other in a circle, with those that depend on them.
fn circles(modules: &[Module]) -> Vec<String> {
    let folder = |path: &[String]| path.get(..2).map(|top| top.join("::"));
    let folders: BTreeSet<_> = modules
        .iter()
        .filter(|module| module.name.len() > 2)
        .filter_map(|module| folder(&module.name))
        .collect();
    let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for module in modules {
        let Some(own) = folder(&module.name).filter(|own| folders.contains(own)) else { continue };
        let others: Vec<_> =
            module.uses.iter().filter_map(|path| folder(path)).filter(|other| *other != own).collect();
        imports.entry(own).or_default().extend(others);
    }
    while let Some((leaf, _)) =
        imports.iter().find(|(_, used)| used.iter().all(|other| !imports.contains_key(other)))
    {
        imports.remove(&leaf.clone());
    }
    imports.into_keys().collect()
}

fn product_modules() -> Vec<Module> {
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let read = |entry: walkdir::DirEntry| {
        let file = entry.path().strip_prefix(&src).unwrap().to_str().unwrap();
        let is_exempt = ["lib.rs", "main.rs", "fuzzing.rs"].contains(&file) || file.ends_with("/tests.rs");
        (file.ends_with(".rs") && !is_exempt)
            .then(|| Module::read(file, &fs::read_to_string(entry.path()).unwrap()))
    };
    WalkDir::new(&src).into_iter().map(Result::unwrap).filter_map(read).collect()
}

#[test]
fn each_layer_imports_only_what_it_may() {
    let modules = product_modules();
    assert!(modules.len() > 100);
    assert_eq!(modules.iter().flat_map(Module::faults).collect::<Vec<_>>(), [""; 0]);
    assert_eq!(circles(&modules), [""; 0]);
}

#[test]
fn a_wrong_import_is_noticed_however_it_is_written() {
    for source in [
        "use crate::system::files;",
        "use crate::{base::text, engine};",
        "use std::{\n    fmt,\n    fs::{File},\n};",
        "fn now() { std::time::Instant::now(); }",
        "use super::super::super::app::cli;",
    ] {
        assert_eq!(Module::read("checks/diff/stubs.rs", source).faults().len(), 1, "{source}");
    }
    let circle = [
        Module::read("facts/a/x.rs", "use crate::facts::b::y;"),
        Module::read("facts/b/y.rs", "use super::super::a;"),
    ];
    assert_eq!(circles(&circle), ["facts::a", "facts::b"]);
}
