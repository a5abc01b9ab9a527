//! The versions of a source file that `prove` runs.

use super::{ItemRef, Outline, languages};

/// Random text that a run can print only by running the code that holds its two halves.
pub struct Signal(pub String);

impl Signal {
    fn halves(&self) -> [&str; 2] {
        self.0.split_at(self.0.len() / 2).into()
    }
}

/// The file, failing as it loads. In a language without rewrites it is empty, which is no syntax error either.
pub fn with_canary(path: &str, source: &str, signal: &Signal) -> String {
    let rewrites = languages::of(path).and_then(|language| language.rewrites);
    rewrites.map_or_else(String::new, |it| format!("{source}{}", (it.canary)(signal.halves())))
}

/// The function's file with the function gutted, and the words for what it then does.
pub fn gutted(function: ItemRef) -> Option<(String, &'static str)> {
    let (statement, words) = (function.language().rewrites?.early_return)(function)?;
    Some((starting_with(function, &statement)?, words))
}

/// The function's file, with the function failing when it is called.
pub fn with_alarm(function: ItemRef, signal: &Signal) -> Option<String> {
    starting_with(function, &(function.language().rewrites?.alarm)(signal.halves()))
}

fn starting_with(function: ItemRef, statement: &str) -> Option<String> {
    let (at, text) = (function.language().rewrites?.first_in)(function.body()?, statement)?;
    let (start, rest) = function.tree().source.split_at_checked(at)?;
    Some(format!("{start}{text}{rest}"))
}

/// The items at the top of a source file that exist for its tests.
pub fn inline_tests<'a>(file: &'a Outline<'a>) -> impl Iterator<Item = ItemRef<'a>> {
    file.item(0).members().filter(|item| item.is_test_code && item.language().has_inline_tests)
}

/// One version's code, with the inline tests of another in place of its own.
pub fn spliced(code: &Outline, tests: Option<&Outline>) -> String {
    let bytes = |item: ItemRef| {
        let (first, last) = (item.tokens().first()?, item.tokens().last()?);
        Some(first.offset..last.offset + last.text.len())
    };
    let mut text = code.tree.source.to_owned();
    // Cutting an item out would leave its doc comment with nothing to describe.
    for own in Vec::from_iter(inline_tests(code).filter_map(bytes)).iter().rev() {
        text.insert_str(own.start, "#[cfg(any())] ");
    }
    if let Some(file) = tests {
        text.extend(inline_tests(file).filter_map(bytes).flat_map(|it| ["\n", &file.tree.source[it], "\n"]));
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::facts::code::Role;

    /// `§` stands for a comment's text.
    const FILES: &[(&str, &str)] = &[
        (
            "a.py",
            "class A:\n\tasync def f(self,\n\t\tx) -> int:  # §\n\t\t\"\"\"Doc.\n\t\t\"\"\"\n\t\t# §\n\t\treturn x\n",
        ),
        ("a.py", "def f(x): return x  # §\n"),
        ("a.py", "def f(x):\n    # §\n    @cache\n    def g():\n        return x\n    return g\n"),
        ("a.js", "const f = async (x) => /* § */ ({ x });\n"),
        ("a.ts", "export function f<T>(x: T): T { // §\n  return x }\n"),
        ("a.tsx", "export const F = () => <p>{/* § */}</p>;\n"),
        ("a.go", "package a\nfunc (a *A) F() (map[string]int, *A, error) { // §\n\treturn nil, a, nil\n}\n"),
        ("a.go", "package a\nfunc F() (n int, err error) { /* § */ return 1, nil }\n"),
        ("a.rs", "pub fn f(x: &str) -> io::Result<&str> { // §\n    Ok(x)\n}\n"),
    ];

    proptest! {
        #![proptest_config(ProptestConfig { cases: 90, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn every_version_parses_and_none_spells_the_signal(at in 0..FILES.len(), note in "[a-zé日{(:'\" ]{0,12}", crlf: bool) {
            let (path, signal) = (FILES[at].0, Signal("canary1234".to_owned()));
            let source = FILES[at].1.replace('§', &note);
            let source = source.replace('\n', if crlf { "\r\n" } else { "\n" });
            let file = Outline::read(path, &source, 1).unwrap();
            let function = file.item_refs().find(|item| item.role == Role::Function).unwrap();
            for version in [gutted(function).unwrap().0, with_alarm(function, &signal).unwrap(), with_canary(path, &source, &signal)] {
                prop_assert!(version.len() > source.len() && !version.contains(&signal.0));
                prop_assert!(Outline::read(path, &version, 1).unwrap().tree.errors.is_empty(), "{}", version);
            }
        }
    }
}
