//! The command behind the `pre-push` hook.

use std::io;
use std::io::IsTerminal;

use anyhow::Result;

use super::{Exit, ReportFlags};
use crate::engine::{self, Options};
use crate::output::Format;
use crate::system::environment;
use crate::system::git::Repo;

/// Judge the commits being pushed, as the pre-push hook does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  harsh-critic before_push </dev/null")]
pub struct Args {
    #[command(flatten)]
    report: ReportFlags,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = Repo::current()?;
    let surveys = args.report.format == Format::Github;
    let options = Options { fail_on: args.report.fail_on, surveys, ..Options::default() };
    let mut exit = Exit::Pass;
    for (tip, remote_tip) in pushed_tips()? {
        let Some(report) = engine::push::judge_branch(&repo, &tip, &remote_tip, &options)? else {
            continue;
        };
        if super::conclude(
            report,
            Some(&repo.place),
            &super::origin("before_push", &repo),
            args.report.format,
        )? == Exit::Blocked
        {
            exit = Exit::Blocked;
        }
    }
    Ok(exit)
}

/// Each local tip with the remote's. Git sends them on standard input; pre-commit and prek use variables.
fn pushed_tips() -> Result<Vec<(String, String)>> {
    let input = if io::stdin().is_terminal() { String::new() } else { io::read_to_string(io::stdin())? };
    let parse = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [.., tip, _, remote_tip] => Some((tip.to_owned(), remote_tip.to_owned())),
        _ => None,
    };
    let mut tips: Vec<_> = input.lines().filter_map(parse).collect();
    if tips.is_empty() {
        let tip = environment::variable("PRE_COMMIT_TO_REF").unwrap_or_else(|| "HEAD".to_owned());
        tips.push((
            tip,
            environment::variable("PRE_COMMIT_FROM_REF").unwrap_or_else(|| "@{upstream}".to_owned()),
        ));
    }
    Ok(tips)
}
