//! Maven, Gradle and sbt.

use crate::base::words::is_among;
use crate::facts::runners::descriptor::{Counting, Runner, TallyLine, TaskRunner, TestLine};
use crate::facts::runners::marks::status;
use crate::facts::runners::tally::Scope;
use crate::facts::runners::{Purpose, Status};
use crate::facts::shell::Arguments;

const EXTENSIONS: &[&str] = &["java", "kt", "scala", "groovy"];

/// The options of Maven and Gradle, pooled.
const BUILD_TOOL: TaskRunner = TaskRunner {
    selects: &["-Dtest", "-Dgroups", "-pl", "--projects", "--tests"],
    excludes: &["-DexcludedGroups", "-DskipITs"],
    skips_tests,
    ..TaskRunner::PLAIN
};

/// Options that take a value in Gradle, sbt or xcodebuild.
pub const VALUED: &[&str] =
    &["-p", "-x", "--exclude-task", "--tests", "-scheme", "-destination", "-project", "-workspace"];

pub const MAVEN: Runner = Runner {
    task_runners: &[TaskRunner {
        programs: &["mvn", "mvnw"],
        valued: &["-f", "-P", "-T", "-s", "-pl", "--file", "--projects", "--settings"],
        purpose_of_task: |goal| {
            is_among(goal, &["package", "verify", "install", "deploy"])
                .then_some(Purpose::Test { subset: false })
        },
        ..BUILD_TOOL
    }],
    programs: &["mvn", "mvnw"],
    extensions: EXTENSIONS,
    tallies: &[
        TallyLine::distinct("Tests run:", "Time elapsed", Scope::Group),
        TallyLine::distinct("Tests run:", "", Scope::Run),
    ],
    groups_count_tests: true,
    test_lines: &[TestLine::ResultLast {
        claims: |line| line.contains(" Time elapsed: ") && !line.starts_with("Tests run"),
        read: maven_line,
    }],
    breakages: &["BUILD FAILURE"],
    empty_runs: &["No tests to run", "Tests are skipped"],
    names_hint: Some("add `-Dsurefire.reportFormat=plain -Dsurefire.useFile=false`"),
    reports: &[("mvn", "**/target/*-reports/TEST-*.xml")],
    manifests: &[("mvnw", "./mvnw test"), ("pom.xml", "mvn test")],
    ..Runner::named("maven")
};

pub const GRADLE: Runner = Runner {
    task_runners: &[TaskRunner {
        programs: &["gradle", "gradlew"],
        valued: VALUED,
        purpose_of_task: |task| {
            is_among(task, &["build", "check"]).then_some(Purpose::Test { subset: false })
        },
        ..BUILD_TOOL
    }],
    programs: &["gradle", "gradlew"],
    extensions: EXTENSIONS,
    tallies: &[TallyLine::distinct("", " completed, ", Scope::Run)],
    test_lines: &[TestLine::ResultLast { claims: |line| line.ends_with("ED"), read: gradle_line }],
    counting: Counting::All,
    breakages: &["BUILD FAILED"],
    names_hint: Some("set `testLogging { events(\"passed\") }` on the test task"),
    reports: &[("gradle", "**/build/test-results/**/*.xml")],
    manifests: &[
        ("gradlew", "./gradlew test"),
        ("build.gradle", "gradle test"),
        ("build.gradle.kts", "gradle test"),
    ],
    ..Runner::named("gradle")
};

pub const SBT: Runner = Runner {
    task_runners: &[TaskRunner { programs: &["sbt"], valued: VALUED, ..TaskRunner::PLAIN }],
    programs: &["sbt"],
    extensions: EXTENSIONS,
    tallies: &[TallyLine::distinct("Tests: succeeded", "", Scope::Run)],
    ..Runner::named("sbt")
};

fn skips_tests(arguments: &Arguments) -> bool {
    const SKIPS: &[&str] = &["-DskipTests", "-Dmaven.test.skip", "-Dmaven.test.skip.exec", "--dry-run"];
    arguments.options.iter().any(|(name, value)| is_among(name, SKIPS) && *value != Some("false"))
        || arguments.values(&["-x", "--exclude-task"]).any(|task| task.rsplit(':').next() == Some("test"))
}

/// `shop.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!`
fn maven_line(line: &str) -> Option<(Status, &str)> {
    let (name, time) = line.split_once(" Time elapsed: ")?;
    let result = time
        .split_once("<<< ")
        .map_or(Status::Passed, |(_, why)| status(why.trim_end_matches('!')).unwrap_or(Status::Failed));
    Some((result, name.trim_end_matches([' ', '-'])))
}

/// `CartTest > adds() PASSED`
fn gradle_line(line: &str) -> Option<(Status, &str)> {
    let (name, result) = line.rsplit_once(' ')?;
    (name.contains(" > ") && !name.starts_with('>')).then_some((status(result)?, name))
}

/// Gradle prints no counts when all is well, so its other lines have to tell.
#[derive(Clone, Copy)]
pub enum GradleProgress {
    TestTaskRan,
    TestTaskIdled,
    OtherTask,
    Succeeded,
}

pub fn gradle_progress(line: &str) -> Option<GradleProgress> {
    let Some(task) = line.strip_prefix("> Task :").or(line.strip_prefix(':')) else {
        return line.starts_with("BUILD SUCCESSFUL").then_some(GradleProgress::Succeeded);
    };
    let (task, state) = task.split_once(' ').unwrap_or((task, ""));
    let name = task.trim_end_matches(':').rsplit(':').next().unwrap_or(task);
    let is_test = name.starts_with("test") || name.ends_with("Test");
    Some(match state {
        _ if !is_test || name.ends_with("Classes") || name.starts_with("compile") => {
            GradleProgress::OtherTask
        }
        "NO-SOURCE" | "SKIPPED" => GradleProgress::TestTaskIdled,
        _ => GradleProgress::TestTaskRan,
    })
}
