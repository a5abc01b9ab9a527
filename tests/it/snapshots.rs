//! The reports and the help, whole. `INSTA_UPDATE=always cargo test snapshots` accepts a change.

use insta::assert_snapshot;

use crate::gate::{LOCK, TOTAL, project};
use crate::support::Scratch;

#[test]
fn a_report_in_each_format() {
    let repo = project();
    repo.stage("cart.py", format!("# Good enough for now.\n{TOTAL}"));
    repo.stage(
        LOCK,
        "- [x] [MUST] Totals add up (verify: test_total)\n- [ ] [MUST] Refunds reach the card\n",
    );
    repo.qa();
    for format in ["text", "json", "sarif", "github"] {
        let report = repo.run(&["before_commit", "--format", format]).exits(2).stdout;
        assert_snapshot!(format!("report_{format}"), report.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
    }
}

#[test]
fn the_help_of_every_command() {
    let folder = Scratch::folder();
    let mut help = folder.run(&["--help"]).exits(0).stdout;
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<String> =
        listed.filter_map(|line| line.split_whitespace().next()).map(str::to_owned).collect();
    for command in commands.iter().filter(|command| *command != "help") {
        help += &format!("\n======== {command}\n{}", folder.run(&[command, "--help"]).exits(0).stdout);
    }
    assert_snapshot!("help", help);
}
