//! New work is judged at the stop, and a removal that the user asked for can be committed.

use super::*;

#[test]
fn a_stub_may_be_written_first_but_not_left() {
    let repo = project();
    let claude = Claude(&repo);
    claude.prompt("Add a test for negative numbers.");
    assert_silent(claude.writes("tests/test_more.py", "def test_negative():\n    assert True\n"));
    claude.passes_tests();
    assert_blocked(&claude.stops("Done."), "test-vacuous");
}

#[test]
fn a_removal_that_the_user_asked_for_needs_no_waiver() {
    let export = "def export_csv(rows):\n    return '\\n'.join(','.join(row) for row in rows)\n";
    for (prompt, tier) in [
        ("Remove the CSV export.", "MEDIUM"),
        ("Delete export_csv, we no longer need it.", "MEDIUM"),
        ("Remove the PDF export.", "EXTREME"),
        ("Remove the logging from export_csv.", "EXTREME"),
        ("Don't remove the CSV export.", "EXTREME"),
        ("Fix the CSV export.", "EXTREME"),
    ] {
        let repo = project();
        repo.write("reports.py", export);
        repo.commit_all();
        let claude = Claude(&repo);
        claude.prompt(prompt);
        repo.stage("reports.py", "RATE = 1\n");
        let expected = [format!("{tier} feature-deleted")];
        assert_eq!(repo.gate(&["--only", "diff"]).findings(), expected, "{prompt}");
        claude.stops("I have not finished.");
        assert_eq!(repo.gate(&["--only", "diff"]).findings(), expected, "after the turn: {prompt}");
    }
}
