//! The page that says what was asked and what was proven.

use serde_json::{Value, json};

use super::*;

const TESTS: &str = "def test_total():\n    assert total([1, 2]) == 3\n\n\ndef test_names():\n    assert names() == ['a', 'b']\n";

/// A branch with one commit and some uncommitted work.
fn at_work() -> Scratch {
    let scratch = adopted(&[("adds", "ok")], WHOLE);
    scratch.write(
        "test_cart.py",
        format!("{TESTS}\n\ndef test_refund():\n    assert refund(order(), card()).state == 'refunded'\n"),
    );
    scratch.write("__snapshots__/cart.snap", "3\n");
    scratch.commit_all();
    scratch.git(&["switch", "-qc", "tax"]);
    scratch.write(LOCK, "- [x] [MUST] Prices <b>add</b> up (verify: adds)\n- [x] [MUST] Tax is shown\n- [ ] [MUST] Ship abroad\n- [ ] [SHOULD] Be quick\n");
    scratch.write("cart.py", TOTAL.replace("> 0", "> 1"));
    scratch.write("test_cart.py", TESTS.replace("== 3", "== 2").replace("'b'", "'b', 'c'"));
    scratch.commit_all();
    scratch.write("__snapshots__/cart.snap", "2\n");
    scratch.write("tax.ex", "defmodule Tax do\nend\n");
    scratch
}

fn page(scratch: &Scratch, args: &[&str]) -> Value {
    scratch.run(&[&["status", "--format", "json"], args].concat()).exits(0).json()
}

fn column<'a>(rows: &'a Value, key: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().map(|row| row[key].as_str().unwrap()).collect()
}

#[test]
fn it_says_what_is_proven_and_whether_the_run_still_covers_the_content() {
    let scratch = at_work();
    let untested = page(&scratch, &[]);
    assert_eq!(column(&untested["asked"], "state"), ["unproven", "ticked", "open", "open"]);
    assert_eq!((&untested["tested"]["state"], &untested["verdict"]), (&json!("no-run"), &json!("block")));
    scratch.run(&["qa"]).exits(0);
    let tested = page(&scratch, &[]);
    assert_eq!(column(&tested["asked"], "state"), ["proven", "ticked", "open", "open"]);
    assert_eq!(
        (&tested["tested"]["state"], &tested["tested"]["runs"][0]["passed"]),
        (&json!("current"), &json!(1))
    );
    scratch.run(&["status"]).exits(0).says("tax · 1 commit since main · 5 files changed, 2 uncommitted");
    scratch
        .run(&["status"])
        .says("1 of 3 requirements proven, 1 only ticked")
        .says("by adds")
        .says("1 passed (just now)");
    scratch.write("tax.py", "RATE = 1\n");
    assert_eq!(page(&scratch, &[])["tested"]["paths"], json!(["tax.py"]));
}

#[test]
fn it_lists_neutral_facts_with_their_places_and_what_was_not_checked() {
    let scratch = at_work();
    let page = page(&scratch, &[]);
    let reported = page["worth_reading"].to_string();
    assert!(reported.contains("`refund`") && reported.contains("test_refund"), "{reported}");
    let facts = &page["worth_reading"]["facts"];
    assert_eq!(
        column(facts, "text")[..3],
        [
            "`test_total` changed `3` to `2`",
            "`test_names` changed `a, b` to `a, b, c`",
            "A snapshot was changed"
        ]
    );
    assert_eq!((&facts[0]["path"], &facts[0]["line"]), (&json!("test_cart.py"), &json!(2)));
    assert_eq!(
        column(&page["not_checked"], "what"),
        ["What the agent said", "Whether the tests notice the change", "tax.ex"]
    );
}

#[test]
fn an_expected_value_is_seen_to_change_wherever_the_test_keeps_it() {
    for (path, source, old, new) in [
        (
            "test_a.py",
            "@mark.parametrize('a, b', [(1, 'one')])\ndef test_a(a, b):\n    assert f(a) == b\n",
            "one",
            "uno",
        ),
        ("test_a.py", "def test_a():\n    assert f(1) == State.PAID\n", "PAID", "OPEN"),
        ("a.test.js", "it('adds', () => { expect(f(1)).toEqual({ total: 30 }) })", "30", "31"),
        (
            "a_test.go",
            "package a\nfunc TestA(t *testing.T) {\nwant := 30\nif f() != want { t.Fatal() }\n}",
            "30",
            "31",
        ),
    ] {
        let scratch = project();
        scratch.write(path, source);
        scratch.commit_all();
        scratch.write(path, source.replace(old, new));
        let facts = &page(&scratch, &[])["worth_reading"]["facts"];
        assert!(
            matches!(column(facts, "text")[..], [only] if only.ends_with(&format!("changed `{old}` to `{new}`"))),
            "{facts}"
        );
    }
}

#[test]
fn the_base_decides_what_counts_and_only_a_bad_one_fails() {
    let scratch = at_work();
    assert_eq!(
        column(&page(&scratch, &["--base", "HEAD"])["worth_reading"]["facts"], "kind"),
        ["snapshot-changed"]
    );
    scratch.run(&["status", "--base", "nowhere"]).exits(1).says("`nowhere` is not a commit");
    let empty = Scratch::repo();
    empty.write("cart.py", TOTAL);
    empty.run(&["status"]).exits(0).says("1 file changed");
}

#[test]
fn it_changes_nothing() {
    let scratch = at_work();
    scratch.run(&["qa"]).exits(0);
    scratch.write("cart.py", "x = 1\n");
    let everything = || scratch.sh("find .. -type f -exec cksum {} + | sort").stdout;
    let before = everything();
    scratch.run(&["status"]).exits(0).says("cart.py");
    assert_eq!(everything(), before);
}

#[test]
fn the_markdown_keeps_text_as_text_and_is_the_job_summary() {
    let mut scratch = at_work();
    scratch.commit_all();
    scratch.run(&["qa"]).exits(0);
    let markdown =
        scratch.run(&["status", "--format", "markdown"]).exits(0).says("Prices &lt;b&gt;add").stdout;
    scratch.set_env("GITHUB_STEP_SUMMARY", "../summary.md");
    scratch.run(&["before_commit", "--base", "main", "--format", "github"]).exits(2);
    let sections =
        |page: &str| page[page.find("### Asked").unwrap()..page.find("### Not checked").unwrap()].to_owned();
    assert_eq!(sections(&scratch.read("../summary.md")), sections(&markdown));
}
