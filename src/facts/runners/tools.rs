//! Programs that run no tests: build tools, linters and the shell's own.
//!
//! A call is the program, then any subcommands.

pub const BUILDERS: &[&str] = &[
    "cargo build", "cargo b", "cargo check", "cargo c", "cargo doc", "cargo nextest list", "go build",
    "go install", "dotnet build", "dotnet publish", "dotnet restore", "swift build", "zig build",
    "mix compile", "flutter build", "bazel build", "docker build", "vite build", "next build", "ng build",
    "uv build", "poetry build", "tsc", "webpack", "rollup", "esbuild", "cmake", "ninja", "gcc", "g++", "cc",
    "clang", "javac", "rustc", "py_compile", "compileall", "build", "node --check",
];

/// How the lines start with which Vite, webpack and Ninja say that they failed.
pub const BUILD_BREAKAGES: &[&str] = &["error during build", "Failed to compile", "ninja: build stopped"];

pub const TYPE_CHECKERS: &[&str] =
    &["mypy", "pyright", "basedpyright", "ty check", "pyrefly", "deno check", "vue-tsc", "svelte-check"];

pub const LINTERS: &[&str] = &[
    "cargo clippy", "go vet", "golangci-lint", "staticcheck", "ruff check", "flake8", "pylint", "bandit",
    "eslint", "oxlint", "biome", "standard", "xo", "stylelint", "next lint", "ng lint", "deno lint",
    "rubocop", "standardrb", "phpstan", "psalm", "phpcs", "shellcheck", "swiftlint", "ktlint", "detekt",
    "clang-tidy", "mix credo", "flutter analyze", "dart analyze", "pre-commit run", "prek run",
];

pub const FORMATTERS: &[&str] = &[
    "cargo fmt", "rustfmt", "go fmt", "gofmt", "ruff format", "black", "isort", "prettier", "dotnet format",
    "clang-format", "deno fmt",
];

/// Programs that cannot be a test run, whatever they print.
pub const NO_OPS: &[&str] = &[
    "true", "false", ":", "echo", "printf", "exit", "return", "cd", "pushd", "popd", "pwd", "ls", "cat",
    "head", "tail", "grep", "rg", "sed", "awk", "tee", "wc", "sort", "uniq", "cut", "tr", "sleep", "set",
    "export", "unset", "date", "whoami", "env", "printenv", "touch", "mkdir", "rm", "cp", "mv", "chmod",
    "which", "yes", "clear", "git", "find",
];
