use super::{Scripted, duck, findings, project};
use crate::support::Scratch;

fn guarded_project() -> (Scratch, Scripted) {
    let scratch = project();
    scratch.stage(".harsh-critic/config.toml", "[review]\nrequired = [\"src/\"]\n");
    scratch.git(&["commit", "-qm", "Require review"]);
    let critic = Scripted::new(&scratch, "critic", &[findings(&[])]);
    (scratch, critic)
}

/// The paths that the gate reports once everything is staged.
fn unreviewed(scratch: &Scratch) -> Vec<String> {
    scratch.git(&["add", "-A"]);
    let run = scratch.gate(&["--only", "review"]);
    assert!(run.findings().iter().all(|finding| finding == "EXTREME review-missing"));
    super::column(&run.json()["findings"], "path").into_iter().map(str::to_owned).collect()
}

#[test]
fn a_receipt_holds_for_the_content_that_passed() {
    let (scratch, critic) = guarded_project();
    assert_eq!(unreviewed(&scratch), ["src/cart.py"]);
    duck(&scratch, &["--critic", &critic.model]).exits(0);
    scratch.write("README.md", "Not required\n");
    assert!(unreviewed(&scratch).is_empty());
    scratch.write("src/cart.py", "def total(items):\n    return 1\n");
    assert_eq!(unreviewed(&scratch), ["src/cart.py"]);
    scratch.git(&["rm", "-qf", "src/cart.py"]);
    assert_eq!(unreviewed(&scratch), ["src/cart.py"]);
    duck(&scratch, &["--critic", &critic.model]).exits(0);
    assert!(unreviewed(&scratch).is_empty());
    assert_eq!(critic.prompts().len(), 2);
}

#[test]
fn what_the_critic_did_not_see_has_no_receipt() {
    let (mut scratch, critic) = guarded_project();
    scratch.write("src/tax.py", "RATE = 2\n");
    scratch.write("src/huge.py", "x = 1\n".repeat(50_000));
    scratch.dir.push("src");
    duck(&scratch, &["--critic", &critic.model, "tax.py", "huge.py"]).exits(0).says("not fully reviewed");
    scratch.dir.pop();
    assert_eq!(unreviewed(&scratch), ["src/cart.py", "src/huge.py"]);
}

#[test]
fn a_skip_leaves_none_and_a_failed_review_withdraws_one() {
    let (scratch, critic) = guarded_project();
    scratch
        .run(&["duck", "--skip", "only a typo"])
        .exits(0)
        .says("0 rounds")
        .says("only a typo")
        .never_says("PASS");
    assert_eq!(unreviewed(&scratch), ["src/cart.py"]);
    duck(&scratch, &["--critic", &critic.model, "--staged"]).exits(0);
    assert!(unreviewed(&scratch).is_empty());
    let stern = Scripted::new(&scratch, "stern", &[findings(&[("major", "no tax")])]);
    duck(&scratch, &["--critic", &stern.model]).exits(2);
    assert_eq!(unreviewed(&scratch), ["src/cart.py"]);
}

#[test]
fn code_reviewed_as_a_plan_or_as_unfinished_has_no_receipt() {
    let (scratch, critic) = guarded_project();
    for checkpoint in ["plan", "mid-implementation"] {
        duck(&scratch, &["--critic", &critic.model, "--checkpoint", checkpoint]).exits(0);
        assert_eq!(unreviewed(&scratch), ["src/cart.py"]);
    }
}
