//! Runners of which little is known but how they are called. The general grammar reads their tallies.

use crate::facts::runners::descriptor::{Options, Runner};

/// The options of Swift, Mix, Dart, Zig and Bazel, pooled.
pub const OPTIONS: Options = Options {
    valued: &["-c", "-j", "-r", "--reporter", "--config"],
    selects: &["--filter", "--only", "--name", "--plain-name", "--test_filter"],
    excludes: &["--skip", "--exclude", "--exclude-tags"],
    narrows: &["--failed", "--stale"],
    idles: &["--list-tests"],
};

pub const MIX: Runner = Runner {
    calls: &["mix test"],
    options: OPTIONS,
    manifests: &[("mix.exs", "mix test")],
    ..Runner::named("mix")
};

pub const ZIG: Runner =
    Runner { calls: &["zig build test", "zig test"], options: OPTIONS, ..Runner::named("zig") };

pub const BAZEL: Runner =
    Runner { calls: &["bazel test", "bazelisk test"], options: OPTIONS, ..Runner::named("bazel") };

pub const PROVE: Runner =
    Runner { calls: &["prove"], breakages: &["Result: FAIL"], ..Runner::named("prove") };

pub const CALLED_ONLY: Runner = Runner {
    calls: &["bats", "behave", "busted", "stack test", "cabal test", "lein test", "dune test", "forge test"],
    ..Runner::named("other")
};
