//! The entry point for libFuzzer, built only by `fuzz/run`.

use std::slice;
use std::sync::LazyLock;

use crate::app::critic::product::WorkProduct;
use crate::app::critic::tools::ToolRequest;
use crate::base::decode;
use crate::checks::automation;
use crate::checks::conversation::Conversation;
use crate::facts::evidence::Evidence;
use crate::facts::prose::OwnRules;
use crate::facts::shell::{Script, Strictness};
use crate::facts::{agents, lock, runners};
use crate::model::{Change, Content, FileChange, Tree, own_files};
use crate::system::environment;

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
        "shell" => shell(&input),
        "reply" => drop((WorkProduct::read(&input), ToolRequest::written_in(&input))),
        "automation" => automation_change(&input),
        other => panic!("FUZZ_TARGET is `{other}`; fuzz/README.md lists the targets"),
    }
    0
}

fn runner_output(output: &str) {
    runners::failures::read("sh run.sh", output);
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
    for (index, command) in script.commands.iter().enumerate().take(20) {
        command.touches();
        runners::Invocation::of(command);
        script.failure_effect(index, Strictness::default());
    }
}

struct After<'a>(&'a [FileChange], Vec<String>);

impl Tree for After<'_> {
    fn paths(&self) -> &[String] {
        &self.1
    }

    fn text(&self, path: &str) -> Option<String> {
        self.0.iter().find(|file| file.path == path)?.after.text().map(str::to_owned)
    }

    fn mentions(&self, _: &[&str]) -> Vec<String> {
        Vec::new()
    }
}

/// The input is a case in the format of `tests/fixtures/automation`.
fn automation_change(case: &str) {
    let file = |file: &str| {
        let (path, lines) = file.split_once('\n')?;
        let side = |left_out| {
            let kept = lines.lines().filter(|line| !line.starts_with(left_out));
            Content::Text(kept.flat_map(|line| [line.get(1..).unwrap_or(line), "\n"]).collect())
        };
        Some(FileChange { path: path.to_owned(), before: side('+'), after: side('-') })
    };
    let files: Vec<_> = case.split("\n--- ").filter_map(file).collect();
    let tree = After(&files, files.iter().map(|file| file.path.clone()).collect());
    automation::check(&Change { files: &files, tree: &tree, messages: &[] });
}
