//! `qa` beside other runs, terminals, signals, slow readers and odd reports.

use super::*;

const CASE: &str = r#"<testsuite tests="1"><testcase name="adds"/></testsuite>"#;

fn qa_reporting(scratch: &Scratch, second: &str) -> Run {
    scratch.write("../out/a.xml", CASE);
    scratch.write("../out/b.xml", second);
    scratch.write(".git/info/exclude", "out\n");
    scratch.write_script("../report", "rm -rf out; cp -r ../out .");
    scratch.run(&["qa", "--report", "out/*", "--", "../report"])
}

#[test]
fn a_report_that_cannot_be_read_is_named_and_a_large_one_is_read() {
    let scratch = project();
    for damaged in [&CASE[..30], "", "<?xml version=\"1.0\"?><tests", "<testsuite><a></b></testsuite>"] {
        qa_reporting(&scratch, damaged).exits(2).says("out/b.xml");
    }
    qa_reporting(&scratch, "<coverage></coverage>").exits(0);
    let log = "a line of the log\n".repeat(1 << 20);
    let failed = format!(r#"<testsuite><testcase name="b"><failure>{log}</failure></testcase></testsuite>"#);
    qa_reporting(&scratch, &failed).exits(2).says("1 test failed");
}

#[test]
fn a_case_that_did_not_run_proves_nothing() {
    let scratch = project();
    scratch.stage(LOCK, "- [x] [MUST] Refunds (verify: refunds)\n");
    for (state, is_proven) in
        [("status='run'", true), ("status='disabled'", false), ("status='run' result='skipped'", false)]
    {
        qa_reporting(&scratch, &format!("<testsuite><testcase name='refunds' {state}/></testsuite>"))
            .exits(0);
        assert_eq!(scratch.gate(&[]).code == 0, is_proven, "{state}");
    }
}

#[test]
fn a_failure_stands_when_an_overlapping_run_ends_after_it() {
    let scratch = adopted(&[("a/adds", "ok"), ("b/refunds", "ok")], WHOLE);
    scratch.stage("b/refunds.case", "broken");
    scratch.write_script(
        "../slow/pytest",
        "touch ../began; until [ -e ../ended ]; do sleep 0.05; done; ../pytest a",
    );
    let single = "harsh-critic qa -- ../slow/pytest a & until [ -e ../began ]; do sleep 0.05; done";
    scratch.sh(&format!("{single}; harsh-critic qa; touch ../ended; wait")).exits(0);
    assert_eq!(scratch.gate(&[]).findings()[0], "EXTREME evidence-failing");
}

#[test]
fn many_names_still_make_a_record_that_the_gate_reads() {
    let scratch = project();
    let names: String =
        (0..7000).map(|number| format!("ok {number} - {}{number}\n", "n".repeat(1000))).collect();
    scratch.write("../names", names);
    scratch.write_script("../pytest", "cat ../names");
    scratch.configure("[evidence]\ncommands = ['../pytest a', '../pytest b', '../pytest c']\n");
    scratch.stage("tax.py", "RATE = 1\n");
    scratch.sh("harsh-critic qa >/dev/null").exits(0).says("too many test names");
    scratch.gate(&[]).exits(0);
}

#[test]
fn an_ignored_hang_up_stays_ignored() {
    let scratch = project();
    scratch.write_script("../tests", &format!("kill -HUP $PPID; sleep 0.3; {PASSING}"));
    scratch.sh("nohup harsh-critic qa -- ../tests").exits(0);
}

#[test]
fn a_stalled_reader_holds_up_neither_the_tests_nor_the_record() {
    let scratch = project();
    scratch.write_script("../tests", &format!("seq 300000; {PASSING}"));
    let reader = format!("until grep -qs '\"pass\"' {EVIDENCE}; do sleep 0.05; done; wc -l");
    scratch
        .sh(&format!("harsh-critic qa -- ../tests | timeout 60 sh -c \"{}\"", reader.replace('"', "\\\"")))
        .says("300004");
}

#[test]
#[cfg(target_os = "linux")]
fn a_test_may_use_the_terminal() {
    let scratch = project();
    scratch.write_script(
        "../tests",
        &format!("stty sane </dev/tty && read -r word </dev/tty && [ $word = yes ] || exit\n{PASSING}"),
    );
    let session = "harsh-critic qa --timeout 60 -- ../tests && stty sane && echo the terminal is back";
    scratch.exec("script", &["-qec", session, "/dev/null"], "yes\n").exits(0).says("the terminal is back");
}

#[test]
fn with_bash_a_failing_line_fails_the_run() {
    let scratch = project();
    for (script, exit) in [
        ("source /dev/null\nsh run_tests.sh\n", 0),
        ("false | cat\nsh run_tests.sh", 2),
        ("./run_tests.sh\n", 0),
    ] {
        scratch.run(&["qa", "--bash", "--", script]).exits(exit);
    }
}

#[test]
fn a_large_untracked_file_is_read_again_only_when_it_changes() {
    let mut scratch = project();
    scratch.write("weights.bin", vec![1; 3 << 20]);
    scratch.sh("sleep 1.1").exits(0);
    scratch.qa();
    scratch.set_env("GIT_TRACE", scratch.beside("trace").to_str().unwrap());
    scratch.qa();
    assert!(!scratch.read("../trace").contains("hash-object"));
    scratch.sh("cp -p weights.bin ../old; printf x | dd of=weights.bin conv=notrunc; touch -r ../old weights.bin").exits(0);
    scratch.git(&["add", "-A"]);
    scratch.gate(&[]).says("evidence-stale");
    scratch.test_and_commit().clean();
}
