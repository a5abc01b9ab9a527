//! Report files: JUnit XML and TAP.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::{Status, Summary, read_output};

/// `None` for a file that is neither, or for XML that is cut short.
pub fn read_report(text: &str) -> Option<Summary> {
    let text = text.trim_start_matches('\u{feff}').trim_start();
    if text.starts_with('<') { junit(text) } else { read_output(text) }
}

pub fn begins_as_junit(text: &str) -> bool {
    let mut reader = Reader::from_str(text.trim_start_matches('\u{feff}').trim_start());
    loop {
        match reader.read_event() {
            Ok(Event::Start(root)) => return root.local_name().as_ref().starts_with("testsuite"),
            Ok(Event::Text(words)) if !words.trim_ascii().is_empty() => return false,
            Ok(Event::Empty(_)) => return false,
            // It ends before its root says what it is.
            Ok(Event::Eof) | Err(_) => {
                return text.trim_start().starts_with("<?xml") || text.contains("<testsuite");
            }
            Ok(_) => {}
        }
    }
}

/// CTest and GoogleTest say in an attribute that a case did not run.
fn stated_status(case: &BytesStart) -> Status {
    let stated = ["status", "result"].into_iter().filter_map(|name| attribute(case, name));
    let status = |word: String| match &*word.to_ascii_lowercase() {
        "disabled" | "notrun" | "skipped" | "suppressed" | "ignored" => Some(Status::Skipped),
        "fail" | "failed" | "error" => Some(Status::Failed),
        _ => None,
    };
    stated.filter_map(status).next().unwrap_or(Status::Passed)
}

fn attribute(element: &BytesStart, name: &str) -> Option<String> {
    let attribute = element.try_get_attribute(name).ok()??;
    Some(attribute.normalized_value(quick_xml::XmlVersion::Implicit1_0).ok()?.into_owned())
}

pub(super) fn junit(xml: &str) -> Option<Summary> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut cases = Summary { runner: "JUnit XML", ..Summary::default() };
    // What the outermost counts declare, for a report that lists no cases or leaves out a failure.
    let (mut declared, mut declared_depth) = (cases.clone(), None);
    let (mut case, mut depth, mut has_suite) = (None, 0_usize, false);
    loop {
        match reader.read_event().ok()? {
            Event::Start(element) => {
                depth += 1;
                match (element.local_name().as_ref(), &mut case) {
                    ("testsuites" | "testsuite", _) => {
                        has_suite = true;
                        let count = |name| {
                            attribute(&element, name)
                                .and_then(|text| text.parse::<u32>().ok())
                                .map_or(0, u64::from)
                        };
                        if count("tests") > 0 && *declared_depth.get_or_insert(depth) == depth {
                            let (failed, skipped) =
                                (count("failures") + count("errors"), count("skipped") + count("disabled"));
                            let passed = count("tests").saturating_sub(failed + skipped);
                            declared.add(Summary {
                                runner: cases.runner,
                                passed,
                                failed,
                                skipped,
                                ..Summary::default()
                            });
                        }
                    }
                    ("testcase", _) => case = Some((depth, stated_status(&element), case_name(&element))),
                    ("failure" | "error", Some((_, status, _))) => *status = Status::Failed,
                    ("skipped", Some((_, status @ Status::Passed, _))) => *status = Status::Skipped,
                    _ => {}
                }
            }
            Event::End(_) => {
                if let Some((_, status, name)) = case.take_if(|(start, ..)| *start == depth) {
                    cases.count(status);
                    cases.name(status, name);
                }
                depth = depth.saturating_sub(1);
                if depth == 0 {
                    break;
                }
            }
            Event::Eof => return None,
            _ => {}
        }
    }
    let lists_cases = cases.passed + cases.failed + cases.skipped > 0;
    has_suite.then(|| {
        if lists_cases { Summary { failed: cases.failed.max(declared.failed), ..cases } } else { declared }
    })
}

fn case_name(element: &BytesStart) -> String {
    let name = attribute(element, "name").unwrap_or_default();
    match attribute(element, "classname").filter(|class| !class.is_empty() && !name.starts_with(class)) {
        Some(class) => format!("{class}::{name}"),
        None => name,
    }
}
