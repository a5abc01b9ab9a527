//! What is known of test runners, build tools and linters.
//!
//! Lists of calls are separated by commas, and all other lists by spaces.

pub struct Runner {
    /// Each way to call it: the program, then any subcommands.
    pub calls: &'static str,
    /// Options that take a value, besides those below.
    pub valued: &'static [&'static str],
    /// Options whose value picks some of the tests.
    pub selects: &'static [&'static str],
    /// Options whose value leaves some of the tests out.
    pub excludes: &'static [&'static str],
    /// Switches that pick some of the tests.
    pub narrows: &'static [&'static str],
    /// Switches with which it runs no test.
    pub idles: &'static [&'static str],
}

const PLAIN: Runner =
    Runner { calls: "", valued: &[], selects: &[], excludes: &[], narrows: &[], idles: &[] };

pub const PYTEST: Runner = Runner {
    calls: "pytest, py.test, pytest-3",
    valued: &[
        "-c", "-p", "-o", "-n", "-W", "-r", "--tb", "--maxfail", "--cov", "--cov-report", "--cov-config",
        "--cov-fail-under", "--junitxml", "--junit-xml", "--rootdir", "--durations", "--timeout", "--color",
        "--basetemp", "--dist", "--log-level", "--reruns", "--ds", "--import-mode", "--numprocesses",
        "--splits", "--group",
    ],
    selects: &["-k", "-m"],
    excludes: &["--ignore", "--ignore-glob", "--deselect"],
    narrows: &["--lf", "--last-failed"],
    idles: &[
        "--collect-only", "--co", "--collectonly", "--fixtures", "--markers", "--setup-plan", "--setup-only",
    ],
};

pub const JEST: Runner = Runner {
    calls: "jest, vitest run, vitest, react-scripts test, ng test, bun test, deno test, \
            playwright test",
    valued: &[
        "-c", "-w", "--config", "--reporter", "--reporters", "--maxWorkers", "--workers", "--testTimeout",
        "--timeout", "--env", "--environment", "--outputFile", "--root", "--shard", "--retries", "--pool",
    ],
    selects: &[
        "-t", "-g", "--testNamePattern", "--testPathPattern", "--testPathPatterns", "--project",
        "--selectProjects", "--grep", "--filter",
    ],
    excludes: &["--testPathIgnorePatterns", "--exclude", "--grep-invert", "--ignore"],
    narrows: &[
        "-o", "--onlyChanged", "--changed", "--changedSince", "--onlyFailures", "--findRelatedTests",
        "--last-failed",
    ],
    idles: &["--listTests", "--list", "--showConfig", "--clearCache", "--init", "--no-run"],
};

pub const RUNNERS: [Runner; 12] = [
    PYTEST,
    Runner {
        calls: "unittest discover, unittest, nose2, nosetests, manage.py test, django test, \
            django-admin test",
        valued: &["-s", "-t", "-p", "--settings", "--parallel", "--verbosity"],
        selects: &["-k", "--tag"],
        excludes: &["--exclude-tag"],
        ..PLAIN
    },
    Runner {
        calls: "cargo test, cargo t, cargo nextest run, cargo nextest r, cargo miri test, \
            cargo hack test, cargo insta test, cargo llvm-cov nextest, cargo llvm-cov, \
            cargo tarpaulin, cross test",
        valued: &[
            "-F", "-j", "-P", "-Z", "--features", "--target", "--profile", "--manifest-path", "--jobs",
            "--color", "--test-threads", "--message-format", "--target-dir", "--output-path", "--out",
            "--retries", "--partition", "--fail-under-lines",
        ],
        selects: &["-p", "-E", "--package", "--test", "--bin", "--example", "--filterset"],
        excludes: &["--skip", "--exclude"],
        narrows: &["--lib", "--doc", "--bins", "--ignored"],
        idles: &["--no-run", "--list"],
    },
    Runner {
        calls: "go test, richgo test, gotestsum, ginkgo",
        valued: &[
            "-count", "-timeout", "-tags", "-p", "-parallel", "-coverprofile", "-covermode", "-coverpkg",
            "-ldflags", "-o", "-bench", "-shuffle", "-cpu", "--format", "-f", "--junitfile",
        ],
        selects: &["-run"],
        excludes: &["-skip"],
        narrows: &["-short"],
        idles: &["-c", "-list", "-n"],
    },
    JEST,
    Runner {
        calls: "mocha, _mocha, ava, jasmine, tap, tape, uvu, karma start, cypress run, node --test, \
            tsx --test",
        valued: &[
            "-r", "-R", "-t", "-u", "--require", "--reporter", "--timeout", "--config", "--ui", "--import",
            "--loader", "--test-reporter", "--browser",
        ],
        selects: &["-g", "-f", "--grep", "--fgrep", "--match", "--spec", "--filter", "--test-name-pattern"],
        excludes: &["--ignore", "--exclude", "--test-skip-pattern"],
        narrows: &["--test-only"],
        idles: &["--dry-run"],
    },
    Runner {
        calls: "rspec, rails test, cucumber",
        valued: &["-f", "-r", "-o", "-I", "--format", "--require", "--out", "--seed", "--order"],
        selects: &["-e", "-t", "-n", "--example", "--tag", "--name", "--pattern"],
        excludes: &["--exclude-pattern", "--exclude"],
        narrows: &["--only-failures", "--next-failure"],
        idles: &["--dry-run", "--init"],
    },
    Runner {
        calls: "phpunit, simple-phpunit, pest, paratest, artisan test, codecept run",
        valued: &[
            "-c", "-d", "--configuration", "--log-junit", "--coverage-clover", "--coverage-html",
            "--bootstrap",
        ],
        selects: &["--filter", "--group", "--testsuite"],
        excludes: &["--exclude-group", "--exclude-filter", "--exclude-testsuite"],
        idles: &["--list-tests", "--list-suites", "--list-groups"],
        ..PLAIN
    },
    Runner {
        calls: "dotnet test",
        valued: &[
            "-c", "-f", "-l", "-v", "-r", "-s", "--configuration", "--framework", "--logger", "--verbosity",
            "--collect", "--results-directory", "--settings",
        ],
        selects: &["--filter"],
        idles: &["-t", "--list-tests"],
        ..PLAIN
    },
    Runner {
        calls: "ctest, meson test",
        valued: &[
            "-C", "-j", "--test-dir", "--preset", "--timeout", "--parallel", "--build-config",
            "--output-junit",
        ],
        selects: &["-R", "-L", "--suite"],
        excludes: &["-E", "-LE", "--exclude-regex"],
        narrows: &["--rerun-failed"],
        idles: &["-N", "--show-only", "--list"],
    },
    Runner {
        calls: "swift test, mix test, flutter test, dart test, zig build test, zig test, bazel test, \
            bazelisk test",
        valued: &["-c", "-j", "-r", "--reporter", "--config"],
        selects: &["--filter", "--only", "--name", "--plain-name", "--test_filter"],
        excludes: &["--skip", "--exclude", "--exclude-tags"],
        narrows: &["--failed", "--stale"],
        idles: &["--list-tests"],
    },
    Runner {
        calls: "bats, prove, behave, busted, stack test, cabal test, lein test, dune test, forge test",
        ..PLAIN
    },
];

pub const BUILDERS: &str = "cargo build, cargo b, cargo check, cargo c, cargo doc, cargo nextest list, go build, \
    go install, dotnet build, dotnet publish, dotnet restore, swift build, zig build, \
    mix compile, flutter build, bazel build, docker build, vite build, next build, ng build, \
    uv build, poetry build, tsc, webpack, rollup, esbuild, cmake, ninja, gcc, g++, cc, \
    clang, javac, rustc, py_compile, compileall, build, node --check";

/// Linters and type checkers.
pub const LINTERS: &str = "cargo clippy, go vet, golangci-lint, staticcheck, ruff check, flake8, pylint, mypy, \
    pyright, basedpyright, ty check, pyrefly, bandit, eslint, oxlint, biome, standard, xo, \
    stylelint, next lint, ng lint, deno lint, deno check, vue-tsc, svelte-check, rubocop, \
    standardrb, phpstan, psalm, phpcs, shellcheck, swiftlint, ktlint, detekt, clang-tidy, \
    mix credo, flutter analyze, dart analyze, pre-commit run, prek run";

pub const FORMATTERS: &str = "cargo fmt, rustfmt, go fmt, gofmt, ruff format, black, isort, prettier, dotnet format, \
    clang-format, deno fmt";

/// Programs that cannot be a test run, whatever they print.
pub const NO_OPS: &[&str] = &[
    "true", "false", ":", "echo", "printf", "exit", "return", "cd", "pushd", "popd", "pwd", "ls", "cat",
    "head", "tail", "grep", "rg", "sed", "awk", "tee", "wc", "sort", "uniq", "cut", "tr", "sleep", "set",
    "export", "unset", "date", "whoami", "env", "printenv", "touch", "mkdir", "rm", "cp", "mv", "chmod",
    "which", "yes", "clear", "git", "find",
];

/// Programs that run tasks by name, and their options that take a value.
pub const TASK_RUNNERS: &[(&[&str], &[&str])] = &[
    (
        &["npm", "pnpm", "yarn", "bun", "deno", "composer"],
        &["-w", "-C", "-F", "--workspace", "--prefix", "--filter", "--dir", "--cwd"],
    ),
    (&["make", "gmake"], &["-C", "-f", "-I", "-o", "--directory", "--file"]),
    (
        &[
            "just", "task", "rake", "mise", "turbo", "nx", "lerna", "hatch", "poe", "invoke", "inv", "mage",
            "run-s", "run-p", "npm-run-all",
        ],
        &["-f", "-d", "--justfile", "--filter"],
    ),
    (&["tox", "nox"], &["-c", "-f", "-p", "-P", "--python"]),
    (&["mvn", "mvnw"], &["-f", "-P", "-T", "-s", "-pl", "--file", "--projects", "--settings"]),
    (
        &["gradle", "gradlew", "sbt", "xcodebuild"],
        &["-p", "-x", "--exclude-task", "--tests", "-scheme", "-destination", "-project", "-workspace"],
    ),
];
