//! Tells the agent, once, to write several demands down before it loses one.

use std::collections::HashSet;

use super::commit::uses_gate;
use super::session::Session;
use crate::base::globs::fixed_folder;
use crate::facts::agents::Decision;
use crate::facts::lock;
use crate::facts::prose::tasks;
use crate::model::{Check, own_files};
use crate::output::feedback;
use crate::system::files;

impl Session<'_> {
    pub fn advise_on(&mut self, prompt: &str) -> Decision {
        let is_gated = self.place.as_ref().is_some_and(|place| !self.is_global || uses_gate(place));
        let demands = if is_gated && self.policy.config.runs(Check::Lock) {
            tasks::several_demands(prompt)
        } else {
            Vec::new()
        };
        if demands.is_empty()
            || self.is_written_down(prompt, &demands)
            || !self.memory.said.first_time("advice", "lock")
        {
            return Decision::Allow;
        }
        self.memory.turn.has_advice_pending = !self.hook.caller.hooks.adds_context_to_prompt;
        if self.memory.turn.has_advice_pending { Decision::Allow } else { advice() }
    }

    pub fn or_pending_advice(&mut self, decision: Decision) -> Decision {
        let turn = &mut self.memory.turn;
        match decision {
            Decision::Allow if std::mem::take(&mut turn.has_advice_pending) && !turn.is_drafting_lock => {
                advice()
            }
            decision => decision,
        }
    }

    /// Whether the prompt points at a lock, or a lock has most of its demands in some words.
    fn is_written_down(&self, prompt: &str, demands: &[String]) -> bool {
        let patterns = &self.policy.config.lock.files;
        let mut names =
            patterns.iter().flat_map(|it| [fixed_folder(it), it.rsplit('/').next().unwrap_or(it)]);
        if prompt.contains("requirements-lock") || names.any(|name| name.len() > 5 && prompt.contains(name)) {
            return true;
        }
        let locks = files::matching(&self.root, patterns)
            .unwrap_or_default()
            .into_iter()
            .chain([own_files::LOCK.to_owned()]);
        let read = |path: String| {
            lock::task_lists::read(&path, &files::read_text(&self.root.join(&path)).ok()??).ok()
        };
        let items: Vec<HashSet<String>> =
            locks.filter_map(read).flat_map(|it| it.items).map(|item| words(&item.text)).collect();
        let is_held = |demand: &&String| {
            let own = words(demand);
            items.iter().any(|item| item.intersection(&own).count() * 2 >= item.len().min(own.len()).max(1))
        };
        demands.iter().filter(is_held).count() * 2 >= demands.len()
    }
}

/// Those that are long enough to tell one demand from another.
fn words(text: &str) -> HashSet<String> {
    lock::wording(text).split(' ').filter(|word| word.len() > 3).map(str::to_owned).collect()
}

fn advice() -> Decision {
    Decision::Warn(feedback::line(&format!(
        "The request has several demands. So that none is lost, write each into {} as `- [ ] [MUST] …`, and tick it \
         when it works. Add `(verify: test_name)` where a test proves it. This is advice, and is given once.",
        own_files::LOCK
    )))
}
