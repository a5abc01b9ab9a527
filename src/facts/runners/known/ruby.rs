//! RSpec and Minitest.

use super::task_runners;
use crate::facts::runners::descriptor::{Options, Runner, TallyLine, TaskRunner, TestLine};
use crate::facts::runners::marks::{after_number, status};
use crate::facts::runners::names::Headings;
use crate::facts::runners::tally::Scope;
use crate::facts::runners::{Purpose, Status, lines};

const EXTENSIONS: &[&str] = &["rb"];

const OPTIONS: Options = Options {
    valued: &["-f", "-r", "-o", "-I", "--format", "--require", "--out", "--seed", "--order"],
    selects: &["-e", "-t", "-n", "--example", "--tag", "--name", "--pattern"],
    excludes: &["--exclude-pattern", "--exclude"],
    narrows: &["--only-failures", "--next-failure"],
    idles: &["--dry-run", "--init"],
};

pub const RSPEC: Runner = Runner {
    calls: &["rspec", "cucumber"],
    options: OPTIONS,
    programs: &["rspec", "cucumber"],
    extensions: EXTENSIONS,
    tallies: &[TallyLine::holding(" example", Scope::Run)],
    passed_names: Some(rspec_names),
    failure_list: Some(|lines| {
        let reruns = lines.iter().filter_map(|line| line.strip_prefix("rspec ")?.split_once(" # "));
        reruns.map(|(_, title)| title.to_owned()).collect()
    }),
    names_hint: Some("add `--format documentation`"),
    detect: |project| {
        let has_specs = project.tests.iter().any(|path| path.ends_with("_spec.rb"));
        has_specs.then_some("bundle exec rspec --format documentation")
    },
    ..Runner::named("rspec")
};

pub const MINITEST: Runner = Runner {
    calls: &["rails test"],
    options: OPTIONS,
    task_runners: &[TaskRunner {
        programs: &["rake"],
        default_purpose: Purpose::Test { subset: false },
        ..task_runners::GENERAL
    }],
    programs: &["rake", "rails"],
    extensions: EXTENSIONS,
    tallies: &[TallyLine::holding(" assertions, ", Scope::Run)],
    test_lines: &[TestLine::ResultLast {
        claims: |line| line.rsplit_once(' ').is_some_and(|(name, _)| name.ends_with(" s =")),
        read: minitest_line,
    }],
    failure_list: Some(minitest_failures),
    names_hint: Some("add `-v`"),
    detect: |project| project.has_tests_in(EXTENSIONS).then_some("bundle exec rake test"),
    ..Runner::named("minitest")
};

/// `CartTest#test_adds = 0.00 s = .`
fn minitest_line(line: &str) -> Option<(Status, &str)> {
    let (name, result) = line.rsplit_once(' ')?;
    Some((status(result)?, name.split(" = ").next()?))
}

/// `CartTest#test_refunds [cart_test.rb:5]:`, below `1) Failure:` or `Error:`.
fn minitest_failures(lines: &[&str]) -> Vec<String> {
    let failure = |pair: &[&str]| {
        let is_heading = matches!(after_number(pair[0]).unwrap_or(pair[0]), "Failure:" | "Error:");
        pair[1].split(" [").next().filter(|_| is_heading).map(|name| name.trim_end_matches(':').to_owned())
    };
    lines.windows(2).filter_map(failure).collect()
}

/// RSpec's documentation format marks only what did not pass, so the leaves of its outline passed.
fn rspec_names(output: &str) -> Vec<String> {
    let is_end = |line: &str| {
        matches!(line, "Failures:") || line.starts_with("Pending:") || line.starts_with("Finished in ")
    };
    let shown: Vec<_> = output.lines().map(lines::shown).take_while(|line| !is_end(line)).collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut headings, mut names) = (Headings::default(), Vec::new());
    for pair in shown.windows(2) {
        let (depth, title) = (indent(&pair[0]), pair[0].trim());
        if indent(&pair[1]) > depth {
            headings.note(title, depth);
        } else if depth > 0 && !title.contains("(FAILED - ") && !title.contains("(PENDING: ") {
            names.push(headings.qualify(title, depth));
        }
    }
    names
}
