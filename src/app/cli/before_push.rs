//! The command behind the `pre-push` hook.

use std::io;
use std::io::IsTerminal;

use anyhow::Result;

use super::{Exit, ReportFlags};
use crate::engine::{self, Options};
use crate::output::Format;
use crate::system::git::Repo;
use crate::system::{ancestors, environment};

const UPSTREAM: &str = "@{upstream}";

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
    let tips: Vec<_> = input.lines().filter_map(parse).collect();
    if !tips.is_empty() {
        return Ok(tips);
    }
    if let Some(tip) = environment::variable("PRE_COMMIT_TO_REF") {
        return Ok(vec![(tip, environment::variable("PRE_COMMIT_FROM_REF").unwrap_or(UPSTREAM.to_owned()))]);
    }
    // There is nothing to push, or another part of the hook has read the refs. The command line serves for both.
    let named = ancestors::git("push", |given| {
        let source = |refspec: &&str| refspec.trim_start_matches('+').split(':').next().map(str::to_owned);
        let sources: Vec<String> = given.operands.iter().skip(1).filter_map(source).collect();
        let pushes_head = sources.is_empty() && !given.has(&["--tags"]);
        (!pushes_head).then(|| if given.has(&["-d", "--delete"]) { Vec::new() } else { sources })
    });
    Ok(match named.flatten() {
        Some(sources) => sources.into_iter().map(|tip| (tip.clone(), format!("{tip}{UPSTREAM}"))).collect(),
        None => vec![("HEAD".to_owned(), UPSTREAM.to_owned())],
    })
}
