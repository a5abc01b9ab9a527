//! GitHub Actions's annotations.

use super::terminal;
use crate::base::text::printable;
use crate::model::{Finding, Report, Tier};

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
