//! The real Cargo, with tests inside the source.

use std::path::Path;

use super::*;

fn source(mean: &str, function: &str, tests: &str) -> String {
    format!(
        "#![deny(warnings)]\npub fn mean(a: u32, b: u32) -> u32 {{ {mean} }}\n{function}\n\
         /// Its tests.\n#[cfg(test)]\nmod tests {{\nuse super::*;\n{tests}\n}}\n"
    )
}

#[test]
fn inline_tests_travel_apart_from_their_code() {
    const ROUNDING: &str = "(a + b).div_ceil(2)";
    const HALVES: &str = "#[test] fn halves() { assert_eq!(mean(1, 2), 2); }";
    const SPREAD: &str = "pub fn spread(a: u32, b: u32) -> Result<u32, String> { Ok(a.abs_diff(b)) }";
    let (mut scratch, cargo) = (Scratch::repo(), env!("CARGO"));
    scratch.set_env("RUSTC", Path::new(cargo).with_file_name("rustc").to_str().unwrap());
    scratch.set_env("CARGO_TARGET_DIR", scratch.beside("shared-target").to_str().unwrap());
    scratch.write("Cargo.toml", "[package]\nname = \"stats\"\nversion = \"0.1.0\"\nedition = \"2021\"\n");
    scratch.write("src/lib.rs", source(ROUNDING, "", HALVES));
    scratch.commit_all();
    let judge = |text: String, flag: &str| {
        scratch.write("src/lib.rs", text);
        prove(&scratch, &[flag, "--", cargo, "test", "--lib", "--offline"])
    };

    let rewritten = judge(source("(a + b) / 2", "", &HALVES.replace("2);", "1);")), "--same-behaviour");
    rewritten.exits(2).says("left: 1, right: 2").says("changed `2` to `1`");
    let checked = format!("{HALVES}\n#[test] fn spreads() {{ assert_eq!(spread(1, 4), Ok(3)); }}");
    assert_eq!(judge(source(ROUNDING, SPREAD, &checked), "--gut").exits(0).json()["verdict"], "pass");
    judge(source(ROUNDING, SPREAD, &checked), "--budget=10m").exits(0).says("add --gut").says("partial");
    let called = format!("{HALVES}\n#[test] fn spreads() {{ assert!(spread(1, 4).is_ok()); }}");
    let findings = judge(source(ROUNDING, SPREAD, &called), "--gut").findings();
    assert_eq!(findings, ["HIGH test-proves-nothing", "HIGH change-untested"]);
    assert_eq!(judge(source(ROUNDING, SPREAD, HALVES), "--gut").findings(), ["MEDIUM change-untested"]);
    assert!(!scratch.beside("shared-target").exists());
}
