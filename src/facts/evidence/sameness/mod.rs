//! Tells an edit that no test can notice: layout, plain comments, or the project's own version.

use serde_json::Value;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use crate::base::paths;
use crate::facts::code::{language_of, layout};
use crate::model::path_kind;

pub fn is_same_to_tests(path: &str, one: &str, other: &str) -> bool {
    // A test may read its data byte for byte.
    if path_kind::is_fixture(path) || (path_kind::is_test_code(path) && !path_kind::is_source(path)) {
        return false;
    }
    let name = paths::file_name(path);
    match (language_of(path), paths::extension(path).as_str()) {
        (Some(language), _) => layout::is_same_program(
            language,
            &without_version_line(name, one),
            &without_version_line(name, other),
        ),
        (None, "json") => is_same_by(one, other, |text| settings(name, serde_json::from_str(text).ok()?)),
        (None, "toml" | "lock") => is_same_by(one, other, |text| settings(name, toml::from_str(text).ok()?)),
        (None, "yaml" | "yml") => is_same_by(one, other, yaml_events),
        _ if name == "setup.cfg" => without_version_line(name, one) == without_version_line(name, other),
        _ => name == "VERSION" && is_version(one.trim()) && is_version(other.trim()),
    }
}

fn is_same_by<T: PartialEq>(one: &str, other: &str, read: impl Fn(&str) -> Option<T>) -> bool {
    read(one).is_some_and(|one| Some(one) == read(other))
}

fn is_version(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-+".contains(c))
}

/// Blanks the value where a Python project states its version, and makes line endings alike.
fn without_version_line(file_name: &str, source: &str) -> String {
    let is_setup = matches!(file_name, "setup.py" | "setup.cfg");
    let plain = |line: &str| match line.split_once('=') {
        Some((key, value)) if key.trim_end() == "__version__" || (is_setup && key.trim() == "version") => {
            let version = value.trim_matches([' ', '"', '\'', ',']);
            if is_version(version) {
                format!("{key}={}\n", value.replace(version, "0"))
            } else {
                format!("{line}\n")
            }
        }
        _ => format!("{line}\n"),
    };
    source.lines().map(plain).collect()
}

/// The settings in their order, with the project's own version blanked if the file is a manifest.
fn settings(file_name: &str, mut root: Value) -> Option<String> {
    let blank = |table: &mut Value| {
        if let Some(version) = table.get_mut("version").filter(|it| it.as_str().is_some_and(is_version)) {
            *version = Value::Null;
        }
    };
    let tables: &[&str] = match file_name {
        "package.json" | "package-lock.json" | "composer.json" | "deno.json" | "jsr.json" => &[""],
        "Cargo.toml" => &["/package", "/workspace/package"],
        "pyproject.toml" => &["/project", "/tool/poetry"],
        _ => &[],
    };
    for table in tables {
        root.pointer_mut(table).map(blank);
    }
    // Lock files and manifests repeat the versions of the project's own packages.
    match file_name {
        "Cargo.lock" | "uv.lock" => {
            let packages = root.get_mut("package").and_then(Value::as_array_mut).into_iter().flatten();
            let is_own = |source: &Value| {
                source.is_null() || source.get("editable").or(source.get("virtual")).is_some()
            };
            packages.filter(|package| is_own(&package["source"])).for_each(blank);
        }
        "package-lock.json" => {
            let packages = root.get_mut("packages").and_then(Value::as_object_mut).into_iter().flatten();
            packages
                .filter(|(folder, _)| !folder.contains("node_modules"))
                .for_each(|(_, package)| blank(package));
        }
        "Cargo.toml" => {
            for table in
                ["/dependencies", "/dev-dependencies", "/build-dependencies", "/workspace/dependencies"]
            {
                let needs = root.pointer_mut(table).and_then(Value::as_object_mut).into_iter().flatten();
                needs.map(|(_, need)| need).filter(|need| need.get("path").is_some()).for_each(blank);
            }
        }
        _ => {}
    }
    Some(root.to_string())
}

/// Aliases are not expanded, so the cost follows the text.
fn yaml_events(text: &str) -> Option<Vec<Event>> {
    let (mut parser, mut events) = (Parser::new_from_str(text), Vec::new());
    loop {
        events.push(match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(events),
            Event::Scalar(value, TScalarStyle::SingleQuoted, anchor, tag) => {
                Event::Scalar(value, TScalarStyle::DoubleQuoted, anchor, tag)
            }
            event => event,
        });
    }
}

#[cfg(test)]
#[cfg(feature = "default")]
mod tests;
