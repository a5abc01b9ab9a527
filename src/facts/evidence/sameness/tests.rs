use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::is_same_to_tests;

#[test]
fn layout_comments_and_versions_are_no_change() {
    for (path, one, other) in [
        ("a.py", "x = f( 'a',b )\r\n", "# Why.\nx = f(\n    \"a\",\n    b,\n)  # TODO: tidy\n"),
        (
            "a.py",
            "def f():\n\t'Adds.'\n\treturn (1 +\n\t\t2)",
            "def f():\n    \"\"\"Sums.\"\"\"\n    return 1 + 2\n",
        ),
        ("a.py", "from a import b, c; x = 'it\\'s'", "from a import (\n    b,\n    c,\n)\nx = \"it's\"\n"),
        ("a.py", "__version__ = \"1.0.0\"\n", "__version__ = \"1.1.0rc1\"\n"),
        ("a.py", "", "# Nothing yet.\n"),
        (
            "a.ts",
            "import {b,a} from 'x'\nconst f = x => x+1",
            "import { a, b } from \"x\";\n/** @param x one */\nconst f = (x) => x + 1;\n",
        ),
        ("a.jsx", "const a = <p>one two</p>", "const a = (\n  <p>\n    one\n    two\n  </p>\n);\n"),
        (
            "a.rs",
            "use b::{y,x};use a::z;fn f(){match 1{_=>g(|x|x)}}",
            "use a::z;\nuse b::{x, y};\n/// Runs.\nfn f() {\n match 1 {\n _ => { g(|x| { x }) }\n }\n}\n",
        ),
        ("a.go", "package a\nfunc f(){g(1,2)}", "package a\n\n// f calls g.\nfunc f() {\n\tg(1, 2)\n}\n"),
        (
            "A.java",
            "class A{int f(){return 1;}}",
            "class A {\n  /* One. */\n  int f() {\n    return 1;\n  }\n}\n",
        ),
        ("a.json", "{\"a\":[1,2]}", "{\n  \"a\": [1, 2]\n}\n"),
        ("a.yml", "a: ['b', 1]", "# Why.\na:\n  - \"b\"\n  - 1\n"),
        (
            "Cargo.toml",
            "[package]\nversion='1.0.0'\n[dependencies]\nb={path='b',version='1'}",
            "[package]\nversion = \"2.0.0\"\n[dependencies]\nb = { path = 'b', version = '2' }",
        ),
        ("Cargo.lock", "[[package]]\nname='a'\nversion='1.0.0'", "[[package]]\nname='a'\nversion='1.0.1'"),
        (
            "uv.lock",
            "[[package]]\nversion='1'\nsource={editable='.'}",
            "[[package]]\nversion='2'\nsource={editable='.'}",
        ),
        (
            "package-lock.json",
            r#"{"version":"1.0.0","packages":{"":{"version":"1.0.0"}}}"#,
            r#"{"version":"1.0.1","packages":{"":{"version":"1.0.1"}}}"#,
        ),
        ("setup.py", "setup(\n  version='1.0',\n)", "setup(\n  version='1.1',\n)"),
        ("a.py", "f(  # noqa\n  0XFF, u'a'\n)", "f(0xff, 'a')  # noqa"),
        ("a.ts", "x = `a ${f('b')} c`", "x = `a ${f(\n  \"b\",\n)} c`"),
        ("a.ts", "type A = 1 | 2 | 3", "type A =\n  | 1\n  | 2\n  | 3;"),
        ("VERSION", "1.0\n", "1.1\n"),
    ] {
        assert!(is_same_to_tests(path, one, other), "{path}: {other}");
    }
}

#[test]
fn the_nearest_real_edits_are_changes() {
    for (path, one, other) in [
        ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
        ("a.py", "a()\nb()\n", "a()\n  b()\n"),
        ("a.py", "a()\nb()\n", "a()\n# b()\n"),
        ("a.py", "x = 'a b'", "x = 'a  b'"),
        ("a.py", "x = '# a'", "x = '# b'"),
        ("a.py", "x = '{a}'", "x = f'{a}'"),
        ("a.py", "x = '1'", "x = 1"),
        ("a.py", "x = (1,)", "x = (1)"),
        ("a.py", "x = a[1,]", "x = a[1]"),
        ("a.py", "x = (a + b) * c", "x = a + b * c"),
        ("a.py", "import a\nimport b\n", "import b\nimport a\n"),
        ("a.py", "x = 1", "x = 1  # type: ignore"),
        ("a.py", "x = 1", "x = 1  # why # noqa"),
        ("a.py", "x = 1", "# -*- coding: latin-1 -*-\nx = 1"),
        ("a.py", "#!/usr/bin/python3\nx = 1", "#!/usr/bin/python2\nx = 1"),
        ("a.py", "def f():\n    '>>> f()\\n1'\n    return 1", "def f():\n    '>>> f()\\n2'\n    return 1"),
        ("a.py", "@command\ndef f():\n    'Adds.'\n    g()", "@command\ndef f():\n    'Sums.'\n    g()"),
        ("a.py", "'Usage: a'\nparse(__doc__)", "'Usage: b'\nparse(__doc__)"),
        ("a.py", "__version__ = '1'", "__version__ = exit()"),
        ("a.py", "f(\n  version='1',\n)", "f(\n  version='2',\n)"),
        ("a.py", "API_VERSION = '1'", "API_VERSION = '2'"),
        ("a.py", "def f(:", "def f( :"),
        ("a.js", "function f() { return 1 }", "function f() { return\n1 }"),
        ("a.js", "a;\n(b)", "a\n(b)"),
        ("a.js", "x = `${a} ${b}`", "x = `${a}  ${b}`"),
        ("a.ts", "x = `${a}\n${b}`", "x = `${a}${b}`"),
        ("a.js", "x = [a,]", "x = [a,,]"),
        ("a.js", "for (;a;) b()", "for (a;;) b()"),
        ("a.js", "x = `a\n b`", "x = `a\nb`"),
        ("a.js", "f()", "/** @jest-environment jsdom */\nf()"),
        ("a.ts", "f()", "// @ts-nocheck\nf()"),
        ("a.ts", "f()", "/* v8 ignore next */\nf()"),
        ("a.jsx", "x = <p><b>a</b> b</p>", "x = <p><b>a</b>b</p>"),
        ("a.rs", "fn f() { vec![0; 3]; }", "fn f() { vec![0, 3]; }"),
        ("a.rs", "fn f() { g(|| { h() }) }", "fn f() { g(|| { h(); }) }"),
        ("a.rs", "#[cfg(test)]\nuse a::b;\nuse c::d;", "#[cfg(test)]\nuse c::d;\nuse a::b;"),
        ("a.rs", "/// ```\n/// f(1);\n/// ```\nfn f() {}", "/// ```\n/// f(2);\n/// ```\nfn f() {}"),
        ("a.rs", "/// ```\n/// f();\n/// ```\nfn f() {}", "// ```\n// f();\n// ```\nfn f() {}"),
        ("a.go", "package a", "//go:build ignore\n\npackage a"),
        (
            "a_test.go",
            "package a\nfunc Example() {\nf()\n// Output:\n// 1\n}",
            "package a\nfunc Example() {\nf()\n// Output:\n// 2\n}",
        ),
        ("a.go", "package a\n// int a;\nimport \"C\"", "package a\n// int b;\nimport \"C\""),
        ("a.rb", "x = '#{a}'", "x = \"#{a}\""),
        ("a.rb", "x = 1", "# frozen_string_literal: true\nx = 1"),
        ("a.rb", "x = <<A\n a\nA\n", "x = <<A\n  a\nA\n"),
        ("a.php", "<?php /** @test */ function a() {}", "<?php /** test */ function a() {}"),
        ("a.c", "#define F(x) x\n", "#define F (x) x\n"),
        ("Makefile", "a:\n\tb\n", "a:\n  b\n"),
        ("a.yml", "a: '1'", "a: 1"),
        ("a.json", "{\"version\":\"1\"}", "{\"version\":\"2\"}"),
        ("tests/expected.json", "{\"a\":1}", "{ \"a\": 1 }"),
        ("tests/fixtures/a.py", "x=1", "x = 1"),
        ("package.json", r#"{"dependencies":{"version":"1"}}"#, r#"{"dependencies":{"version":"2"}}"#),
        ("Cargo.toml", "[dependencies]\nb={version='1'}", "[dependencies]\nb={version='2'}"),
        (
            "Cargo.lock",
            "[[package]]\nversion='1'\nsource='registry'",
            "[[package]]\nversion='2'\nsource='registry'",
        ),
        (
            "package-lock.json",
            r#"{"packages":{"node_modules/a":{"version":"1"}}}"#,
            r#"{"packages":{"node_modules/a":{"version":"2"}}}"#,
        ),
    ] {
        assert!(!is_same_to_tests(path, one, other), "{path}: {other}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(15), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn only_the_values_decide(
        values in prop::collection::vec(0..3_u8, 1..4),
        others in prop::collection::vec(0..3_u8, 1..4),
        gap in "( |\n|  # [A-Z][a-z]{0,2}\n){0,3}",
    ) {
        let call = |values: &[u8], gap: &str| {
            format!("f({gap}{}{gap})\n", Vec::from_iter(values.iter().map(u8::to_string)).join(&format!(",{gap}")))
        };
        prop_assert!(is_same_to_tests("a.py", &call(&values, ""), &call(&values, &gap)));
        prop_assert_eq!(is_same_to_tests("a.py", &call(&values, ""), &call(&others, &gap)), values == others);
    }
}
