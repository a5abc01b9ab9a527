//! The `rules` command.

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Exit, say};
use crate::base::text::{self, count};
use crate::checks::samples::test_samples;
use crate::engine::Policy;
use crate::facts::prose::OwnRules;
use crate::model::{Rule, rules};
use crate::output::json;
use crate::output::out;
use crate::system::environment;
use crate::system::git::Place;

/// List, explain or test the rules
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic rules list
  harsh-critic rules explain test-deleted
  harsh-critic rules test")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[arg(long, value_enum, default_value_t, global = true)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Every rule, with its tier
    #[command(after_help = "Example:\n  harsh-critic rules list --format json")]
    List,
    /// What a rule reports, why, and the way out
    #[command(after_help = "Example:\n  harsh-critic rules explain evidence-stale")]
    Explain { id: String },
    /// Run the samples of every phrase and conversation rule, your own included
    #[command(after_help = "Example:\n  harsh-critic rules test")]
    Test,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Markdown,
}

pub fn run(args: Args) -> Result<Exit> {
    let folder = environment::current_folder()?;
    let place = Place::find(&folder);
    let own = Policy::draft_rules(place.as_ref().map_or(&folder, |place| &place.root))?;
    let all: Vec<&Rule> = rules::all().map(|rule| rule as &Rule).chain(own.catalogue()).collect();
    let shown = match (args.action.unwrap_or(Action::List), args.format) {
        (Action::Test, format) => return Ok(test(&own, format)),
        (Action::List, Format::Text) => all
            .iter()
            .map(|rule| format!("{:<26} {:<8} {}\n", rule.id, rule.tier.name(), rule.summary))
            .collect(),
        (Action::List, Format::Json) => format!("{:#}", Value::from_iter(all.into_iter().map(json::rule))),
        (Action::List, Format::Markdown) => manual_page(&all),
        (Action::Explain { id }, format) => {
            let rule = all.iter().find(|rule| rule.id.name() == id).with_context(|| {
                let nearest = text::nearest(&id, all.iter().map(|rule| rule.id.name())).unwrap_or_default();
                format!("there is no rule `{id}`. Did you mean `{nearest}`?")
            })?;
            match format {
                Format::Json => format!("{:#}", json::rule(rule)),
                Format::Text => explanation(rule),
                Format::Markdown => format!("## {}", explanation(rule)),
            }
        }
    };
    say(shown.lines().map(str::to_owned));
    Ok(Exit::Pass)
}

fn test(own: &OwnRules, format: Format) -> Exit {
    let report = test_samples(own);
    if let Format::Json = format {
        out(serde_json::json!({"version": 1, "samples": report.samples, "failures": report.failures})
            .to_string());
    } else {
        say(report.failures.iter().cloned());
        out(format!("{}, {} wrong", count(report.samples, "sample"), report.failures.len()));
    }
    if report.failures.is_empty() { Exit::Pass } else { Exit::Blocked }
}

/// "HIGH", or "EXTREME down to HIGH" where doubt lowers a finding.
fn tiers(rule: &Rule) -> String {
    let (highest, lowest) = (rule.tier.name(), rule.lowest_tier.name());
    if highest == lowest { highest.to_owned() } else { format!("{highest} down to {lowest}") }
}

/// Reads as plain text and as Markdown.
fn explanation(rule: &Rule) -> String {
    let sample = |title: &str, text: &str| match text {
        "" => String::new(),
        _ => format!(
            "\n{title}:\n\n{}",
            text.lines().map(|line| format!("    {line}").trim_end().to_owned() + "\n").collect::<String>()
        ),
    };
    let Rule { id, summary, explanation, remedy, fires, passes, .. } = rule;
    let (tier, check) = (tiers(rule), rule.check.name());
    format!(
        "{id}\n\n{tier}, in the {check} check. {summary}\n\n{explanation}\n\nRemedy: {remedy}\n{}{}",
        sample("Fires on", fires),
        sample("Passes", passes)
    )
}

fn manual_page(all: &[&Rule]) -> String {
    let rows: String = all
        .iter()
        .map(|rule @ Rule { id, summary, .. }| format!("| [`{id}`](#{id}) | {} | {summary} |\n", tiers(rule)))
        .collect();
    let sections: String = all.iter().map(|rule| format!("\n## {}", explanation(rule))).collect();
    format!(
        "# Rules\n\nGenerated from `rules/` by `harsh-critic rules list --format markdown`. Where a rule has several tiers, doubt\n\
         lowers a finding. [The config](configuration.md) can set one tier for all of them.\n\n| Rule | Tier | Reports |\n|---|---|---|\n{rows}{sections}"
    )
}
