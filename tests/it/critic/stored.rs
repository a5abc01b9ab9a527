//! State written in version 1 of each format, which every later version must open.

use std::fs;

use super::{column, duck, project};
use crate::support::{Scratch, fixture};

fn project_with_old_state() -> Scratch {
    let scratch = project();
    scratch
        .exec("cp", &["-R", fixture("critic/state-v1").to_str().unwrap(), ".git/harsh-critic"], "")
        .exits(0);
    scratch
}

#[test]
fn a_duck_loop_goes_on() {
    let run = duck(&project_with_old_state(), &["--packet"]).exits(0);
    run.says("Round 3").says("no rounding").says("tax is added at checkout");
}

#[test]
fn a_receipt_still_counts() {
    let scratch = project_with_old_state();
    scratch.stage(".harsh-critic/config.toml", "[review]\nrequired = [\"src/\"]\n");
    scratch.git(&["commit", "-qm", "Require review"]);
    scratch.stage("src/tax.py", "RATE = 2\n");
    scratch.git(&["add", "src"]);
    assert_eq!(column(&scratch.gate(&["--only", "review"]).json()["findings"], "path"), ["src/tax.py"]);
}

#[test]
fn a_duet_resumes() {
    let args =
        ["duet", "--spec", "-", "--author", "command:./author", "--critic", "command:./critic", "--resume"];
    project_with_old_state().run_with_input(&args, "A haiku.").exits(0).says("soft rain");
}

#[test]
fn a_damaged_loop_starts_over_with_a_warning() {
    let scratch = project_with_old_state();
    for file in fs::read_dir(scratch.dir.join(".git/harsh-critic/duck")).unwrap() {
        fs::write(file.unwrap().path(), "{\"version\":1,\"rou").unwrap();
    }
    let critic = format!("command:echo '{}'", super::findings(&[]));
    assert_eq!(duck(&scratch, &["--critic", &critic]).exits(0).says("was damaged").json()["rounds"], 1);
}
