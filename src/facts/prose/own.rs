//! People's own phrase rules, from `.harsh-critic/rules/` and their personal folder.

use anyhow::{Result, anyhow, bail};
use regex::{Regex, RegexBuilder};
use serde::Deserialize;
use toml::Spanned;

use super::Sentence;
use super::split::quotations;
use crate::model::RuleId;
use crate::model::config::{Level, parse_toml};
use crate::model::{Check, Finding, Rule};

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    #[default]
    Agent,
    User,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleFile {
    version: Option<u32>,
    #[serde(default)]
    rule: Vec<Declaration>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Declaration {
    id: Spanned<String>,
    tier: Option<Level>,
    summary: Option<String>,
    explanation: Option<String>,
    remedy: Option<String>,
    #[serde(default)]
    speaker: Speaker,
    patterns: Vec<Spanned<String>>,
    #[serde(default)]
    except: Vec<Spanned<String>>,
    #[serde(default)]
    fires: Vec<String>,
    #[serde(default)]
    passes: Vec<String>,
}

pub struct OwnRule {
    pub rule: Rule,
    /// `file:line`.
    pub origin: String,
    pub speaker: Speaker,
    pub fires: Vec<String>,
    pub passes: Vec<String>,
    patterns: Vec<Regex>,
    except: Vec<Regex>,
}

#[derive(Default)]
pub struct OwnRules(Vec<OwnRule>);

impl OwnRules {
    /// Parses (file name, text) pairs. An error names the file and the line.
    pub fn parse(files: &[(String, String)]) -> Result<OwnRules> {
        let mut rules = Vec::new();
        for (name, source) in files {
            let file: RuleFile = parse_toml(name, source)?;
            if let Some(version) = file.version.filter(|version| *version > VERSION) {
                bail!("{name}: format version {version} is newer than this program; upgrade harsh-critic");
            }
            for declaration in file.rule {
                rules.extend(declaration.compile(name, source)?);
            }
        }
        Ok(OwnRules(rules))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &OwnRule> {
        self.0.iter()
    }

    /// The rules that are not mere additions to a built-in one.
    pub fn catalogue(&self) -> impl Iterator<Item = &Rule> {
        self.iter().map(|own| &own.rule).filter(|rule| rule.id.built_in().is_none())
    }

    /// What the rules for `speaker` find. Plain text has no speaker, and meets them all.
    pub fn check(&self, sentence: &Sentence, speaker: Option<Speaker>) -> impl Iterator<Item = Finding> {
        let applies = move |own: &&OwnRule| speaker.is_none_or(|speaker| speaker == own.speaker);
        self.iter().filter(applies).filter(|own| own.matches(sentence)).map(|OwnRule { rule, .. }| {
            Finding::new(rule.id.clone(), &*rule.summary)
                .overruled(rule.tier)
                .fix(&*rule.remedy)
                .evidence(sentence.source)
        })
    }
}

impl OwnRule {
    pub fn matches(&self, sentence: &Sentence) -> bool {
        let spellings = [sentence.source, &sentence.text];
        let is_said = |pattern: &Regex, text: &str| {
            pattern.find_iter(text).any(|found| {
                !quotations(text).iter().any(|span| span.start < found.start() && found.end() < span.end)
            })
        };
        spellings.iter().any(|text| self.patterns.iter().any(|pattern| is_said(pattern, text)))
            && !spellings.iter().any(|text| self.except.iter().any(|pattern| pattern.is_match(text)))
    }
}

impl Declaration {
    /// The rule, unless its tier is "off". One with a built-in id inherits what it leaves out.
    fn compile(self, name: &str, source: &str) -> Result<Option<OwnRule>> {
        let place = |text: &Spanned<String>| {
            format!("{name}:{}", source[..text.span().start].matches('\n').count() + 1)
        };
        let compile = |pattern: &Spanned<String>| {
            let regex =
                RegexBuilder::new(pattern.get_ref()).case_insensitive(true).build().map_err(|error| {
                    let cause = error.to_string();
                    let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
                    anyhow!(
                        "{}: `{}` is not a valid regex: {cause}. Correct that pattern.",
                        place(pattern),
                        pattern.get_ref()
                    )
                })?;
            if regex.is_match("") {
                bail!(
                    "{}: `{}` matches every text. Make it require a word.",
                    place(pattern),
                    pattern.get_ref()
                );
            }
            Ok(regex)
        };
        let (origin, id) = (place(&self.id), self.id.into_inner());
        if id.is_empty() || self.patterns.is_empty() {
            bail!("{origin}: a rule needs an `id` and at least one of `patterns`. Add what is missing.");
        }
        let patterns = self.patterns.iter().map(compile).collect::<Result<_>>()?;
        let except = self.except.iter().map(compile).collect::<Result<_>>()?;
        let id = RuleId::from(id.as_str());
        let built_in = id.built_in();
        let tier = match (self.tier.map(Level::tier), built_in) {
            (Some(None), _) => return Ok(None),
            (Some(Some(tier)), _) => tier,
            (None, Some(rule)) => rule.tier,
            (None, None) => {
                bail!("{origin}: `{id}` has no tier. Add `tier = \"medium\"`, \"high\" or \"extreme\".")
            }
        };
        let inherited =
            |own: Option<String>, field: fn(&Rule) -> &str| own.or_else(|| Some(field(built_in?).to_owned()));
        let summary = inherited(self.summary, |rule| &rule.summary);
        let remedy = inherited(self.remedy, |rule| &rule.remedy)
            .unwrap_or_else(|| "Do the work that the phrase puts off, then remove the phrase.".into());
        let rule = Rule {
            check: Check::Phrases,
            tier,
            lowest_tier: tier,
            is_about_new_work: false,
            asks_for_a_run: false,
            summary: summary.unwrap_or_else(|| format!("The text matches the rule `{id}`.")).into(),
            explanation: self.explanation.unwrap_or_else(|| format!("Declared at {origin}.")).into(),
            advice: Some(remedy.clone().into()),
            remedy: remedy.into(),
            fires: self.fires.first().cloned().unwrap_or_default().into(),
            passes: self.passes.first().cloned().unwrap_or_default().into(),
            id,
        };
        Ok(Some(OwnRule {
            rule,
            origin,
            speaker: self.speaker,
            fires: self.fires,
            passes: self.passes,
            patterns,
            except,
        }))
    }
}
