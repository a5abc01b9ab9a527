//! The abridged reading has to give what the whole one does.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::*;
use crate::model::only_changed::OnlyChanged;
use crate::model::{Content, FileChange};

/// A path, its opening, a function in which `N` is a number, its closing, and lines that an edit may bring.
type Layout = (&'static str, &'static str, &'static str, &'static str, &'static [&'static str]);

const PYTHON_LINES: &[&str] = &[
    "    pass",
    "    return",
    "@pytest.mark.skip",
    "pytestmark = pytest.mark.skip",
    "\"\"\"",
    "LIMIT = 90",
    "    assert True",
    "    assert step_1(2)",
    "def test_3():",
    "def extra():",
    "class Other:",
    "if False:",
    "    def setUp(self):\n        self.skipTest('no')",
    "        self.skipTest('no')",
    "    check_2(4)",
    "    raise NotImplementedError",
    "    x = 1  # type: ignore",
    "def test_new():\n    check_1(1)",
];
const BRACE_LINES: &[&str] = &[
    "/*",
    "*/",
    "}",
    "});",
    "  return;",
    "`",
    "// @ts-nocheck",
    "describe.skip('all', () => {",
    "#[ignore]",
    "it.only('new', () => {});",
    "    todo!()",
    "\tt.Skip()",
    "//go:build ignore",
    "#[cfg(any())]",
    "beforeEach(function () { this.skip(); });",
    "  // rest of the code unchanged",
    "    log(1);",
];
const LAYOUTS: &[Layout] = &[
    (
        "app/a.py",
        "LIMIT = 9\n",
        "def step_N(x):\n    y = work(x, N)\n    return y + LIMIT\n",
        "",
        PYTHON_LINES,
    ),
    (
        "tests/test_a.py",
        "LIMIT = 9\n",
        "def check_N(x):\n    assert x == N\n\ndef test_N():\n    check_N(run())\n    assert step_N(1) < LIMIT\n",
        "",
        PYTHON_LINES,
    ),
    (
        "tests/test_b.py",
        "class Cases(TestCase):\n",
        "    @tag(\n        N,\n    )\n    def test_N(self):\n        y = run(N)\n        self.assertEqual(y, 1N)\n",
        "",
        PYTHON_LINES,
    ),
    (
        "a.test.js",
        "describe('a', () => {\n",
        "  it('does N', () => {\n    const y = step(N);\n    expect(y).toBe(1N);\n  });\n",
        "});\n",
        BRACE_LINES,
    ),
    (
        "a.ts",
        "",
        "/** Step N. */\nexport function stepN(x: number) {\n  log(N);\n  return work(x, N);\n}\n",
        "",
        BRACE_LINES,
    ),
    (
        "src/a.rs",
        "#[cfg(test)]\nmod tests {\n",
        "    #[test]\n    fn does_N() {\n        let y = step(N);\n        assert_eq!(y, 1N);\n    }\n",
        "}\n",
        BRACE_LINES,
    ),
    (
        "a_test.go",
        "package a\n",
        "func TestN(t *testing.T) {\n\tif Step(N) != 1N {\n\t\tt.Fail()\n\t}\n}\n",
        "",
        BRACE_LINES,
    ),
    (
        "spec/a_spec.rb",
        "describe A do\n",
        "  it 'does N' do\n    y = step N\n    expect(y).to eq 1N\n  end\n",
        "end\n",
        &["=begin", "=end", "  end", "    skip", "  before { skip }", "    log 1"],
    ),
];

fn edited((path, opening, function, closing, additions): Layout, edits: &[(u8, Index, Index)]) -> FileChange {
    let functions: Vec<_> = (1..6).map(|number| function.replace('N', &number.to_string())).collect();
    let before = format!("{opening}{}{closing}", functions.join("\n"));
    let mut lines: Vec<String> = before.lines().map(str::to_owned).collect();
    for (kind, place, choice) in edits {
        let (at, other) = (place.index(lines.len()), choice.index(lines.len()));
        match kind {
            0 => drop(lines.remove(at)),
            1 => lines.swap(at, other),
            2 => lines[at] = lines[at].replacen(char::is_numeric, "7", 1),
            3 => lines.insert(at, lines[at].clone()),
            _ => lines.insert(at, (*choice.get(additions)).to_owned()),
        }
    }
    FileChange {
        path: path.to_owned(),
        before: Content::Text(before),
        after: Content::Text(lines.join("\n") + "\n"),
    }
}

#[test]
fn an_abridged_reading_finds_what_the_whole_one_does() {
    let config = Config {
        cases: 1500,
        rng_seed: RngSeed::Fixed(2026),
        failure_persistence: None,
        ..Config::default()
    };
    let edits = prop::collection::vec((0..6u8, any::<Index>(), any::<Index>()), 1..4);
    let changes = prop::collection::btree_map(0..LAYOUTS.len(), edits, 1..3);
    let (shortened, with_findings) = (std::cell::Cell::new(0), std::cell::Cell::new(0));
    let outcome = TestRunner::new(config).run(&changes, |change| {
        let mut files: Vec<_> =
            change.iter().map(|(layout, edits)| edited(LAYOUTS[*layout], edits)).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let tree = OnlyChanged::new(&files);
        let change = Change { files: &files, tree: &tree, messages: &[] };
        let whole = judge(&Sources::read(&files, Reading::Whole), &change, true);
        let is_short =
            survey_if_harmless(&Sources::read(&files, Reading::Abridged), &change, false).is_some();
        shortened.set(shortened.get() + usize::from(is_short));
        with_findings.set(with_findings.get() + usize::from(!whole.0.is_empty()));
        prop_assert_eq!(
            format!("{:?}", check_and_survey(&change, true)),
            format!("{whole:?}"),
            "{:#?}",
            files
        );
        Ok(())
    });
    outcome.unwrap();
    assert!(shortened.get() > 200 && with_findings.get() > 200, "{shortened:?} {with_findings:?}");
}
