//! One run of tests, a type checker or a linter, and which commands are such a run.

use super::masking::Masking;
use super::recipes::RecipeSource;
use crate::base::words::is_among;
use crate::facts::runners::{self, Invocation, Purpose};
use crate::facts::shell::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckKind {
    Test,
    Types,
    Lint,
    /// It cannot be seen into, so it may run anything.
    Opaque,
}

#[derive(Clone, Debug)]
pub struct CheckRun {
    pub kind: CheckKind,
    pub command: Command,
    pub invocation: Invocation,
    /// The folder that it runs in, from the root.
    pub dir: String,
    pub path: String,
    pub line: usize,
    pub mask: Option<Masking>,
}

impl CheckRun {
    pub fn name(&self) -> &str {
        self.invocation.tool.unwrap_or(self.command.program())
    }

    pub fn program(&self) -> &str {
        self.name().split(' ').next().unwrap_or_default()
    }

    /// The extensions of the files that it tests, or nothing if they could be any.
    pub fn extensions(&self) -> &'static [&'static str] {
        runners::extensions_tested_by(self.program())
    }

    /// What makes it a suite of its own: a browser, a configuration or build tags.
    pub fn suite(&self) -> Option<&str> {
        let mut words = self.command.args().iter().flat_map(|word| word.splitn(2, '='));
        let chosen = words.find(|word| is_among(word, &["--config", "-tags"])).and_then(|_| words.next());
        chosen.or(Some(self.program()).filter(|program| is_among(program, &["playwright", "cypress"])))
    }

    /// Whether a task runner or a script hides what it runs.
    pub fn is_indirect(&self) -> bool {
        self.invocation.tool.is_none()
    }

    pub fn is_live(&self) -> bool {
        self.mask.is_none()
    }
}

/// What the command checks, as it stands in the file at `path`.
pub(super) fn check_kind(command: &Command, invocation: &Invocation, path: &str) -> Option<CheckKind> {
    let has = |names| command.args().iter().any(|word| is_among(word, names));
    let tool = invocation.tool.unwrap_or_default();
    let names =
        |words: &[&str]| invocation.tasks.iter().any(|task| words.iter().any(|word| task.contains(word)));
    let is_formatter = ["fmt", "format", "black", "isort", "prettier"].iter().any(|word| tool.contains(word))
        || names(&["fmt", "format", "fix"]);
    match invocation.purpose {
        Purpose::Test { .. } => Some(CheckKind::Test),
        Purpose::Build | Purpose::Lint if is_among(tool.split(' ').next().unwrap_or(tool), TYPE_CHECKERS) => {
            Some(CheckKind::Types)
        }
        Purpose::Lint
            if is_formatter
                && !has(&["--check", "--check-only", "--diff", "-l", "--verify-no-changes"])
                && !names(&["check"]) =>
        {
            None
        }
        Purpose::Lint
            if has(&["--fix", "--write"]) && RecipeSource::of(path) != Some(RecipeSource::Hooks) =>
        {
            None
        }
        Purpose::Lint => {
            Some(if names(&["typ", "tsc", "mypy"]) { CheckKind::Types } else { CheckKind::Lint })
        }
        Purpose::Unknown if command.program() == "coverage" && command.text().contains("--fail-under") => {
            Some(CheckKind::Lint)
        }
        Purpose::Unknown => (!is_chore(command)).then_some(CheckKind::Opaque),
        // A build that cannot be read may well run the tests.
        Purpose::Build
            if is_among(command.program(), &["make", "just", "docker", "ninja"])
                || (command.program() == "cmake" && has(&["--target"])) =>
        {
            Some(CheckKind::Opaque)
        }
        Purpose::Build | Purpose::NoOp => None,
    }
}

const TYPE_CHECKERS: &[&str] = &[
    "mypy", "pyright", "basedpyright", "ty", "pyrefly", "tsc", "vue-tsc", "svelte-check", "phpstan", "psalm",
];

/// Whether a command only prepares, publishes or reports, and so cannot take the place of a check.
fn is_chore(command: &Command) -> bool {
    const PROGRAMS: &[&str] = &[
        "pip", "pip3", "apt", "apt-get", "apk", "brew", "yum", "dnf", "choco", "curl", "wget", "tar",
        "unzip", "corepack", "gem", "rustup", "codecov", "coveralls", "coverage", "twine", "gh", "aws",
        "test", "[", "ln", "local", "source", ".", "trap", "venv",
    ];
    const PACKAGE_MANAGERS: &[&str] = &[
        "uv", "pipx", "poetry", "pdm", "pipenv", "conda", "npm", "pnpm", "yarn", "bun", "bundle", "composer",
        "cargo", "go", "dotnet",
    ];
    const VERBS: &[&str] = &[
        "install", "i", "ci", "add", "sync", "update", "lock", "fetch", "restore", "mod", "get", "generate",
        "config", "cache", "version", "list", "publish", "pack", "upload", "login", "audit",
    ];
    let first = command.args().first().map_or("", String::as_str);
    let is_manager = is_among(command.program(), PACKAGE_MANAGERS);
    let is_inline = is_among(command.program(), &["python", "python3", "node"])
        && is_among(first, &["-c", "-e"])
        && !command.text().contains("test");
    is_among(command.program(), PROGRAMS)
        || is_inline
        || (is_manager && (first.is_empty() || is_among(first, VERBS)))
}
