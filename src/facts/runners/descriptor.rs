//! The form in which a runner is described. The descriptions are in `known`.

use super::figures::Figures;
use super::marks::Opening;
use super::tally::{Scope, Tally};
use super::test_command::Project;
use super::{Purpose, Status, known};
use crate::facts::shell::Arguments;

type Words = &'static [&'static str];

/// A test runner, or a program that runs tests among other tasks. All but the name is optional.
pub struct Runner {
    /// Evidence records it, so a released name is frozen.
    pub name: &'static str,

    /// Each way to call it: the program, then any subcommands. The first that fits wins.
    pub calls: Words,
    pub options: Options,
    pub task_runners: &'static [TaskRunner],
    /// The programs that test only files with these `extensions`.
    pub programs: Words,
    pub extensions: Words,

    pub tallies: &'static [TallyLine],
    /// Whether a line that fits one of its `tallies` is really about tests.
    pub is_tally: fn(&str, &Figures) -> bool,
    pub own_tally: Option<OwnTally>,
    /// It gives the total on a line beside the passes, which would then count twice.
    pub repeats_total: bool,
    /// Its group tallies count the tests of a class. Other runners' count files.
    pub groups_count_tests: bool,
    /// It gives failures on a line apart from the passes, which a filter can drop.
    pub has_failures_apart: bool,
    /// Its counts mean a pass only together with this word.
    pub success_word: Option<&'static str>,

    pub test_lines: &'static [TestLine],
    pub counting: Counting,
    /// What a test prints may come between its name and its result.
    pub may_be_noisy: bool,
    /// Finds the tests that passed in a whole output, where no single line tells.
    pub passed_names: Option<fn(&str) -> Vec<String>>,

    /// Reads the report of failures that it prints at any verbosity, from the trimmed lines of its output.
    pub failure_list: Option<ReadFailures>,
    /// How the lines start with which it reports a failure that is no test's.
    pub faults: Words,
    /// Tells a person how to make it go on, if these lines show that it stopped at a failure.
    pub go_on_hint: fn(&[&str]) -> Option<&'static str>,

    /// How the lines start with which it says that it failed.
    pub breakages: Words,
    /// For such a line that its start does not give away.
    pub is_breakage: Option<fn(&str) -> bool>,
    /// How the lines start with which it says that it had nothing to run.
    pub empty_runs: Words,

    /// Tells a person how to make it print the names of the tests that pass.
    pub names_hint: Option<&'static str>,
    /// What `init` adds to that end, where a package's test script ends by calling the runner.
    pub names_flag: Option<&'static str>,
    /// A part of a command line, and where such a command writes reports without being asked.
    pub reports: &'static [(&'static str, &'static str)],

    /// A file at a project's root, and the command that tests such a project.
    pub manifests: &'static [(&'static str, &'static str)],
    /// The command for a project that has tests, and no runner's manifest.
    pub detect: fn(&Project) -> Option<&'static str>,
    /// Whether a project without test files has tests inside its sources.
    pub has_inline_tests: fn(&Project) -> bool,
}

impl Runner {
    pub const fn named(name: &'static str) -> Runner {
        Runner {
            name,
            calls: &[],
            options: Options::NONE,
            task_runners: &[],
            programs: &[],
            extensions: &[],
            tallies: &[],
            is_tally: |_, figures| figures.has_results(),
            own_tally: None,
            repeats_total: false,
            groups_count_tests: false,
            has_failures_apart: false,
            success_word: None,
            test_lines: &[],
            counting: Counting::Failures,
            may_be_noisy: false,
            passed_names: None,
            failure_list: None,
            faults: &[],
            go_on_hint: |_| None,
            breakages: &[],
            is_breakage: None,
            empty_runs: &[],
            names_hint: None,
            names_flag: None,
            reports: &[],
            manifests: &[],
            detect: |_| None,
            has_inline_tests: |_| false,
        }
    }
}

pub struct Options {
    /// Options that take a value, besides those below.
    pub valued: Words,
    /// Options whose value picks some of the tests.
    pub selects: Words,
    /// Options whose value leaves some of the tests out.
    pub excludes: Words,
    /// Switches that pick some of the tests.
    pub narrows: Words,
    /// Switches with which it runs no test.
    pub idles: Words,
}

impl Options {
    pub const NONE: Options = Options { valued: &[], selects: &[], excludes: &[], narrows: &[], idles: &[] };
}

/// Programs that run tasks by name.
pub struct TaskRunner {
    pub programs: Words,
    pub operands: Operands,
    /// Options that take a value, besides `task_options`.
    pub valued: Words,
    /// Options whose value names tasks.
    pub task_options: Words,
    /// Options that pick some of the tests.
    pub selects: Words,
    /// Options that leave some of the tests out.
    pub excludes: Words,
    /// Switches with which it runs nothing.
    pub idles: Words,
    pub skips_tests: fn(&Arguments) -> bool,
    /// What a task is for, where its name would mislead.
    pub purpose_of_task: fn(&str) -> Option<Purpose>,
    /// What it does when no task is named.
    pub default_purpose: Purpose,
    /// The runner behind a task is not known, so what is handed on is read as the commonest one's options.
    pub forwards_to: &'static Options,
}

impl TaskRunner {
    pub const PLAIN: TaskRunner = TaskRunner {
        programs: &[],
        operands: Operands::Tasks,
        valued: &[],
        task_options: &[],
        selects: &[],
        excludes: &[],
        idles: &[],
        skips_tests: |_| false,
        purpose_of_task: |_| None,
        default_purpose: Purpose::Unknown,
        forwards_to: &known::jest::OPTIONS,
    };
}

#[derive(Clone, Copy)]
pub enum Operands {
    /// Each is a task.
    Tasks,
    /// The first is a script, which gets the words after it.
    Script { gets_options: bool },
}

/// A line that counts tests. One grammar reads the figures, so this only tells whose line it is.
pub struct TallyLine {
    pub wording: Wording,
    pub scope: Scope,
    start: &'static str,
    part: &'static str,
    end: &'static str,
}

/// How surely a tally's wording gives its runner away. The surest lines are tried first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wording {
    Distinct,
    /// A word that other runners' distinct lines hold too.
    Common,
    /// What nearly any tally may hold.
    Vague,
}

impl TallyLine {
    pub const fn distinct(start: &'static str, part: &'static str, scope: Scope) -> TallyLine {
        TallyLine { wording: Wording::Distinct, scope, start, part, end: "" }
    }

    pub const fn holding(part: &'static str, scope: Scope) -> TallyLine {
        TallyLine { wording: Wording::Common, scope, start: "", part, end: "" }
    }

    pub const fn ending(end: &'static str, scope: Scope) -> TallyLine {
        TallyLine { wording: Wording::Common, scope, start: "", part: "", end }
    }

    pub const fn vague(part: &'static str, scope: Scope) -> TallyLine {
        TallyLine { wording: Wording::Vague, scope, start: "", part, end: "" }
    }

    pub fn fits(&self, line: &str) -> bool {
        line.starts_with(self.start) && line.ends_with(self.end) && line.contains(self.part)
    }
}

/// A tally that the grammar cannot read. A line that it claims is no other runner's tally.
#[derive(Clone, Copy)]
pub struct OwnTally {
    pub claims: fn(&str) -> bool,
    pub read: fn(&str) -> Option<Tally>,
}

/// A test's result and its name.
pub type TestResult<'a> = (Status, &'a str);

pub type ReadOpening = for<'a> fn(&Opening<'a>) -> Option<TestResult<'a>>;
pub type ReadFailures = fn(&[&str]) -> Vec<String>;
pub type ReadName = fn(&str) -> Option<&str>;
pub type ReadLine = fn(&str) -> Option<TestResult<'_>>;

/// A line about one test. The forms are tried in this order.
#[derive(Clone, Copy)]
pub enum TestLine {
    /// The result comes before the name.
    ResultFirst(ReadOpening),
    /// `NAME ... RESULT`. The function is given what comes before the dots.
    Dotted(ReadName),
    /// The result comes after the name. A line that one runner claims is offered to no other.
    ResultLast { claims: fn(&str) -> bool, read: ReadLine },
}

/// What lines about single tests count for, where no tally follows them.
#[derive(Clone, Copy)]
pub enum Counting {
    /// Passes without a tally belong to a run that may have failed later.
    Failures,
    /// The runner prints no tally when all is well.
    All,
    /// They add up to the package that a later line closes.
    ByPackage,
    /// Those that are not indented are held against TAP's plan.
    ByPlan,
    Nothing,
}
