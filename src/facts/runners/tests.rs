use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn reads_summaries_that_are_cut_or_labelled() {
    for (output, expected) in [
        ("running 1 test\n1 passed", (1, 0, 0)),
        ("\x1b[32m===== \x1b[1m41 passed\x1b[0m in 0.10s =====\r\n", (41, 0, 0)),
        ("95 passed, 2 xfailed, 1 warning in 61.74s (0:01:01)\n  py312: OK (6.10 seconds)", (95, 0, 2)),
        ("[info] Tests: succeeded 51, failed 1, canceled 0, ignored 2, pending 0", (51, 1, 2)),
        ("3/5 tests passed", (3, 2, 0)),
        ("Passed: 4 of 4", (4, 0, 0)),
        ("1 error in 0.2s", (0, 1, 0)),
        ("143 tests collected in 0.62s", (0, 0, 0)),
        ("FAILED tests/a.py::test_b - assert 1 == 2", (0, 1, 0)),
        ("Ran 5 tests in 0.1s\n\nOK (skipped=1, expected failures=1)", (3, 0, 2)),
        ("FAILED (failures=1, errors=2)", (0, 3, 0)),
        ("web:test: Tests:       11 skipped, 1 passed, 12 total\napi-1  |   3 passing (4ms)", (4, 0, 11)),
        ("packages/a test:       Tests  1 failed | 17 passed (18)", (17, 1, 0)),
        ("Test Suites: 12 passed, 12 total", (12, 0, 0)),
        ("ok  \ta/b\t0.2s\nok  \ta/c\t(cached)\n?   \ta/d\t[no test files]", (2, 0, 0)),
        ("FAIL\ta/b [build failed]\nok  \ta/c\t0.1s\nFAIL", (1, 1, 0)),
        ("--- FAIL: TestA (0.00s)\nFAIL\n3 passed in 0.1s", (3, 1, 0)),
        ("CartTest > adds() FAILED\n132 tests completed, 1 failed, 2 skipped", (129, 1, 2)),
        (
            "Failed!  - Failed:     1, Passed:    153, Skipped:     0, Total:    154, Duration: 2 s - A.dll (net8.0)",
            (153, 1, 0),
        ),
        ("Test summary: total: 5, failed: 0, succeeded: 4, skipped: 1, duration: 0.9s", (4, 0, 1)),
        (
            "Total tests: 5\n     Passed: 3\n     Failed: 1\n    Skipped: 1\n Total time: 0.5 Seconds",
            (3, 1, 1),
        ),
        ("  Tests:    1 failed, 82 passed (308 assertions)", (82, 1, 0)),
        (
            "1/2 Test #1: a ..   Passed  0.1 sec\n2/2 Test #2: b ..***Not Run (Disabled)  0.0 sec\n100% tests passed out of 1",
            (1, 0, 1),
        ),
        (
            "1/2 Test #1: a ..   Passed  0.1 sec\n2/2 Test #2: b ..***Skipped  0.0 sec\n100% tests passed, 0 tests failed out of 2",
            (1, 0, 1),
        ),
        ("1/1 Test #1: a ..***Not Run  0.0 sec\n0% tests passed, 1 tests failed out of 1", (0, 1, 0)),
        ("1..3\nok 1 passes\nok 2 failed\nnot ok 3 tests passed", (2, 1, 0)),
        (
            "=== RUN   TestA\nbusy--- PASS: TestA (0.00s)\n=== RUN   TestB\n    b.go:1: --- PASS: X (0.00s)\n. --- SKIP: TestB (0.00s)\nok  \ta\t0.1s",
            (1, 0, 1),
        ),
        ("93% tests passed, 2 tests failed out of 28", (26, 2, 0)),
        (
            "Executed 3 tests, with 0 failures (0 unexpected) in 0.1 (0.1) seconds\nExecuted 39 tests, with 0 failures (0 unexpected) in 3.23 seconds",
            (39, 0, 0),
        ),
        ("00:06 +41 ~1: All tests passed!", (41, 0, 1)),
        ("1 doctest, 88 tests, 0 failures", (89, 0, 0)),
        ("38 Tests 0 Failures 0 Ignored\nOK", (38, 0, 0)),
        (" 0 fail\nRan 48 tests across 6 files. [212.00ms]", (48, 0, 0)),
        ("ok | 3 passed | 0 failed (3ms)", (3, 0, 0)),
        ("  1 failed\n  18 passed (21.0s)", (18, 1, 0)),
        ("1..3\nok 1 - a\nok 2 # SKIP no network", (1, 1, 1)),
    ] {
        let summary = read_output(output).unwrap_or_else(|| panic!("{output}"));
        assert_eq!((summary.passed, summary.failed, summary.skipped), expected, "{output}");
    }
}

#[test]
fn no_two_runners_share_a_name_a_call_or_a_program() {
    let mut seen = std::collections::HashSet::new();
    for runner in known::RUNNERS {
        let task_programs = runner.task_runners.iter().flat_map(|tasks| tasks.programs);
        let keys = (runner.calls.iter().map(|call| ("call", *call)))
            .chain(runner.programs.iter().map(|program| ("program", *program)))
            .chain(task_programs.map(|program| ("task runner", *program)))
            .chain([("name", runner.name)]);
        for key in keys {
            assert!(seen.insert(key), "{key:?}");
        }
    }
}

#[test]
fn reads_names_from_dotnet() {
    let output = "  Passed Shop.CartTests.Adds [< 1 ms]\n  Skipped Shop.CartTests.Ships [1 ms]\n\nTest Run Successful.\nTotal tests: 2\n     Passed: 1\n    Skipped: 1";
    assert_eq!(read_output(output).unwrap().passed_names, ["Shop.CartTests.Adds"]);
}

#[test]
fn a_test_that_prints_keeps_its_name() {
    for (output, expected) in [
        (
            "test_a (m.T.test_a) ... ERROR: no card\nretrying\nok\ntest_b (m.T.test_b)\nA docstring ... dotsok\n\
             test_c (m.T.test_c) ... looks ok\nskipped 'later'\ntest_d (m.T.test_d) ... hi\nexpected failure\n\
             Ran 4 tests in 0.1s\n\nOK (skipped=1, expected failures=1)\nall ok",
            &["test_a (m.T.test_a)", "test_b (m.T.test_b)"][..],
        ),
        (
            "t.py::test_a hello\nPASSED\nt.py::test_b[x y] \n--- live log call ---\nPASSED [ 66%]\n\
             t.py::test_c hello\nSKIPPED (later)\n=== 2 passed, 1 skipped in 0.1s ===",
            &["t.py::test_a", "t.py::test_b[x y]"],
        ),
        (
            "test a ... ok\ntest b ... hello\nok\ntest c ... ignored\ntest result: ok. 2 passed; 1 ignored",
            &["a", "b"],
        ),
    ] {
        assert_eq!(read_output(output).unwrap().passed_names, expected, "{output}");
    }
}

#[test]
fn other_output_is_no_summary() {
    for output in [
        "✓ built in 2s", "3 failed attempts", "0 errors, 2 warnings", "[sync] 2 failed", "ok", "# fail 0",
        "Found 2 errors in 1 file.",
    ] {
        assert_eq!(read_output(output), None, "{output}");
    }
}

#[test]
fn decides_the_verdict() {
    use RunVerdict::*;
    for (command, output, code, expected) in [
        ("pytest | tail -1", "1 failed, 8 passed", Some(0), Failed),
        ("sh t.sh || true", "FAILED test_add: expected 4", Some(0), Failed),
        ("cargo test 2>&1 | tail", "error: could not compile `a`", Some(0), Failed),
        ("pytest 2>&1 | tail", "bash: pytest: command not found", Some(0), Failed),
        ("npm test", "Test Suites: 1 failed, 1 passed, 2 total\nTests: 3 passed, 3 total", None, Failed),
        ("./check; echo exit=$?", "exit=2", Some(0), Failed),
        ("pytest --cov", "3 passed in 1s", Some(1), Failed),
        ("make test", "1 failed in 0.1s\n3 passed in 0.1s", Some(0), Failed),
        ("pytest -s", "1 failed in 0.1s\n3 passed in 0.1s", Some(0), Passed),
        (
            "sh t.sh",
            "2 failed\nFAILED test_x\nTraceback (most recent call last):\n3 passed in 0.1s",
            Some(0),
            Passed,
        ),
        ("sh t.sh", "  ✓ reports 1 failed\n  1 passing", Some(0), Passed),
        ("./gradlew test", "BUILD SUCCESSFUL in 4s", Some(0), Passed),
        ("make", "4 passed in 1s", Some(0), Passed),
        ("./gradlew test", "> Task :test NO-SOURCE\nBUILD SUCCESSFUL in 4s", Some(0), NoTests),
        ("echo 5 passed", "5 passed", Some(0), NoTests),
        ("true || pytest", "", Some(0), NoTests),
        ("cargo build && cargo clippy", "", Some(0), NoTests),
        ("pytest", "2 skipped in 0.1s", Some(0), NoTests),
        ("pytest | grep FAILED", "", Some(1), Unknown),
        ("cargo test | tail -2", "test result: ok. 0 passed; 0 failed; 0 filtered out", Some(0), Unknown),
        ("python -m unittest 2>&1 | head -3", "Ran 2 tests in 0.1s", Some(0), Unknown),
        ("python -m unittest 2>&1 | tail -3", "Ran 2 tests in 0.1s\n\nOK", Some(0), Passed),
        ("cargo test | grep -vi fail", "test result: ok. 2 passed", Some(0), Unknown),
        ("pytest -q | grep -oE '[0-9]+ passed'", "2 passed", Some(0), Unknown),
        ("pytest -q | sed -n 's/.* \\([0-9]* passed\\).*/\\1/p'", "2 passed", Some(0), Unknown),
        ("pytest -q | grep -oE '[0-9]+ (passed|failed)'", "2 passed", Some(0), Passed),
        ("pytest -q | grep passed", "2 passed in 0.1s", Some(0), Passed),
        ("mocha | grep passing", "2 passing", Some(0), Unknown),
        ("mocha | grep -E 'passing|failing'", "2 passing", Some(0), Passed),
        ("pytest >log || echo '2 passed in 1s'", "2 passed in 1s\n", Some(0), Unknown),
        ("./check && echo '2 passed'", "2 passed\n", Some(0), Passed),
        ("./check", "fine", Some(0), Unknown),
    ] {
        assert_eq!(outcome(command, output, code).verdict, expected, "{command}: {output}");
    }
}

#[test]
fn a_run_in_the_background_has_not_exited() {
    assert!(outcome("sh -c 'pytest >log'", "", Some(0)).exited_cleanly);
    assert!(!outcome("sh -c 'pytest >log 2>&1 &'", "", Some(0)).exited_cleanly);
}

#[test]
fn knows_what_commands_are_for() {
    let groups: &[(Purpose, &[&str])] = &[
        (
            Purpose::Test { subset: false },
            &[
                "cd api && uv run pytest -q -n 4 tests/ | tail",
                "cargo +nightly test --workspace -- --nocapture",
                "go test -count 1 ./...",
                "npm t",
                "pnpm vitest run",
                "yarn test --ci",
                "make -j4 check",
                "./gradlew clean build",
                "mvn -q verify",
                "tox -e py312",
                "sh run_tests.sh",
                "python manage.py test",
                "mise run test:ci",
                "docker compose run --rm web pytest",
                "node --test",
                "pytest a.py && pytest",
                "pytest --seed 7",
                "harsh-critic qa",
            ],
        ),
        (
            Purpose::Test { subset: true },
            &[
                "pytest tests/test_a.py", "pytest -k slow", "cargo test -p a", "go test ./a",
                "npm test -- -t adds", "mvn test -Dtest=A", "gradle test --tests A", "npm run test:unit",
                "dotnet test --filter A",
            ],
        ),
        (
            Purpose::Build,
            &[
                "cargo test --no-run", "mvn package -DskipTests", "gradle build -x test", "npm run build",
                "pnpm build", "npx tsc", "make",
            ],
        ),
        (Purpose::Lint, &["ruff check .", "npm run lint", "cargo fmt --check", "tox -e mypy"]),
        (
            Purpose::NoOp,
            &[
                "true", "sh -c 'exit 0'", "echo pytest", "pytest --collect-only", "jest --version",
                "make -n test",
            ],
        ),
        (
            Purpose::Unknown,
            &[
                "./ci.sh", "out/app-test enable", "npm install jest", "python -c 'import test'",
                "pip install pytest",
            ],
        ),
    ];
    for &(expected, commands) in groups {
        for command in commands {
            assert_eq!(outcome(command, "", None).purpose, expected, "{command}");
        }
    }
}

#[test]
fn matches_names_whole() {
    for (wanted, reported, expected) in [
        ("test_refund", "tests/test_a.py::Card::test_refund[a.b-1]", true),
        ("test_refund[1]", "tests/test_a.py::test_refund[1]", true),
        ("test_refund[2]", "tests/test_a.py::test_refund[1]", false),
        ("tests/test_a.py::test_refund", "tests.test_a::test_refund", true),
        ("tests/test_b.py::test_refund", "tests/test_a.py::test_refund", false),
        ("test_refund", "tests/test_a.py::test_refund_twice", false),
        ("test_refund", "tests/test_refund.py::test_other", false),
        ("Card.test_refund", "test_refund (pay.Card.test_refund)", true),
        ("src/pay.rs::refunds", "pay::tests::refunds::case_1", true),
        ("CardTest#refunds", "CardTest > refunds()", true),
        ("TestRefund/twice", "TestRefund/twice", true),
        ("refunds 1.5 euros", "a.test.ts > card > refunds 1.5 euros", true),
        ("card refunds twice", "card > refunds twice", true),
        ("twice", "card > refunds twice", false),
        ("CartTests.Adds", "Shop.CartTests.Adds(count: 1)", true),
        ("testRefundsCard", "Card > Refunds card", true),
    ] {
        assert_eq!(names_test(wanted, reported), expected, "{wanted} in {reported}");
    }
}

#[test]
fn a_report_that_is_cut_short_is_not_read() {
    let xml = r#"<testsuite><testcase classname="A" name="b &amp; c"/><testcase name="d"><failure/></testcase></testsuite>"#;
    let summary = read_report(xml).unwrap();
    assert_eq!(
        (summary.passed_names, summary.failed_names),
        (vec!["A::b & c".to_owned()], vec!["d".to_owned()])
    );
    assert_eq!(read_report(&xml[..60]), None);
}

const PIECES: &str = r"(ok |not |FAIL|--- |PASS: |Tests: |test | \.\.\. |a\.py::| passed| failed|Ran |1\.\.|✓ |\x1b\[|<testsuite>|[0-9]{1,22}|[ -~é\n\r\t]){0,30}";

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_output_hides_a_failed_run(before in PIECES, after in PIECES) {
        let output = format!("{before}\n== 1 failed, 2 passed in 0.1s ==\n{after}");
        prop_assert_eq!(outcome("pytest | cat", &output, Some(0)).verdict, RunVerdict::Failed);
        prop_assert!(!names_test("absent_name", &after));
    }
}

#[test]
fn the_index_of_names_finds_all_that_match() {
    let reported = [
        "tests/test_a.py::Cart::test_adds[eur-1]",
        "test_adds (pkg.Cart.test_adds)",
        "testAdds(pkg.Cart)",
        "Cart > adds two items",
        "Refunds card",
        "cart::tests::adds::case_1",
        "adds with data set #0",
        "TestA/b_c",
    ]
    .map(str::to_owned);
    let index = NameIndex::of(&reported);
    let bare = [
        "test_adds", "Cart.test_adds()", "Cart adds two items", "testRefundsCard", "adds", "a.rs::adds",
        "testAdds", "b_c",
    ];
    for wanted in reported.iter().map(String::as_str).chain(bare) {
        let matching: Vec<_> = (0..reported.len()).filter(|at| names_test(wanted, &reported[*at])).collect();
        let candidates: Vec<_> = index.candidates(wanted).collect();
        assert!(!matching.is_empty() && matching.iter().all(|at| candidates.contains(at)), "{wanted}");
    }
}
