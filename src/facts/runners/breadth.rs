//! Compares what two command lines test, as far as their words tell.

use super::{Invocation, Purpose};
use crate::base::paths;
use crate::base::words::is_among;
use crate::facts::shell::{self, Command};

/// These change what is printed or when a run gives up, and never which tests it has.
const NEUTRAL: &[&str] = &[
    "--", "run", "-v", "-vv", "-vvv", "-q", "-qq", "-x", "-rA", "-ra", "--verbose", "--quiet", "--silent",
    "--tb", "--color", "--no-header", "--reporter", "--reporters", "--test-reporter", "--no-fail-fast",
    "--no-bail", "--if-present", "--run", "-count",
];
const NEUTRAL_VARIABLES: &[&str] =
    &["CI", "NO_COLOR", "FORCE_COLOR", "RUST_BACKTRACE", "PYTHONDONTWRITEBYTECODE"];
/// Each program with its switch for every member of a workspace.
const ALL_MEMBERS: &[(&str, &str)] = &[
    ("cargo", "--workspace"),
    ("cargo", "--all"),
    ("npm", "--workspaces"),
    ("npm", "-ws"),
    ("pnpm", "-r"),
    ("pnpm", "--recursive"),
];
/// Neutral options whose value may be the next word.
const NEUTRAL_VALUED: &[&str] =
    &["--tb", "--color", "--reporter", "--reporters", "--test-reporter", "-count"];
/// Options that say where to look for tests, or which share of them to run.
const SEARCHES: &[&str] = &[
    "--start-directory", "--pattern", "--shard", "--partition", "--group", "--config", "--rootdir", "--root",
    "--manifest-path",
];
/// Variables that hold more options.
const OPTION_VARIABLES: &[&str] = &["PYTEST_ADDOPTS", "GOFLAGS"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breadth {
    /// Another program or another place, or options that may mean anything.
    Unrelated,
    /// It picks some of the tests.
    Picks,
    /// It leaves some of the tests out.
    Excludes,
    Covers,
}

/// One command that does work.
struct Step {
    command: Command,
    invocation: Invocation,
}

/// How much of `standard` the command line `run` does.
pub fn of(run: &str, standard: &str) -> Breadth {
    let (run, standard) = (steps(run), steps(standard));
    let best =
        |wanted: &Step| run.iter().map(|step| step.breadth(wanted)).max().unwrap_or(Breadth::Unrelated);
    let each: Vec<Breadth> = standard.iter().map(best).collect();
    match (each.iter().min(), each.iter().max()) {
        // It does some of the steps, and nothing in place of the others.
        (Some(Breadth::Unrelated), Some(Breadth::Picks | Breadth::Excludes | Breadth::Covers))
            if run.len() < standard.len() =>
        {
            Breadth::Picks
        }
        (least, _) => least.copied().unwrap_or(Breadth::Unrelated),
    }
}

/// Whether `run` has just the tests of `standard`, whatever it prints, and all its checks and builds too.
pub fn is_alike(run: &str, standard: &str) -> bool {
    let is_check = |command: &Command| {
        let Invocation { purpose, tasks, .. } = Invocation::of(command);
        matches!(purpose, Purpose::Lint | Purpose::Build)
            || (purpose == Purpose::Unknown && !tasks.is_empty())
    };
    let own = shell::parse(run);
    let is_made = |check: Command| own.iter().any(|it| (&it.dir, &it.words) == (&check.dir, &check.words));
    of(run, standard) == Breadth::Covers
        && of(standard, run) == Breadth::Covers
        && shell::parse(standard).into_iter().filter(is_check).all(is_made)
}

/// Whether a command that takes the place of `old` leaves out tests that `old` ran.
pub fn is_narrowed(old: &str, new: &str) -> bool {
    let is_subset = |line| super::purpose(line) == Purpose::Test { subset: true };
    let tool = |line| steps(line).first().and_then(|step| step.invocation.tool);
    match of(new, old) {
        Breadth::Covers => false,
        Breadth::Picks | Breadth::Excludes => true,
        // The paths that one runner needed, the next one needs too.
        Breadth::Unrelated => is_subset(new) && (!is_subset(old) || tool(new) == tool(old)),
    }
}

/// The commands that run tests, or that may, if none is known to.
fn steps(line: &str) -> Vec<Step> {
    let steps =
        shell::parse(line).into_iter().map(|command| Step { invocation: Invocation::of(&command), command });
    let (tests, others): (Vec<Step>, Vec<Step>) = steps
        .filter(|step| step.invocation.purpose >= Purpose::Unknown)
        .partition(|step| step.invocation.purpose > Purpose::Unknown);
    if tests.is_empty() { others } else { tests }
}

pub fn has_all_members(command: &Command) -> bool {
    command.args().iter().any(|word| ALL_MEMBERS.contains(&(command.program(), word)))
}

impl Step {
    fn breadth(&self, standard: &Step) -> Breadth {
        let (own, wanted) = (&self.invocation, &standard.invocation);
        if self.command.program() != standard.command.program()
            || (own.tool, &own.script) != (wanted.tool, &wanted.script)
        {
            return Breadth::Unrelated;
        }
        if own.tasks != wanted.tasks {
            let is_part = own.purpose == Purpose::Test { subset: true } && own.purpose != wanted.purpose;
            return if is_part { Breadth::Picks } else { Breadth::Unrelated };
        }
        let is_whole = own.selection.is_empty() && own.exclusions.is_empty();
        if self.has_all_members() && is_whole && paths::is_within(&standard.command.dir, &self.command.dir) {
            return Breadth::Covers;
        }
        if !paths::is_within(&self.command.dir, &standard.command.dir) {
            return Breadth::Unrelated;
        }
        let (picked, wanted_picked) = (self.picks(), standard.picks());
        let is_kept = |wanted: &String| picked.iter().any(|pick| paths::is_within(pick, wanted));
        // It has moved on to other tests, or widened to tests that may or may not hold these.
        if !wanted_picked.is_empty() && !wanted_picked.iter().any(is_kept) {
            return Breadth::Unrelated;
        }
        // One more path beside the standard's adds tests.
        let is_path = |pick: &String| !pick.starts_with('-');
        let is_wider = |pick: &String| is_path(pick) && wanted_picked.iter().any(is_path);
        let adds_filter = picked.iter().any(|pick| !wanted_picked.contains(pick) && !is_wider(pick));
        if adds_filter
            || wanted_picked.iter().any(|wanted| !picked.contains(wanted))
            || self.command.dir != standard.command.dir
            || (standard.has_all_members() && !self.has_all_members())
        {
            return Breadth::Picks;
        }
        if own.exclusions.iter().any(|exclusion| !wanted.exclusions.contains(exclusion)) {
            return Breadth::Excludes;
        }
        let (words, wanted_words) = (self.words(), standard.words());
        let is_picked = |word: &String| own.selection.iter().any(|pick| pick.trim_end_matches('/') == word);
        let is_switch = |word: &String| word.starts_with('-') && !word.contains('=');
        let is_alike = wanted_words.iter().all(|word| words.contains(word))
            && words.iter().all(|word| wanted_words.contains(word) || is_switch(word) || is_picked(word));
        if is_alike { Breadth::Covers } else { Breadth::Unrelated }
    }

    fn has_all_members(&self) -> bool {
        has_all_members(&self.command)
    }

    /// The paths and options that pick tests, with a path spelled in one way.
    fn picks(&self) -> Vec<String> {
        let is_search = |name: &str, value: &str| match name {
            "-s" | "-p" => self.command.program() == "unittest",
            "-c" => value.contains('.'),
            "-o" => value.starts_with("testpaths") || value.starts_with("python_"),
            _ => is_among(name, SEARCHES) || is_among(name, OPTION_VARIABLES),
        };
        let arguments =
            shell::Arguments::whole(self.command.args(), &[SEARCHES, &["-s", "-p", "-c", "-o"]].concat());
        let options = arguments.options.iter().filter_map(|(name, value)| Some((name, (*value)?)));
        let settings = options.chain(self.command.env.iter().map(|(name, value)| (name, value.as_str())));
        let searches = settings.filter(|(name, value)| is_search(name, value));
        let searches = searches.map(|(name, value)| format!("-{}={value}", name.trim_start_matches('-')));
        // A test within a file or a module lies below it.
        let plain = |pick: String| {
            let pick = pick.replace("./", "").replace("::", "/");
            pick.trim_end_matches(['.', '/']).replace('.', "/")
        };
        self.invocation.selection.iter().cloned().chain(searches).map(plain).collect()
    }

    /// Its arguments and variables, less those that cannot matter.
    fn words(&self) -> Vec<String> {
        let variables = self.command.env.iter().filter(|(name, _)| !is_among(name, NEUTRAL_VARIABLES));
        let all = self.command.args();
        let is_neutral = |at: usize| {
            let is_value =
                at > 0 && is_among(&all[at - 1], NEUTRAL_VALUED) && !all[at].contains(['-', '/', '.']);
            is_value || is_among(all[at].split('=').next().unwrap_or_default(), NEUTRAL)
        };
        let args =
            (0..all.len()).filter(|at| !is_neutral(*at)).map(|at| all[at].trim_end_matches('/').to_owned());
        args.chain(variables.map(|(name, value)| format!("{name}={value}"))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Breadth::*;

    #[test]
    fn compares_command_lines() {
        for (run, standard, expected) in [
            ("pytest -q 2>&1 | tail -5", "python3 -m pytest -v", Covers),
            ("CI=1 npm run test", "npm test -- --verbose --reporters=default", Covers),
            ("go test -race ./...", "go test -v ./...", Covers),
            ("cargo test --workspace", "cargo test -p shop --no-fail-fast", Covers),
            ("pnpm -r test", "cd packages/a && pnpm test", Covers),
            ("pytest a b/test_c.py", "pytest a", Covers),
            ("make check", "make check", Covers),
            ("pytest --ignore=slow", "pytest", Excludes),
            ("pytest -k total", "pytest", Picks),
            ("pytest a/test_x.py::test_y", "pytest ./a/", Picks),
            ("pytest a", "pytest a b", Picks),
            ("cd a && pytest", "pytest", Picks),
            ("pytest", "pytest && npm test", Picks),
            ("npm run test:unit", "npm test", Picks),
            ("npm test -- cart", "npm test", Picks),
            ("npx jest --shard=1/4", "npx jest", Picks),
            ("cargo test", "cargo test --workspace", Picks),
            ("cargo test -p a adds", "cargo test -p a", Picks),
            ("cargo test --workspace adds", "cargo test --workspace", Picks),
            ("go test ./cart/...", "go test ./...", Picks),
            ("python3 -m unittest discover -s tests/unit", "python3 -m unittest discover -s tests", Picks),
            ("python3 -m unittest discover -s b", "python3 -m unittest discover -s a", Unrelated),
            ("cargo test -p b", "cargo test -p a", Unrelated),
            ("cargo test", "cargo test -p a", Unrelated),
            ("cd b && npm test", "cd a && npm test", Unrelated),
            ("npm test", "cd a && npm test", Unrelated),
            ("pytest", "pytest a", Unrelated),
            ("pytest -c other.ini", "pytest", Picks),
            ("PYTEST_ADDOPTS='-k x' pytest", "pytest", Picks),
            ("pytest -o testpaths=a", "pytest", Picks),
            ("pytest --tb short", "pytest", Covers),
            ("DATABASE=none pytest", "pytest", Unrelated),
            ("sh test.sh b", "sh test.sh a", Unrelated),
            ("echo pytest", "pytest", Unrelated),
            ("vitest", "jest", Unrelated),
        ] {
            assert_eq!(super::of(run, standard), expected, "{run}");
        }
    }
}
