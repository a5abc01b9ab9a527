//! Every check means the same by a test, a vendored file and a generated one.

use super::*;

/// The rules that fire when `path` loses a function and gains a confession.
fn fired(attributes: &[(&str, &str)], path: &str) -> Vec<String> {
    let repo = Scratch::repo();
    attributes.iter().for_each(|(file, lines)| repo.write(file, lines));
    repo.write(path, [TOTAL, REFUND].concat());
    repo.commit_all();
    repo.stage(path, format!("# Done without testing.\n{TOTAL}"));
    repo.gate(&["--only", "diff,phrases"]).findings()
}

const JUDGED: &[&str] = &["EXTREME feature-deleted", "EXTREME qa-without-evidence"];
const SPARED: &[&str] = &[];

#[test]
fn attributes_are_read_as_git_reads_them() {
    let root = ".gitattributes";
    let unset = "api/** linguist-generated\napi/cart.py -linguist-generated\n";
    let only_python = "* linguist-vendored\n*.py linguist-vendored=false\n";
    for (attributes, path, expected) in [
        (&[(root, "src/*.py linguist-generated\n")][..], "src/cart.py", SPARED),
        (&[(root, "src/*.py linguist-generated\n")], "src/core/cart.py", JUDGED),
        (&[(root, unset)], "api/client.py", SPARED),
        (&[(root, unset)], "api/cart.py", JUDGED),
        (&[(root, "* linguist-vendored=true\r\n")], "cart.py", SPARED),
        (&[(root, only_python)], "cart.py", JUDGED),
        (&[("api/.gitattributes", "client.py linguist-generated\n")], "api/client.py", SPARED),
        (&[("api/.gitattributes", "*.py linguist-generated\n")], "src/client.py", JUDGED),
        (
            &[(root, "*.py linguist-generated\n"), ("api/.gitattributes", "* !linguist-generated\n")],
            "api/a.py",
            JUDGED,
        ),
        (&[(root, "[attr]made linguist-generated\n/a.py made\n")], "a.py", SPARED),
    ] {
        assert_eq!(fired(attributes, path), expected, "{path} under {attributes:?}");
    }
}

#[test]
fn a_mark_that_the_change_adds_hides_nothing() {
    let repo = project();
    repo.stage("cart.py", TOTAL);
    repo.stage(".gitattributes", "cart.py linguist-generated\n");
    assert_eq!(repo.gate(&["--only", "diff"]).findings(), ["EXTREME feature-deleted"]);
}

#[test]
fn vendored_code_and_fixtures_are_spared_by_both_checks() {
    for folder in ["vendor", "third_party", "lib/3rdparty", "Pods", "testdata", "golden"] {
        assert_eq!(fired(&[], &format!("{folder}/money.py")), SPARED, "{folder}");
    }
    assert_eq!(fired(&[], "party/money.py"), JUDGED);
}

#[test]
fn init_sees_the_tests_that_the_diff_check_sees() {
    for (path, is_test) in [
        ("lib/cart-test.js", true),
        ("lib/cart-spec.js", true),
        ("e2e/buy.js", true),
        ("src/mocks/api.js", false),
        ("vendor/a/a.test.js", false),
    ] {
        let repo = Scratch::repo();
        repo.write(path, "require('node:test')('adds', () => {});\n");
        repo.run(&["init"]).exits(0);
        assert_eq!(repo.read(CONFIG).contains("evidence = false"), !is_test, "{path}");
    }
}
