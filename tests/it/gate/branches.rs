//! Which branch owes a requirement, as work is moved, merged and abandoned.

use super::*;

const OPEN: &str = "- [ ] [MUST] Refunds reach the card\n";
const DONE: &str = "- [x] [MUST] Refunds reach the card\n";

fn prose_project() -> Scratch {
    let scratch = project();
    scratch.write(LOCK, "");
    scratch.configure("[evidence]\nexempt_prose = true\n");
    scratch
}

fn blocked_on(branch: &str) -> Scratch {
    let scratch = prose_project();
    scratch.git(&["checkout", "-qB", branch]);
    scratch.stage(LOCK, OPEN);
    scratch.commit(&[]).blocked_by("requirement-open");
    scratch
}

/// Commits each lock on the branch `task`, and starts to merge that into `main`, with a conflict elsewhere.
fn merge_task(scratch: &Scratch, locks: &[&str]) {
    scratch.git(&["checkout", "-qb", "task"]);
    scratch.write("README.md", "Theirs\n");
    for lock in locks {
        scratch.write(LOCK, lock);
        scratch.commit_all();
    }
    scratch.git(&["checkout", "-q", "main"]);
    scratch.stage("README.md", "Ours\n");
    scratch.sh("HARSH_CRITIC_WIP=1 git commit -qm Ours").exits(0);
    scratch.sh("git merge task").exits(1);
    scratch.stage("README.md", "Both\n");
}

#[test]
fn a_new_name_for_the_same_work_forgets_nothing() {
    for rename in ["git checkout -qb other", "git switch -qc other", "git branch -m other"] {
        let scratch = blocked_on("task");
        scratch.sh(rename).exits(0);
        scratch.stage(LOCK, "");
        scratch.commit(&[]).blocked_by("requirement-dropped");
        scratch.commit(&[]).blocked_by("requirement-dropped");
        scratch.stage(LOCK, DONE);
        scratch.commit(&[]).clean();
    }
}

#[test]
fn abandoned_work_is_not_owed_on_the_next_branch() {
    for abandon in [
        "git checkout -qf main",
        "git reset -q --hard && git checkout -qb other",
        "git checkout -qf main && git branch -qD task && git checkout -qb other",
        "git checkout -qf main && git branch -qD task && sleep 1 && git checkout -qb task",
    ] {
        let scratch = blocked_on("task");
        scratch.sh(abandon).exits(0);
        scratch.commit(&[]).clean();
    }
}

#[test]
fn an_item_committed_on_another_branch_is_owed_there() {
    for move_work in ["git checkout -qb task", "git stash -q && git checkout -qb task && git stash pop -q"] {
        let scratch = blocked_on("main");
        scratch
            .sh(&format!("{move_work} && HARSH_CRITIC_WIP=1 git commit -qam Draft && git checkout -q main"))
            .exits(0);
        scratch.commit(&[]).clean();
        scratch.git(&["checkout", "-q", "task"]);
        scratch.stage(LOCK, "");
        scratch.commit(&[]).blocked_by("requirement-dropped");
    }
}

#[test]
fn a_merge_may_bring_an_item_finished_and_cleared_but_not_reopen_one() {
    let scratch = blocked_on("main");
    scratch.commit_all();
    merge_task(&scratch, &[DONE, ""]);
    scratch.gate(&[]).exits(0);
    scratch.stage(LOCK, OPEN);
    scratch.commit(&[]).blocked_by("requirement-open");
    scratch.stage(LOCK, "");
    scratch.commit(&[]).clean();
    scratch.commit(&[]).clean();
}

#[test]
fn a_merge_may_bring_an_open_item_but_not_drop_it() {
    let scratch = prose_project();
    merge_task(&scratch, &[OPEN]);
    assert_eq!(scratch.gate(&[]).exits(0).findings(), ["MEDIUM requirement-open"]);
    scratch.stage(LOCK, "");
    scratch.commit(&[]).blocked_by("requirement-dropped");
    scratch.sh("git merge --abort && git tag theirs task && git branch -qD task").exits(0);
    scratch.commit(&[]).clean();

    scratch.sh("git merge theirs; git add -A").exits(0);
    scratch.commit(&[]).exits(0);
    scratch.commit(&[]).blocked_by("requirement-open");
}
