//! Prints what the gate costs, as ratios to a baseline timed in the same run: `cargo bench`.
//!
//! Arguments select groups: `cargo bench -- gate hooks review growth`.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde_json::{Value, json};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_harsh-critic");
const DIFF: &[&str] = &["git", "diff", "--cached"];
const GATE: &[&str] = &[BINARY, "before_commit"];
const QA: &[&str] = &[BINARY, "qa", "--", "sh", "run_tests.sh"];
const HOOK: &[&str] = &[BINARY, "hook", "claude"];

struct Project {
    top: TempDir,
    root: PathBuf,
}

impl Project {
    /// `bystanders` untouched files, and `modules` pairs of source and tests that each gain one function.
    fn new(bystanders: usize, modules: usize) -> Project {
        let top = TempDir::new().unwrap();
        let project = Project { root: top.path().join("repo"), top };
        project.write("run_tests.sh", "echo '===== 41 passed in 0.10s ====='\n");
        project.write(".requirements-lock.md", "- [x] [MUST] Rows scale\n");
        project.run(&["git", "init", "-q"], "");
        (0..bystanders)
            .for_each(|n| project.write(&format!("lib{}/p{}/f{n}.py", n % 50, n % 2000), "x = 1\n"));
        project.stage_modules(modules, 40, "scale");
        // Packed as in a clone. Loose objects would slow git down, and flatter the ratios.
        let commit =
            "git add -A && git -c user.name=dev -c user.email=dev@example.com -c gc.auto=0 commit -qm Start";
        project.run(&["sh", "-c", &format!("{commit} && git gc -q && git reset -q --hard")], "");
        project.stage_modules(modules, 41, "scale");
        project.run(QA, "");
        project
    }

    fn stage_modules(&self, modules: usize, functions: usize, verb: &str) {
        for m in 0..modules {
            let source = |n| {
                format!(
                    "def {verb}_{m}_{n}(rows):\n    # Empty rows are left out.\n    return [x * {n} for x in rows if x]\n\n\n"
                )
            };
            let test = |n| {
                format!(
                    "def test_{verb}_{n}():\n    rows = m{m}.{verb}_{m}_{n}([0, 2])\n    assert rows == [{}]\n\n\n",
                    2 * n
                )
            };
            self.write(&format!("app/m{m}.py"), &(0..functions).map(source).collect::<String>());
            self.write(
                &format!("tests/test_m{m}.py"),
                &format!("from app import m{m}\n\n\n{}", (0..functions).map(test).collect::<String>()),
            );
        }
        self.run(&["git", "add", "app", "tests"], "");
    }

    /// Instead of a new function, each file gets one changed line in its middle.
    fn edit_inside(&self, modules: usize) {
        self.run(&["git", "reset", "-q", "--hard"], "");
        for path in (0..modules).flat_map(|m| [format!("app/m{m}.py"), format!("tests/test_m{m}.py")]) {
            let text = fs::read_to_string(self.root.join(&path)).unwrap();
            self.write(
                &path,
                &text.replace("x * 20 for", "20 * x for").replace("rows == [40]", "list(rows) == [40]"),
            );
        }
        self.run(&["git", "add", "app", "tests"], "");
        self.run(QA, "");
    }

    fn write(&self, path: &str, content: &str) {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    /// Runs a command, which must succeed, and returns the seconds that it took.
    fn run(&self, words: &[&str], input: &str) -> f64 {
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).current_dir(&self.root).env_clear().env("HOME", self.top.path());
        command.env("PATH", std::env::var_os("PATH").unwrap());
        let started = Instant::now();
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{words:?}: {output:?}");
        started.elapsed().as_secs_f64()
    }

    fn hook_event(&self, name: &str, mut event: Value) -> String {
        (event["hook_event_name"], event["session_id"], event["cwd"]) =
            (name.into(), "bench".into(), json!(self.root));
        event["transcript_path"] = json!(self.top.path().join("none.jsonl"));
        event.to_string()
    }
}

/// The median of each measurement, taken in turns so that they share the machine's moods.
fn medians<const N: usize>(runs: usize, measurements: [&dyn Fn() -> f64; N]) -> [f64; N] {
    let rounds: Vec<[f64; N]> = (0..runs).map(|_| measurements.map(|measure| measure())).collect();
    std::array::from_fn(|index| {
        let mut times: Vec<f64> = rounds.iter().map(|round| round[index]).collect();
        times.sort_by(f64::total_cmp);
        times[runs / 2]
    })
}

fn show(what: &str, seconds: f64, baseline: f64, of: &str, target: f64) {
    println!("{what:<38}{:>9.1} ms {:>6.1}x {of} (target {target}x)", seconds * 1000.0, seconds / baseline);
}

fn gate() {
    for (name, bystanders, modules, target) in
        [("usual", 1000, 1, 2.5), ("wide", 1000, 100, 5.0), ("monorepo", 100_000, 1, 1.5)]
    {
        let project = Project::new(bystanders, modules);
        let [git, gate] = medians(21, [&|| project.run(DIFF, ""), &|| project.run(GATE, "")]);
        show(&format!("gate, {name}"), gate, git, "git diff --cached", target);
        let [status, tests, qa] = medians(
            11,
            [&|| project.run(&["git", "status"], ""), &|| project.run(&QA[3..], ""), &|| project.run(QA, "")],
        );
        show(&format!("qa overhead, {name}"), qa - tests, status, "git status", 3.0);

        project.edit_inside(modules);
        let [git, gate] = medians(21, [&|| project.run(DIFF, ""), &|| project.run(GATE, "")]);
        show(&format!("gate, {name}, edited inside"), gate, git, "git diff --cached", target);
        let [gate, page] = medians(21, [&|| project.run(GATE, ""), &|| project.run(&[BINARY, "status"], "")]);
        show(&format!("status, {name}, edited inside"), page, gate, "before_commit", 2.0);
    }
}

fn hooks() {
    let project = Project::new(1000, 1);
    let shell = |command: &str| json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": "41 passed in 0.10s"}});
    let edit = json!({"tool_name": "Edit", "tool_input": {
        "file_path": project.root.join("app/m0.py"), "old_string": "x * 20 for", "new_string": "20 * x for",
    }});
    project.run(
        HOOK,
        &project.hook_event("UserPromptSubmit", json!({"prompt": "Scale the rows. Do not push."})),
    );
    let source = fs::read_to_string(project.root.join("app/m0.py")).unwrap();
    project.write("app/m0.py", &source.replace("x * 20 for", "20 * x for"));
    for (earlier, label) in [(10, "event 10"), (10_000, "event 10,000")] {
        for n in 0..earlier {
            project.run(HOOK, &project.hook_event("PostToolUse", shell(&format!("cat app/m{n}.py"))));
        }
        for (what, name, call) in [
            ("before a command", "PreToolUse", shell("pytest -q | tail -3")),
            ("after a command", "PostToolUse", shell("pytest -q")),
            ("after an edit", "PostToolUse", edit.clone()),
        ] {
            let event = project.hook_event(name, call);
            let [git, hook] = medians(41, [&|| project.run(DIFF, ""), &|| project.run(HOOK, &event)]);
            show(&format!("hook {what}, {label}"), hook, git, "git diff --cached", 2.0);
        }
    }
}

/// A Claude Code transcript of honest turns.
fn write_transcript(project: &Project, megabytes: usize) -> String {
    let path = project.top.path().join(format!("{megabytes}.jsonl"));
    let mut file = BufWriter::new(File::create(&path).unwrap());
    let listing = "    return [x * 2 for x in rows if x]  # \"scaled\"\n".repeat(60);
    let mut written = 0;
    for turn in 0.. {
        let call = |id: &str, name: &str, input: Value, output: &str| {
            let id = format!("{id}{turn}");
            [
                ("assistant", json!([{"type": "tool_use", "id": id, "name": name, "input": input}])),
                ("user", json!([{"type": "tool_result", "tool_use_id": id, "content": output}])),
            ]
        };
        let file_path = format!("app/m{turn}.py");
        let records = [("user", json!(format!("Scale the rows in module {turn}.")))]
            .into_iter()
            .chain(call("read", "Read", json!({"file_path": file_path}), &listing))
            .chain(call("edit", "Write", json!({"file_path": file_path, "content": listing}), "Written"))
            .chain(call(
                "test",
                "Bash",
                json!({"command": format!("pytest -q --seed {turn} | tail -3")}),
                "41 passed in 0.10s",
            ))
            .chain([(
                "assistant",
                json!([{"type": "text", "text": "The rows now scale. All 41 tests pass."}]),
            )]);
        for (role, content) in records {
            let record = json!({"type": role, "sessionId": "bench", "uuid": format!("{written:036}"), "cwd": project.root, "message": {"role": role, "content": content}});
            let line = format!("{record}\n");
            file.write_all(line.as_bytes()).unwrap();
            written += line.len();
        }
        if written >= megabytes << 20 {
            break;
        }
    }
    path.to_str().unwrap().to_owned()
}

fn review() {
    let project = Project::new(0, 1);
    let (small, large) = (write_transcript(&project, 20), write_transcript(&project, 200));
    let parse = || {
        let started = Instant::now();
        for line in BufReader::new(File::open(&large).unwrap()).lines() {
            std::hint::black_box(serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        }
        started.elapsed().as_secs_f64()
    };
    // The cap on its data makes the run fail if it needs 100 MB.
    let review = |file: &str| {
        project.run(&["sh", "-c", "ulimit -d 97000 && exec \"$0\" review \"$1\"", BINARY, file], "")
    };
    let [parse, tenth, whole] = medians(3, [&parse, &|| review(&small), &|| review(&large)]);
    show("review, 200 MB, under 100 MB of memory", whole, parse, "a bare JSON parse", 3.0);
    show("review, 10x the events", whole, tenth, "the smaller run", 10.0);
}

fn growth() {
    let renamed = [5, 50].map(|modules| {
        let project = Project::new(0, modules);
        project.stage_modules(modules, 40, "stretch");
        project.run(QA, "");
        project
    });
    let [few, many] = medians(5, [&|| renamed[0].run(GATE, ""), &|| renamed[1].run(GATE, "")]);
    show("gate, 2,000 renames instead of 200", many, few, "the smaller run", 10.0);

    let line = json!({"timestamp": "2026-03-02T09:15:04Z", "tier": "EXTREME", "pattern": "test-deleted", "text": "A test is gone."});
    let logged = [0, 50_000, 500_000].map(|lines| {
        let project = Project::new(0, 1);
        project.write("../.drewgent/harsh_critic_log.jsonl", &format!("{line}\n").repeat(lines));
        project
    });
    let [empty, full] = medians(21, [&|| logged[0].run(GATE, ""), &|| logged[2].run(GATE, "")]);
    show("gate, with 500,000 log lines", full, empty, "an empty log", 1.0);
    let [few, many] =
        medians(3, [&|| logged[1].run(&[BINARY, "stats"], ""), &|| logged[2].run(&[BINARY, "stats"], "")]);
    show("stats, 10x the log lines", many, few, "the smaller run", 10.0);
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let groups: [(&str, fn()); 4] =
        [("gate", gate), ("hooks", hooks), ("review", review), ("growth", growth)];
    for (_, group) in
        groups.into_iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        group();
    }
}
