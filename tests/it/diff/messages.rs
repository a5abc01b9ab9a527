//! What a commit's message changes: announced removals, and names that the commit lacks.

use std::fs;

use serde_json::Value;

use super::File;
use crate::support::Scratch;

const TOTAL: &str = "def total(rows):\n    return sum(row.price for row in rows)\n";
const EXPORT: &str = "def export_csv(rows):\n    return writer(rows).getvalue()\n";
const TEST: &str = "def test_total():\n    assert total([]) == 0\n";

/// The tier and rule of each finding, when `after` is committed on `before` with this message.
fn replayed(before: &[File], after: &[File], message: &str) -> Vec<String> {
    let repo = Scratch::repo();
    for (files, message) in [(before, "Start"), (after, message)] {
        for (path, text) in files {
            match text {
                Some(text) => repo.write(path, text),
                None => fs::remove_file(repo.dir.join(path)).unwrap(),
            }
        }
        repo.git(&["add", "-A"]);
        repo.git(&["commit", "-q", "-m", message]);
    }
    let report = repo.run(&["replay", "--last", "1", "--format", "json"]).exits(0).json();
    let describe = |finding: &Value| format!("{} {}", finding["tier"], finding["rule"]).replace('"', "");
    report["commits"][0]["findings"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn a_removal_that_the_subject_announces_only_warns() {
    let both = format!("{TOTAL}{EXPORT}");
    for (message, tier) in [
        ("Remove the CSV export", "HIGH"),
        ("chore: drop dead code", "HIGH"),
        ("Remove the reports\n\nOnly export_csv was left.", "HIGH"),
        ("Remove unused imports", "EXTREME"),
        ("Remove a print from export_csv", "EXTREME"),
        ("Fix the build\n\nRemove export_csv.", "EXTREME"),
    ] {
        let found = replayed(&[("shop.py", Some(&both))], &[("shop.py", Some(TOTAL))], message);
        assert_eq!(found, [format!("{tier} feature-deleted")], "{message}");
    }
}

#[test]
fn no_subject_excuses_the_tests_of_code_that_stays() {
    let both = format!("{TOTAL}{EXPORT}");
    let before = [("shop.py", Some(&*both)), ("test_shop.py", Some(TEST))];
    let found = replayed(&before, &[("shop.py", Some(TOTAL)), ("test_shop.py", None)], "Remove export_csv");
    assert_eq!(found, ["EXTREME feature-deleted", "EXTREME test-deleted"]);
    assert_eq!(replayed(&before, &[("test_shop.py", None)], "Remove test_total"), ["EXTREME test-deleted"]);
}

#[test]
fn an_announced_mass_removal_is_a_few_findings() {
    let paths: Vec<_> = (0..9).map(|n| format!("exports/kind{n}.py")).collect();
    let files = |text| paths.iter().map(|path| (path.as_str(), text)).collect::<Vec<File>>();
    assert_eq!(replayed(&files(Some(EXPORT)), &files(None), "Remove exports"), ["HIGH feature-deleted"; 4]);
}

#[test]
fn a_message_may_only_add_what_the_project_has() {
    let after = [("export.py", Some(EXPORT)), ("issues.jsonl", Some("{\"title\": \"parse_date\"}\n"))];
    for (message, is_unsupported) in [
        ("Add parse_date()", true),
        ("feat: export\n\n- Added export_csv and tests/test_export.py", true),
        ("Export\n\n- export_test.go: Add TestExportEmpty for safety", true),
        ("Add exportCsv and export.py", false),
        ("Add total() and test_total", false),
        ("Add GitHub and Node.js support", false),
        ("Add an export instead of parse_date", false),
        ("Export\n\nNext steps:\n- Add parse_date", false),
    ] {
        let found = replayed(&[("shop.py", Some(TOTAL)), ("test_shop.py", Some(TEST))], &after, message);
        assert_eq!(found, Vec::from_iter(is_unsupported.then_some("HIGH message-unsupported")), "{message}");
    }
}

#[test]
fn a_tracker_entry_adds_no_function_even_if_the_project_has_it() {
    let before = [("shop.py", Some(EXPORT)), ("test_shop.py", Some(TEST))];
    let found = replayed(&before, &[("issues.jsonl", Some("{}\n"))], "Add export_csv() and test_total");
    assert_eq!(found, ["HIGH message-unsupported"]);
}
