//! Shows that the copy is what ran.

use anyhow::Result;

use super::bench::Haste;
use super::experiments::{CHANGE, Experimenter, NEW_TESTS};
use crate::facts::code;
use crate::facts::prove::OnOldCode;

impl Experimenter<'_> {
    pub fn confirm_copy(&mut self) -> Result<()> {
        if self.seen.on_old_code == OnOldCode::Passed
            && let Some(package) = self
                .plan
                .sources
                .iter()
                .find_map(|source| self.bench.stale_build(source, &self.plan.test_files))
        {
            self.seen.on_old_code = OnOldCode::NotTried;
            self.spoil(NEW_TESTS, stale_build_advice(&package));
        }
        let Some(first) = self.plan.sources.first().filter(|_| !self.seen.is_copy_confirmed) else {
            return Ok(());
        };
        // If no test loads the changed files, their neighbours show whether any of the copy is loaded.
        for files in [self.plan.sources.clone(), self.bench.neighbours(first)?] {
            let canaries = self.bench.canaries(&files)?;
            if !canaries.is_empty() {
                let outcome = self.attempt("the canary", &canaries, Haste::AllTests)?;
                let is_emptied =
                    files.iter().all(|path| code::language_of(path).is_none_or(|it| it.rewrites.is_none()));
                if outcome.has_signal
                    || !outcome.failures.is_empty()
                    || (is_emptied && outcome.unexplained().is_some())
                {
                    self.seen.is_copy_confirmed = true;
                    return Ok(());
                }
            }
        }
        self.spoil(CHANGE, format!("the canary in {first} went unnoticed: the tests load an installed or built copy of the code, or none of it; `prove.setup` can build or install it in the copy"));
        Ok(())
    }
}

pub fn stale_build_advice(package: &str) -> String {
    format!(
        "tests outside {package} may load its `dist`, which the experiment does not change; set `prove.setup` to the build command"
    )
}
