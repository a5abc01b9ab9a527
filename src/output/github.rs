//! GitHub Actions: annotations on standard output, and a job summary.

use super::terminal;
use crate::base::text::printable;
use crate::model::{Finding, Report, Tier};

/// GitHub drops a summary over 1 MiB.
const MOST_ROWS: usize = 300;

pub fn annotations(report: &Report) -> String {
    let mut lines: Vec<String> = report.findings.iter().map(|finding| annotation(report, finding)).collect();
    let waivers = terminal::waivers(report);
    lines.extend(
        waivers.iter().map(|line| format!("::warning title=harsh-critic waiver::{}", escape_data(line))),
    );
    lines.push(terminal::conclusion(report));
    lines.join("\n")
}

fn annotation(report: &Report, finding: &Finding) -> String {
    let level = match finding.tier {
        _ if report.is_blocking(finding) => "error",
        Tier::Medium => "notice",
        _ => "warning",
    };
    let mut properties = Vec::new();
    properties.extend(finding.path.iter().map(|path| format!("file={}", escape_property(path))));
    properties.extend(finding.line.map(|line| format!("line={line}")));
    let title = format!("{} {} [{}]", finding.tier.name(), finding.rule, finding.id);
    properties.push(format!("title={}", escape_property(&title)));
    let body =
        [&finding.message, &finding.evidence, &finding.fix].into_iter().filter(|part| !part.is_empty());
    let body: Vec<_> = body.map(|part| escape_data(part)).collect();
    format!("::{level} {}::{}", properties.join(","), body.join("%0A"))
}

fn escape_data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}

pub fn job_summary(report: &Report) -> String {
    let new_waivers =
        report.new_waivers.iter().map(|new| [new.rule.name(), &new.id, &new.reason].map(str::to_owned));
    let requirements = report
        .requirements
        .iter()
        .map(|item| [if item.done { "✅" } else { "❌" }.to_owned(), item.text.clone(), item.proof.clone()]);
    let findings = report.findings.iter().map(|finding| {
        let Finding { rule, id, message, evidence, fix, .. } = finding;
        let place = finding.location().unwrap_or_default();
        [
            finding.tier.name().to_owned(),
            rule.to_string(),
            place,
            format!("{message} {evidence}"),
            fix.clone(),
            id.clone(),
        ]
    });
    let waived = report.waived.iter().map(|used| {
        [used.finding.rule.name(), &used.finding.id, &used.finding.message, &used.reason].map(str::to_owned)
    });
    let skipped =
        report.checks.iter().filter_map(|check| Some([check.name.name().to_owned(), check.skipped.clone()?]));
    [
        format!("## harsh-critic: {}\n\n", report.verdict()),
        table("⚠️ Waivers added by this branch", ["Rule", "Id", "Reason"], new_waivers),
        table("Requirements", ["Done", "Requirement", "Proof"], requirements),
        table("Test run", ["Result"], report.test_runs.iter().map(|run| [run.clone()])),
        table("Findings", ["Tier", "Rule", "Where", "What", "Fix", "Id"], findings),
        table("Waivers used", ["Rule", "Id", "Finding", "Reason"], waived),
        table("Checks skipped", ["Check", "Why"], skipped),
    ]
    .concat()
}

fn table<const N: usize>(title: &str, header: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let rows: Vec<_> =
        rows.map(|row| format!("| {} |\n", row.map(|cell| escape_markdown(&cell)).join(" | "))).collect();
    if rows.is_empty() {
        return String::new();
    }
    let cut = if rows.len() > MOST_ROWS {
        format!("\n{} more rows are left out.\n", rows.len() - MOST_ROWS)
    } else {
        String::new()
    };
    let rows = rows[..rows.len().min(MOST_ROWS)].concat();
    format!("### {title}\n\n| {} |\n|{}\n{rows}{cut}\n", header.join(" | "), "---|".repeat(N))
}

fn escape_markdown(text: &str) -> String {
    let mut escaped = String::new();
    let mut previous = ' ';
    for c in printable(text).chars() {
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            // Inside a word an underscore cannot open emphasis, and test names stay readable.
            '_' if previous.is_alphanumeric() => escaped.push(c),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
        previous = c;
    }
    escaped
}
