//! Whatever the tests do, the user's files stay as they are.

use std::process::Stdio;
use std::time::Duration;

use super::*;

fn fingerprint(scratch: &Scratch) -> String {
    scratch.sh("find . .git/index -path ./.git -prune -o -printf '%p %s %T@\\n' | sort").exits(0).stdout
}

fn copies(scratch: &Scratch) -> String {
    scratch.sh("find \"$HOME\" -name shop.sh").stdout
}

fn wait_until(is_done: impl Fn() -> bool) {
    let mut waits = std::iter::repeat_n(Duration::from_millis(50), 1200).map(std::thread::sleep);
    assert!(waits.any(|()| is_done()));
}

#[test]
fn destructive_tests_harm_only_a_copy_that_is_put_back() {
    let mut scratch = shop();
    let harm = "test ! -e made || exit 9; cat built/data link >/dev/null || exit 9\n\
                echo x > made; echo x >> link; echo x > \"$HOME/made\"; git add -A; sh tests/run.sh; rm -r built ../*";
    scratch.write("tests/harm.sh", harm);
    scratch.write("built/data", "1\n");
    std::os::unix::fs::symlink(scratch.dir.join("built/data"), scratch.dir.join("link")).unwrap();
    scratch.commit_all();
    lower_limit(&scratch, "medium|fee 45|0");
    scratch.set_env("GIT_INDEX_FILE", scratch.dir.join(".git/index").to_str().unwrap());
    let before = fingerprint(&scratch);
    assert_eq!(prove(&scratch, &["--", "sh", "tests/harm.sh"]).exits(0).json()["verdict"], "pass");
    assert_eq!((fingerprint(&scratch), copies(&scratch)), (before, String::new()));
    assert!(!scratch.home.join("made").exists());
}

#[test]
fn a_killed_run_ends_its_tests_and_a_later_one_clears_up() {
    for signal in ["KILL", "INT"] {
        let scratch = shop();
        lower_limit(&scratch, "medium|fee 45|0");
        let (before, id_file) = (fingerprint(&scratch), scratch.beside("id"));
        let mut command = scratch.command(crate::support::BINARY);
        command.args([
            "prove",
            "--",
            &format!("echo $$ > {0}.new; mv {0}.new {0}; exec sleep 600", id_file.display()),
        ]);
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| id_file.exists());
        prove(&scratch, &[]).exits(1).says("another `prove` is running");
        scratch.sh(&format!("kill -s {signal} {}", child.id())).exits(0);
        assert!(!child.wait().unwrap().success());
        // Where nothing collects orphans, an ended one stays listed, without a command line.
        wait_until(|| scratch.sh("tr -d '\\0' < /proc/$(cat ../id)/cmdline").stdout.is_empty());
        assert_eq!(copies(&scratch).is_empty(), signal == "INT");
        prove(&scratch, &[]).exits(0);
        assert_eq!((fingerprint(&scratch), copies(&scratch)), (before, String::new()));
    }
}
