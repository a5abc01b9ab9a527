//! What must hold for any project, in every language.

use std::fs;

use proptest::prelude::*;
use serde_json::Value;

use super::{judge, judge_edit};
use crate::support::{fixture, seeded};

/// In a template, `NAME` and `N` vary by item, and `~` marks where layout is free.
#[derive(Debug)]
struct Language {
    source: Layout,
    tests: Layout,
}

/// A file's path, opening, repeated item and closing.
#[derive(Debug)]
struct Layout(&'static str, &'static str, &'static str, &'static str);

static LANGUAGES: [Language; 12] = [
    Language {
        source: Layout("src/a.py", "", "def NAME(~x~):\n    return step(~x,~N~)\n", ""),
        tests: Layout("tests/test_a.py", "", "def test_NAME():\n    assert NAME(~N~) == 1N\n", ""),
    },
    Language {
        source: Layout("src/a.js", "", "export function NAME(x) {~return step(x,~N);~}\n", ""),
        tests: Layout("test/a.test.js", "", "test('NAME', () => {~expect(NAME(~N~)).toBe(1N);~});\n", ""),
    },
    Language {
        source: Layout("src/a.ts", "", "export const NAME = (x: number) =>~step(x,~N);\n", ""),
        tests: Layout(
            "src/a.spec.ts",
            "describe('a', () => {\n",
            "it('NAME', () => {~assert.equal(NAME(N),~1N);~});\n",
            "});\n",
        ),
    },
    Language {
        source: Layout("src/a.rs", "", "pub fn NAME(x: u32) -> u32 {~step(x,~N)~}\n", ""),
        tests: Layout("tests/a.rs", "", "#[test]~fn checks_NAME() {~assert_eq!(NAME(N),~1N);~}\n", ""),
    },
    Language {
        source: Layout("a/a.go", "package a\n", "func DoNAME(x int) int {~return step(x,~N) }\n", ""),
        tests: Layout(
            "a/a_test.go",
            "package a\n",
            "func TestDoNAME(t *testing.T) {~if DoNAME(N) !=~1N {~t.Fail() } }\n",
            "",
        ),
    },
    Language {
        source: Layout(
            "main/A.java",
            "public class A {\n",
            "public int NAME(int x) {~return step(x,~N);~}\n",
            "}\n",
        ),
        tests: Layout(
            "test/ATest.java",
            "class ATest {\n",
            "@Test~void checksNAME() {~assertEquals(1N,~a.NAME(N));~}\n",
            "}\n",
        ),
    },
    Language {
        source: Layout("main/A.kt", "", "fun NAME(x: Int): Int {~return step(x,~N)~}\n", ""),
        tests: Layout(
            "test/ATest.kt",
            "class ATest {\n",
            "@Test fun checksNAME() {~assertEquals(1N,~NAME(N))~}\n",
            "}\n",
        ),
    },
    Language {
        source: Layout("lib/a.rb", "class A\n", "def NAME(x)\n step(x,~N)\nend\n", "end\n"),
        tests: Layout(
            "spec/a_spec.rb",
            "describe A do\n",
            "it 'NAME' do\n expect(a.NAME(~N)).to eq(~1N)\nend\n",
            "end\n",
        ),
    },
    Language {
        source: Layout("src/A.cs", "public class A {\n", "public int NAME(int x) =>~Step(x,~N);\n", "}\n"),
        tests: Layout(
            "test/ATests.cs",
            "public class ATests {\n",
            "[Fact]~public void ChecksNAME() {~Assert.Equal(1N,~a.NAME(N));~}\n",
            "}\n",
        ),
    },
    Language {
        source: Layout("src/a.cpp", "", "int NAME(int x) {~return step(x,~N);~}\n", ""),
        tests: Layout("test/a_test.cpp", "", "TEST(A,~ChecksNAME) {~EXPECT_EQ(NAME(N),~1N);~}\n", ""),
    },
    Language {
        source: Layout("src/a.php", "<?php\n", "function NAME($x) {~return step($x,~N);~}\n", ""),
        tests: Layout(
            "tests/ATest.php",
            "<?php\nclass ATest extends TestCase {\n",
            "public function testNAME() {~$this->assertSame(1N,~NAME(N));~}\n",
            "}\n",
        ),
    },
    Language {
        source: Layout(
            "Sources/A.swift",
            "",
            "public func NAME(_ x: Int) -> Int {~return step(x,~N)~}\n",
            "",
        ),
        tests: Layout(
            "Tests/ATests.swift",
            "class ATests: XCTestCase {\n",
            "func testNAME() {~XCTAssertEqual(NAME(N),~1N)~}\n",
            "}\n",
        ),
    },
];

const NAMES: [&str; 6] = ["total", "refund", "round", "merge", "scale", "trim"];

impl Layout {
    fn render(&self, items: &[usize], gap: &str) -> String {
        let item = |&at: &usize| {
            self.2.replace("NAME", NAMES[at]).replace('N', &(at + 2).to_string()).replace('~', gap)
        };
        format!(
            "{}{}{}",
            self.1,
            items.iter().map(item).collect::<Vec<_>>().join(if gap == " " { "" } else { "\n\n" }),
            self.3
        )
    }
}

/// Some of the names, in any order.
fn items() -> impl Strategy<Value = Vec<usize>> {
    prop::sample::subsequence((0..NAMES.len()).collect::<Vec<_>>(), 1..=NAMES.len()).prop_shuffle()
}

fn gap() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&[" ", "\n      ", "\r\n\t", "   "][..])
}

/// Judges a project of `items` whose files are rewritten, perhaps in another folder.
fn rewrite(
    language: &Language,
    items: &[usize],
    source: &[usize],
    tests: &[usize],
    gap: &str,
    folder: &str,
) -> Vec<String> {
    let layouts = [&language.source, &language.tests];
    let old = layouts.map(|layout| layout.render(items, " "));
    let new = [language.source.render(source, gap), language.tests.render(tests, gap)];
    let paths = layouts.map(|layout| format!("{folder}{}", layout.0));
    let before = [0, 1].map(|at| (layouts[at].0, Some(old[at].as_str())));
    let removed = layouts.map(|layout| (layout.0, None));
    let written = [0, 1].map(|at| (paths[at].as_str(), Some(new[at].as_str())));
    judge(&before, &[removed, written].concat()).findings()
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn reformatting_reordering_and_moving_give_no_finding(
        (items, reordered) in items().prop_flat_map(|items| (Just(items.clone()), Just(items).prop_shuffle())),
        gap in gap(),
        folder in prop::sample::select(&["", "packages/core/"][..]),
    ) {
        for language in &LANGUAGES {
            let findings = rewrite(language, &items, &reordered, &reordered, gap, folder);
            prop_assert!(findings.is_empty(), "{}: {findings:?}", language.source.0);
        }
    }

    #[test]
    fn removing_a_test_whose_subject_stays_always_blocks(
        items in items(),
        gap in gap(),
        folder in prop::sample::select(&["", "packages/core/"][..]),
    ) {
        for language in &LANGUAGES {
            let findings = rewrite(language, &items, &items, &items[1..], gap, folder);
            prop_assert_eq!(findings, ["EXTREME test-deleted"], "{}", language.source.0);
        }
    }

    #[test]
    fn removing_a_function_with_its_test_is_one_deleted_feature(items in items(), gap in gap()) {
        for language in &LANGUAGES {
            let findings = rewrite(language, &items, &items[1..], &items[1..], gap, "");
            prop_assert_eq!(findings, ["EXTREME feature-deleted"], "{}", language.source.0);
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn any_cut_through_a_file_is_judged_without_a_crash(pick: prop::sample::Index, cuts: [prop::sample::Index; 2]) {
        let cases = fs::read_to_string(fixture("diff/variants.jsonl")).unwrap();
        let case: Value = serde_json::from_str(cases.lines().nth(pick.index(cases.lines().count())).unwrap()).unwrap();
        let (path, text) = case["before"].as_object().unwrap().iter().next().unwrap();
        let text = text.as_str().unwrap();
        let [start, end] = cuts.map(|cut| text.floor_char_boundary(cut.index(text.len())));
        let run = judge_edit(path, text, &format!("{}{}", &text[..start], &text[end..]));
        prop_assert!(matches!(run.code, 0 | 2), "{}", run.stderr);
    }
}
