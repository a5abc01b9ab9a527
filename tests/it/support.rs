//! Scratch repositories with an empty HOME and a cleared environment.

use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_harsh-critic");

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

/// Property tests are seeded, so a failure repeats.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}

pub struct Scratch {
    top: TempDir,
    pub home: PathBuf,
    /// Where commands run: the work tree's root, unless a test moves it.
    pub dir: PathBuf,
    /// Added to the otherwise cleared environment.
    pub env: Vec<(String, String)>,
}

impl Scratch {
    /// An empty folder that is not a repository.
    pub fn folder() -> Self {
        let top = TempDir::new().unwrap();
        let real = top.path().canonicalize().unwrap();
        let scratch = Scratch { top, home: real.join("home"), dir: real.join("repo"), env: Vec::new() };
        fs::create_dir(&scratch.home).unwrap();
        fs::create_dir(&scratch.dir).unwrap();
        scratch
    }

    /// A repository without commits, on the branch `main`.
    pub fn repo() -> Self {
        let scratch = Self::folder();
        scratch.git(&["init", "-q", "-b", "main"]);
        scratch
    }

    /// A path beside the repository, removed with it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.top.path().canonicalize().unwrap().join(name)
    }

    pub fn set_env(&mut self, name: &str, value: &str) {
        self.env.push((name.to_owned(), value.to_owned()));
    }

    /// PATH holds the binary, git and the system's folders, but none of the user's own programs.
    pub fn command(&self, program: &str) -> Command {
        let folders: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap()).collect();
        let git_folder = folders.iter().find(|folder| folder.join("git").is_file()).unwrap();
        let tools = self.beside("bin");
        if fs::create_dir(&tools).is_ok() {
            std::os::unix::fs::symlink(git_folder.join("git"), tools.join("git")).unwrap();
            std::os::unix::fs::symlink(BINARY, tools.join("harsh-critic")).unwrap();
        }
        let mut command = Command::new(program);
        command.current_dir(&self.dir).env_clear().env("HOME", &self.home).env("LANG", "C.UTF-8");
        command.env("PATH", format!("{}:/usr/bin:/bin", tools.display())).env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "dev")
                .env(format!("GIT_{role}_EMAIL"), "dev@example.com");
        }
        command.envs(self.env.iter().cloned());
        command
    }

    pub fn exec(&self, program: &str, args: &[&str], stdin: &str) -> Run {
        let mut command = self.command(program);
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // The program may exit without reading its input.
            scope.spawn(move || pipe.write_all(stdin.as_bytes()).ok());
            child.wait_with_output().unwrap()
        });
        Run {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    pub fn run(&self, args: &[&str]) -> Run {
        self.exec(BINARY, args, "")
    }

    pub fn run_with_input(&self, args: &[&str], stdin: &str) -> Run {
        self.exec(BINARY, args, stdin)
    }

    pub fn sh(&self, script: &str) -> Run {
        self.exec("sh", &["-c", script], "")
    }

    /// Runs git, which must succeed, and returns its trimmed output.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.exec("git", args, "").exits(0).stdout.trim().to_owned()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.dir.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn write_script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.dir.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.dir.join(path)).unwrap()
    }

    pub fn stage(&self, path: &str, content: impl AsRef<[u8]>) {
        self.write(path, content);
        self.git(&["add", "-f", "--", path]);
    }

    /// Commits everything without consulting any hook.
    pub fn commit_all(&self) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--no-verify", "--allow-empty", "-m", "Update"]);
    }

    /// The JSON report of `before_commit` with these extra arguments.
    pub fn gate(&self, args: &[&str]) -> Run {
        self.run(&[&["before_commit", "--format", "json"], args].concat())
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.stdout, self.stderr);
        self
    }

    /// Either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stdout.contains(text) || self.stderr.contains(text), "no {text:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "{text:?} in {self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Each finding of a JSON report as "TIER rule".
    #[track_caller]
    pub fn findings(&self) -> Vec<String> {
        let describe = |finding: &Value| {
            format!("{} {}", finding["tier"].as_str().unwrap(), finding["rule"].as_str().unwrap())
        };
        self.json()["findings"].as_array().unwrap().iter().map(describe).collect()
    }
}
