//! Merges and squashes are judged by what their findings are about, not by their wording.

use super::*;

fn tests(module: &str, names: &[&str]) -> String {
    let test = |name: &&str| {
        format!("\n\ndef test_{name}():\n    assert {module}_{name}('{module} {name}') == ['{name}']\n")
    };
    format!("from {module} import *\n{}", names.iter().map(test).collect::<String>())
}

fn readers() -> Scratch {
    let repo = Scratch::repo();
    repo.write("tests/test_csv.py", tests("csv", &["word", "empty", "quoted"]));
    repo.write("tests/test_ini.py", tests("ini", &["word", "empty"]));
    repo.commit_all();
    repo.git(&["checkout", "-qb", "topic"]);
    repo
}

fn paths(repo: &Scratch, args: &[&str]) -> Vec<String> {
    let report = repo.gate(&[&["--only", "diff"], args].concat()).json();
    report["findings"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap().to_owned()).collect()
}

fn waive_and_commit(repo: &Scratch) {
    repo.git(&["add", "-A"]);
    let id = repo.gate(&["--only", "diff"]).exits(2).json()["findings"][0]["id"].clone();
    repo.run(&["allow", id.as_str().unwrap(), "--reason", "Retired"]).exits(0);
    repo.commit_all();
}

#[test]
fn a_parents_deletion_does_not_hide_its_namesake() {
    let repo = readers();
    repo.write("tests/test_csv.py", tests("csv", &["word", "quoted"]));
    repo.commit_all();
    repo.sh("git checkout -q main && git commit -q --allow-empty -m Other && git merge -q --no-commit topic")
        .exits(0);
    assert_eq!(paths(&repo, &[]), [""; 0]);
    repo.stage("tests/test_ini.py", tests("ini", &["word"]));
    assert_eq!(paths(&repo, &[]), ["tests/test_ini.py"]);
}

#[test]
fn a_parents_deletion_is_known_in_a_file_that_the_other_moved() {
    let repo = readers();
    repo.write("tests/test_csv.py", tests("csv", &["word", "quoted"]));
    repo.commit_all();
    repo.sh("git checkout -q main && git mv tests/test_csv.py tests/test_tables.py && git commit -qm Move")
        .exits(0);
    repo.git(&["merge", "-q", "--no-commit", "topic"]);
    assert_eq!(paths(&repo, &[]), [""; 0]);
    repo.stage("tests/test_tables.py", tests("csv", &["word"]));
    assert!(!paths(&repo, &[]).is_empty());
}

#[test]
fn removals_stay_waived_when_their_commits_are_judged_as_one() {
    let repo = readers();
    repo.write("tests/test_csv.py", tests("csv", &["word", "quoted"]));
    waive_and_commit(&repo);
    repo.git(&["rm", "-q", "tests/test_csv.py"]);
    waive_and_commit(&repo);
    repo.run(&["before_commit", "--only", "diff", "--base", "main"])
        .exits(0)
        .says("NEW WAIVER: ")
        .never_says("unused");
    repo.run(&["allow", "--prune"]).exits(0).says("0 spent waivers");
    repo.gate(&["--only", "diff", "--base", "main", "--no-new-waivers"]).exits(2).says("test-deleted");
    repo.write("tests/test_ini.py", tests("ini", &["word"]));
    repo.commit_all();
    assert_eq!(paths(&repo, &["--base", "main"]), ["tests/test_ini.py"]);
}

#[test]
fn one_waived_removal_does_not_excuse_the_rest_of_its_file() {
    let repo = readers();
    repo.write("tests/test_csv.py", tests("csv", &["word", "quoted"]));
    waive_and_commit(&repo);
    repo.git(&["rm", "-q", "tests/test_csv.py"]);
    repo.commit_all();
    assert_eq!(paths(&repo, &["--base", "main"]), ["tests/test_csv.py"]);
}
