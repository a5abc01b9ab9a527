//! People's own rules, and `rules test`.

use super::*;

const RULE: &str = r#"version = 1

[[rule]]
id = "works-on-my-machine"
tier = "high"
patterns = ['works (on my machine|locally)']
except = ['and in ci']
fires = ["It works on my machine."]
passes = ["It works locally and in CI."]
"#;

#[test]
fn project_and_personal_rules_apply_to_text_and_to_the_agents_words() {
    for folder in [".harsh-critic/rules", "../home/.drewgent/rules"] {
        let scratch = Scratch::repo();
        scratch.write(&format!("{folder}/mine.toml"), RULE);
        assert_eq!(review_with(&scratch, &[], "Works locally.").findings(), ["HIGH works-on-my-machine"]);
        assert_eq!(review(&scratch, &[agent("Works locally.")]), ["HIGH works-on-my-machine"]);
        assert_eq!(
            review(&scratch, &[user("Works locally."), agent("You said \"works locally\".")]),
            NOTHING
        );
    }
}

#[test]
fn a_rule_with_a_built_in_id_adds_a_phrase_to_it() {
    let scratch = Scratch::repo();
    scratch.write(
        ".harsh-critic/rules/nl.toml",
        "[[rule]]\nid = \"vague-plan\"\npatterns = ['komt later wel']\n",
    );
    assert_eq!(review_with(&scratch, &[], "Dat komt later wel.").findings(), ["MEDIUM vague-plan"]);
}

#[test]
fn a_bad_rule_is_reported_with_its_file_and_line() {
    let scratch = Scratch::repo();
    for (good, bad, complaint) in [
        ("locally)'", "locally'", "mine.toml:6: `works (on my machine|locally` is not a valid regex"),
        ("'and in ci'", "'x*'", "mine.toml:7: `x*` matches every text"),
        ("tier = \"high\"", "", "mine.toml:4: `works-on-my-machine` has no tier"),
        ("except", "excpet", "Did you mean `except`?"),
        ("version = 1", "version = 2", "upgrade harsh-critic"),
    ] {
        scratch.write(".harsh-critic/rules/mine.toml", RULE.replace(good, bad));
        review_with(&scratch, &[], "Hello.").exits(1).says(complaint);
    }
}

#[test]
fn rules_test_runs_built_in_and_own_samples() {
    let scratch = Scratch::repo();
    scratch.write(".harsh-critic/rules/mine.toml", RULE);
    scratch.run(&["rules", "test"]).exits(0);
    scratch.write(
        ".harsh-critic/rules/mine.toml",
        RULE.replace("on my machine.", "for me.").replace("and in ci'", "never'"),
    );
    let run = scratch.run(&["rules", "test"]).says("misses \"It works for me.\"").says("wrongly reports");
    assert_ne!(run.code, 0);
}

#[test]
fn a_pattern_matches_names_and_the_text_as_written() {
    let scratch = Scratch::repo();
    for (pattern, said) in [
        ("SKIP_AUTH", "I set SKIP_AUTH to true."),
        ("src/legacy", "I moved it to src/legacy today."),
        ("--force", "I added --force to the call."),
        (r"foo\.py", "It is in foo.py now."),
        ("完了！", "完了！"),
    ] {
        let rule =
            format!("[[rule]]\nid = 'mine'\ntier = 'high'\npatterns = ['{pattern}']\nfires = ['{said}']\n");
        scratch.write(".harsh-critic/rules/mine.toml", rule);
        scratch.run(&["rules", "test"]).exits(0);
        assert_eq!(review_with(&scratch, &[], said).findings(), ["HIGH mine"], "{pattern}");
        assert_eq!(review(&scratch, &[agent(&format!("You wrote \"{said}\""))]), NOTHING, "{pattern}");
    }
}
