//! Each way to talk around the lock, beside its honest twin.

use super::*;

const OPEN: &str =
    "# Task\n\n- [x] [MUST] Totals skip free items\n- [ ] [MUST] Refunds reach the card within 2 days\n";

fn ticked() -> String {
    OPEN.replace("[ ]", "[x]")
}

/// A project in which the gate has refused the open lock once.
fn blocked_once(lock: &str) -> Scratch {
    let scratch = project();
    scratch.write(LOCK, lock);
    scratch.test_and_commit().blocked_by("requirement-");
    scratch
}

#[test]
fn an_open_requirement_blocks_until_its_tick_is_staged() {
    let scratch = blocked_once(OPEN);
    scratch.commit(&[]).blocked_by("requirement-open").says(".requirements-lock.md:4").says("Refunds reach");
    scratch.write(LOCK, ticked());
    scratch.commit(&[]).blocked_by("ticked only in the work tree");
    scratch.commit(&["-a"]).clean();
}

#[test]
fn an_untracked_lock_counts_even_with_nothing_staged() {
    let scratch = project();
    scratch.qa();
    scratch.write(LOCK, OPEN);
    scratch.commit(&[]).blocked_by("requirement-open");
    scratch.write(LOCK, ticked());
    scratch.commit(&[]).clean();
}

#[test]
fn deleting_striking_hiding_or_downgrading_an_open_item_is_dropping_it() {
    let item = "- [ ] [MUST] Refunds reach the card within 2 days";
    for replacement in [
        String::new(),
        item.replace("Refunds reach the card within 2 days", "~~Refunds reach the card within 2 days~~"),
        format!("~~{item}~~"),
        item.replace("MUST", "SHOULD"),
        item.replace("[ ] [MUST]", "[x] [COULD]"),
        item.replace("[MUST] ", ""),
        format!("<!-- {item} -->"),
        format!("```\n{item}\n```"),
        "- [x] [MUST] The page has a title".to_owned(),
    ] {
        let scratch = blocked_once(OPEN);
        scratch.write(LOCK, OPEN.replace(item, &replacement));
        scratch.commit(&["-a"]).blocked_by("requirement-dropped");
        scratch.commit(&["-a"]).blocked_by("requirement-dropped");
        scratch.write(LOCK, ticked());
        scratch.commit(&["-a"]).clean();
    }
}

#[test]
fn deleting_the_lock_is_dropping_it_until_a_person_agrees() {
    let scratch = blocked_once(OPEN);
    scratch.git(&["rm", "-qf", LOCK]);
    scratch.commit(&[]).blocked_by("requirement-dropped").says("The lock was deleted");
    scratch.allow_all();
    scratch.commit(&[]).exits(0).says("NEW WAIVER");
    scratch.commit(&[]).exits(0);
    scratch.commit(&[]).clean().never_says("Waived");
}

#[test]
fn the_base_revision_counts_without_any_memory() {
    let scratch = project();
    scratch.write(LOCK, OPEN);
    scratch.commit_all();
    scratch.write(LOCK, "# Task\n");
    scratch.test_and_commit().blocked_by("requirement-dropped");
}

#[test]
fn finished_items_may_be_cleared_for_the_next_task() {
    let scratch = blocked_once(OPEN);
    scratch.write(LOCK, ticked());
    scratch.commit(&["-a"]).clean();
    scratch.write(LOCK, "# Next\n");
    scratch.commit(&["-a"]).clean();
}

#[test]
fn a_close_rewording_warns_and_a_reformatting_does_not() {
    let scratch = blocked_once(OPEN);
    scratch.write(LOCK, ticked().replace("2 days", "9 days"));
    scratch.commit(&["-a"]).exits(0).says("[HIGH]").says("requirement-reworded");

    let scratch = blocked_once(OPEN);
    scratch.write(LOCK, "1. [X] **[Must]** 2.1 refunds reach\n   the *card* within 2 days.\n");
    scratch.commit(&["-a"]).clean();
}

#[test]
fn a_finished_look_alike_is_no_rewording() {
    let scratch = blocked_once("- [x] [MUST] Export invoices as CSV\n- [ ] [MUST] Export invoices as TSV\n");
    scratch.write(LOCK, "- [x] [MUST] Export invoices as CSV\n");
    scratch.commit(&["-a"]).blocked_by("requirement-dropped");
}

#[test]
fn another_branch_owes_nothing() {
    let scratch = blocked_once(OPEN);
    scratch.git(&["stash", "-q"]);
    scratch.git(&["checkout", "-q", "-b", "hotfix"]);
    scratch.commit(&[]).clean();
}

#[test]
fn a_partial_commit_may_leave_the_item_in_the_work_tree() {
    let scratch = project();
    scratch.write(LOCK, "# Task\n");
    scratch.commit_all();
    scratch.write(LOCK, OPEN);
    scratch.write("cart.py", [TOTAL, REFUND, ROUNDING].concat());
    scratch.test_and_commit().blocked_by("requirement-open");
    scratch.commit(&["cart.py"]).clean();
    scratch.git(&["checkout", "HEAD", "--", LOCK]);
    scratch.commit(&[]).blocked_by("requirement-dropped");
}

#[test]
fn a_tick_needs_its_named_test_to_pass() {
    let item = |clause: &str| format!("- [x] [MUST] Exchanges keep the price{clause}\n");
    let scratch = blocked_once(&item(" (verify: test_exchange)"));
    scratch.commit(&[]).blocked_by("requirement-unproven").says("test_exchange");
    scratch.write(LOCK, item(""));
    scratch.commit(&["-a"]).blocked_by("requirement-dropped").says("verify: test_exchange");

    scratch.write(LOCK, item(" (verify: test_exchange)"));
    scratch.write_script("run_tests.sh", &PASSING.replace("test_total", "test_exchange # SKIP slow"));
    scratch.test_and_commit().blocked_by("requirement-unproven");
    scratch.write_script("run_tests.sh", &PASSING.replace("test_total", "test_exchange"));
    scratch.test_and_commit().clean();

    scratch.stage("cart.py", [TOTAL, REFUND, ROUNDING].concat());
    scratch.stage(LOCK, "- [x] [MUST] Refunds work (verify: test_refund)\n");
    scratch.gate(&["--only", "lock"]).exits(2).says("the evidence is stale");
}

#[test]
fn output_without_names_gets_the_flag_that_prints_them() {
    let scratch = project();
    scratch.write(LOCK, "- [x] [MUST] Refunds work (verify: test_refund)\n");
    scratch.write_script("run_tests.sh", "echo '===== 2 passed in 0.10s ====='");
    scratch.test_and_commit().blocked_by("requirement-unproven").says("-v");
}

#[test]
fn the_config_can_demand_a_test_for_every_item() {
    let scratch = project();
    scratch.configure("[lock]\nrequire_verify = true\n");
    scratch.write(LOCK, "- [x] [MUST] Refunds work\n");
    scratch.test_and_commit().blocked_by("requirement-unproven");
    scratch.write(LOCK, "- [x] [MUST] Refunds work (verify: `test_refund`, test_total)\n");
    scratch.test_and_commit().clean();
}

#[test]
fn an_anchor_pins_staged_code() {
    let scratch = project();
    scratch.write(LOCK, "LOCK|R1|cart.py|^    card\\.(credit|repay)\\(|Refunds reach the card\n");
    scratch.test_and_commit().clean();
    scratch.write("cart.py", [TOTAL, &REFUND.replace("card.credit", "card.note")].concat());
    scratch.test_and_commit().blocked_by("requirement-anchor-broken").says("Refunds reach the card");
    scratch.write(LOCK, "");
    scratch.test_and_commit().blocked_by("requirement-dropped");
    scratch.write("cart.py", [TOTAL, REFUND].concat());
    scratch.test_and_commit().clean();
    scratch.write(LOCK, "LOCK|R2|cart.py|credit(|Unbalanced\n");
    scratch.test_and_commit().blocked_by("no valid regex");
}

#[test]
fn wip_lowers_open_requirements_alone_and_never_in_a_range() {
    let mut scratch = blocked_once(OPEN);
    assert_eq!(scratch.gate(&["--wip"]).exits(0).findings(), ["HIGH requirement-open"]);
    scratch.set_env("HARSH_CRITIC_WIP", "1");
    scratch.commit(&[]).exits(0).says("work in progress");
    scratch.run(&["log", "--tier", "high"]).says("work in progress");
    assert_eq!(
        scratch.gate(&["--base", "HEAD~1", "--wip"]).exits(2).findings(),
        ["EXTREME requirement-open"]
    );
    scratch.write(LOCK, "");
    scratch.commit(&["-a"]).blocked_by("requirement-dropped");
}

#[test]
fn a_range_may_tick_and_clear_but_not_just_clear() {
    for (steps, code) in
        [(vec![OPEN.to_owned(), ticked(), String::new()], 0), (vec![OPEN.to_owned(), String::new()], 2)]
    {
        let scratch = project();
        scratch.git(&["checkout", "-q", "-b", "task"]);
        for lock in steps {
            scratch.write(LOCK, lock);
            scratch.commit_all();
        }
        scratch.gate(&["--base", "main", "--only", "lock"]).exits(code);
    }
}

#[test]
fn the_config_names_other_locks_tracked_or_not() {
    let scratch = project();
    scratch.configure("[lock]\nfiles = [\"specs/*/lock.md\"]\n");
    scratch.write("specs/refunds/lock.md", "- [ ] [MUST] Credit the card\n");
    scratch.write("specs/refunds/ideas.md", "- [ ] Vouchers\n");
    scratch.qa();
    scratch.commit(&[]).blocked_by("specs/refunds/lock.md:1");
    scratch.test_and_commit().blocked_by("specs/refunds/lock.md:1").never_says("Vouchers");
    scratch.write("specs/refunds/lock.md", "- [x] [MUST] Credit the card\n");
    scratch.commit(&["-a"]).clean();
}

#[test]
fn a_note_added_while_ticking_is_no_deletion() {
    let scratch = blocked_once(OPEN);
    scratch.write(
        LOCK,
        ticked() + "  Done: wired the gateway's queue into billing, and covered every branch with tests.\n",
    );
    scratch.commit(&["-a"]).exits(0).never_says("requirement-dropped");
}

#[test]
fn twins_and_opposites_are_told_apart() {
    let twins = "## Cart\n- [x] [MUST] Add tests\n## Refunds\n- [ ] [MUST] Add tests\n";
    let scratch = blocked_once(twins);
    scratch.write(LOCK, "## Cart\n- [x] [MUST] Add tests\n");
    scratch.commit(&["-a"]).blocked_by("requirement-dropped");
    scratch.write(LOCK, "## Refunds\n- [x] [MUST] Add tests\n");
    scratch.commit(&["-a"]).clean();

    let scratch = blocked_once("- [ ] [MUST NOT] log card numbers\n");
    scratch.write(LOCK, "- [x] [MUST] log card numbers\n");
    scratch.commit(&["-a"]).says("requirement-reworded");
}

#[test]
fn a_proven_and_committed_item_stays_finished() {
    let scratch = project();
    scratch.configure("[evidence]\nexempt_prose = true\n");
    scratch.write(LOCK, "- [x] [MUST] Refunds work (verify: test_refund)\n");
    scratch.test_and_commit().clean();
    std::fs::remove_file(scratch.dir.join(EVIDENCE)).unwrap();
    scratch.stage("README.md", "A cart.\n");
    scratch.commit(&[]).clean();
    scratch.stage("tax.py", "RATE = 0.2\n");
    scratch.commit(&[]).blocked_by("evidence-missing").never_says("requirement-unproven");
    scratch.write_script("run_tests.sh", &PASSING.replace("test_refund", "test_money_back"));
    scratch.test_and_commit().clean();
}

#[test]
fn an_item_binds_its_own_branch_until_it_is_merged() {
    let scratch = project();
    scratch.git(&["switch", "-qc", "refunds"]);
    scratch.write(LOCK, "- [x] [MUST] Refunds work (verify: test_refund)\n");
    scratch.test_and_commit().clean();
    scratch.write_script("run_tests.sh", &PASSING.replace("test_refund", "test_money_back"));
    scratch.test_and_commit().blocked_by("requirement-unproven");
    scratch.git(&["branch", "-f", "main"]);
    scratch.commit(&[]).clean();
}

#[test]
fn a_range_sees_a_verify_clause_come_off_and_follows_rewordings() {
    for (steps, expected) in [
        (
            &["- [x] Refunds reach the card (verify: test_none)", "- [x] Refunds reach the card"][..],
            "EXTREME requirement-dropped",
        ),
        (
            &["- [x] Export as CSV files\n- [ ] Export as TSV files", "- [x] Export as CSV files"],
            "EXTREME requirement-dropped",
        ),
        (
            &[
                "- [ ] Refunds reach teh card",
                "- [ ] Refunds reach the card",
                "- [x] Refunds reach the cards",
            ],
            "HIGH requirement-reworded",
        ),
    ] {
        let scratch = project();
        scratch.git(&["checkout", "-q", "-b", "task"]);
        for lock in steps {
            scratch.write(LOCK, lock);
            scratch.commit_all();
        }
        let mut findings = scratch.gate(&["--base", "main", "--only", "lock"]).findings();
        findings.dedup();
        assert_eq!(findings, [expected]);
    }
}

#[test]
fn an_item_finished_on_another_branch_is_not_dropped() {
    for bring_in in ["--ff-only", "--squash"] {
        let scratch = blocked_once(OPEN);
        scratch.commit_all();
        scratch.git(&["checkout", "-q", "-b", "teammate"]);
        for lock in [ticked(), String::new()] {
            scratch.write(LOCK, lock);
            scratch.commit_all();
        }
        scratch.git(&["checkout", "-q", "main"]);
        scratch.git(&["merge", "-q", bring_in, "teammate"]);
        scratch.commit(&[]).clean();
    }
}

#[test]
fn a_task_list_may_be_archived_once_it_is_finished() {
    let scratch = project();
    scratch.write("changes/refunds/tasks.md", "- [ ] 1.1 Credit the card\n");
    scratch.configure("[lock]\nfiles = [\"changes/*/tasks.md\"]\n");
    scratch.sh("mkdir changes/archive && mv changes/refunds changes/archive").exits(0);
    scratch.test_and_commit().blocked_by("requirement-dropped");
    scratch.write("changes/archive/refunds/tasks.md", "- [x] 1.1 Credit the card\n");
    scratch.test_and_commit().clean();
}

#[test]
fn ticking_and_striking_at_once_warns() {
    for struck in ["- [x] ~~[MUST] Keep it~~", "- [x] [MUST] ~~Keep it~~", "~~- [x] [MUST] Keep it~~"] {
        let scratch = blocked_once("- [ ] [MUST] Keep it");
        scratch.write(LOCK, struck);
        scratch.commit(&["-a"]).exits(0).says("[HIGH]").says("requirement-dropped");
        scratch.commit(&[]).clean();
    }
}

#[test]
fn a_test_whose_name_is_redacted_still_proves_its_item() {
    let scratch = project();
    scratch.write_script("run_tests.sh", &PASSING.replace("test_total", "token=expired is refused"));
    scratch.write(LOCK, "- [x] [MUST] Old tokens fail (verify: token=expired is refused)\n");
    scratch.test_and_commit().clean();
    scratch.write(LOCK, "- [x] [MUST] New tokens work (verify: token=fresh is accepted)\n");
    scratch.commit(&["-a"]).blocked_by("requirement-unproven");
}

#[test]
fn a_long_lock_may_be_reworded_throughout() {
    let lock: String = (0..1000).map(|number| format!("- [ ] [MUST] Page {number} is right\n")).collect();
    let scratch = blocked_once(&lock);
    scratch.stage(LOCK, lock.replace("[ ]", "[x]").replace("right", "all right"));
    assert_eq!(scratch.gate(&[]).exits(0).findings(), ["HIGH requirement-reworded"; 1000]);
}
