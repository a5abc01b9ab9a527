//! Recordings of real runners, replayed through `qa`.
//!
//! Every recording is of one suite: `adds` and `reports failed` pass, `ships` is skipped, and
//! `refunds` passes or fails. A file's name gives the runner, the result, and whether names show.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Scratch, fixture};

/// The recorded run. The exit status is always 0, so only the output can tell of a failure.
fn replay(repo: &Scratch, name: &str, recording: &str) -> Value {
    let saved = repo.beside("recording");
    if name.ends_with(".xml") {
        fs::write(&saved, recording).unwrap();
        repo.write_script("replay.sh", "cp ../recording junit.xml");
        repo.run(&["qa", "--report", "junit.xml", "--", "sh", "replay.sh"]);
        fs::remove_file(repo.dir.join("junit.xml")).unwrap();
    } else {
        // The first two lines give the command and its real exit status.
        fs::write(&saved, recording.splitn(3, '\n').last().unwrap()).unwrap();
        repo.write_script("replay.sh", "cat ../recording");
        repo.run(&["qa", "--", "sh", "replay.sh"]);
    }
    serde_json::from_str::<Value>(&repo.read(".qa-evidence.json")).unwrap()["runs"][0].take()
}

fn expected(name: &str) -> Value {
    match name {
        // Without names, Go counts packages and Gradle counts nothing unless a test fails.
        "go-pass.txt" => json!(["passed", 1, 0, 0]),
        "go-fail.txt" => json!(["failed", 0, 1, 0]),
        "gradle-pass.txt" => json!(["passed", 0, 0, 0]),
        _ if name.contains("-pass") => json!(["passed", 3, 0, 1]),
        _ if name.contains("-fail") => json!(["failed", 2, 1, 1]),
        _ => json!(["failed", 0, 0]),
    }
}

/// Whether a lock item that names `test` is proven by the last run.
fn proves(repo: &Scratch, test: &str) -> bool {
    repo.stage(".requirements-lock.md", format!("- [x] [MUST] It works (verify: {test})\n"));
    repo.gate(&["--only", "lock"]).code == 0
}

#[test]
fn every_recording_is_read_rightly() {
    let mut wrong = Vec::new();
    for file in fs::read_dir(fixture("runners")).unwrap().map(Result::unwrap) {
        let (name, repo) = (file.file_name().into_string().unwrap(), Scratch::repo());
        repo.write_script("replay.sh", "");
        let run = replay(&repo, &name, &fs::read_to_string(file.path()).unwrap());
        let read = ["result", "passed", "failed", "skipped"].map(|key| run[key].clone());
        if !read.starts_with(expected(&name).as_array().unwrap()) {
            wrong.push(format!("{name}: {run}"));
        }
        // Node's TAP reports the enclosing suite too.
        let is_refunds = |test: &Value| test.as_str().unwrap().to_lowercase().contains("refunds");
        let is_named = match &run["failed_tests"].as_array().unwrap()[..] {
            [test] => is_refunds(test),
            [test, suite] => name == "node-fail.txt" && is_refunds(test) && suite == "cart",
            _ => false,
        };
        if name.contains("-fail") && !is_named {
            wrong.push(format!("{name} fails {}", run["failed_tests"]));
        }
        if name.contains("-pass") && name.contains("-names") {
            repo.git(&["add", "replay.sh"]);
            let (adds, ships) = match name.split('-').next().unwrap() {
                "pytest" | "unittest" | "minitest" => ("test_adds", "test_ships"),
                "mocha" => ("cart adds", "cart ships"),
                "phpunit" => ("testAdds", "testShips"),
                "go" => ("TestAdds", "TestShips"),
                _ => ("adds", "ships"),
            };
            if !proves(&repo, adds) || proves(&repo, ships) {
                wrong.push(format!("{name} names {}", run["passed_tests"]));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
