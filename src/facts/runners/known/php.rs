//! PHPUnit, and the runners that are built on it.

use super::npm;
use crate::facts::runners::descriptor::{Options, Runner, TallyLine, TaskRunner};
use crate::facts::runners::marks::after_number;
use crate::facts::runners::tally::Scope;

const EXTENSIONS: &[&str] = &["php"];

pub const PHPUNIT: Runner = Runner {
    calls: &["phpunit", "simple-phpunit", "pest", "paratest", "artisan test", "codecept run"],
    options: Options {
        valued: &[
            "-c", "-d", "--configuration", "--log-junit", "--coverage-clover", "--coverage-html",
            "--bootstrap",
        ],
        selects: &["--filter", "--group", "--testsuite"],
        excludes: &["--exclude-group", "--exclude-filter", "--exclude-testsuite"],
        idles: &["--list-tests", "--list-suites", "--list-groups"],
        ..Options::NONE
    },
    task_runners: &[TaskRunner { programs: &["composer"], ..npm::PACKAGE_MANAGER }],
    programs: &["phpunit", "pest", "paratest", "artisan", "composer"],
    extensions: EXTENSIONS,
    tallies: &[
        TallyLine::distinct("OK (", " assertion", Scope::Run),
        TallyLine::distinct("Tests:", "Assertions:", Scope::Run),
    ],
    is_tally: |_, figures| !figures.is_empty(),
    failure_list: Some(failures),
    breakages: &["FAILURES!"],
    empty_runs: &["No tests executed"],
    names_hint: Some("add `--testdox`"),
    detect: |project| project.has_tests_in(EXTENSIONS).then_some("vendor/bin/phpunit"),
    ..Runner::named("phpunit")
};

/// `1) CartTest::testRefunds`, below `There was 1 failure:`. Warnings and skips are listed in the same way.
fn failures(lines: &[&str]) -> Vec<String> {
    let mut is_in_list = false;
    let failure = |line: &&str| {
        if line.starts_with("There w") {
            is_in_list = line.contains(" failure") || line.contains(" error");
        }
        after_number(line).filter(|name| is_in_list && name.contains("::")).map(str::to_owned)
    };
    lines.iter().filter_map(failure).collect()
}
