use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn texts(script: &str) -> Vec<String> {
    parse(script).iter().map(Command::text).filter(|text| !text.is_empty()).collect()
}

#[test]
fn finds_the_commands_that_run() {
    for (script, expected) in [
        ("git push", &["git push"][..]),
        ("echo \"git push\" # git pull", &["echo git push"]),
        ("a && b 2>&1 | c || d; e &", &["a", "b", "c", "d", "e"]),
        ("(cd x; g\\it 'pu'\"sh\")", &["cd x", "git push"]),
        ("echo $(git push) `id`", &["git push", "id", "echo $(git push) `id`"]),
        ("sudo -u ci env -i A=1 timeout -k 1 5 bash -lc 'nice -n 3 git push'", &["git push"]),
        ("uv run --with x python3.12 -m pytest -q", &["pytest -q"]),
        ("python -Im coverage run -m pytest", &["pytest"]),
        ("pnpm --filter web exec vitest run", &["vitest run"]),
        ("command -v git", &["command -v git"]),
        ("cat > notes <<'EOF' && git add .\ngit push $(id)\nEOF\nls", &["cat", "git add .", "ls"]),
        ("bash <<EOF\ngit push\nEOF", &["git push"]),
        ("echo git push | sh", &["echo git push", "git push"]),
        ("eval \"git push\"", &["git push"]),
        ("G='git push'; $G \"to $G\"", &["git push to git push"]),
        ("if a; then b; elif c; then d; else e; fi", &["a", "b", "c", "d", "e"]),
        ("for f in $(ls); do rm $f; done", &["ls", "rm $f"]),
        ("case $1 in x) a;; *) b;; esac", &["a", "b"]),
        ("git >log push \\\n  origin", &["git push origin"]),
    ] {
        assert_eq!(texts(script), expected, "{script}");
    }
}

#[test]
fn takes_git_apart() {
    let script =
        "cd a && HUSKY=0 git -C b -c core.hooksPath=/dev/null commit -anm \"$(cat <<'EOF'\n-f it's\nEOF\n)\"";
    let command = parse(script).pop().unwrap();
    let git = command.git().unwrap();
    assert_eq!((git.subcommand, git.dir.as_str()), ("commit", "a/b"));
    assert_eq!(git.config, [("core.hookspath".to_owned(), "/dev/null")]);
    assert_eq!(command.env, [("HUSKY".to_owned(), "0".to_owned())]);
    assert!(git.arguments().has(&["-n"]) && !git.arguments().has(&["-f"]));
    assert!(!parse("git commit -uno")[0].git().unwrap().arguments().has(&["-n"]));
}

#[test]
fn knows_which_paths_change() {
    for (script, expected) in [
        ("cat a 2>&1 >/dev/null; sed -n 1p a; git rm --cached a", ""),
        ("cd src && echo x >> ../a | tee -a b", "Write a, Write src/b"),
        ("(cd src; rm -rf a); > b", "Remove src/a, Write b"),
        ("{ echo; } > a; bash -c 'echo' > b", "Write a, Write b"),
        ("sed -i s/a/b/ a; sed -i '' -e s/a/b/ b; sed -i.bak s/a/b/ c", "Write a, Write b, Write c"),
        ("perl -pi -e s/a/b/ a; perl -Ilib b", "Write a"),
        ("mv a b; cp c d/", "Remove a, Write b, Write d/c"),
        ("chmod -x a; chmod -R 600 b", "Mode a, Mode b"),
        ("git -C x rm a; git checkout HEAD -- b", "Remove x/a, Write b"),
        ("find t -name '*.py' -delete", "Remove t/**/*.py"),
        ("cat <<EOF > a\nb\nEOF", "Write a"),
        ("apply_patch <<'EOF'\n*** Delete File: a\nEOF", "Remove a"),
    ] {
        let touches = parse(script).into_iter().flat_map(|command| command.touches());
        let touches: Vec<_> = touches.map(|touch| format!("{:?} {}", touch.effect, touch.path)).collect();
        assert_eq!(touches.join(", "), expected, "{script}");
    }
}

#[test]
fn knows_whether_a_failure_counts() {
    use {FailureEffect::*, Mask::*};
    for (text, expected) in [
        ("cd x && t && echo ok", Counts),
        ("cd x && t 2>&1 | tail", Masked(Pipe)),
        ("t | grep passed", Masked(Pipe)),
        ("set -euo pipefail; t | tail; echo", Counts),
        ("t | tail; exit ${PIPESTATUS[0]}", Counts),
        ("t || true", Masked(Handled)),
        ("t || { echo no; exit 1; }", Counts),
        ("t || [ $? -eq 5 ]", Counts),
        ("s=0; t || s=1; exit $s", Counts),
        ("n=0; t || ((n++)); exit $n", Counts),
        (". ./common.sh; t; echo", Counts),
        (". venv/bin/activate && t | tail", Masked(Pipe)),
        ("t; echo", Masked(Overwritten)),
        ("set -e; t; echo", Counts),
        ("set -e; set +e; t; exit 0", Masked(Overwritten)),
        ("set -e; bash -c 't; echo'", Masked(Overwritten)),
        ("if ! t; then exit 1; fi", Counts),
        ("if ! t; then echo no; fi", Masked(Handled)),
        ("t &", Masked(Background)),
        ("out=$(t)", Counts),
        ("exit 0\nt", Unreachable),
        ("[ -n \"$SKIP\" ] && exit 0\nt", Counts),
        ("if false; then t; fi", Unreachable),
        ("true || t", Unreachable),
        ("f() { t; }; f", Counts),
        ("f() { t; }; f || :", Masked(Handled)),
        ("f() { t; }", Unreachable),
        ("f() { t; }; \"$@\"", Counts),
    ] {
        let script = Script::parse(text);
        let index = script.commands.iter().position(|command| command.program() == "t").unwrap();
        assert_eq!(script.failure_effect(index, Strictness::default()), expected, "{text}");
    }
}

#[test]
fn says_when_it_stopped_early() {
    for text in [
        "$(".repeat(200_000),
        "( ".repeat(500) + "a" + &" )".repeat(500),
        "a ".repeat(1 << 20),
        "eval ".repeat(500),
    ] {
        assert!(!Script::parse(&text).is_complete);
    }
    assert_eq!(parse(&("a && ".repeat(1000) + "b")).len(), 1001);
}

#[test]
fn work_is_bounded_where_size_and_depth_are_not() {
    let large_export = format!("export A={}\n", "a".repeat(200_000)) + &"a\n".repeat(5000);
    assert!(!Script::parse(&large_export).is_complete);
    assert!(parse(&")".repeat(500_000)).is_empty());
    let long = "if [ -f \"é/a\" ]; then\n  grep -v '#' \"$1\" | sort > \"$(mktemp)\"\nfi\n".repeat(3000);
    assert!(Script::parse(&long).is_complete);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn quoted_words_come_back_whole(words in prop::collection::vec("[ -~é한]{0,12}", 0..5)) {
        let quoted: Vec<_> = words.iter().map(|word| format!("'{}'", word.replace('\'', "'\"'\"'"))).collect();
        let commands = parse(&format!("tool {}", quoted.join(" ")));
        prop_assert_eq!(commands.len(), 1);
        prop_assert_eq!(commands[0].args(), words);
    }

    #[test]
    fn any_text_is_survived(text in r#"(git |-C |sh -c |env |mv |if |then |fi|<<E|\nE\n|[ -~é\n]|[$(){}'"`|&;<>]){0,40}"#) {
        let script = Script::parse(&text);
        for (index, command) in script.commands.iter().enumerate() {
            prop_assert!((1..=text.lines().count() + 1).contains(&command.line));
            prop_assert!(command.touches().iter().all(|touch| !touch.path.is_empty()));
            prop_assert!(script.is_complete || script.failure_effect(index, Strictness::default()) == FailureEffect::Counts);
        }
    }
}
