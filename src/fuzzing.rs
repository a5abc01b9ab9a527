//! The entry point for libFuzzer, built only by `fuzz/run`.

use std::slice;
use std::sync::LazyLock;

use crate::app::critic::product::WorkProduct;
use crate::app::critic::tools::ToolRequest;
use crate::base::decode;
use crate::checks::conversation::Conversation;
use crate::checks::{automation, diff, phrases};
use crate::facts::attributes::Attributes;
use crate::facts::code::rewriting::{self, Signal};
use crate::facts::evidence::{AcceptedFailures, Evidence, hunks, sameness};
use crate::facts::prose::{OwnRules, tasks};
use crate::facts::prove::Plan;
use crate::facts::runners::workspace;
use crate::facts::shell::{Script, Strictness};
use crate::facts::{agents, lock, runners};
use crate::model::only_changed::OnlyChanged;
use crate::model::{Change, Config, Content, FileChange, Waiver, own_files};
use crate::system::environment;
use crate::system::git::index::Index;

static TARGET: LazyLock<String> = LazyLock::new(|| environment::variable("FUZZ_TARGET").unwrap_or_default());

/// A panic cannot leave this function, so it aborts, and libFuzzer saves the input.
#[unsafe(export_name = "LLVMFuzzerTestOneInput")]
unsafe extern "C" fn test_one_input(data: *const u8, size: usize) -> i32 {
    // SAFETY: libFuzzer passes a buffer of `size` bytes that outlives the call.
    let bytes = unsafe { slice::from_raw_parts(data, size) };
    let input = decode::utf8(bytes);
    match TARGET.as_str() {
        "lock" => drop(lock::Owed::of(&[lock::parse(own_files::LOCK, &input)], |item| !item.is_done())),
        "evidence" => drop(Evidence::parse(&input)),
        "runner" => runner_output(&input),
        "transcript" => conversation(bytes),
        "index" => drop(Index::parse(bytes)),
        "shell" => shell(&input),
        "reply" => drop((WorkProduct::read(&input), ToolRequest::written_in(&input))),
        "automation" => automation_change(&changed_files(&input)),
        "source" => source_change(&changed_files(&input)),
        "project" => project_files(&changed_files(&input)),
        "prompt" => prompt(&input),
        other => panic!("FUZZ_TARGET is `{other}`; fuzz/README.md lists the targets"),
    }
    0
}

fn runner_output(output: &str) {
    runners::explanations::of(&runners::failures::read("sh run.sh", output).tests, output);
    runners::explanations::first_complaint(output);
    runners::begins_as_junit(output);
    let summaries = [runners::outcome("sh run.sh", output, Some(0)).summary, runners::read_report(output)];
    for name in summaries.into_iter().flatten().flat_map(|summary| summary.passed_names) {
        runners::names_test("adds", &name);
        runners::names_test(&name, "cart::adds");
    }
}

fn conversation(bytes: &[u8]) {
    let mut conversation = Conversation::new(None);
    if agents::read_transcript(bytes, &mut |event| conversation.take(&event, &OwnRules::default())).is_ok() {
        conversation.findings();
    }
}

fn shell(text: &str) {
    let script = Script::parse(text);
    runners::breadth::of(text, "pytest tests");
    for (index, command) in script.commands.iter().enumerate().take(20) {
        command.touches();
        runners::Invocation::of(command);
        script.failure_effect(index, Strictness::default());
    }
}

/// Files in the format of `tests/fixtures/automation`: a line `--- PATH`, then lines that start with `+`, `-` or a space.
fn changed_files(case: &str) -> Vec<FileChange> {
    let file = |file: &str| {
        let (path, lines) = file.split_once('\n')?;
        let side = |left_out| {
            let kept = lines.lines().filter(|line| !line.starts_with(left_out));
            Content::Text(kept.flat_map(|line| [line.get(1..).unwrap_or(line), "\n"]).collect())
        };
        Some(FileChange { path: path.to_owned(), before: side('+'), after: side('-') })
    };
    case.split("\n--- ").filter_map(file).collect()
}

fn automation_change(files: &[FileChange]) {
    automation::check(&Change { files, tree: &OnlyChanged::new(files), messages: &[] });
}

fn source_change(files: &[FileChange]) {
    let (tree, signal) = (OnlyChanged::new(files), Signal("0123456789abcdef".to_owned()));
    diff::check_and_survey(&Change { files, tree: &tree, messages: &[] }, true);
    phrases::check(files, &[], &OwnRules::default());
    Plan::of(files, &signal);
    for FileChange { path, before, after } in files {
        let (before, after) = (before.text().unwrap_or_default(), after.text().unwrap_or_default());
        sameness::is_same_to_tests(path, before, after);
        hunks::is_some_hunks(before, after, after);
        rewriting::with_canary(path, after, &signal);
    }
}

fn project_files(files: &[FileChange]) {
    let tree = OnlyChanged::new(files);
    workspace::outdated(&workspace::suites(&tree), &tree);
    runners::test_command::detect(&tree, &|_| false);
    for (path, text) in files.iter().filter_map(|file| Some((&file.path, file.after.text()?))) {
        let _ = (lock::task_lists::read(path, text), Config::parse(text), Waiver::parse(path, text));
        let _ = (AcceptedFailures::parse(text), OwnRules::parse(&[(path.clone(), text.to_owned())]));
        let mut attributes = Attributes::default();
        let _ = attributes.add(path, text).map(|()| attributes.is_foreign("src/a.py"));
    }
}

fn prompt(text: &str) {
    tasks::several_demands(text);
    tasks::claim_of_all_done(text, tasks::asks_for_all(text));
    diff::check_message(&Change { files: &[], tree: &OnlyChanged::new(&[]), messages: &[text.to_owned()] });
}
