//! Guesses how a project runs its tests, from its files.

use super::Purpose;
use crate::base::{paths, text};
use crate::facts::runners;
use crate::model::{Tree, path_kind};

/// A project with one of these files at its root is tested with that command.
const BY_MANIFEST: [(&str, &str); 9] = [
    ("Cargo.toml", "cargo test"),
    ("go.mod", "go test -v ./..."),
    ("mvnw", "./mvnw test"),
    ("pom.xml", "mvn test"),
    ("gradlew", "./gradlew test"),
    ("build.gradle", "gradle test"),
    ("build.gradle.kts", "gradle test"),
    ("Package.swift", "swift test"),
    ("mix.exs", "mix test"),
];

/// `None` if the project shows no sign of tests. The command prints test names, which `verify:` needs.
pub fn detect(tree: &dyn Tree) -> Option<String> {
    let has = |name: &str| tree.paths().iter().any(|path| path == name);
    let first_of =
        |choices: &[(&str, &'static str)]| choices.iter().find(|(file, _)| has(file)).map(|(_, then)| *then);
    if let Some(command) = package_command(tree, "") {
        return Some(command);
    }
    let script =
        ["run_tests.sh", "run-tests.sh", "test.sh", "scripts/test.sh"].into_iter().find(|name| has(name));
    let script = script.map(|name| format!("sh {name}"));
    let make = || {
        tree.text("Makefile")?.lines().any(|line| line.starts_with("test:")).then(|| "make test".to_owned())
    };
    let tests: Vec<&String> = tree.paths().iter().filter(|path| looks_like_test(path)).collect();
    let tests_in = |extension: &str| tests.iter().any(|path| paths::extension(path) == extension);
    let has_inline_tests =
        || has("Cargo.toml") && tree.paths().iter().any(|path| is_rust_with_tests(tree, path));
    if tests.is_empty() && !has_inline_tests() {
        return script.or_else(make);
    }
    let known = if let Some(command) = first_of(&BY_MANIFEST) {
        command
    } else if tests_in("py") {
        let runners = [
            ("manage.py", "python3 manage.py test -v 2"),
            ("uv.lock", "uv run pytest -v"),
            ("poetry.lock", "poetry run pytest -v"),
        ];
        let is_unittest = |path: &&String| {
            tree.text(path).is_some_and(|text| text.contains("unittest") && !text.contains("pytest"))
        };
        let mut modules = tests.iter().filter(|path| paths::file_name(path).starts_with("test"));
        match first_of(&runners) {
            Some(command) => command,
            None if !modules.all(is_unittest) || has("pytest.ini") || has("conftest.py") => {
                "python3 -m pytest -v"
            }
            None if tests.iter().any(|path| paths::is_under(path, "tests")) && !has("tests/__init__.py") => {
                "python3 -m unittest discover -s tests -v"
            }
            None => "python3 -m unittest -v",
        }
    } else if tests_in("rb") {
        if tests.iter().any(|path| path.ends_with("_spec.rb")) {
            "bundle exec rspec --format documentation"
        } else {
            "bundle exec rake test"
        }
    } else if tests_in("php") {
        "vendor/bin/phpunit"
    } else if tests_in("cs") || tests_in("fs") {
        "dotnet test"
    } else if let Some(command) = tests.iter().find_map(|test| nested_package_command(tree, test)) {
        return script.or_else(make).or(Some(command));
    } else if ["js", "mjs", "cjs"].into_iter().any(tests_in) {
        "node --test"
    } else {
        return script.or_else(make);
    };
    Some(known.to_owned())
}

/// The test script of the package in `folder`, which is empty or ends with a slash.
fn package_command(tree: &dyn Tree, folder: &str) -> Option<String> {
    let manifest: serde_json::Value =
        serde_json::from_str(&tree.text(&format!("{folder}package.json"))?).ok()?;
    // `npm init` writes a script that only prints, and people keep it.
    let script =
        manifest["scripts"]["test"].as_str().filter(|script| runners::purpose(script) != Purpose::NoOp)?;
    let names = match script
        .split(' ')
        .next()
        .filter(|_| !script.contains(['&', '|', ';']) && !script.contains("reporter"))
    {
        Some("vitest") => " --reporter=verbose",
        Some("jest") => " --verbose",
        _ => "",
    };
    let managers =
        [("pnpm-lock.yaml", "pnpm test"), ("yarn.lock", "yarn test"), ("bun.lock", "bun run test")];
    let has = |file: &str| tree.paths().iter().any(|path| path.strip_prefix(folder).unwrap_or(path) == file);
    let npm = if names.is_empty() { "npm test" } else { "npm test --" };
    let manager = managers.into_iter().find(|(file, _)| has(file)).map_or(npm, |(_, command)| command);
    Some(match folder.strip_suffix('/') {
        Some(folder) => format!("cd {} && {manager}{names}", text::shell_word(folder)),
        None => [manager, names].concat(),
    })
}

/// The test script of the nearest package below the root that holds this test.
fn nested_package_command(tree: &dyn Tree, test: &str) -> Option<String> {
    test.rmatch_indices('/').find_map(|(slash, _)| package_command(tree, &test[..=slash]))
}

fn is_rust_with_tests(tree: &dyn Tree, path: &str) -> bool {
    path.ends_with(".rs")
        && tree.text(path).is_some_and(|text| text.contains("test]") || text.contains("/// ```"))
}

pub fn looks_like_test(path: &str) -> bool {
    let stem = paths::file_name(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    let is_named = stem.starts_with("test_")
        || stem == "tests"
        || ["_test", "_spec", ".test", ".spec", "Test", "Tests"].iter().any(|suffix| stem.ends_with(suffix));
    let in_folder = path
        .rsplit('/')
        .skip(1)
        .any(|folder| matches!(folder, "test" | "tests" | "Tests" | "__tests__" | "spec"));
    (is_named || in_folder) && path_kind::is_source(path) && !path_kind::is_run_output(path)
}
