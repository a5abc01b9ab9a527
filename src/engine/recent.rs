//! The latest findings of this work tree, so that `allow` can find an id that only `git commit -a` saw.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::finding::Finding;
use crate::git::Repo;
use crate::report::Report;
use crate::state;

const MOST: usize = 500;

#[derive(Default, Serialize, Deserialize)]
struct Recent {
    findings: Vec<Finding>,
}

fn file(repo: &Repo) -> PathBuf {
    repo.place.state_dir().join("findings.json")
}

pub fn findings(repo: &Repo) -> Vec<Finding> {
    state::load::<Recent>(&file(repo), &mut Vec::new()).findings
}

pub fn remember(repo: &Repo, report: &mut Report) {
    let Report { findings, notes, .. } = report;
    if findings.is_empty() {
        return;
    }
    state::update(&file(repo), notes, |recent: &mut Recent| {
        let latest = &findings[..findings.len().min(MOST)];
        recent.findings.retain(|old| latest.iter().all(|new| new.id != old.id));
        recent.findings.splice(..0, latest.iter().cloned());
        recent.findings.truncate(MOST);
    });
}
