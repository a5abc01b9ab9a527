//! pytest and unittest, and the task runners that usually call them.

use super::task_runners;
use crate::base::paths;
use crate::facts::runners::descriptor::{Options, Runner, TallyLine, TaskRunner, TestLine};
use crate::facts::runners::marks::{Opening, first_word, status};
use crate::facts::runners::purpose::of_name;
use crate::facts::runners::tally::Scope;
use crate::facts::runners::test_command::Project;
use crate::facts::runners::{Purpose, Status};

const EXTENSIONS: &[&str] = &["py"];

const PYTEST_OPTIONS: Options = Options {
    valued: &[
        "-c", "-p", "-o", "-n", "-W", "-r", "--tb", "--maxfail", "--cov", "--cov-report", "--cov-config",
        "--cov-fail-under", "--junitxml", "--junit-xml", "--rootdir", "--durations", "--timeout", "--color",
        "--basetemp", "--dist", "--log-level", "--reruns", "--ds", "--import-mode", "--numprocesses",
        "--splits", "--group",
    ],
    selects: &["-k", "-m"],
    excludes: &["--ignore", "--ignore-glob", "--deselect"],
    narrows: &["--lf", "--last-failed"],
    idles: &[
        "--collect-only", "--co", "--collectonly", "--fixtures", "--markers", "--setup-plan", "--setup-only",
    ],
};

pub const PYTEST: Runner = Runner {
    calls: &["pytest", "py.test", "pytest-3"],
    options: PYTEST_OPTIONS,
    programs: &["pytest", "py.test"],
    extensions: EXTENSIONS,
    tallies: &[TallyLine::vague(" in ", Scope::Run)],
    is_tally: |line, figures| figures.has_results() || is_idle_pytest(line),
    test_lines: &[
        TestLine::ResultFirst(summary_line),
        TestLine::ResultLast { claims: |line| line.contains(".py::"), read: verbose_line },
    ],
    may_be_noisy: true,
    failure_list: Some(pytest_failures),
    faults: &["FAIL Required test coverage"],
    go_on_hint: |lines| {
        let stop = lines.iter().find(|line| line.starts_with("!!!"))?;
        Some(if stop.contains("during collection") {
            "add `--continue-on-collection-errors`"
        } else {
            "drop `-x` and `--maxfail`"
        })
    },
    breakages: &["FAIL Required test coverage"],
    empty_runs: &["no tests ran", "no tests collected"],
    names_hint: Some("add `-v` (and drop `-q`), or add `-rA`"),
    detect: pytest_or_unittest,
    ..Runner::named("pytest")
};

pub const UNITTEST: Runner = Runner {
    calls: &[
        "unittest discover", "unittest", "nose2", "nosetests", "manage.py test", "django test",
        "django-admin test",
    ],
    options: Options {
        valued: &["-s", "-t", "-p", "--settings", "--parallel", "--verbosity"],
        selects: &["-k", "--tag"],
        excludes: &["--exclude-tag"],
        ..Options::NONE
    },
    programs: &["unittest", "nose2", "nosetests", "manage.py", "django"],
    extensions: EXTENSIONS,
    tallies: &[
        TallyLine::distinct("Ran ", " in ", Scope::Run),
        TallyLine::distinct("OK (", "=", Scope::Figure),
        TallyLine::distinct("FAILED (", "=", Scope::Figure),
    ],
    is_tally: |_, figures| !figures.is_empty(),
    success_word: Some("OK"),
    test_lines: &[TestLine::Dotted(|name| Some(name))],
    may_be_noisy: true,
    failure_list: Some(unittest_failures),
    names_hint: Some("add `-v`"),
    ..Runner::named("unittest")
};

const NOX: TaskRunner = TaskRunner {
    programs: &["nox"],
    valued: &["-c", "-f", "-p", "-P", "--python"],
    task_options: task_runners::TASK_OPTIONS,
    default_purpose: Purpose::Test { subset: false },
    forwards_to: &PYTEST_OPTIONS,
    ..TaskRunner::PLAIN
};

pub const TOX: Runner = Runner {
    task_runners: &[
        TaskRunner { programs: &["tox"], purpose_of_task: purpose_of_environment, ..NOX },
        NOX,
        TaskRunner { programs: &["hatch", "poe"], forwards_to: &PYTEST_OPTIONS, ..task_runners::GENERAL },
    ],
    programs: &["tox", "nox", "hatch", "poe"],
    extensions: EXTENSIONS,
    ..Runner::named("tox")
};

/// An environment of tox such as `py312` runs the tests.
fn purpose_of_environment(name: &str) -> Option<Purpose> {
    (name.starts_with("py") && of_name(name) == Purpose::Unknown).then_some(Purpose::Test { subset: false })
}

/// pytest's last line when no test ran.
fn is_idle_pytest(line: &str) -> bool {
    line.trim_end_matches([' ', '=']).ends_with('s')
        && [" error", " deselected", " collected", " warning"].iter().any(|word| line.contains(word))
        && !line.ends_with("files")
}

/// `FAILED tests/a.py::test_b - assert 1 == 2`
fn summary_line<'a>(line: &Opening<'a>) -> Option<(Status, &'a str)> {
    let status = line.status?;
    let is_broken_file = line.next.ends_with(".py") && line.word == "ERROR" && line.after_next.is_empty();
    (line.next.contains(".py::") || is_broken_file).then_some((status, line.rest.split(" - ").next()?))
}

/// `tests/a.py::test_b PASSED [ 50%]`
fn verbose_line(line: &str) -> Option<(Status, &str)> {
    let result =
        |(at, _)| Some((status(first_word(&line[at..]).0).filter(|_| at + 3 < line.len())?, &line[..at]));
    line.rmatch_indices(' ').filter(|(at, _)| line[at + 1..].starts_with(char::is_uppercase)).find_map(result)
}

/// The lines of pytest's short summary, without their causes.
fn pytest_failures(lines: &[&str]) -> Vec<String> {
    let mut is_in_summary = false;
    let failure = |line: &&str| {
        if line.starts_with("==") {
            is_in_summary = line.contains("short test summary info");
        }
        let (word, rest) = first_word(line);
        let is_failure = is_in_summary && (matches!(word, "FAILED" | "ERROR") || word.starts_with("SUBFAIL"));
        rest.split(" - ").next().filter(|_| is_failure).map(str::to_owned)
    };
    lines.iter().filter_map(failure).collect()
}

/// `FAIL: test_b (pkg.Case.test_b)`, below a rule.
fn unittest_failures(lines: &[&str]) -> Vec<String> {
    let failure = |pair: &[&str]| {
        let (word, name) = pair[1].split_once(": ").filter(|_| pair[0].starts_with("====="))?;
        matches!(word, "FAIL" | "ERROR" | "UNEXPECTED SUCCESS").then(|| name.to_owned())
    };
    lines.windows(2).filter_map(failure).collect()
}

/// unittest prints the result beside the docstring, a line below the name.
pub fn is_unittest_name(line: &str) -> bool {
    line.starts_with("test") && line.ends_with(')')
}

/// A plain virtual environment is active only in the shell of whoever activated it.
pub fn in_own_environment(command: &str, project: &Project) -> String {
    const INTERPRETERS: &[&str] = &[".venv/bin/python", "venv/bin/python", r".venv\Scripts\python.exe"];
    let interpreter = INTERPRETERS.iter().find(|file| (project.has_on_disk)(file));
    match interpreter.zip(command.strip_prefix("python3 ")) {
        Some((interpreter, rest)) => format!("{interpreter} {rest}"),
        None => command.to_owned(),
    }
}

fn pytest_or_unittest(project: &Project) -> Option<&'static str> {
    const BY_FILE: &[(&str, &str)] = &[
        ("manage.py", "python3 manage.py test -v 2"),
        ("uv.lock", "uv run pytest -v"),
        ("poetry.lock", "poetry run pytest -v"),
    ];
    if !project.has_tests_in(EXTENSIONS) {
        return None;
    }
    let is_unittest = |path: &&String| {
        project.tree.text(path).is_some_and(|text| text.contains("unittest") && !text.contains("pytest"))
    };
    let mut modules = project.tests.iter().filter(|path| paths::file_name(path).starts_with("test"));
    let has_tests_folder = || project.tests.iter().any(|path| paths::is_under(path, "tests"));
    Some(match project.command_by_file(BY_FILE) {
        Some(command) => command,
        None if !modules.all(is_unittest) || project.has("pytest.ini") || project.has("conftest.py") => {
            "python3 -m pytest -v"
        }
        None if has_tests_folder() && !project.has("tests/__init__.py") => {
            "python3 -m unittest discover -s tests -v"
        }
        None => "python3 -m unittest -v",
    })
}
