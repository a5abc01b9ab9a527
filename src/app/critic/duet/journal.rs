//! The finished model calls of a run. A resumed run starts over, and finds those answers here.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::app::critic::product::WorkProduct;
use crate::base::text;
use crate::system::files;
use crate::system::state;

/// The default keeps nothing on disk.
#[derive(Default, Serialize, Deserialize)]
pub struct Journal {
    answers: BTreeMap<String, WorkProduct>,
    /// Where it is saved, and the lock that keeps a second run out.
    #[serde(skip)]
    home: Option<(PathBuf, File)>,
    #[serde(skip)]
    pub warnings: Vec<String>,
}

impl Journal {
    pub fn open(file: &Path, resume: bool) -> Result<Journal> {
        ensure!(
            !resume || file.exists(),
            "there is no run to resume with this spec, author and critic; repeat them exactly, or drop --resume"
        );
        let lock = files::lock(&file.with_extension("lock"))?;
        let mut warnings = Vec::new();
        let saved = if resume { state::load(file, &mut warnings) } else { Journal::default() };
        let journal = Journal { home: Some((file.to_owned(), lock)), warnings, ..saved };
        state::save(file, &journal)?;
        Ok(journal)
    }

    /// The answer recorded for `step`, or else that of `call`, which is saved before it is returned.
    pub fn answer(
        &mut self,
        step: String,
        call: impl FnOnce() -> Result<WorkProduct>,
    ) -> Result<WorkProduct> {
        if let Some(answer) = self.answers.get(&step) {
            return Ok(answer.clone());
        }
        let answer = call()?;
        self.answers.insert(step, answer.clone());
        // A redacted draft is another draft, so a run with a secret resumes from before it.
        if holds_secret(&answer) && self.home.take().is_some() {
            self.warnings
                .push("an answer seems to hold a secret, so the run was saved only up to it".to_owned());
        }
        if let Some((file, _)) = &self.home
            && let Err(error) = state::save(file, self)
        {
            self.warnings.push(format!("this run cannot be resumed: {error:#}"));
        }
        Ok(answer)
    }
}

fn holds_secret(answer: &WorkProduct) -> bool {
    let rationale = answer.score_of_candidate.iter().map(|score| score.rationale.as_str());
    let items = answer.items().flat_map(|item| [item.finding.as_str(), &item.suggested_fix]);
    rationale.chain(items).chain([answer.draft(), &answer.notes]).any(|words| text::redact(words) != words)
}
