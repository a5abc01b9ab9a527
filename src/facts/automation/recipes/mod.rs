//! What each automation file tells a shell to do.

mod ci;
mod make;
mod tasks;

use crate::base::paths;
use crate::base::words::is_among;
use crate::facts::shell::Strictness;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecipeSource {
    /// A CI pipeline in YAML, or a part of one.
    Pipeline,
    Jenkins,
    /// pre-commit and Lefthook.
    Hooks,
    Make,
    Just,
    Taskfile,
    /// `package.json`, `composer.json` and `deno.json`.
    Package,
    /// `tox.ini`, and the tasks in `pyproject.toml` and `mise.toml`.
    Tasks,
    Nox,
    Shell,
}

/// A task, a script, or all that one CI file runs.
#[derive(Debug, PartialEq, Eq)]
pub struct Recipe {
    /// Empty where the file is the recipe.
    pub name: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Step {
    pub script: String,
    pub line: usize,
    /// Where it runs, from the recipe's folder.
    pub dir: String,
    pub strictness: Strictness,
    /// Why its failure stops nothing, if the file says so.
    pub why_ignored: Option<Reason>,
}

/// Why a failure stops nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    /// For a message.
    pub clause: String,
    /// The setting or the option that does it, if one does.
    pub setting: Option<String>,
}

impl Reason {
    pub fn plain(clause: &str) -> Self {
        Reason { clause: clause.to_owned(), setting: None }
    }

    /// The clause quotes `setting` in the place of its `{}`.
    pub fn quoting(clause: &str, setting: &str) -> Self {
        Reason { clause: clause.replace("{}", &format!("`{setting}`")), setting: Some(setting.to_owned()) }
    }
}

impl Step {
    fn new(script: String, line: usize) -> Self {
        Step { script, line, ..Step::default() }
    }
}

const ERREXIT: Strictness = Strictness { errexit: true, pipefail: false };

impl RecipeSource {
    pub fn of(path: &str) -> Option<Self> {
        const CI_FILES: &[&str] = &[
            "gitlab-ci", "travis", "azure-pipelines", "bitbucket-pipelines", "appveyor", "drone",
            "woodpecker", "cirrus", "buildspec", "cloudbuild", "codemagic",
        ];
        const CI_FOLDERS: &[&str] = &[
            ".github/workflows", ".github/actions", ".gitea/workflows", ".forgejo/workflows", ".circleci",
            ".buildkite", ".gitlab", ".woodpecker", ".azure", ".semaphore", ".ci", "ci",
        ];
        const SCRIPT_FOLDERS: &[&str] = &["script", "scripts", "bin", "ci", ".ci", ".husky", ".githooks"];
        let name = paths::file_name(path).trim_start_matches('.').to_ascii_lowercase();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let is_in = |folders: &[&str]| folders.iter().any(|folder| paths::is_under(path, folder));
        Some(match (stem, extension) {
            ("makefile" | "gnumakefile", "") | (_, "mk") => RecipeSource::Make,
            ("justfile", "") => RecipeSource::Just,
            ("jenkinsfile", _) => RecipeSource::Jenkins,
            ("package" | "composer" | "deno", "json") => RecipeSource::Package,
            ("tox", "ini" | "toml") | ("pyproject" | "mise", "toml") => RecipeSource::Tasks,
            ("noxfile", "py") => RecipeSource::Nox,
            ("taskfile", "yml" | "yaml") => RecipeSource::Taskfile,
            ("pre-commit-config" | "lefthook", "yml" | "yaml") => RecipeSource::Hooks,
            (_, "yml" | "yaml")
                if is_in(CI_FOLDERS)
                    || path.contains("azure-pipelines")
                    || stem.split('.').any(|part| is_among(part, CI_FILES)) =>
            {
                RecipeSource::Pipeline
            }
            (_, "sh" | "bash") => RecipeSource::Shell,
            (_, "") if is_in(SCRIPT_FOLDERS) => RecipeSource::Shell,
            _ => return None,
        })
    }

    pub fn is_ci(self) -> bool {
        matches!(self, RecipeSource::Pipeline | RecipeSource::Jenkins)
    }

    pub fn recipes(self, path: &str, text: &str) -> Vec<Recipe> {
        let whole = |steps| vec![Recipe { name: String::new(), steps }];
        match self {
            RecipeSource::Pipeline | RecipeSource::Hooks => whole(ci::steps(path, text)),
            RecipeSource::Jenkins => whole(tasks::jenkins(text)),
            RecipeSource::Make | RecipeSource::Just => make::recipes(text, self),
            RecipeSource::Taskfile => ci::taskfile(text),
            RecipeSource::Package | RecipeSource::Tasks => tasks::listed(path, text),
            RecipeSource::Nox => tasks::nox(text),
            RecipeSource::Shell => {
                let shebang = text.lines().next().filter(|line| line.starts_with("#!"));
                let is_husky = path.starts_with(".husky/");
                if !shebang.map_or(is_husky || path.ends_with("sh"), |line| line.contains("sh")) {
                    return Vec::new();
                }
                let options: Vec<_> = shebang.unwrap_or_default().split(' ').collect();
                let strictness = if is_husky { ERREXIT } else { Strictness::default().with(&options) };
                whole(vec![Step { strictness, ..Step::new(text.to_owned(), 1) }])
            }
        }
    }
}

/// Replaces each `open … close` with what `fill` makes of its inside.
fn fill_in(mut text: &str, open: &str, close: &str, fill: impl Fn(&str) -> String) -> String {
    let mut filled = String::new();
    while let Some((before, (inside, after))) =
        text.split_once(open).and_then(|(before, rest)| Some((before, rest.split_once(close)?)))
    {
        filled = filled + before + &fill(inside.trim());
        text = after;
    }
    filled + text
}

/// Stands for a value that only the tool knows.
const UNKNOWN: &str = "$UNKNOWN";
