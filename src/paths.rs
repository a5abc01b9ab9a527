//! The files that the gate owns, and what a path's name says about its content.

use std::env;
use std::path::PathBuf;

pub const LOCK: &str = ".requirements-lock.md";
pub const EVIDENCE: &str = ".qa-evidence.json";
pub const INSTRUCTIONS: &str = "AGENTS.md";
pub const POLICY: &str = ".harsh-critic";
pub const CONFIG: &str = ".harsh-critic/config.toml";
pub const RULES: &str = ".harsh-critic/rules";
pub const WAIVERS: &str = ".harsh-critic/waivers";

/// The user's own folder, which holds the log, personal rules and the personal config.
pub fn home() -> Option<PathBuf> {
    let moved = env::var_os("HARSH_CRITIC_HOME").filter(|folder| !folder.is_empty());
    moved.map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".drewgent")))
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The part of the name after its last dot, in lower case.
pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map_or_else(String::new, |(_, extension)| extension.to_ascii_lowercase())
}

pub fn is_under(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// Where `relative` leads from the folder of `path`, or `None` if that is outside the repository.
pub fn beside(path: &str, relative: &str) -> Option<String> {
    let mut parts: Vec<&str> = path.split('/').collect();
    parts.pop();
    for (position, part) in relative.split('/').enumerate() {
        match part {
            "" if position == 0 => return None,
            "" | "." => {}
            ".." => _ = parts.pop()?,
            name => parts.push(name),
        }
    }
    Some(parts.join("/"))
}

fn has_folder(path: &str, names: &[&str]) -> bool {
    path.rsplit('/').skip(1).any(|folder| names.iter().any(|name| folder.eq_ignore_ascii_case(name)))
}

/// Documentation for people, which no test result depends on. Text that tests read is not prose.
pub fn is_prose(path: &str) -> bool {
    const NOTICES: [&str; 11] = [
        "readme",
        "license",
        "licence",
        "copying",
        "notice",
        "authors",
        "contributors",
        "changelog",
        "changes",
        "news",
        "todo",
    ];
    const TEST_DATA: [&str; 7] =
        ["fixtures", "__fixtures__", "testdata", "test_data", "snapshots", "__snapshots__", "golden"];
    let name = file_name(path).to_ascii_lowercase();
    let is_notice = name.split(['.', '-']).next().is_some_and(|stem| NOTICES.contains(&stem));
    let is_text = match extension(path).as_str() {
        "md" | "markdown" | "rst" | "adoc" | "asciidoc" | "org" | "textile" => true,
        "mdx" => has_folder(path, &["docs", "doc"]),
        "txt" => {
            let is_build_input = name.contains("requirements") || name == "cmakelists.txt";
            is_notice || name == "notes.txt" || (has_folder(path, &["docs", "doc"]) && !is_build_input)
        }
        "" => is_notice,
        _ => false,
    };
    is_text && !has_folder(path, &TEST_DATA)
}

/// A file that `lock.files` may name as a lock, even when its pattern names a whole folder.
pub fn is_checklist(path: &str) -> bool {
    matches!(extension(path).as_str(), "md" | "markdown" | "mdx" | "txt" | "")
}

/// A program's source, in any common language, whether or not the gate can parse it.
pub fn is_source(path: &str) -> bool {
    const EXTENSIONS: &str = "py pyi pyx js jsx mjs cjs ts tsx mts cts vue svelte rs go java kt kts rb rake cs \
        fs vb c h cc cpp cxx hh hpp hxx m mm php swift scala groovy clj cljs ex exs erl hs ml lua pl pm r jl \
        dart zig nim cr elm sol sh bash zsh ps1 sql";
    let extension = extension(path);
    EXTENSIONS.split_ascii_whitespace().any(|known| known == extension)
}

/// What a build or a test run leaves behind: caches, reports, logs and resolved dependency lists.
pub fn is_run_output(path: &str) -> bool {
    const FOLDERS: [&str; 16] = [
        "__pycache__",
        ".pytest_cache",
        ".mypy_cache",
        ".ruff_cache",
        ".hypothesis",
        ".tox",
        ".nox",
        ".venv",
        ".gradle",
        ".cache",
        ".nyc_output",
        "node_modules",
        "htmlcov",
        "test-results",
        "surefire-reports",
        "lcov-report",
    ];
    const DEPENDENCY_LISTS: [&str; 6] =
        ["Cargo.lock", "package-lock.json", "uv.lock", "go.sum", "Gemfile.lock", "Package.resolved"];
    let name = file_name(path);
    let extension = extension(path);
    let is_report = matches!(extension.as_str(), "xml" | "json" | "out" | "info" | "tap")
        && ["junit", "coverage", "lcov", "report", "results", "TEST-"]
            .iter()
            .any(|stem| name.starts_with(stem));
    is_report
        || DEPENDENCY_LISTS.contains(&name)
        || has_folder(path, &FOLDERS)
        || matches!(extension.as_str(), "pyc" | "log" | "class" | "o" | "profraw" | "trx" | "tsbuildinfo")
        || name.starts_with(".harsh-critic-tmp")
        || name == ".coverage"
        || name.starts_with(".coverage.")
        || name == ".phpunit.result.cache"
}
