//! SARIF 2.1.0, for code-scanning services.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::base::path_text;
use crate::model::RuleId;
use crate::model::{Finding, Report, Tier, own_files};

pub fn render(report: &Report) -> Value {
    let waived = report.waived.iter().map(|used| (&used.finding, Some(&used.reason)));
    let all: Vec<_> = report.findings.iter().map(|finding| (finding, None)).chain(waived).collect();
    let rule_ids: BTreeSet<&str> = all.iter().map(|(finding, _)| finding.rule.name()).collect();
    let mut log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "harsh-critic",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rule_ids.into_iter().map(rule).collect::<Vec<_>>(),
            }},
            "results": all.into_iter().map(|(finding, waiver)| result(report, finding, waiver)).collect::<Vec<_>>(),
        }],
    });
    if report.is_trial {
        log["runs"][0]["properties"] = json!({"trial": true});
    }
    log
}

fn level(tier: Tier) -> &'static str {
    match tier {
        Tier::Extreme => "error",
        Tier::High => "warning",
        Tier::Medium => "note",
    }
}

fn rule(id: &str) -> Value {
    let Some(rule) = RuleId::from(id).built_in() else { return json!({"id": id}) };
    json!({
        "id": id,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.explanation},
        "help": {"text": rule.remedy},
        "defaultConfiguration": {"level": level(rule.tier)},
    })
}

fn result(report: &Report, finding: &Finding, waiver: Option<&String>) -> Value {
    // Code scanning refuses a result without a location, and the policy is the nearest thing to one.
    let path = finding.path.as_deref().unwrap_or(own_files::CONFIG);
    let text = [&finding.message, &finding.evidence, &finding.fix].map(String::as_str);
    let text = text.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
    // GitHub fails a check on an error, and takes no notice of suppressions.
    let tier = match waiver {
        Some(_) => Tier::Medium,
        None if report.is_trial => finding.tier.min(Tier::High),
        None => finding.tier,
    };
    let mut result = json!({
        "ruleId": finding.rule,
        "level": level(tier),
        // In SARIF, square brackets make links.
        "message": {"text": text.replace('[', "\\[").replace(']', "\\]")},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(path)},
            "region": {"startLine": finding.line.unwrap_or(1).max(1)},
        }}],
        "partialFingerprints": {"harshCritic/v1": finding.id},
    });
    if let Some(reason) = waiver {
        result["suppressions"] = json!([{"kind": "external", "justification": reason}]);
    }
    result
}

fn uri(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path_text::to_bytes(path).into_iter().map(encode).collect()
}
