//! The `improve` command.

use anyhow::{Context, Result};

use super::log::Filter;
use super::{Exit, Listing, say};
use crate::app::improve::{self, Project, Proposals};
use crate::engine::Policy;
use crate::facts::log_history::History;
use crate::model::own_files;
use crate::output;
use crate::output::{err, out};
use crate::system::environment;
use crate::system::files;
use crate::system::git::Place;

/// Propose prohibitions and lines for AGENTS.md, from what keeps going wrong here
#[derive(clap::Args)]
#[command(after_help = "Examples:
  harsh-critic improve --since 30d
  harsh-critic improve --write")]
pub struct Args {
    #[command(flatten)]
    filter: Filter,
    /// Make the proposed changes
    #[arg(long)]
    write: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
}

pub fn run(args: Args) -> Result<Exit> {
    let folder = environment::current_folder()?;
    let place = Place::find(&folder);
    let root = place.as_ref().map_or(&folder, |place| &place.root);
    // Other repositories teach nothing here. The original log's lines name none.
    let here = place.as_ref().map(Place::name).filter(|_| args.filter.repo.is_none());
    let mut history = History::default();
    args.filter.scan(|line| {
        if here.is_none() || line.repository.is_none() || line.repository == here {
            history.add(line);
        }
        true
    })?;
    let policy = Policy::draft(root)?;
    let name = own_files::INSTRUCTIONS;
    let instructions =
        &output::noting(|notes| files::read_handwritten(&root.join(name), name, notes))?.unwrap_or_default();
    let proposals = improve::propose(
        &history,
        &Project { config: &policy.config, own_rules: &policy.own_rules()?, instructions },
    );
    if args.format == Listing::Json {
        out(format!("{:#}", serde_json::json!({"version": 1, "proposals": proposals})));
    } else {
        say(describe(&proposals));
    }
    if proposals.changes_nothing() {
        err("Nothing recurs often enough to propose a change.");
    } else if args.write {
        place.as_ref().context("--write needs a repository; go to your project")?;
        err(format!(
            "Wrote {}. Read the changes, then commit them.",
            improve::apply(root, &proposals)?.join(", ")
        ));
    } else {
        err("Nothing was changed. `harsh-critic improve --write` makes these changes.");
    }
    Ok(Exit::Pass)
}

fn describe(proposals: &Proposals) -> Vec<String> {
    let prohibitions =
        [("forbid_commands", &proposals.forbid_commands), ("forbid_paths", &proposals.forbid_paths)];
    let prohibitions = prohibitions
        .iter()
        .flat_map(|(key, added)| added.iter().map(move |entry| format!("agent.{key} += {entry:?}")));
    let noisy = proposals
        .mostly_waived
        .iter()
        .map(|noisy| format!("{}: {} of {} findings were waived", noisy.rule, noisy.waived, noisy.findings));
    let sections: [(String, Vec<String>); 3] = [
        (format!("Prohibitions for {}:", own_files::CONFIG), prohibitions.collect()),
        (
            format!("Lines for {}:", own_files::INSTRUCTIONS),
            proposals.instructions.iter().map(|line| format!("- {line}")).collect(),
        ),
        (
            "Mostly waived; consider a lower tier under [rules], or an `ignore` pattern:".to_owned(),
            noisy.collect(),
        ),
    ];
    let filled = sections.into_iter().filter(|(_, lines)| !lines.is_empty());
    filled
        .flat_map(|(title, lines)| {
            [title]
                .into_iter()
                .chain(lines.into_iter().map(|line| format!("  {line}")))
                .chain([String::new()])
        })
        .collect()
}
