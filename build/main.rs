//! Compiles the data in `rules/` into the program, so that a run parses none of it.

mod catalogue;
mod lexicon;

use std::env;
use std::path::{Path, PathBuf};

fn main() {
    println!("cargo::rerun-if-changed=rules");
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    catalogue::compile(&out);
    lexicon::compile(&out);
    // Loading at a random address rewrites 100,000 pointers in the tables, which is a fifth of a usual run.
    let is_static =
        env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}

fn fail(path: &Path, cause: impl std::fmt::Display) -> ! {
    panic!("{}: {cause}", path.display())
}

fn camel_case(name: &str) -> String {
    name.split(['_', '-']).map(|word| word[..1].to_uppercase() + &word[1..]).collect()
}
