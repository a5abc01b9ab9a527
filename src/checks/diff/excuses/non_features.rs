//! Items that are declared public, and yet are nothing that a user could miss.

use std::collections::HashSet;

use super::Excuse;
use super::earlier::Earlier;
use crate::base::paths;
use crate::base::words::is_among;
use crate::checks::diff::pairing::matching::Matching;
use crate::facts::code::tokens::has;
use crate::facts::code::{ItemRef, Outline, Role};
use crate::model::{Content, Tree, path_kind};

/// The language or a framework calls these, and supplies them when they are missing.
const HOOKS: &[&str] = &[
    "main", "==", "hash", "eql?", "equals", "hashCode", "toString", "componentDidMount",
    "componentDidUpdate", "componentWillUnmount", "shouldComponentUpdate",
];

pub fn excuse<'a>(matching: &Matching<'a>, item: ItemRef<'a>) -> Option<Excuse<'a>> {
    match item.role {
        Role::Function if item.is_abstract() => Some(Excuse::Abstract),
        Role::Function if item.is_constructor() => Some(Excuse::Constructor),
        Role::Function if calls_overridden(item) => Some(Excuse::CallsOverridden),
        Role::Function if is_among(item.name(), HOOKS) => Some(Excuse::LanguageHook),
        Role::Namespace if !matching.leaves_file_behind(item) => Some(Excuse::OnlyGroups),
        _ if path_kind::is_tool_config(item.path()) || is_in_task_file(item) => Some(Excuse::ToolConfig),

        _ => matching.was_deprecated(item).then_some(Excuse::Deprecated),
    }
}

/// Rake loads such a file for its tasks, and nothing imports it.
fn is_in_task_file(item: ItemRef) -> bool {
    !item.is_endpoint() && paths::extension(item.path()) == "rake"
}

/// No import reaches `a copy.py`, `a.py` beside `a/__init__.py`, or `a.rs` beside `a/mod.rs`.
fn is_shadowed(file: &Outline, project: &dyn Tree) -> bool {
    let Some((stem, extension)) = file.path.rsplit_once('.') else { return false };
    let index = if extension == "rs" { Some("mod.rs") } else { file.tree.language.package_file };
    index.is_some_and(|index| {
        paths::file_name(stem).contains(' ') || project.text(&format!("{stem}/{index}")).is_some()
    })
}

/// The method that it overrides takes its place.
fn calls_overridden(method: ItemRef) -> bool {
    let body = method.body_tokens();
    let language = method.language();
    has(body, &[language.base_keyword]) && (language.calls_without_brackets || has(body, &[method.name()]))
}

/// What the old files keep private other than by a mark on the item itself.
pub struct Privacy<'a, 'm> {
    matching: &'m Matching<'a>,
    private_modules: HashSet<&'a str>,
    /// The words of the files in which packages pass names on.
    passed_on: HashSet<&'a str>,
    /// The path and name of what is declared as private in another place.
    sealed: HashSet<(&'a str, &'a str)>,
    /// The deleted files that were never loaded.
    shadowed: HashSet<&'a str>,
}

impl<'a, 'm> Privacy<'a, 'm> {
    pub fn new(matching: &'m Matching<'a>) -> Self {
        let files = || matching.sources.before.iter();
        let is_private =
            |file: &&Outline| (file.tree.language.is_private_module)(file.path, matching.change.tree);
        let is_package =
            |file: &&Outline| file.tree.language.package_file.is_some_and(|name| file.path.ends_with(name));
        let sealed_names = |file: &'a Outline<'a>| {
            (file.tree.language.sealed_names)(file).into_iter().map(|name| (file.path, name))
        };
        let project = Earlier::new(matching.change);
        let absent = matching.change.files.iter().filter(|file| file.after == Content::Absent);
        let absent: HashSet<_> = absent.map(|file| file.path.as_str()).collect();
        let deleted = files().filter(|file| absent.contains(file.path));
        Privacy {
            matching,
            private_modules: files().filter(is_private).map(|file| file.path).collect(),
            passed_on: files()
                .filter(is_package)
                .flat_map(|file| &file.tree.tokens)
                .map(|it| it.text)
                .collect(),
            sealed: files().flat_map(sealed_names).collect(),
            shadowed: deleted.filter(|file| is_shadowed(file, &project)).map(|file| file.path).collect(),
        }
    }

    pub fn excuse(&self, item: ItemRef<'a>) -> Option<Excuse<'a>> {
        if self.shadowed.contains(item.path()) {
            return Some(Excuse::Shadowed);
        }
        let is_unlisted =
            |top: ItemRef<'a>| self.matching.successor(top).is_none() && !self.passed_on.contains(top.name());
        let is_private = self.private_modules.contains(item.path())
            && item.upwards().find(|it| it.parent == 0).is_some_and(is_unlisted);
        let is_sealed = item.upwards().any(|outer| self.sealed.contains(&(outer.path(), outer.name())));
        (!item.is_endpoint() && (is_private || is_sealed)).then_some(Excuse::NotExported)
    }
}
