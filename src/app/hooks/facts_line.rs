//! The one line of facts that the user sees when the agent stops, whatever it said.

use crate::base::text::count;
use crate::checks::conversation::TestsSince;
use crate::model::report::Requirement;
use crate::model::{Finding, Tier};
use crate::output::{feedback, status};

/// Past this many rules, their places would crowd some out.
const MOST_PLACED: usize = 3;

pub struct Facts<'a> {
    pub files: usize,
    pub tests: TestsSince,
    /// How many passed in the latest run, if it said.
    pub passed: Option<u64>,
    pub requirements: &'a [Requirement],
    /// Worst first.
    pub open: &'a [Finding],
}

pub fn render(Facts { files, tests, passed, requirements, open }: Facts) -> String {
    let passed = passed.map_or("tests".to_owned(), |passed| count(passed as usize, "test"));
    let tests = match tests {
        TestsSince::NoRun => "no test run since".to_owned(),
        TestsSince::Unseen => "no test result seen since".to_owned(),
        TestsSince::Passed => format!("{passed} passed since"),
        TestsSince::SomePassed => format!("{passed} passed since, in a partial run"),
        TestsSince::OnlyKnownFailures => "only known failures since".to_owned(),
        TestsSince::Failed(reason) => format!("last run failed: {reason}"),
    };
    let mut parts = vec![format!("{} changed", count(files, "file")), tests];
    parts.extend(status::progress(requirements));
    let mut by_rule: Vec<(&Finding, usize)> = Vec::new();
    for finding in open.iter().filter(|finding| finding.tier > Tier::Medium) {
        match by_rule.iter_mut().find(|(first, _)| first.rule == finding.rule) {
            Some((_, number)) => *number += 1,
            None => by_rule.push((finding, 1)),
        }
    }
    parts.extend(by_rule.iter().map(|(first, number)| {
        let place = first
            .location()
            .filter(|place| by_rule.len() <= MOST_PLACED && place.len() < 100 && *number == 1);
        let detail =
            place.map(|place| format!(" at {place}")).or((*number > 1).then(|| format!(" ×{number}")));
        format!("{} {}{}", first.tier.name(), first.rule, detail.unwrap_or_default())
    }));
    feedback::line(&parts.join(" · "))
}
