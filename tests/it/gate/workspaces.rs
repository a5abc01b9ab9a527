//! The test commands that `init` writes, and what `doctor` says of them.

use super::*;

/// Each suite that `init` writes for these files, as `command: paths`.
fn suites(files: &[(&str, &str)]) -> Vec<String> {
    let scratch = Scratch::repo();
    files.iter().for_each(|(path, text)| scratch.write(path, text));
    scratch.commit_all();
    scratch.run(&["init"]).exits(0);
    scratch.git(&["add", "-A"]);
    scratch.commit(&[]).clean();
    let config: toml::Value = toml::from_str(&scratch.read(CONFIG)).unwrap();
    let describe = |suite: &toml::Value| {
        let paths = suite["paths"].as_array().unwrap().iter().map(|path| path.as_str().unwrap());
        format!("{}: {}", suite["command"].as_str().unwrap(), Vec::from_iter(paths).join(" "))
    };
    let default =
        config["evidence"].get("default_command").map(|command| command.as_str().unwrap().to_owned());
    let suites = config["evidence"].get("suites").into_iter().flat_map(|list| list.as_array().unwrap());
    suites.map(describe).chain(default).collect()
}

#[test]
fn a_package_counts_its_local_dependencies_in_npm_and_pnpm() {
    let packages = [
        ("packages/util/package.json", r#"{"name": "util"}"#),
        (
            "packages/core/package.json",
            r#"{"name": "core", "dependencies": {"util": "*"}, "scripts": {"test": "cross-env A=1 jest"}}"#,
        ),
        ("packages/core/a.test.js", ""),
        (
            "packages/web/package.json",
            r#"{"devDependencies": {"core": "*"}, "scripts": {"test": "tsc && vitest run"}}"#,
        ),
        ("packages/web/a.test.js", ""),
    ];
    let npm = suites(&[&packages[..], &[("package.json", r#"{"workspaces": ["packages/*"]}"#)]].concat());
    assert_eq!(
        npm,
        [
            "cd packages/core && npm test -- --verbose --reporters=default: packages/core/** packages/util/** /package.json",
            "cd packages/web && npm test -- --reporter=verbose: packages/web/** packages/core/** packages/util/** /package.json",
            "npm test --workspaces --if-present",
        ]
    );
    let root = [
        ("pnpm-workspace.yaml", "packages:\n  - 'packages/**'\n  - '!packages/core'\n"),
        ("package.json", r#"{"scripts": {"pretest": "pnpm -r build"}}"#),
    ];
    assert_eq!(
        suites(&[&packages[3..], &root].concat()),
        [
            "pnpm run pretest && cd packages/web && pnpm test --reporter=verbose: packages/web/** /package.json /pnpm-workspace.yaml",
            "pnpm run pretest && pnpm -r --no-bail test"
        ]
    );
}

#[test]
fn cargo_go_and_uv_workspaces_get_suites() {
    let cargo = [
        (
            "Cargo.toml",
            "[package]\nname = 'app'\n[workspace]\nmembers = ['crates/macros']\n[dependencies]\nbase = { package = 'core', path = 'crates/core' }",
        ),
        ("src/main.rs", "#[test] fn a() {}"),
        ("crates/core/Cargo.toml", "[package]\nname = 'core'"),
        ("crates/core/src/lib.rs", "#[test] fn a() {}"),
        ("crates/macros/Cargo.toml", "[package]\nname = 'macros'"),
    ];
    assert_eq!(
        suites(&cargo),
        [
            "cargo test -p app --no-fail-fast: src/** crates/core/** /Cargo.toml",
            "cargo test -p core --no-fail-fast: crates/core/** /Cargo.toml",
            "cargo test --workspace --no-fail-fast"
        ]
    );
    let go = [
        ("go.work", "go 1.22\nuse (\n\t./api // The server.\n\t./lib\n)\n"),
        ("api/go.mod", "module example.com/api\n"),
        ("api/a_test.go", "package api\nimport \"example.com/lib/cart\"\n"),
        ("lib/go.mod", "module example.com/lib\n"),
        ("tools/test_gen.py", "import pytest\n"),
    ];
    assert_eq!(suites(&go), ["cd api && go test -v ./...: api/** lib/** /go.work", "python3 -m pytest -v"]);
    let uv = [
        ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['libs/*']"),
        ("libs/a/pyproject.toml", "[project]\nname = 'shop_core'"),
        ("libs/b/pyproject.toml", "[project]\nname = 'web'\ndependencies = ['Shop-Core[all]>=1']"),
        ("libs/b/tests/test_b.py", ""),
    ];
    assert_eq!(suites(&uv), ["uv run --all-packages pytest -v libs/b: libs/b/** libs/a/** /pyproject.toml"]);
}

#[test]
#[cfg(unix)]
fn a_suite_may_be_run_by_any_of_its_names_and_outdated_suites_are_pointed_out() {
    let mut scratch = Scratch::repo();
    scratch.write_script(
        "../tools/npm",
        &format!("echo \"$*\" >> {}; {PASSING}", scratch.beside("runs").display()),
    );
    let path = scratch.sh("echo $PATH").stdout;
    scratch.set_env("PATH", &format!("{}:{}", scratch.beside("tools").display(), path.trim()));
    let package = |name: &str, needs: &str| {
        let manifest = format!(
            r#"{{"name": "@x/{name}", "scripts": {{"test": "node --test"}}, "dependencies": {{{needs}}}}}"#
        );
        scratch.write(&format!("libs/{name}/package.json"), manifest);
        scratch.write(&format!("libs/{name}/a.test.js"), "");
    };
    scratch
        .write("package.json", r#"{"workspaces": ["libs/*"], "scripts": {"test": "npm test --workspaces"}}"#);
    package("a", "");
    package("b", "");
    scratch.run(&["init"]).exits(0);
    scratch.commit_all();
    for (number, (command, covers)) in [
        ("npm test", true),
        ("npm test -w @x/a", true),
        ("npm test --workspace=./libs/a", true),
        ("npm test -w @x/b", false),
        ("npm run test:lint -w @x/a", false),
    ]
    .into_iter()
    .enumerate()
    {
        scratch.stage("libs/a/index.js", format!("export const n = {number}"));
        scratch.run(&["qa", "--", command]);
        assert_eq!(scratch.gate(&[]).findings().is_empty(), covers, "{command}");
    }

    // A package without a suite needs the whole, which makes the other suites needless.
    package("b", r#""@x/a": "*""#);
    package("c", "");
    scratch.write("../runs", "");
    scratch
        .run(&["qa"])
        .exits(0)
        .says("depends on `libs/a/**`")
        .says("no suite runs `cd libs/c && npm test`");
    assert_eq!(scratch.read("../runs"), "test\n");
}

#[test]
#[cfg(unix)]
fn init_finds_a_plain_virtual_environment_and_doctor_checks_that_it_starts() {
    let scratch = Scratch::repo();
    scratch.write("test_cart.py", "import pytest\n");
    scratch.write(".gitignore", ".venv\n");
    scratch.write_script(".venv/bin/python", "echo \"$1\" >> ../calls; test -e .venv/pytest");
    scratch.run(&["init"]).exits(0).says("`.venv/bin/python -m pytest -v`");
    scratch.run(&["doctor"]).exits(1).says("cannot import pytest");
    scratch.write(".venv/pytest", "");
    scratch.run(&["doctor"]).exits(0).says("can start");
    assert_eq!(scratch.read("../calls"), "-c\n-c\n", "no test is run");
}

#[test]
#[cfg(unix)]
fn doctor_names_what_keeps_a_command_from_starting() {
    let mut scratch = project();
    scratch.write_script("../tools/npm", "");
    scratch.write("plain.sh", "");
    scratch.write("package.json", r#"{"scripts": {"test": "vitest run"}}"#);
    let path = scratch.sh("echo $PATH").stdout;
    scratch.set_env("PATH", &format!("{}:{}", scratch.beside("tools").display(), path.trim()));
    let doctor = |command: &str| {
        scratch.configure(&format!("[evidence]\ndefault_command = '{command}'\n"));
        scratch.run(&["doctor"])
    };
    for (command, cause) in [
        ("no-such-runner -v", "`no-such-runner` is not found"),
        ("cd web && sh run_tests.sh", "there is no folder web"),
        ("sh gone.sh", "there is no file gone.sh"),
        ("./plain.sh", "is not executable"),
        ("npm run test:all", "has no script `test:all`"),
        ("npm test", "`vitest` is not found"),
    ] {
        doctor(command).exits(1).says(cause);
    }
    scratch.write_script("node_modules/.bin/vitest", "");
    for command in [
        "npm test",
        "A=1 sh run_tests.sh | tail",
        "sh run_tests.sh && ./built/tests",
        ". ./env.sh && nowhere",
    ] {
        doctor(command).exits(0);
    }
}
