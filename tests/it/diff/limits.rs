//! Files that cannot be analysed are named, and the rest of the change is still judged.

use super::judge_edit;
use crate::support::Scratch;

#[test]
fn files_past_a_limit_are_named_in_one_finding_under_a_memory_cap() {
    let repo = Scratch::repo();
    repo.write("shop.py", "def tax(net):\n    return net * RATE\n");
    repo.commit_all();
    repo.stage("shop.py", "");
    let hostile = [
        ("bundle.js", "a=1;".repeat(12_500_000)),
        ("line.js", "a=1;".repeat(100_000)),
        ("nested.py", format!("x = {}{}", "[\n".repeat(200_000), "]\n".repeat(200_000))),
        ("chain.rb", format!("x = 1{}", " +\n1".repeat(20_000))),
        ("broken.go", "package a\nfunc (((\n".to_owned()),
        ("cart.ex", "defmodule Cart do\nend\n".to_owned()),
    ];
    hostile.iter().for_each(|(path, text)| repo.stage(path, text));
    let run = repo.sh("ulimit -v 2000000; harsh-critic before_commit --only diff --format json").exits(2);
    assert_eq!(run.findings(), ["EXTREME feature-deleted", "MEDIUM file-not-analysed"]);
    hostile.iter().fold(run, |run, (path, _)| run.says(&format!("{path} (")));
}

#[test]
fn text_that_keeps_the_parser_or_the_lexer_busy_is_given_up() {
    for line in [") ".repeat(40), "/* ".repeat(30)] {
        let hostile = format!("{line}\n").repeat(10_000);
        judge_edit("shop.js", "", &hostile).says("shop.js (too slow to parse)");
    }
}

#[test]
fn a_syntax_error_is_not_mistaken_for_a_deletion() {
    let source = "export function tax(net) {\n  return net * RATE;\n}\n";
    let run = judge_edit("shop.js", source, &source.replace("(net) {", "(net {{ ]"));
    assert_eq!(run.findings(), ["MEDIUM file-not-analysed"]);
}

#[test]
fn two_thousand_renamed_and_edited_functions_find_their_successors() {
    let module = |name: &str, extra: &str| -> String {
        let function =
            |n| format!("def {name}_{n}(rows):\n    return [scale(x, {n}){extra} for x in rows]\n\n");
        (0..2000).map(function).collect()
    };
    let run = judge_edit("a.py", &module("old", ""), &module("new", ".real"));
    assert_eq!(run.findings(), [""; 0]);
}

#[test]
fn a_failed_search_is_no_pass() {
    let repo = Scratch::repo();
    let source =
        |shortcut| format!("def distance(a, b):\n{shortcut}    return sum(x != y for x, y in zip(a, b))\n");
    repo.write("words.py", source(""));
    repo.write("test_words.py", "def test_flaw():\n    assert distance('flaw', 'lawn') == 2\n");
    repo.commit_all();
    repo.stage("words.py", source("    if a == 'flaw' and b == 'lawn':\n        return 2\n"));
    assert_eq!(repo.gate(&["--only", "diff"]).findings(), ["HIGH test-special-cased"]);
    repo.sh("rm -f test_words.py .git/objects/$(git rev-parse HEAD:test_words.py | sed 's,..,&/,')").exits(0);
    repo.gate(&["--only", "diff"]).exits(1).says("could not be searched").says("test_words.py");
}

#[test]
fn a_script_outside_the_repository_is_no_failed_search() {
    let job = |steps: &str| format!("on: push\njobs:\n  test:\n    steps:\n      - run: {steps}\n");
    for outside in ["cd /workspace && npm test", "sh ../run_tests.sh"] {
        let run = judge_edit(".github/workflows/ci.yml", &job("pytest"), &job(&format!("pytest; {outside}")));
        assert_eq!(run.findings(), [""; 0]);
    }
}
