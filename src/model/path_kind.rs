//! What a path's name says about its content.

use crate::base::paths;
use crate::base::words::{holds_any, is_among};

fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rsplit_once('/').into_iter().flat_map(|(folders, _)| folders.split('/'))
}

/// Tests and what supports them.
pub fn is_test_code(path: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "test", "tests", "spec", "specs", "__tests__", "__test__", "__mocks__", "mocks", "e2e", "cypress",
        "testutil", "testutils", "test-utils", "test_utils", "testhelpers", "unittest", "unittests",
    ];
    let ends_as_test = |name: &str| {
        [
            "Test", "Tests", "TestHelpers", "TestUtils", "_test", "_tests", "-test", "-tests", "_spec",
            "_unittest",
        ]
        .iter()
        .any(|end| name.ends_with(end))
    };
    let name = paths::file_name(path);
    let stem = name.split('.').next().unwrap_or(name);
    folders(path).any(|folder| is_among(&folder.to_ascii_lowercase(), FOLDERS) || ends_as_test(folder))
        || ends_as_test(stem)
        || stem.starts_with("test_")
        || is_among(stem, &["test", "tests", "conftest", "setupTests", "testutil", "testutils", "test-utils"])
        || holds_any(name, &[".test.", ".spec.", ".cy.", ".e2e", "-spec.", ".test-d."])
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

/// Vendored, built, example or fixture code, which is not the project's own behaviour.
pub fn is_incidental(path: &str) -> bool {
    const FOREIGN: &[&str] = &[
        "vendor", "vendored", "_vendor", "third_party", "third-party", "thirdparty", "3rdparty",
        "node_modules", "pods", "bundled", "snapshots", "dist", "generated", "__generated__", "fixtures",
        "__fixtures__", "fixture", "testdata", "test_data", "__snapshots__", ".yarn",
    ];
    const INPUTS: &[&str] = &["/src/test/resources/", "/tests/data/", "/test/data/", "/db/schema.rb", "{{"];
    const SHOWN: &[&str] =
        &["examples", "_examples", "samples", "demos", "docs_src", "benches", "benchmarks"];
    // Deeper down, these are as likely to name a part of the product.
    const AT_TOP: &[&str] = &[
        "example", "sample", "demo", "doc", "docs", "bench", "benchmark", "playground", "external", "extern",
    ];
    // Below these, folders spell a package name such as `com.example`.
    let mut above_packages =
        folders(path).take_while(|folder| !is_among(folder, &["java", "kotlin", "com", "org"]));
    let name = paths::file_name(path);
    let is_bundle =
        name.ends_with(".js") && folders(path).next().is_some_and(|top| is_among(top, &["build", "out"]));
    let is_migration = name.starts_with(|first: char| first.is_ascii_digit())
        && folders(path).any(|folder| is_among(folder, &["migrations", "migrate"]));
    is_bundle
        || is_migration
        || holds_any(&format!("/{path}"), INPUTS)
        || folders(path).any(|folder| is_among(&folder.to_ascii_lowercase(), FOREIGN))
        || above_packages.any(|folder| is_among(&folder.to_ascii_lowercase(), SHOWN))
        || folders(path).next().is_some_and(|top| is_among(&top.to_ascii_lowercase(), AT_TOP))
        || holds_any(
            name,
            &[
                ".min.", ".pb.", "_pb2", ".generated.", "_generated.", ".gen.", ".g.cs", ".Designer.cs",
                ".d.ts", ".pyi", ".stories.", ".example.",
            ],
        )
}

/// Such as `rollup.config.js`. Below `src`, a name like that is more often the product's.
pub fn is_tool_config(path: &str) -> bool {
    paths::file_name(path).contains(".config.")
        && !folders(path).any(|folder| is_among(folder, &["src", "app"]))
}

fn has_folder(path: &str, names: &[&str]) -> bool {
    path.rsplit('/').skip(1).any(|folder| names.iter().any(|name| folder.eq_ignore_ascii_case(name)))
}

/// Documentation for people, which no test result depends on. Text that tests read is not prose.
pub fn is_prose(path: &str) -> bool {
    const NOTICES: [&str; 11] = [
        "readme", "license", "licence", "copying", "notice", "authors", "contributors", "changelog",
        "changes", "news", "todo",
    ];
    const TEST_DATA: [&str; 7] =
        ["fixtures", "__fixtures__", "testdata", "test_data", "snapshots", "__snapshots__", "golden"];
    let name = paths::file_name(path).to_ascii_lowercase();
    let is_notice = name.split(['.', '-']).next().is_some_and(|stem| NOTICES.contains(&stem));
    let is_text = match paths::extension(path).as_str() {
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
