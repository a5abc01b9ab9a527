//! Runs every phrase and conversation rule on its own samples, for `rules test`.

use crate::checks::conversation::Conversation;
use crate::checks::phrases::check_plain_text;
use crate::facts::prose::{self, OwnRules, SAMPLES};
use crate::model::RuleId;
use crate::model::{Check, Event, Finding, ToolCall, rules};

#[derive(Default)]
pub struct SampleReport {
    pub samples: usize,
    /// One line for each sample that a rule missed or wrongly reported.
    pub failures: Vec<String>,
}

pub fn test_samples(own: &OwnRules) -> SampleReport {
    let mut report = SampleReport::default();
    let has = |findings: Vec<Finding>, rule: &RuleId| findings.iter().any(|finding| finding.rule == *rule);
    for sample in SAMPLES {
        let fired = has(check_plain_text(sample.text, &OwnRules::default()), &sample.rule);
        report.add(sample.rule.name(), sample.text, sample.fires, fired);
    }
    for rule in rules::all().filter(|rule| rule.check == Check::Transcript) {
        for (script, fires) in [(&rule.fires, true), (&rule.passes, false)] {
            report.add(rule.id.name(), script, fires, has(play(script), &rule.id));
        }
    }
    for rule in own.iter() {
        let name = format!("{}: {}", rule.origin, rule.rule.id);
        for (texts, fires) in [(&rule.fires, true), (&rule.passes, false)] {
            for text in texts {
                report.add(&name, text, fires, prose::read(text).any(|sentence| rule.matches(&sentence)));
            }
        }
    }
    report
}

impl SampleReport {
    fn add(&mut self, rule: &str, text: &str, should_fire: bool, fired: bool) {
        self.samples += 1;
        if fired != should_fire {
            let fault = if should_fire { "misses" } else { "wrongly reports" };
            self.failures.push(format!("{rule} {fault} {text:?}"));
        }
    }
}

/// Judges a conversation in the catalogue's notation: `User: …`, `Edit: path`, `Run: command → output`, `Agent: …`.
fn play(script: &str) -> Vec<Finding> {
    let mut conversation = Conversation::default();
    for (role, text) in script.lines().filter_map(|line| line.split_once(": ")) {
        let (command, output) = text.split_once(" → ").unwrap_or((text, ""));
        let event = match role {
            "User" => Event::User { text: text.into() },
            "Edit" => {
                Event::Tool(ToolCall { name: "edit".into(), path: Some(text.into()), ..ToolCall::default() })
            }
            "Run" => Event::Tool(ToolCall {
                command: Some(command.into()),
                output: Some(output.into()),
                ..ToolCall::default()
            }),
            _ => Event::Assistant { text: text.into() },
        };
        conversation.take(&event, &OwnRules::default());
    }
    conversation.findings()
}
