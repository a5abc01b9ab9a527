//! What a file imports, and where in the project that lies.

use super::reach::nearest;
use super::tokens::{Token, Tokens, split};
use super::{Node, Outline};
use crate::base::paths;
use crate::model::{Tree, path_kind};

pub struct Import<'a> {
    /// The module as it is written.
    pub module: String,
    pub origin: Origin,
    /// The names that it takes from the module.
    pub names: Vec<&'a str>,
    /// The names by which the file knows what it imports.
    pub bound: Vec<&'a str>,
    /// The file cannot be loaded without it.
    pub is_at_top: bool,
}

pub enum Origin {
    /// Another project, or a place that cannot be told.
    Unknown,
    File(String),
    /// A place in the project's own source where nothing is.
    Missing,
}

fn statements<'a>(file: &'a Outline<'a>, name: &'static str) -> impl Iterator<Item = Node<'a>> {
    file.tree.root().subtree().filter(move |node| node.name() == name)
}

/// The first and the last word of each entry in `a, b as c`.
fn entries(list: Tokens<'_>) -> (Vec<&str>, Vec<&str>) {
    let is_name = |token: &&Token| token.is_word() && !token.is("type");
    let entries = list.split(|token| token.is(","));
    entries.filter_map(|it| Some((it.iter().find(is_name)?.text, it.iter().rfind(is_name)?.text))).unzip()
}

/// Only the project's own source counts as missing: what is built need not be tracked.
fn origin(found: Option<&String>, place: &str) -> Origin {
    let is_own =
        !path_kind::is_incidental(place) && !path_kind::is_test_code(place) && !place.contains("build/");
    found.map_or(if is_own { Origin::Missing } else { Origin::Unknown }, |path| Origin::File(path.clone()))
}

pub(super) fn of_python<'a>(file: &'a Outline<'a>, project: &dyn Tree) -> Vec<Import<'a>> {
    let find = |path: String| project.paths().binary_search(&path).ok().map(|at| &project.paths()[at]);
    let packages = project.paths().iter().filter_map(|path| path.strip_suffix("/__init__.py"));
    let is_top = |folder: &&str| paths::beside(folder, "__init__.py").and_then(find).is_none();
    let tops: Vec<_> = packages.filter(is_top).collect();
    let locate = |module: &str| {
        let (package, rest) = module.split_once('.').unwrap_or((module, ""));
        let mut homes = tops.iter().filter(|folder| paths::file_name(folder) == package);
        let home = homes.next().filter(|_| homes.next().is_none())?;
        let place = format!("{home}/{}", rest.replace('.', "/")).trim_end_matches('/').to_owned();
        let found = find(format!("{place}.py")).or_else(|| find(format!("{place}/__init__.py")));
        // A folder without `__init__.py`, or a module in another language.
        let is_other = || {
            project
                .paths()
                .iter()
                .any(|it| it.strip_prefix(&place).is_some_and(|it| it.starts_with(['.', '/'])))
        };
        (found.is_some() || !is_other()).then(|| origin(found, &format!("{place}.py")))
    };
    let import = |module: Tokens, (names, bound), node: Node| {
        let module: String = module.iter().take_while(|it| !it.is("as")).map(|token| token.text).collect();
        let is_at_top = node.parent().is_some_and(|parent| parent.id == 0);
        Import { origin: locate(&module).unwrap_or(Origin::Unknown), module, names, bound, is_at_top }
    };
    let from = statements(file, "import_from_statement").filter_map(|node| {
        let at = node.tokens().iter().position(|token| token.is("import"))?;
        Some(import(node.tokens().get(1..at)?, entries(&node.tokens()[at + 1..]), node))
    });
    let whole = statements(file, "import_statement").flat_map(|node| {
        let modules = split(node.tokens().get(1..).unwrap_or_default(), &[","]).into_iter();
        modules.map(move |module| import(module, (Vec::new(), entries(module).1), node))
    });
    from.chain(whole).collect()
}

pub(super) fn of_javascript<'a>(file: &'a Outline<'a>, project: &dyn Tree) -> Vec<Import<'a>> {
    let has_source =
        || project.paths().iter().any(|it| path_kind::is_source(it) && !path_kind::is_test_code(it));
    let is_project = nearest(file.path, "package.json", project).is_some() && has_source();
    let locate = |module: &str| {
        let place = paths::beside(file.path, module).filter(|_| is_project && module.starts_with('.'))?;
        // TypeScript imports `a.ts` as `a.js`.
        let bare = place.rsplit_once('.').filter(|_| path_kind::is_source(&place)).map_or(&*place, |it| it.0);
        let is_there = |path: &&String| {
            path.strip_prefix(bare).is_some_and(|it| {
                it.is_empty() || (it.starts_with('.') && !path_kind::is_named_as_test(path))
            })
        };
        let found = project.paths().iter().find(is_there);
        let is_folder = || project.paths().iter().any(|path| paths::is_within(path, bare));
        let is_plain = !bare.contains('?');
        (found.is_some() || (is_plain && !is_folder())).then(|| origin(found, &format!("{bare}.js")))
    };
    let import = |node: Node<'a>| {
        let tokens = node.tokens();
        let at = tokens.iter().position(Token::is_string)?;
        let clause = tokens.get(1..at.saturating_sub(1)).unwrap_or_default();
        let braced = clause.iter().position(|token| token.is("{")).map_or(&[][..], |at| &clause[at..]);
        Some(Import {
            module: tokens[at].text.to_owned(),
            origin: locate(tokens[at].text).unwrap_or(Origin::Unknown),
            names: entries(braced).0,
            bound: entries(clause).1,
            is_at_top: !clause.first().is_some_and(|first| first.is("type")),
        })
    };
    statements(file, "import_statement").filter_map(import).collect()
}

pub(super) fn of_go<'a>(file: &'a Outline<'a>, project: &dyn Tree) -> Vec<Import<'a>> {
    let Some((root, manifest)) = nearest(file.path, "go.mod", project) else { return Vec::new() };
    let own = manifest.lines().find_map(|line| line.strip_prefix("module ")).unwrap_or_default().trim();
    let locate = |module: &str| {
        // A module that is required by name lies elsewhere.
        let rest = module.strip_prefix(own)?.strip_prefix('/')?;
        let is_required = manifest.split_whitespace().any(|it| it != own && paths::is_within(module, it));
        let folder = format!("{root}{rest}");
        let is_there = project.paths().iter().any(|path| paths::folder(path) == folder);
        (!is_there && !is_required).then(|| origin(None, &format!("{folder}/a.go")))
    };
    let import = |node: Node<'a>| {
        let (first, module) = (node.tokens().first()?, node.tokens().last()?.text);
        Some(Import {
            module: module.to_owned(),
            origin: locate(module).unwrap_or(Origin::Unknown),
            names: Vec::new(),
            bound: vec![paths::file_name(first.text)],
            is_at_top: true,
        })
    };
    statements(file, "import_spec").filter_map(import).collect()
}
