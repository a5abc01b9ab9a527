//! Which of the configured suites a change needs, and which paths a run vouches for.

use anyhow::Result;

use super::{Run, is_same_command};
use crate::base::globs::Globs;
use crate::facts::runners::{self, Purpose};
use crate::model::config::EvidencePolicy;

pub struct Suites<'a> {
    pub policy: &'a EvidencePolicy,
    /// The paths of each suite.
    paths: Vec<Globs>,
    /// No other command tests the paths that the suites leave out, so those count for each of them.
    share_the_rest: bool,
}

/// A part of the project, with the commands that have to pass for it.
pub struct Scope<'a> {
    suites: &'a Suites<'a>,
    /// Places in the config's list.
    needed: Vec<usize>,
    /// It holds paths that only the project's general command tests.
    has_rest: bool,
}

impl<'a> Suites<'a> {
    pub fn new(policy: &'a EvidencePolicy) -> Result<Suites<'a>> {
        let paths = policy.suites.iter().map(|suite| Globs::new(&suite.paths)).collect::<Result<_>>()?;
        let share_the_rest =
            !policy.suites.is_empty() && policy.default_command.is_none() && !requires_tests(policy);
        Ok(Suites { policy, paths, share_the_rest })
    }

    /// Whether some suite names this path.
    pub fn claims(&self, path: &str) -> bool {
        self.paths.iter().any(|globs| globs.matches(path))
    }

    /// The places of the suites that depend on this path.
    fn of_path(&self, path: &str) -> Vec<usize> {
        let all = 0..self.paths.len();
        let claiming: Vec<usize> = all.clone().filter(|at| self.paths[*at].matches(path)).collect();
        if claiming.is_empty() && self.share_the_rest { all.collect() } else { claiming }
    }

    /// What a change to these paths needs. No paths at all stand for the whole project.
    pub fn for_paths<'b>(&'a self, paths: impl IntoIterator<Item = &'b str>) -> Scope<'a> {
        let each: Vec<Vec<usize>> = paths.into_iter().map(|path| self.of_path(path)).collect();
        if each.is_empty() {
            return self.whole();
        }
        let needed = (0..self.paths.len()).filter(|at| each.iter().any(|suites| suites.contains(at)));
        Scope { suites: self, needed: needed.collect(), has_rest: each.iter().any(Vec::is_empty) }
    }

    pub fn whole(&'a self) -> Scope<'a> {
        Scope { suites: self, needed: (0..self.paths.len()).collect(), has_rest: !self.share_the_rest }
    }

    /// The whole, less the paths that only the default command tests.
    pub fn all_suites(&'a self) -> Scope<'a> {
        Scope { has_rest: false, ..self.whole() }
    }

    /// What the run's result depends on.
    pub fn of_run(&'a self, run: &Run) -> Scope<'a> {
        let needed: Vec<usize> =
            (0..self.paths.len()).filter(|at| run.covers(&self.policy.suites[*at].command)).collect();
        let mut general = self.policy.commands.iter().chain(&self.policy.default_command);
        Scope {
            suites: self,
            has_rest: needed.is_empty() || general.any(|command| run.covers(command)),
            needed,
        }
    }
}

impl<'a> Scope<'a> {
    pub fn policy(&self) -> &'a EvidencePolicy {
        self.suites.policy
    }

    /// Whether a change to this path may change a result that the scope needs.
    pub fn holds(&self, path: &str) -> bool {
        self.has_rest
            || !self.policy().commands.is_empty()
            || self.suites.of_path(path).iter().any(|at| self.needed.contains(at))
    }

    /// Whether the run's result matters here. That of a suite for other paths does not.
    pub fn heeds(&self, run: &Run) -> bool {
        let own = self.suites.of_run(run);
        own.has_rest || own.needed.iter().any(|at| self.needed.contains(at))
    }

    /// The default command, where the scope needs it and no required one takes its place.
    fn default_command(&self) -> Option<&'a String> {
        let policy = self.policy();
        let is_replaced = !policy.commands.is_empty() && (policy.suites.is_empty() || requires_tests(policy));
        policy.default_command.as_ref().filter(|_| self.has_rest && !is_replaced)
    }

    /// All that has to pass, each once.
    pub fn commands(&self) -> Vec<&'a String> {
        let mut commands: Vec<&String> = Vec::new();
        let suites = self.needed.iter().map(|at| &self.policy().suites[*at].command);
        for command in self.policy().commands.iter().chain(self.default_command()).chain(suites) {
            if !commands.iter().any(|listed| is_same_command(listed, command)) {
                commands.push(command);
            }
        }
        commands
    }
}

fn requires_tests(policy: &EvidencePolicy) -> bool {
    policy.commands.iter().any(|command| runners::purpose(command) > Purpose::Build)
}
