//! `go test`, and the programs that wrap it.

use crate::facts::runners::Status;
use crate::facts::runners::descriptor::{Counting, Options, Runner, TestLine};
use crate::facts::runners::marks::{Opening, status, without_duration};

pub const GO: Runner = Runner {
    calls: &["go test", "richgo test", "gotestsum", "ginkgo"],
    options: Options {
        valued: &[
            "-count", "-timeout", "-tags", "-p", "-parallel", "-coverprofile", "-covermode", "-coverpkg",
            "-ldflags", "-o", "-bench", "-shuffle", "-cpu", "--format", "-f", "--junitfile",
        ],
        selects: &["-run"],
        excludes: &["-skip"],
        narrows: &["-short"],
        idles: &["-c", "-list", "-n"],
    },
    programs: &["go", "richgo", "gotestsum", "ginkgo"],
    extensions: &["go"],
    test_lines: &[TestLine::ResultFirst(test_line)],
    counting: Counting::ByPackage,
    failure_list: Some(failures),
    names_hint: Some("add `-v`"),
    manifests: &[("go.mod", "go test -v ./...")],
    ..Runner::named("go test")
};

/// `--- PASS: TestAdds (0.00s)`
fn test_line<'a>(line: &Opening<'a>) -> Option<(Status, &'a str)> {
    if line.word != "---" || !line.next.ends_with(':') {
        return None;
    }
    Some((status(line.next)?, line.after_next))
}

/// A result from where it starts, when the test's own output did not end its line.
pub fn result_within(line: &str) -> Option<&str> {
    let start = line.rfind("--- ").filter(|_| line.ends_with("s)"))?;
    ["--- PASS: ", "--- FAIL: ", "--- SKIP: "]
        .iter()
        .any(|it| line[start..].starts_with(it))
        .then(|| &line[start..])
}

/// Each failed test behind its package, and each package that failed without one.
fn failures(lines: &[&str]) -> Vec<String> {
    let (mut failures, mut in_package) = (Vec::new(), Vec::new());
    for line in lines {
        if let Some(test) = result_within(line).unwrap_or(line).strip_prefix("--- FAIL: ") {
            in_package.push(without_duration(test));
        } else if let Some(PackageEnd::Failed) = package_end(line) {
            let package = line.split_ascii_whitespace().nth(1).unwrap_or_default();
            failures.extend(in_package.is_empty().then(|| package.to_owned()));
            failures.extend(in_package.drain(..).map(|test| format!("{package}.{test}")));
        }
    }
    failures
}

/// The text inside an event of `go test -json`.
pub fn event_text(line: &str) -> Option<String> {
    let event: serde_json::Value =
        line.starts_with("{\"Time\":").then(|| serde_json::from_str(line).ok())??;
    Some(event.get("Output")?.as_str()?.to_owned())
}

/// Go prints no tally, only how each package ended.
#[derive(Clone, Copy)]
pub enum PackageEnd {
    /// `ok  pkg 0.1s`
    Passed,
    /// `FAIL pkg [build failed]`
    Failed,
    /// `? pkg [no test files]`
    Empty,
    /// `FAIL` alone, which names no package.
    SomeFailed,
}

pub fn package_end(line: &str) -> Option<PackageEnd> {
    let mut words = line.split_ascii_whitespace();
    let word = words.next().filter(|word| matches!(*word, "ok" | "FAIL" | "?"))?;
    let is_result = |end: &str| {
        end.starts_with(['[', '('])
            || end == "coverage:"
            || end.strip_suffix('s').is_some_and(|time| time.parse::<f32>().is_ok())
    };
    let Some(package) = words.next() else { return (word == "FAIL").then_some(PackageEnd::SomeFailed) };
    let is_name = package.parse::<u32>().is_err() && !package.starts_with(['[', '-', '|']);
    let is_package =
        is_name && !package.contains(".test.") && words.next().map_or(line.contains('\t'), is_result);
    is_package.then(|| match word {
        "FAIL" => PackageEnd::Failed,
        "ok" if !line.contains("[no test") => PackageEnd::Passed,
        _ => PackageEnd::Empty,
    })
}
