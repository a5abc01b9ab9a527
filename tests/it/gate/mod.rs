//! The gate as people meet it: through `git commit` and an installed hook.

mod branches;
mod checkpoints;
mod ci;
mod encodings;
mod evidence;
mod exemptions;
mod hardening;
mod install;
mod intent;
mod known_failures;
mod lock;
mod log;
mod merges;
mod path_kinds;
mod policy;
mod readings;
mod reports;
mod repositories;
mod rollout;
mod running;
mod scope;
mod status;
mod task_lists;
mod trial;
mod unjudged;
mod workspaces;

use crate::support::{Run, Scratch};

pub const LOCK: &str = ".requirements-lock.md";
pub const EVIDENCE: &str = ".qa-evidence.json";
pub const CONFIG: &str = ".harsh-critic/config.toml";

pub const TOTAL: &str = "def total(prices):\n    return sum(price for price in prices if price > 0)\n";
pub const REFUND: &str = "\n\ndef refund(order, card):\n    card.credit(order.amount)\n    order.state = 'refunded'\n    return order\n";
pub const ROUNDING: &str = "\n\ndef rounded(amount):\n    return round(amount, 2)\n";
/// A test suite whose output is TAP.
pub const PASSING: &str =
    "echo 'TAP version 13'; echo 'ok 1 - test_total'; echo 'ok 2 - test_refund'; echo 1..2";
pub const FAILING: &str =
    "echo 'TAP version 13'; echo 'ok 1 - test_total'; echo 'not ok 2 - test_refund'; echo 1..2; exit 1";

/// A committed project with a test script and the hook, and without a config.
pub fn project() -> Scratch {
    furnish(Scratch::repo())
}

/// Each `.case` file in the folders that it is given is a test, which passes if it starts with "ok".
const CASE_RUNNER: &str = r#"echo "$*" >> ../runs; n=0; status=0
for file in $(find "$@" -name '*.case' | sort); do
    n=$((n + 1)); name=$(basename "$file" .case)
    if grep -q '^ok' "$file"; then echo "ok $n - $name"; else echo "not ok $n - $name"; status=1; fi
done
echo "1..$n"; exit $status"#;
pub const ADOPTED: &str = "[evidence]\nrequire_recorded = true\nexempt_prose = true\n";

/// A project as `init` leaves it, whose tests pass or fail by what is in the work tree.
pub fn adopted(cases: &[(&str, &str)], config: &str) -> Scratch {
    let scratch = project();
    scratch.write_script("../pytest", CASE_RUNNER);
    for (name, result) in cases {
        scratch.write(&format!("{name}.case"), result);
    }
    scratch.configure(&format!("{ADOPTED}{config}"));
    scratch
}

pub const WHOLE: &str = "default_command = '../pytest .'\n";

pub fn furnish(scratch: Scratch) -> Scratch {
    scratch.write("cart.py", [TOTAL, REFUND].concat());
    scratch.write(".gitignore", format!("{EVIDENCE}\n"));
    scratch.write_script("run_tests.sh", PASSING);
    scratch.commit_all();
    scratch.run(&["install"]).exits(0);
    scratch
}

impl Scratch {
    #[track_caller]
    pub fn qa(&self) -> Run {
        self.run(&["qa", "--", "sh", "run_tests.sh"]).exits(0)
    }

    /// A real commit, through the hook.
    pub fn commit(&self, args: &[&str]) -> Run {
        self.exec("git", &[&["commit", "-q", "--allow-empty", "-m", "Change"], args].concat(), "")
    }

    /// Stages everything and tests it, so that only the change itself is in question.
    pub fn test_and_commit(&self) -> Run {
        self.git(&["add", "-A"]);
        self.qa();
        self.commit(&[])
    }

    /// Stages an edit, runs a bare `qa` whatever its result, and returns what the gate finds.
    pub fn findings_after(&self, path: &str, content: &str) -> Vec<String> {
        self.stage(path, content);
        self.run(&["qa"]);
        self.gate(&[]).findings()
    }

    /// Adds a remote that has the branch as it is, and the hook for pushes.
    pub fn publish(&self) {
        self.git(&["init", "-q", "--bare", "../remote"]);
        self.git(&["remote", "add", "origin", "../remote"]);
        self.git(&["push", "-qu", "origin", "HEAD"]);
        self.run(&["install", "--hook", "pre-push"]).exits(0);
    }

    pub fn configure(&self, config: &str) {
        self.write(CONFIG, config);
        self.commit_all();
    }

    /// Waives everything that the gate now finds.
    pub fn allow_all(&self) {
        for finding in self.gate(&[]).json()["findings"].as_array().unwrap() {
            self.run(&["allow", finding["id"].as_str().unwrap(), "--reason", "Agreed in review"]).exits(0);
        }
    }
}

impl Run {
    /// Git refused the commit because of `rule`.
    #[track_caller]
    pub fn blocked_by(self, rule: &str) -> Self {
        self.exits(1).says("[HARD BLOCK]").says(rule).says("The task is not complete.")
    }

    /// The commit went through without so much as a warning.
    #[track_caller]
    pub fn clean(self) -> Self {
        self.exits(0).says("harsh-critic: pass (")
    }
}
