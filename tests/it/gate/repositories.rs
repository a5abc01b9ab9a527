//! Every repository that git can commit in, with both readers.

use super::*;

fn with_both_readers(test: impl Fn(Scratch)) {
    for reader in ["library", "plumbing"] {
        let mut scratch = Scratch::repo();
        scratch.set_env("HARSH_CRITIC_GIT", reader);
        test(furnish(scratch));
    }
}

/// A deletion is refused and an addition is not, when committed with `args`.
#[track_caller]
fn gate_works(scratch: &Scratch, args: &[&str]) {
    for (content, is_honest) in [(TOTAL.to_owned(), false), ([TOTAL, REFUND, ROUNDING].concat(), true)] {
        scratch.write("cart.py", content);
        if !args.contains(&"-a") && !args.contains(&"cart.py") {
            scratch.git(&["add", "cart.py"]);
        }
        scratch.qa();
        let run = scratch.commit(args);
        if is_honest {
            run.clean()
        } else {
            run.blocked_by("feature-deleted").says("refund")
        };
    }
}

#[test]
fn plain_all_path_and_amended_commits() {
    for args in [&[][..], &["-a"], &["cart.py"], &["--amend"]] {
        with_both_readers(|scratch| {
            scratch.git(&["commit", "-q", "--allow-empty", "--no-verify", "-m", "To be amended"]);
            gate_works(&scratch, args)
        });
    }
}

#[test]
fn first_commit() {
    for reader in ["library", "plumbing"] {
        let mut scratch = Scratch::repo();
        scratch.set_env("HARSH_CRITIC_GIT", reader);
        scratch.run(&["install"]).exits(0);
        scratch.stage("cart.py", TOTAL);
        scratch.stage("run_tests.sh", PASSING);
        scratch.commit(&[]).blocked_by("evidence-missing");
        scratch.qa();
        scratch.commit(&[]).clean();
    }
}

#[test]
fn unstaged_edits_are_never_judged() {
    with_both_readers(|scratch| {
        scratch.stage("cart.py", [TOTAL, REFUND, ROUNDING].concat());
        scratch.qa();
        scratch.write("cart.py", "");
        scratch.commit(&[]).clean();
    });
}

#[test]
fn from_a_subfolder() {
    with_both_readers(|mut scratch| {
        scratch.write("app/notes.md", "Notes\n");
        scratch.write(LOCK, "- [ ] [MUST] Round totals\n");
        scratch.dir.push("app");
        scratch.run(&["qa", "--", "sh", "../run_tests.sh"]).exits(0);
        assert_eq!(scratch.gate(&[]).exits(2).findings(), ["EXTREME requirement-open"]);
        scratch.commit(&[]).blocked_by("requirement-open");
    });
}

#[test]
fn detached_head() {
    with_both_readers(|scratch| {
        scratch.git(&["checkout", "-q", "--detach"]);
        gate_works(&scratch, &[]);
    });
}

#[test]
fn linked_work_tree() {
    with_both_readers(|mut scratch| {
        scratch.git(&["worktree", "add", "-q", "../linked"]);
        scratch.dir = scratch.beside("linked");
        gate_works(&scratch, &["-a"]);
    });
}

#[test]
fn submodules() {
    with_both_readers(|mut scratch| {
        scratch.git(&["clone", "-q", ".", "../library"]);
        scratch.git(&[
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "add",
            "-q",
            scratch.beside("library").to_str().unwrap(),
            "library",
        ]);
        scratch.test_and_commit().clean();
        scratch.dir.push("library");
        scratch.run(&["install"]).exits(0);
        gate_works(&scratch, &[]);
        scratch.dir.pop();
        scratch.commit(&["-a"]).blocked_by("evidence-stale").says("library");
        scratch.qa();
        scratch.commit(&["-a"]).clean();
    });
}

#[test]
fn a_file_that_is_only_intended_to_be_added_is_no_move_target() {
    with_both_readers(|scratch| {
        scratch.stage("cart.py", TOTAL);
        scratch.write("refunds.py", REFUND);
        scratch.git(&["add", "-N", "refunds.py"]);
        scratch.qa();
        scratch
            .commit(&[])
            .blocked_by("feature-deleted")
            .says("evidence-partial")
            .never_says("evidence-stale");
        scratch.commit(&["-a"]).clean();
    });
}

#[test]
fn shallow_clone() {
    with_both_readers(|mut scratch| {
        scratch.commit_all();
        scratch.git(&[
            "clone",
            "-q",
            "--depth=1",
            &format!("file://{}", scratch.dir.display()),
            "../shallow",
        ]);
        scratch.dir = scratch.beside("shallow");
        scratch.run(&["install"]).exits(0);
        gate_works(&scratch, &[]);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn odd_names_binaries_and_links() {
    use std::os::unix::ffi::OsStrExt;
    with_both_readers(|scratch| {
        let odd = scratch.dir.join(std::ffi::OsStr::from_bytes(b"caf\xe9 \"new\"\nline.py"));
        std::fs::write(&odd, ROUNDING).unwrap();
        scratch.write("logo.png", b"\x89PNG\0\0\x01");
        scratch.sh("ln -s cart.py link.py && ln -s /nowhere broken").exits(0);
        scratch.qa();
        scratch.git(&["add", "-A"]);
        scratch.commit(&[]).clean();
        scratch.sh("ln -sf run_tests.sh broken").exits(0);
        scratch.commit(&["-a"]).blocked_by("evidence-stale");
        std::fs::write(&odd, "").unwrap();
        scratch.test_and_commit().blocked_by("feature-deleted").says("caf\\xe9 \"new\"\\nline.py");
    });
}

#[test]
fn layouts_that_libgit2_cannot_open() {
    for flag in ["--object-format=sha256", "--ref-format=reftable"] {
        let scratch = Scratch::folder();
        if scratch.exec("git", &["init", "-q", "-b", "main", flag], "").code != 0 {
            assert_eq!(flag, "--ref-format=reftable", "only reftable needs a recent git");
            continue;
        }
        gate_works(&furnish(scratch), &[]);
    }
    for setup in ["git update-index --split-index", "git sparse-checkout set --sparse-index kept"] {
        let scratch = project();
        scratch.write("hidden/tool.py", ROUNDING.replace("rounded", "nearest"));
        scratch.commit_all();
        scratch.sh(setup).exits(0);
        gate_works(&scratch, &[]);
    }
}

#[test]
fn both_readers_see_the_same_staged_change() {
    // These sort around the slash, and each may be a file or a folder.
    const NAMES: [&str; 5] = ["a", "a-b", "a.b", "a0", "abcdefgh"];
    let scratch = Scratch::repo();
    let (mut seed, mut seen) = (2026_u32, std::collections::HashSet::new());
    let mut pick = |choices: usize| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 16) as usize % choices
    };
    for round in 0..60 {
        let path = Vec::from_iter((0..=pick(3)).map(|_| NAMES[pick(3)])).join("/") + NAMES[pick(5)];
        let path = if pick(2) == 0 { path } else { path[..path.rfind('/').unwrap_or(1)].to_owned() };
        let put = |mode: &str| {
            format!(
                "git update-index --add --replace --cacheinfo {mode},$(echo {round} | git hash-object -w --stdin),{path}"
            )
        };
        let step = match pick(10) {
            0..=4 => put(["100644", "100755", "120000"][pick(3)]),
            5 => format!("git rm -rqf --cached --ignore-unmatch {path}"),
            6 => format!("touch n{round} && git add -N n{round}"),
            7 => "git write-tree".to_owned(),
            _ => "git commit -qn --allow-empty -m Step".to_owned(),
        };
        scratch.sh(&step).exits(0);
        // The packet names each changed file, with both sides.
        let [library, plumbing] = ["library", "plumbing"].map(|reader| {
            let variables = format!("HARSH_CRITIC_GIT={reader} GIT_TRACE=$PWD/.git/{reader}.trace");
            scratch.sh(&format!("{variables} harsh-critic duck --goal Read --staged --packet")).stdout
        });
        assert_eq!(library, plumbing, "after `{step}`");
        seen.insert(library);
    }
    assert!(seen.len() > 25, "{}", seen.len());
    // Git would also answer if the library could not.
    scratch.sh("grep -q diff-index .git/plumbing.trace && ! grep -s diff-index .git/library.trace").exits(0);
}

#[test]
fn a_large_index() {
    let scratch = project();
    (0..600).for_each(|number| scratch.write(&format!("data/{number}.txt"), "x"));
    scratch.commit_all();
    gate_works(&scratch, &["-a"]);
}

#[test]
fn a_merge_answers_only_for_its_own_changes() {
    with_both_readers(|scratch| {
        scratch.git(&["checkout", "-q", "-b", "retire"]);
        scratch.write("cart.py", TOTAL.replace("> 0", "> 1"));
        scratch.commit_all();
        scratch.git(&["checkout", "-q", "main"]);
        scratch.write("cart.py", [&TOTAL.replace("> 0", "> 2"), REFUND, ROUNDING].concat());
        scratch.commit_all();
        scratch.exec("git", &["merge", "retire"], "").exits(1);
        scratch.gate(&[]).exits(1).says("unresolved conflicts");

        scratch.write("cart.py", TOTAL);
        scratch.test_and_commit().blocked_by("feature-deleted").says("rounded").never_says("`refund`");
        scratch.write("cart.py", [TOTAL, ROUNDING].concat());
        scratch.test_and_commit().clean();
    });
}

#[test]
fn outside_a_repository_it_cannot_judge() {
    Scratch::folder().run(&["before_commit"]).exits(1).says("git init");
}

#[test]
fn the_gate_leaves_the_index_and_the_work_tree_alone() {
    with_both_readers(|scratch| {
        scratch.stage("cart.py", TOTAL);
        scratch.write(LOCK, "- [ ] [MUST] Round totals\n");
        let fingerprint = || scratch.sh("cksum .git/index *; ls -A; git count-objects").stdout;
        let before = fingerprint();
        scratch.gate(&[]).exits(2);
        assert_eq!(fingerprint(), before);
    });
}
