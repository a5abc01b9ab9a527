//! What a path's name says about its content. Questions that differ stand side by side, over shared lists.

use super::own_files;
use crate::base::paths;
use crate::base::words::{holds_any, is_among};

const TEST_FOLDERS: &[&str] =
    &["test", "tests", "spec", "specs", "__tests__", "__test__", "e2e", "cypress", "unittest", "unittests"];
/// Folders, and stems of files, that serve tests and hold none.
const TEST_SUPPORT_FOLDERS: &[&str] =
    &["__mocks__", "mocks", "testutil", "testutils", "test-utils", "test_utils", "testhelpers"];
const TEST_SUPPORT_STEMS: &[&str] = &["conftest", "setupTests", "testutil", "testutils", "test-utils"];
const TEST_ENDINGS: &[&str] = &[
    "Test", "Tests", "TestHelpers", "TestUtils", "_test", "_tests", "-test", "-tests", "_spec", "_unittest",
];
const TEST_INFIXES: &[&str] = &[".test.", ".spec.", ".cy.", ".e2e", "-spec.", ".test-d."];
pub const FIXTURE_FOLDERS: &[&str] =
    &["fixtures", "__fixtures__", "fixture", "testdata", "test_data", "snapshots", "__snapshots__", "golden"];
pub const VENDORED_FOLDERS: &[&str] = &[
    "vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "3rdparty", "node_modules",
    "pods", "bundled", ".yarn",
];
const TOOL_FOLDERS: &[&str] =
    &[".git", ".github", ".claude", ".cursor", ".codex", ".gemini", ".vscode", ".harsh-critic"];
/// The folders in which the tools that keep task lists put them.
const TRACKER_FOLDERS: &[&str] = &["tasks", "scripts", "ralph", ".ralph", "docs", "sprint-artifacts"];
const PICTURES: &[&str] =
    &["png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico", "pdf", "mp4", "webm", "drawio"];

/// Where agents find standing instructions, from the project's root.
pub const INSTRUCTION_FILES: &[&str] = &[
    "AGENTS.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
    ".claude/CLAUDE.md",
    ".github/copilot-instructions.md",
    ".cursorrules",
    ".windsurfrules",
    ".claude/rules/**/*.md",
    ".cursor/rules/**/*.mdc",
    ".windsurf/rules/**/*.md",
    ".clinerules/**/*.md",
    ".github/instructions/**/*.md",
];

/// One of [`INSTRUCTION_FILES`], at any depth.
pub fn is_instructions(path: &str) -> bool {
    let path = format!("/{}", path.to_lowercase());
    INSTRUCTION_FILES.iter().any(|pattern| match pattern.split_once("**") {
        Some((folder, _)) => path.contains(folder),
        None => paths::file_name(&path).eq_ignore_ascii_case(paths::file_name(pattern)),
    }) || path.ends_with("/.clinerules")
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit_once('/').into_iter().flat_map(|(folders, _)| folders.split('/'))
}

fn has_folder(path: &str, names: &[&str]) -> bool {
    folders(path).any(|folder| names.iter().any(|name| folder.eq_ignore_ascii_case(name)))
}

fn stem(path: &str) -> &str {
    paths::file_name(path).split('.').next().unwrap_or_default()
}

fn ends_as_test(name: &str) -> bool {
    TEST_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// Named as runners expect a file of tests to be, wherever it lies.
pub fn is_named_as_test(path: &str) -> bool {
    let stem = stem(path);
    ends_as_test(stem)
        || stem.starts_with("test_")
        || is_among(stem, &["test", "tests"])
        || holds_any(paths::file_name(path), TEST_INFIXES)
        || path.contains("__tests__/")
}

fn is_in_test_folder(path: &str) -> bool {
    has_folder(path, TEST_FOLDERS) || folders(path).any(ends_as_test)
}

/// Serves tests, and holds none itself.
pub fn is_test_support(path: &str) -> bool {
    is_among(stem(path), TEST_SUPPORT_STEMS)
        || (has_folder(path, TEST_SUPPORT_FOLDERS) && !is_named_as_test(path))
}

/// Tests and what supports them.
pub fn is_test_code(path: &str) -> bool {
    is_named_as_test(path) || is_in_test_folder(path) || is_test_support(path)
}

/// A source file in which the project's own tests may be.
pub fn may_hold_tests(path: &str) -> bool {
    is_test_code(path)
        && is_source(path)
        && !is_test_support(path)
        && !is_incidental(path)
        && !is_run_output(path)
}

/// Data that tests read.
pub fn is_fixture(path: &str) -> bool {
    has_folder(path, FIXTURE_FOLDERS)
        || holds_any(&format!("/{path}"), &["/src/test/resources/", "/tests/data/", "/test/data/"])
}

/// Output that a test recorded, and compares with.
pub fn is_snapshot(path: &str) -> bool {
    const EXTENSIONS: &[&str] = &["snap", "ambr", "golden", "snapshot", "expected", "approved"];
    let name = paths::file_name(path);
    let is_named_as_output =
        is_among(&paths::extension(path), &["stdout", "stderr"]) || name.contains("expected");
    is_among(&paths::extension(path), EXTENSIONS)
        || holds_any(name, &[".approved.", ".verified.", ".golden.", ".snap."])
        || folders(path).any(|it| {
            is_among(it, &["__snapshots__", "__image_snapshots__", "golden", "goldens"])
                || it.ends_with("-snapshots")
        })
        || (!is_source(path)
            && (has_folder(path, &["snapshots"]) || (is_named_as_output && is_for_tests(path))))
}

/// Someone else's code, copied in.
pub fn is_vendored(path: &str) -> bool {
    has_folder(path, VENDORED_FOLDERS)
}

/// Written by a program, as far as the name tells.
fn is_built(path: &str) -> bool {
    const INFIXES: &[&str] = &[
        ".min.", ".pb.", "_pb2", ".generated.", "_generated.", ".gen.", ".g.cs", ".Designer.cs", ".d.ts",
        ".pyi",
    ];
    let name = paths::file_name(path);
    let is_bundle =
        name.ends_with(".js") && folders(path).next().is_some_and(|top| is_among(top, &["build", "out"]));
    let is_migration = name.starts_with(|first: char| first.is_ascii_digit())
        && folders(path).any(|folder| is_among(folder, &["migrations", "migrate"]));
    is_bundle
        || is_migration
        || holds_any(name, INFIXES)
        || has_folder(path, &["dist", "generated", "__generated__"])
        || format!("/{path}").contains("/db/schema.rb")
}

/// An example, a benchmark or a template.
fn is_for_show(path: &str) -> bool {
    const FOLDERS: &[&str] =
        &["examples", "_examples", "samples", "demos", "docs_src", "benches", "benchmarks"];
    // Deeper down, these are as likely to name a part of the product.
    const AT_TOP: &[&str] = &[
        "example", "sample", "demo", "doc", "docs", "bench", "benchmark", "playground", "external", "extern",
    ];
    // Below these, folders spell a package name such as `com.example`.
    let mut above_packages =
        folders(path).take_while(|folder| !is_among(folder, &["java", "kotlin", "com", "org"]));
    above_packages.any(|folder| is_among(&folder.to_ascii_lowercase(), FOLDERS))
        || folders(path).next().is_some_and(|top| is_among(&top.to_ascii_lowercase(), AT_TOP))
        || holds_any(paths::file_name(path), &[".stories.", ".example."])
        || path.contains("{{")
        || (has_folder(path, &["generators"]) && has_folder(path, &["templates"]))
}

/// In a copy that a tool or a person put aside, such as `src.backup.0412/`.
pub fn is_backup(path: &str) -> bool {
    folders(path)
        .any(|folder| folder.split('.').skip(1).any(|part| is_among(part, &["backup", "bak", "orig"])))
}

/// Vendored, built, example or fixture code, which is not the project's own behaviour.
pub fn is_incidental(path: &str) -> bool {
    is_vendored(path) || is_fixture(path) || is_built(path) || is_for_show(path)
}

/// In a folder, or with a suffix, that says that its tests are not to run.
pub fn is_shelved(path: &str) -> bool {
    let says_so = |name: &str| {
        is_among(
            name.trim_matches(['_', '.']),
            &["disabled", "skipped", "quarantine", "quarantined", "attic"],
        )
    };
    let mut suffixes = paths::file_name(path).split('.').skip(1);
    folders(path).any(says_so)
        || suffixes.any(|suffix| says_so(suffix) || is_among(suffix, &["skip", "bak", "old", "off"]))
}

/// Such as `rollup.config.js`. Below `src`, a name like that is more often the product's.
pub fn is_tool_config(path: &str) -> bool {
    paths::file_name(path).contains(".config.")
        && !folders(path).any(|folder| is_among(folder, &["src", "app"]))
}

/// Documentation for people, which no test result depends on. Text that tests read is not prose.
pub fn is_prose(path: &str) -> bool {
    const NOTICES: [&str; 11] = [
        "readme", "license", "licence", "copying", "notice", "authors", "contributors", "changelog",
        "changes", "news", "todo",
    ];
    let name = paths::file_name(path).to_ascii_lowercase();
    let is_notice = name.split(['.', '-']).next().is_some_and(|stem| NOTICES.contains(&stem));
    let is_text = match paths::extension(path).as_str() {
        "md" | "markdown" | "rst" | "adoc" | "asciidoc" | "org" | "textile" => true,
        "mdx" => has_folder(path, &["docs", "doc"]),
        "txt" => {
            is_notice || name == "notes.txt" || (has_folder(path, &["docs", "doc"]) && !is_build_input(path))
        }
        "" => is_notice,
        _ => false,
    };
    is_text && !is_fixture(path)
}

/// Prose, and the gate's own files.
pub fn is_paperwork(path: &str) -> bool {
    [own_files::LOCK, own_files::EVIDENCE, ".gitignore"].contains(&path)
        || paths::is_under(path, own_files::POLICY)
        || is_prose(path)
}

/// No test result depends on it, so changing it outdates no run.
pub fn is_inert(path: &str) -> bool {
    // Deeper down, `prd.json` may as well hold the settings for production.
    let is_tracker = || is_task_list(path) && folders(path).all(|folder| is_among(folder, TRACKER_FOLDERS));
    let is_for_people =
        || is_docs_picture(path) || is_for_host_or_editor(path) || is_in_tracker_folder(path) || is_tracker();
    is_paperwork(path) || (!is_source(path) && !is_for_tests(path) && is_for_people())
}

fn is_for_tests(path: &str) -> bool {
    is_fixture(path) || is_in_test_folder(path)
}

fn is_docs_picture(path: &str) -> bool {
    let is_docs = |top: &str| {
        is_among(&top.to_ascii_lowercase(), &["docs", "doc", "documentation", "screenshots", ".github"])
    };
    is_among(&paths::extension(path), PICTURES)
        && folders(path).take_while(|folder| *folder != "src").any(is_docs)
}

/// Code owners, CI files, and the settings of editors, hook managers and agents.
fn is_for_host_or_editor(path: &str) -> bool {
    const NAMES: &[&str] = &[
        "CODEOWNERS", ".gitlab-ci.yml", ".travis.yml", "azure-pipelines.yml", "bitbucket-pipelines.yml",
        "Jenkinsfile", "renovate.json", ".mailmap", ".gitignore",
    ];
    const FOLDERS: &[&str] = &[".gitlab", ".circleci", ".buildkite", ".gitea", ".forgejo", ".woodpecker"];
    is_among(paths::file_name(path), NAMES)
        || is_hook_setting(path)
        || folders(path).next().is_some_and(|top| is_among(top, FOLDERS) || is_among(top, TOOL_FOLDERS))
}

/// A hook manager's file, or a hook in a hidden folder. Elsewhere a hook may be the project's product.
fn is_hook_setting(path: &str) -> bool {
    let name = paths::file_name(path);
    let stem = name.trim_start_matches('.').split('.').next().unwrap_or_default();
    is_among(stem, &["pre-commit-config", "prek", "lefthook", "simple-git-hooks"])
        || (is_among(name, &["pre-commit", "commit-msg", "pre-push"])
            && folders(path).any(|it| it.starts_with('.')))
}

/// Tests hardly ever depend on it. That is too little to vouch for a run, and enough not to accuse an agent.
pub fn is_likely_inert(path: &str) -> bool {
    const EXTENSIONS: &[&str] =
        &["patch", "diff", "bak", "out", "mdc", "gitignore", "gitattributes", "editorconfig", "example"];
    let extension = paths::extension(path);
    let is_loose_note = extension == "txt" && !path.contains('/') && !is_build_input(path);
    let is_loose = is_task_list(path)
        || is_in_tracker_folder(path)
        || is_among(&extension, EXTENSIONS)
        || is_among(&extension, PICTURES);
    is_inert(path)
        || is_run_output(path)
        || path.ends_with(own_files::EVIDENCE)
        || path.split('/').any(|part| is_among(part, TOOL_FOLDERS))
        || is_loose_note
        || (is_loose && !is_for_tests(path))
}

/// Where spec-driven tools tick off their tasks.
pub fn is_task_list(path: &str) -> bool {
    const NAMES: &[&str] = &[
        "sprint-status.yaml", "prd.json", "feature_list.json", "tasks.json", "progress.txt",
        "claude-progress.txt",
    ];
    is_among(paths::file_name(path), NAMES)
}

fn is_in_tracker_folder(path: &str) -> bool {
    has_folder(path, &[".beads", ".taskmaster", ".planning", "_bmad-output"])
}

fn is_build_input(text_file: &str) -> bool {
    let name = paths::file_name(text_file).to_ascii_lowercase();
    name.contains("requirements") || name == "cmakelists.txt"
}

/// A file that `lock.files` may name as a lock, even when its pattern names a whole folder.
pub fn is_checklist(path: &str) -> bool {
    matches!(paths::extension(path).as_str(), "md" | "markdown" | "mdx" | "txt" | "")
}

/// A program's source, in any common language, whether or not the gate can parse it.
pub fn is_source(path: &str) -> bool {
    const EXTENSIONS: &[&str] = &[
        "py", "pyi", "pyx", "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "rs",
        "go", "java", "kt", "kts", "rb", "rake", "cs", "fs", "vb", "c", "h", "cc", "cpp", "cxx", "hh", "hpp",
        "hxx", "m", "mm", "php", "swift", "scala", "groovy", "clj", "cljs", "ex", "exs", "erl", "hs", "ml",
        "lua", "pl", "pm", "r", "jl", "dart", "zig", "nim", "cr", "elm", "sol", "sh", "bash", "zsh", "ps1",
        "sql",
    ];
    is_among(&paths::extension(path), EXTENSIONS)
}

/// What a build or a test run leaves behind: caches, reports, logs and resolved dependency lists.
pub fn is_run_output(path: &str) -> bool {
    const FOLDERS: [&str; 16] = [
        "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".venv",
        ".gradle", ".cache", ".nyc_output", "node_modules", "htmlcov", "test-results", "surefire-reports",
        "lcov-report",
    ];
    const DEPENDENCY_LISTS: [&str; 6] =
        ["Cargo.lock", "package-lock.json", "uv.lock", "go.sum", "Gemfile.lock", "Package.resolved"];
    let name = paths::file_name(path);
    let extension = paths::extension(path);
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
