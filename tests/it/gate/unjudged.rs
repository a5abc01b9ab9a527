//! An error or a limit is a named result, never a pass.

use super::*;

const TEST: &str = "def test_total():\n    assert total([1, 2]) == 3\n";
const NO_EVIDENCE: &str = "[checks]\nevidence = false\n";

/// A project with a skipped test staged.
fn skipping() -> Scratch {
    let scratch = project();
    scratch.write("test_cart.py", TEST);
    scratch.configure(NO_EVIDENCE);
    scratch.stage("test_cart.py", format!("@pytest.mark.skip\n{TEST}"));
    scratch
}

/// Stages one text under many names, without writing them.
fn stage_copies(scratch: &Scratch, text: &str, paths: impl Iterator<Item = String>) {
    let id = scratch.exec("git", &["hash-object", "-w", "--stdin"], text).stdout;
    let lines: String = paths.map(|path| format!("100644 {}\t{path}\n", id.trim())).collect();
    scratch.exec("git", &["update-index", "--index-info"], &lines).exits(0);
}

fn lose(scratch: &Scratch, revision: &str) {
    let id = scratch.git(&["rev-parse", revision]);
    scratch.sh(&format!("rm -f .git/objects/{}/{}", &id[..2], &id[2..])).exits(0);
}

#[test]
fn lost_data_stops_nothing_and_a_replay_names_the_commit_that_it_cannot_read() {
    let scratch = skipping();
    scratch.stage("rows.csv", "1\n");
    scratch.git(&["commit", "-qnm", "Skip"]);
    scratch.stage("rows.csv", "2\n");
    scratch.git(&["commit", "-qnm", "Rows"]);
    lose(&scratch, "HEAD^:rows.csv");
    scratch.run(&["replay", "--last", "2"]).exits(0).says("test-disabled").says("0 only warned");
    lose(&scratch, "HEAD~2:test_cart.py");
    let replay = scratch.run(&["replay", "--last", "2"]);
    replay.exits(0).says("Not judged: git cannot read a version of test_cart.py").says("2 commits");
}

#[test]
fn an_old_version_that_git_has_lost_is_an_error() {
    for (path, new) in [("test_cart.py", "X = 1\n"), (CONFIG, "[checks]\ndiff = false\n"), (LOCK, "")] {
        for reader in ["library", "plumbing"] {
            let mut scratch = project();
            scratch.set_env("HARSH_CRITIC_GIT", reader);
            scratch.write("test_cart.py", TEST);
            scratch.write(LOCK, "- [ ] [MUST] Refunds work\n");
            scratch.configure(NO_EVIDENCE);
            scratch.stage(path, new);
            lose(&scratch, &format!("HEAD:{path}"));
            scratch.gate(&[]).exits(1).says(path).says("git fsck");
        }
    }
}

#[test]
fn a_partial_clone_fetches_at_once_or_says_that_it_cannot() {
    for filter in ["blob:none", "tree:0"] {
        let scratch = skipping();
        scratch.sh("git stash -q; for n in $(seq 30); do echo A = $n >part$n.py; done").exits(0);
        scratch.commit_all();
        scratch.sh("git checkout -qb work; git stash pop -q; sed -i s/A/B/ part*.py").exits(0);
        scratch.commit_all();
        scratch.git(&["config", "uploadpack.allowFilter", "true"]);
        let clone =
            |name: &str| format!("git clone -q --filter={filter} file://$PWD ../{name} && cd ../{name}");
        let gate = "harsh-critic before_commit --base origin/main";
        scratch
            .sh(&format!("{} && GIT_TRACE=$PWD/../trace {gate}", clone("near")))
            .exits(2)
            .says("test-disabled");
        assert!(scratch.read("../trace").matches("built-in: git fetch").count() < 5);
        scratch.sh(&format!("{} && git remote set-url origin ../gone && {gate}", clone("cut"))).exits(1);
    }
}

#[test]
fn bulk_hides_no_edit_and_too_much_old_source_is_refused() {
    let scratch = skipping();
    let bulk = "# 1,2,3,4,5,6,7\n".repeat(15 << 16);
    stage_copies(&scratch, &bulk, (0..12).map(|number| format!("data/{number}.csv")));
    assert_eq!(scratch.gate(&[]).findings(), ["EXTREME test-disabled"]);
    stage_copies(&scratch, &bulk, (0..8).map(|number| format!("app/{number}.py")));
    assert_eq!(scratch.gate(&[]).findings(), ["EXTREME test-disabled", "MEDIUM file-not-analysed"]);
    scratch.git(&["commit", "-qnm", "Bulk"]);
    scratch.git(&["rm", "-rq", "--cached", "app"]);
    scratch.gate(&[]).exits(1).says("over 64 MiB of source");
}

#[test]
fn a_file_that_is_too_large_on_both_sides_or_holds_a_nul_is_not_passed_over() {
    let large = "# 1,2,3,4,5,6,7\n".repeat(17 << 16);
    for (path, padding, finding) in [
        ("test_cart.py", &*large, "MEDIUM file-not-analysed"),
        (".github/workflows/ci.yml", &large, "MEDIUM file-not-analysed"),
        ("test_cart.py", "SEPARATOR = '\0'\n", "EXTREME test-disabled"),
    ] {
        let scratch = project();
        scratch.write(path, [padding, TEST].concat());
        scratch.configure(NO_EVIDENCE);
        scratch.stage(path, [padding, "@pytest.mark.skip\n", TEST].concat());
        assert_eq!(scratch.gate(&[]).findings(), [finding]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_cap_on_memory_gives_a_message() {
    let scratch = skipping();
    let source = "def f(a):\n    return [a, a + 1, a * 2]\n".repeat(20_000);
    stage_copies(&scratch, &source, (0..40).map(|number| format!("app/{number}.py")));
    scratch.sh("ulimit -d 120000; harsh-critic before_commit").exits(1).says("out of memory");
}

#[test]
fn every_command_fails_when_its_output_is_lost() {
    let scratch = skipping();
    scratch.gate(&[]);
    for command in ["log", "stats", "rules list", "doctor", "schema", "--help", "qa -- sh run_tests.sh"] {
        scratch.sh(&format!("harsh-critic {command} >/dev/full")).exits(1);
    }
}

#[test]
fn a_pattern_may_be_written_with_backslashes() {
    for (pattern, path) in
        [(r"src\pay", "src/pay/a.py"), (r".\src\*.py", "src/a.py"), (r"\[id\].py", "[id].py")]
    {
        let scratch = project();
        scratch.configure(&format!("{NO_EVIDENCE}[review]\nrequired = ['{pattern}']\n"));
        scratch.stage(path, "RATE = 1\n");
        assert_eq!(scratch.gate(&[]).findings(), ["EXTREME review-missing"], "{pattern}");
    }
}

#[test]
fn a_push_is_judged_by_what_it_sends() {
    let scratch = skipping();
    scratch.publish();
    scratch.sh("git checkout -qb experiment && git commit -qnm Skip").exits(0);
    scratch.sh("git push origin main && git push origin --tags").exits(0);
    scratch
        .sh("git switch -q --orphan pages && echo Hi >index.html && git add . && git commit -qnm Pages")
        .exits(0);
    scratch.sh("git switch -q main && git push origin pages").exits(0);
    // The refs have been read before the gate starts.
    scratch.write_script(".git/hooks/pre-push", "cat >/dev/null; harsh-critic before_push");
    scratch.sh("git push origin experiment:other").blocked_by("test-disabled");
}

#[test]
fn a_line_that_starts_with_a_hash_is_read_if_git_keeps_it() {
    let scratch = project();
    scratch.configure(NO_EVIDENCE);
    scratch.run(&["install", "--hook", "commit-msg"]).exits(0);
    for (git, is_kept) in [
        ("git commit", true),
        ("git commit --cleanup=strip", false),
        ("GIT_EDITOR=true git commit -e", false),
        ("GIT_EDITOR=true git -c commit.cleanup=scissors commit -e", true),
    ] {
        let commit = scratch.sh(&format!("{git} --allow-empty -m Tax -m '#42 Done without testing.'"));
        commit.exits(i32::from(is_kept));
    }
    scratch.sh("CI=1 git commit --amend --allow-empty -m Reworded").exits(0);
}

#[test]
fn a_job_that_has_not_checked_the_pull_request_out_is_an_error() {
    let scratch = skipping();
    scratch.publish();
    let head = scratch.sh("git checkout -qb work && git commit -qnm Skip && git rev-parse HEAD").stdout;
    scratch
        .write("../event.json", format!(r#"{{"pull_request": {{"head": {{"sha": "{}"}}}}}}"#, head.trim()));
    let job = "GITHUB_ACTIONS=true GITHUB_BASE_REF=main GITHUB_EVENT_NAME=pull_request_target GITHUB_EVENT_PATH=../event.json";
    scratch.sh(&format!("{job} harsh-critic before_commit")).exits(2);
    scratch.git(&["checkout", "-q", "main"]);
    for base in ["", "--base origin/main"] {
        scratch
            .sh(&format!("{job} harsh-critic before_commit {base}"))
            .exits(1)
            .says("has not checked the pull request out");
    }
}
