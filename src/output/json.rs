//! The JSON report.

use serde_json::{Value, json};

use crate::model::Report;

pub fn render(report: &Report) -> Value {
    json!({
        "version": 1,
        "verdict": report.verdict(),
        "findings": report.findings,
        "waived": report.waived,
        "checks": report.checks,
        "notes": report.notes,
        "new_waivers": report.new_waivers,
        "requirements": report.requirements,
        "test_runs": report.test_runs,
    })
}
