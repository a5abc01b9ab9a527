//! Guesses how a project runs its tests, from its files.

use super::known::{RUNNERS, npm, python};
use crate::base::paths;
use crate::base::words::is_among;
use crate::model::{Tree, path_kind};

const TEST_SCRIPTS: &[&str] = &["run_tests.sh", "run-tests.sh", "test.sh", "scripts/test.sh"];

/// What a runner's descriptor may ask about a project.
pub(super) struct Project<'a> {
    pub tree: &'a dyn Tree,
    pub tests: Vec<&'a String>,
    /// Whether the work tree has this file, which git may ignore.
    pub has_on_disk: &'a dyn Fn(&str) -> bool,
}

impl Project<'_> {
    pub fn has(&self, file: &str) -> bool {
        self.tree.paths().iter().any(|path| path == file)
    }

    pub fn has_tests_in(&self, extensions: &[&str]) -> bool {
        self.tests.iter().any(|path| is_among(&paths::extension(path), extensions))
    }

    /// The command beside the first of these files that the project has.
    pub fn command_by_file(&self, choices: &[(&str, &'static str)]) -> Option<&'static str> {
        choices.iter().find(|(file, _)| self.has(file)).map(|(_, command)| *command)
    }

    fn has_tests(&self) -> bool {
        !self.tests.is_empty() || RUNNERS.iter().any(|runner| (runner.has_inline_tests)(self))
    }

    fn runner_command(&self) -> Option<String> {
        let by_manifest = RUNNERS.iter().find_map(|runner| self.command_by_file(runner.manifests));
        let command = by_manifest.or_else(|| RUNNERS.iter().find_map(|runner| (runner.detect)(self)))?;
        Some(python::in_own_environment(command, self))
    }

    /// The project's own script or Make target.
    fn own_command(&self) -> Option<String> {
        if let Some(script) = TEST_SCRIPTS.iter().find(|script| self.has(script)) {
            return Some(format!("sh {script}"));
        }
        self.tree
            .text("Makefile")?
            .lines()
            .any(|line| line.starts_with("test:"))
            .then(|| "make test".to_owned())
    }
}

/// `None` if the project shows no sign of tests. The command prints test names, which `verify:` needs.
pub fn detect(tree: &dyn Tree, has_on_disk: &dyn Fn(&str) -> bool) -> Option<String> {
    if let Some(command) = npm::package_command(tree, "") {
        return Some(command);
    }
    let tests = tree.paths().iter().filter(|path| path_kind::may_hold_tests(path)).collect();
    let project = Project { tree, tests, has_on_disk };
    if project.has_tests()
        && let Some(command) = project.runner_command()
    {
        return Some(command);
    }
    project.own_command().or_else(|| npm::nested_package_command(&project))
}
