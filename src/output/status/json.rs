//! The page as JSON, version 1.

use serde_json::{Value, json};

use crate::model::Report;
use crate::model::report::Requirement;
use crate::model::survey::{Ignored, NotChecked, TestRun};
use crate::output::json;

pub fn render(report: &Report) -> Value {
    let (survey, mut gate) = (&report.survey, json::report(report));
    let heading = survey.heading.as_ref();
    let asked = report.requirements.iter().map(|it| requirement(it, true));
    json!({
        "version": 1,
        "verdict": report.verdict(),
        "trial": gate["trial"].take(),
        "branch": heading.map(|it| &it.branch),
        "base": heading.map(|it| &it.base),
        "commits": heading.map(|it| it.commits),
        "files_changed": heading.map(|it| it.files),
        "files_uncommitted": heading.map(|it| it.uncommitted_files),
        "asked": Vec::from_iter(asked.chain(report.wishes.iter().map(|it| requirement(it, false)))),
        "tested": {
            "state": survey.coverage.name(),
            "paths": survey.coverage.paths(),
            "runs": Vec::from_iter(survey.runs.iter().map(run)),
            "prove": gate["prove"].take(),
        },
        "worth_reading": {
            "findings": gate["findings"].take(),
            "waived": gate["waived"].take(),
            "new_waivers": gate["new_waivers"].take(),
            "facts": Vec::from_iter(survey.facts.iter().map(json::fact)),
            "ignored_warnings": Vec::from_iter(survey.ignored.iter().map(ignored)),
        },
        "not_checked": Vec::from_iter(survey.not_checked.iter().map(|NotChecked { what, why }| json!({"what": what, "why": why}))),
        "notes": report.notes,
    })
}

fn requirement(
    Requirement { path, line, text, standing, proof, tests }: &Requirement,
    is_required: bool,
) -> Value {
    json!({
        "path": path,
        "line": line,
        "text": text,
        "required": is_required,
        "state": standing.name(),
        "tests": tests,
        "proof": proof,
    })
}

fn run(TestRun { command, result, passed, failed, skipped, failed_tests, at }: &TestRun) -> Value {
    json!({
        "command": command,
        "result": result,
        "passed": passed,
        "failed": failed,
        "skipped": skipped,
        "failed_tests": failed_tests,
        "finished_at": at,
    })
}

fn ignored(Ignored { finding, at }: &Ignored) -> Value {
    let mut fields = json::finding(finding);
    fields["at"] = json!(at);
    fields
}
