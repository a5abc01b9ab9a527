//! npm and the other programs that run the scripts of a `package.json`.

use super::javascript::EXTENSIONS;
use super::task_runners;
use crate::base::text;
use crate::facts::runners::descriptor::{Operands, Runner, TaskRunner};
use crate::facts::runners::outcome::purpose;
use crate::facts::runners::test_command::Project;
use crate::facts::runners::{Invocation, Purpose};
use crate::facts::shell;
use crate::model::Tree;

pub const PACKAGE_MANAGER: TaskRunner = TaskRunner {
    operands: Operands::Script { gets_options: true },
    valued: &["-w", "-C", "-F", "--workspace", "--prefix", "--filter", "--dir", "--cwd"],
    selects: &["-w", "-F", "--workspace", "--filter"],
    ..TaskRunner::PLAIN
};

pub const NPM: Runner = Runner {
    task_runners: &[
        TaskRunner {
            programs: &["npm"],
            operands: Operands::Script { gets_options: false },
            purpose_of_task: |task| (task == "t").then_some(Purpose::Test { subset: false }),
            ..PACKAGE_MANAGER
        },
        TaskRunner { programs: &["pnpm", "yarn"], ..PACKAGE_MANAGER },
        TaskRunner { programs: &["nx"], task_options: task_runners::TASK_OPTIONS, ..task_runners::GENERAL },
        TaskRunner {
            programs: &["turbo", "lerna", "run-s", "run-p", "npm-run-all"],
            ..task_runners::GENERAL
        },
    ],
    programs: &["npm", "pnpm", "yarn", "turbo", "nx"],
    extensions: EXTENSIONS,
    go_on_hint: |lines| {
        lines.iter().any(|line| line.contains("RECURSIVE_RUN_FIRST_FAIL")).then_some("add pnpm's `--no-bail`")
    },
    breakages: &[
        "npm error Lifecycle script",
        "npm ERR! Test failed",
        "ELIFECYCLE",
        "error Command failed with exit code",
    ],
    ..Runner::named("npm")
};

/// The test script of the package in `folder`, which is empty or ends with a slash.
pub fn package_command(tree: &dyn Tree, folder: &str) -> Option<String> {
    let manifest: serde_json::Value =
        serde_json::from_str(&tree.text(&format!("{folder}package.json"))?).ok()?;
    // `npm init` writes a script that only prints, and people keep it.
    let script = manifest["scripts"]["test"].as_str().filter(|script| purpose(script) != Purpose::NoOp)?;
    // What is handed on goes to the script's last command.
    let last = shell::parse(script).pop().filter(|_| !script.contains("reporter"));
    let tool = last.and_then(|command| Invocation::of(&command).tool);
    let runner = tool.and_then(|call| super::named(call.split(' ').next()?));
    let names = runner.and_then(|runner| runner.names_flag).map_or(String::new(), |flag| format!(" {flag}"));
    let manager = match manager(tree, folder) {
        "npm" if !names.is_empty() => "npm test --".to_owned(),
        "bun" => "bun run test".to_owned(),
        manager => format!("{manager} test"),
    };
    Some(match folder.strip_suffix('/') {
        Some(folder) => format!("cd {} && {manager}{names}", text::shell_word(folder)),
        None => format!("{manager}{names}"),
    })
}

/// The program whose lock file lies in `folder` or at the root.
pub fn manager(tree: &dyn Tree, folder: &str) -> &'static str {
    const BY_LOCK_FILE: &[(&str, &str)] = &[
        ("pnpm-lock.yaml", "pnpm"),
        ("pnpm-workspace.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun"),
    ];
    let has = |file: &str| tree.paths().iter().any(|path| path.strip_prefix(folder).unwrap_or(path) == file);
    BY_LOCK_FILE.iter().find(|(file, _)| has(file)).map_or("npm", |(_, program)| program)
}

/// The test script of the nearest package below the root that holds a test.
pub fn nested_package_command(project: &Project) -> Option<String> {
    let mut folders =
        project.tests.iter().flat_map(|test| test.rmatch_indices('/').map(|(slash, _)| &test[..=slash]));
    folders.find_map(|folder| package_command(project.tree, folder))
}
