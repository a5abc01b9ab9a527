//! The diff check, through `before_commit --only diff`.

mod cases;
mod findings;
mod limits;
mod messages;
mod properties;

use std::fs;

use crate::support::{Run, Scratch};

/// A path and its text. `None` deletes the file.
type File<'a> = (&'a str, Option<&'a str>);

/// Commits `before`, stages `after` on top of it, and judges that.
fn judge(before: &[File], after: &[File]) -> Run {
    let repo = Scratch::repo();
    let stage = |files: &[File]| {
        for (path, text) in files {
            match text {
                Some(text) => repo.write(path, text),
                None => fs::remove_file(repo.dir.join(path)).unwrap(),
            }
        }
        repo.git(&["add", "-A", "-f"]);
    };
    stage(before);
    repo.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    stage(after);
    repo.gate(&["--only", "diff"])
}

/// Judges a change to one file.
fn judge_edit(path: &str, before: &str, after: &str) -> Run {
    judge(&[(path, Some(before))], &[(path, Some(after))])
}
