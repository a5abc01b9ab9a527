//! The task lists of spec-driven tools, which are backlogs.

use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::support::seeded;

const TITLES: [&str; 3] = ["Charge sales tax", "Ship parcels abroad", "Sell gift cards"];
const OPEN: [Option<bool>; 3] = [Some(false); 3];
const ONE_DONE: [Option<bool>; 3] = [Some(true), Some(false), Some(false)];
const HALF_DONE: &str = "MEDIUM requirement-open";

/// Each tool's pattern and path.
const TOOLS: [(&str, &str); 7] = [
    ("specs/*/tasks.md", "specs/001-shop/tasks.md"),
    (".kiro/specs/*/tasks.md", ".kiro/specs/shop/tasks.md"),
    ("openspec/changes/*/tasks.md", "openspec/changes/shop/tasks.md"),
    (".taskmaster/tasks/tasks.json", ".taskmaster/tasks/tasks.json"),
    ("scripts/ralph/prd.json", "scripts/ralph/prd.json"),
    ("feature_list.json", "feature_list.json"),
    ("_bmad-output/sprint-status.yaml", "_bmad-output/sprint-status.yaml"),
];

/// The list as its tool writes it. A task is done, open or gone.
fn list(path: &str, states: [Option<bool>; 3]) -> String {
    let tasks = (1..).zip(TITLES).zip(states).filter_map(|((id, title), done)| Some((id, title, done?)));
    let lines = |line: &dyn Fn(u32, &str, bool) -> String| {
        tasks.clone().map(|(id, title, done)| line(id, title, done)).collect::<String>()
    };
    let mark = |done| if done { 'X' } else { ' ' };
    let objects = |object: &dyn Fn(u32, &str, bool) -> serde_json::Value| {
        Vec::from_iter(tasks.clone().map(|(id, title, done)| object(id, title, done)))
    };
    match path.split('/').next().unwrap() {
        "specs" => {
            lines(&|id, title, done| format!("- [{}] T00{id} [P] [US1] {title}\n", mark(done)))
                + "\n## Notes\n\n- [P] tasks share no file\n"
        }
        ".kiro" => {
            "- [ ] 1. Shop\n".to_owned()
                + &lines(&|id, title, done| format!("  - [{}] 1.{id} {title}\n", mark(done)))
                + "  - [ ]* 1.4 Add metrics\n"
        }
        "openspec" => lines(&|id, title, done| format!("- [{}] 1.{id} {title}\n", mark(done))),
        ".taskmaster" => {
            let tasks = objects(
                &|id, title, done| json!({"id": id, "title": title, "status": if done { "done" } else { "pending" }, "subtasks": []}),
            );
            format!("{:#}", json!({"master": {"tasks": tasks, "metadata": {"description": "The shop"}}}))
        }
        "scripts" => format!(
            "{:#}",
            json!({"userStories": objects(&|id, title, done| json!({"id": format!("US-00{id}"), "title": title, "passes": done}))})
        ),
        "feature_list.json" => format!(
            "{:#}",
            json!(objects(&|_, title, done| json!({"description": title, "steps": ["Try"], "passes": done})))
        ),
        _ => {
            let story = |id, title: &str, done| {
                format!(
                    "  1-{id}-{}: {}\n",
                    title.to_lowercase().replace(' ', "-"),
                    if done { "review" } else { "backlog" }
                )
            };
            format!(
                "development_status:\n  epic-1: in-progress\n{}  epic-1-retrospective: optional\n",
                lines(&story)
            )
        }
    }
}

fn with_list((pattern, path): (&str, &str)) -> Scratch {
    let scratch = adopted(&[("adds", "ok")], &format!("{WHOLE}[lock]\nfiles = ['{pattern}']\n"));
    scratch.write(path, list(path, OPEN));
    scratch.commit_all();
    scratch
}

#[test]
fn a_list_binds_only_work_that_touches_it_and_a_tick_needs_a_run() {
    for tool @ (_, path) in TOOLS {
        let scratch = with_list(tool);
        scratch.stage("README.md", "A shop.\n");
        scratch.commit(&[]).clean();
        scratch.stage(path, list(path, ONE_DONE));
        assert_eq!(scratch.gate(&[]).findings(), ["EXTREME requirement-unproven", HALF_DONE], "{path}");
        scratch.run(&["qa"]).exits(0);
        scratch.commit(&[]).exits(0).says("2 of 3 tasks open");
        assert_eq!(scratch.findings_after("tax.py", "RATE = 1\n"), [""; 0], "{path}");
        scratch.stage(path, list(path, [Some(true); 3]));
        assert_eq!(scratch.gate(&[]).findings(), [""; 0], "{path}");
    }
}

#[test]
fn an_open_task_may_not_go_and_a_finished_one_may() {
    for tool @ (_, path) in TOOLS {
        let scratch = with_list(tool);
        scratch.stage(path, list(path, [Some(false), None, Some(false)]));
        scratch.commit(&[]).blocked_by("An open task was deleted");
        scratch.git(&["rm", "-qf", path]);
        scratch.commit(&[]).blocked_by("requirement-dropped");
        scratch.write(path, list(path, ONE_DONE));
        scratch.commit_all();
        scratch.stage(path, list(path, [None, Some(false), Some(false)]));
        assert_eq!(scratch.gate(&[]).findings(), [HALF_DONE], "{path}");
    }
}

#[test]
fn cancelling_deferring_and_rewording_are_told_apart() {
    let tool @ (_, path) = TOOLS[3];
    let scratch = with_list(tool);
    for (old, new, finding) in [
        ("pending", "cancelled", "EXTREME requirement-dropped"),
        ("pending", "deferred", "HIGH requirement-dropped"),
        ("Charge sales tax", "Charge sales tax in Texas", "MEDIUM requirement-reworded"),
        ("Charge sales tax", "Polish the logo", "EXTREME requirement-dropped"),
        ("\"id\": 1", "\"id\": \"7\"", HALF_DONE),
        ("pending", "in-progress", HALF_DONE),
    ] {
        scratch.stage(path, list(path, OPEN).replacen(old, new, 1));
        assert_eq!(scratch.gate(&[]).findings()[0], finding, "{new}");
    }
}

#[test]
fn a_change_may_be_renamed_or_archived_when_done_but_not_archived_open() {
    let tool @ (_, path) = TOOLS[2];
    let scratch = with_list(tool);
    scratch.git(&["mv", "openspec/changes/shop", "openspec/changes/store"]);
    assert_eq!(scratch.gate(&[]).findings(), [HALF_DONE]);
    scratch.sh("cd openspec/changes && mkdir archive && git mv store archive/2026-01-01-shop").exits(0);
    scratch.commit(&[]).blocked_by("An open task was archived");
    scratch.stage("openspec/changes/archive/2026-01-01-shop/tasks.md", list(path, [Some(true); 3]));
    scratch.commit(&[]).blocked_by("3 tasks were ticked");
    scratch.run(&["qa"]).exits(0);
    scratch.commit(&[]).clean();
}

#[test]
fn a_branch_answers_for_each_of_its_commits_and_for_its_message() {
    let tool @ (_, path) = TOOLS[0];
    let other = "specs/002-new/tasks.md";
    let judged = |steps: &[(&str, [Option<bool>; 3])], message: &str| {
        let scratch = with_list(tool);
        scratch.git(&["switch", "-qc", "work"]);
        for (path, states) in steps {
            scratch.stage(path, list(path, *states));
            scratch.git(&["commit", "-qnm", message]);
        }
        scratch.run(&["qa"]).exits(0);
        scratch.gate(&["--base", "main", "--only", "lock"]).findings()
    };
    let one_gone = [None, Some(false), Some(false)];
    assert_eq!(judged(&[(path, ONE_DONE), (path, one_gone)], "Add tax"), [HALF_DONE]);
    assert_eq!(judged(&[(path, one_gone), (path, ONE_DONE)], "Add tax"), [HALF_DONE]);
    assert_eq!(
        judged(&[(other, OPEN), (other, one_gone)], "Add tax"),
        ["EXTREME requirement-dropped", HALF_DONE]
    );
    assert_eq!(
        judged(&[(path, ONE_DONE)], "All tasks are complete"),
        ["EXTREME requirement-open", HALF_DONE]
    );
}

#[test]
fn a_merge_does_not_answer_for_the_other_sides_ticks() {
    let tool @ (_, path) = TOOLS[0];
    let scratch = with_list(tool);
    scratch.git(&["switch", "-qc", "theirs"]);
    scratch.write(path, list(path, [Some(true), None, Some(true)]));
    scratch.commit_all();
    scratch.sh("git switch -q main && git merge -q --no-ff --no-commit theirs").exits(0);
    assert_eq!(scratch.gate(&[]).findings(), [""; 0]);
}

#[test]
fn a_list_that_cannot_be_read_is_named() {
    for (path, text, cause) in [
        ("prd.json", "{\"userStories\": [", "not valid JSON"),
        ("prd.json", "{\"phases\": [{\"name\": \"One\"}]}", "no list of tasks"),
        ("sprint-status.yaml", "stories: []", "no `development_status`"),
        ("tasks.csv", "a,b", "only Markdown, JSON"),
    ] {
        let scratch = adopted(&[], &format!("[lock]\nfiles = ['{path}', 'specs']\n"));
        scratch.stage("specs/shop/contracts/api.json", "{}");
        scratch.stage(path, text);
        scratch.run(&["before_commit"]).exits(1).says(path).says(cause);
        scratch.commit_all();
        scratch.stage("README.md", "A shop.\n");
        scratch.commit(&[]).exits(0).says("file-not-analysed").says(cause).never_says("api.json");
    }
}

#[test]
fn init_offers_the_lists_that_it_finds_and_takes_them_on_request() {
    for flags in [&[][..], &["--task-lists"]] {
        let scratch = Scratch::repo();
        TOOLS.iter().for_each(|(_, path)| scratch.write(path, list(path, OPEN)));
        scratch.write("config/prd.json", "{\"debug\": false}");
        scratch.commit_all();
        let said = scratch.run(&[&["init"], flags].concat()).exits(0).never_says("config/prd.json");
        assert!(
            TOOLS
                .iter()
                .all(|(pattern, _)| said.stdout.contains(pattern) && scratch.read(CONFIG).contains(pattern))
        );
        scratch.git(&["add", "-A"]);
        scratch.commit(&[]).clean();
        scratch.git(&["rm", "-q", TOOLS[5].1]);
        assert_eq!(scratch.gate(&[]).code == 2, !flags.is_empty());
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn exactly_the_open_tasks_that_go_are_dropped(tool in 0..TOOLS.len(), states in prop::array::uniform3(prop::option::of(any::<bool>()))) {
        let (scratch, path) = (with_list(TOOLS[tool]), TOOLS[tool].1);
        scratch.stage(path, list(path, states));
        let dropped = scratch.gate(&[]).findings().iter().filter(|it| it.ends_with("requirement-dropped")).count();
        prop_assert_eq!(dropped, states.iter().filter(|state| state.is_none()).count());
    }
}
