//! Reads a lock's structure: headings, nested lists, tables and anchor rows.

use std::collections::BTreeSet;

use super::line::{self, after_marker, find_tag};
use super::list::{Parts, is_struck_out, list_item};
use super::{Anchor, Item, Lock, Priority, State, hidden, table};

const LEGEND_WORDS: [&str; 6] = ["legend", "priority key", "범례", "凡例", "图例", "圖例"];
/// What the heading of a legend may say besides. "Chart legend" is a feature.
const LEGEND_TOPICS: &[&str] = &[
    "priority", "priorities", "status", "tag", "label", "marker", "symbol", "notation", "convention",
    "checklist", "checkbox", "requirement", "moscow", "level", "note", "key", "and", "the", "of", "for",
    "우선순위", "상태", "태그", "優先度", "の", "优先级", "優先級", "状态",
];
/// The level of a line of text that serves as a heading, such as `**Must have:**`.
const LEAD_IN: usize = 7;

/// A list item whose priority and state may still depend on the rest of the file.
struct Draft {
    item: Item,
    indent: usize,
    parent: Option<usize>,
    /// Its own tag or an inherited one.
    priority: Option<Priority>,
    has_own_tag: bool,
}

struct Heading {
    level: usize,
    priority: Option<Priority>,
    is_legend: bool,
    title: String,
}

#[derive(Default)]
struct Reader {
    lock: Lock,
    drafts: Vec<Draft>,
    headings: Vec<Heading>,
    /// The drafts that enclose the current line, outermost first.
    enclosing: Vec<usize>,
    /// The draft that a wrapped line would continue.
    continued: Option<usize>,
    uses_tags: bool,
    /// Lines that carry a required tag, each of which has to give an item or a note.
    tagged_lines: BTreeSet<usize>,
    last_tagged_heading: Option<usize>,
    has_prose: bool,
}

pub fn parse(path: &str, source: &str) -> Lock {
    let source = source.replace("\r\n", "\n");
    let raw: Vec<&str> = source.split(['\n', '\r']).collect();
    let mut reader = Reader { lock: Lock { path: path.to_owned(), ..Lock::default() }, ..Reader::default() };
    let mut lines: Vec<String> = raw.iter().map(|raw| line::normalise(raw)).collect();
    for (line, kind) in hidden::blank(&mut lines) {
        reader.note(line, &format!("an open item inside {kind} is not counted"));
    }
    let mut index = 0;
    while index < lines.len() {
        let rows = table_length(&lines[index..]);
        if lines[index].starts_with("LOCK|") {
            reader.anchor(index + 1, raw[index].trim_start_matches('\u{feff}'));
        } else if rows > 0 {
            reader.table((index + 1..).zip(lines[index..index + rows].iter().map(String::as_str)).collect());
            index += rows - 1;
        } else {
            reader.line(index + 1, &lines[index]);
        }
        index += 1;
    }
    reader.finish()
}

fn has_required_tag(text: &str) -> bool {
    text.starts_with("MUST:") || text.split('`').step_by(2).any(|part| part.to_lowercase().contains("[must]"))
}

fn is_legend(title: &str) -> bool {
    let title = title.to_lowercase();
    let is_known = |word: &str| {
        let known = LEGEND_WORDS.into_iter().chain(LEGEND_TOPICS.iter().copied());
        matches!(known.fold(word.to_owned(), |rest, known| rest.replace(known, "")).as_str(), "" | "s")
    };
    let names_one = |part: &str| {
        LEGEND_WORDS.iter().any(|word| part.contains(word))
            && part.split(|c: char| !c.is_alphabetic()).all(is_known)
    };
    title.split(['(', ':', '—', '/']).any(names_one)
}

fn is_continuation(indent: usize, text: &str) -> bool {
    !text.is_empty() && !has_required_tag(text) && (indent > 0 || text.to_lowercase().starts_with("(verify:"))
}

/// The tag in square brackets with which a wrapped item ends, apart from a `verify:` clause.
fn closing_tag(text: &str) -> Option<line::Tag> {
    let mut bare = text.to_owned();
    line::take_verify(&mut bare);
    find_tag(&bare)
        .filter(|tag| tag.ends && bare.trim_end_matches(['*', '_']).ends_with(']'))
        .and(find_tag(text))
}

fn table_length(lines: &[String]) -> usize {
    let starts =
        lines[0].trim_start().starts_with('|') || lines.get(1).is_some_and(|next| table::is_divider(next));
    let is_row = |line: &&String| {
        starts && line.contains('|') && after_marker(line).is_none() && !line.starts_with("LOCK|")
    };
    lines.iter().take_while(is_row).count()
}

impl Reader {
    fn note(&mut self, line: usize, what: &str) {
        self.lock.notes.push(format!("{}:{line}: {what}", self.lock.path));
    }

    fn anchor(&mut self, line: usize, row: &str) {
        let mut fields = row.splitn(4, '|').skip(1).map(str::to_owned);
        let mut next = || fields.next().unwrap_or_default();
        let (id, path, rest) = (next(), next().trim().trim_start_matches("./").to_owned(), next());
        // The regex may hold a bar of its own.
        let (regex, reason) = rest.rsplit_once('|').unwrap_or((&rest, ""));
        self.lock.anchors.push(Anchor {
            line,
            id,
            path,
            regex: regex.to_owned(),
            reason: reason.trim().to_owned(),
        });
    }

    fn inherited(&self) -> Option<Priority> {
        self.headings.iter().rev().find_map(|heading| heading.priority)
    }

    fn in_legend(&self) -> bool {
        self.headings.last().is_some_and(|heading| heading.is_legend)
    }

    fn table(&mut self, rows: Vec<(usize, &str)>) {
        self.has_prose = true;
        if self.in_legend() {
            return;
        }
        // Two columns without a status are a tag and its meaning.
        rows.iter()
            .filter(|(_, row)| row.trim().trim_matches('|').matches('|').count() > 1)
            .for_each(|(number, row)| self.watch(*number, row));
        let section = self.section();
        self.lock.items.extend(
            table::items(&rows, self.inherited())
                .into_iter()
                .map(|item| Item { section: section.clone(), ..item }),
        );
    }

    fn section(&self) -> String {
        self.headings.last().map(|heading| heading.title.clone()).unwrap_or_default()
    }

    fn watch(&mut self, number: usize, text: &str) {
        if has_required_tag(text) && !self.in_legend() {
            self.tagged_lines.insert(number);
        }
    }

    fn line(&mut self, number: usize, line: &str) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        let continued = self.continued.take();
        let listed = after_marker(text);
        let is_numbered = text.starts_with(|c: char| c.is_ascii_digit()) && line::without_label(text) != text;
        let title = text.trim_start_matches('#');
        self.watch(number, text);
        let first_field =
            listed.unwrap_or(text).trim_start_matches('`').split('|').next().unwrap_or_default();
        if first_field.trim().eq_ignore_ascii_case("lock") && text.matches('|').count() >= 4 {
            self.note(
                number,
                "this row is not checked, because it does not start with `LOCK|` in the first column",
            );
        } else if title.len() < text.len()
            && (title.starts_with(' ') || !title.starts_with(|c: char| c.is_ascii_digit()))
        {
            self.heading(number, text.len() - title.len(), title);
            if let Some(parts) = list_item(title).filter(|parts| parts.ticked.is_some()) {
                self.item(number, 0, parts, false);
            }
        } else if let Some(parts) = list_item(listed.unwrap_or(text))
            .filter(|parts| self.accepts(parts, listed.is_some() || is_numbered))
        {
            let struck_out = is_struck_out(text) || is_struck_out(&parts.text);
            self.item(number, indent, parts, struck_out);
        } else if let Some(listed) = listed {
            self.plain_bullet(indent, listed);
        } else if let Some(draft) = continued.filter(|draft| indent > 0 && !self.drafts[*draft].has_own_tag)
            && let Some(tag) = closing_tag(text)
        {
            self.uses_tags |= tag.priority == Priority::Required;
            self.tagged_lines.remove(&number);
            let draft = &mut self.drafts[draft];
            (draft.priority, draft.has_own_tag) = (Some(tag.priority), true);
            draft.item.text.extend([" ", &tag.rest]);
            self.continued = continued;
        } else if let Some(draft) = continued.filter(|_| is_continuation(indent, text)) {
            self.drafts[draft].item.text.extend([" ", text]);
            self.continued = continued;
        } else if !text.is_empty() {
            self.has_prose = true;
            let is_lead_in = text.ends_with(':') || (text.starts_with("**") && text.ends_with("**"));
            if indent == 0 && (is_lead_in || line::priority(text).is_some()) {
                self.heading(number, LEAD_IN, text);
            }
        }
    }

    /// Without a box, only a list item that is tagged as required counts.
    fn accepts(&self, parts: &Parts, is_listed: bool) -> bool {
        let is_definition = self.in_legend() || parts.text.trim_start().starts_with('=');
        parts.ticked.is_some() || (is_listed && parts.is_tagged && !is_definition)
    }

    fn heading(&mut self, number: usize, level: usize, title: &str) {
        let bare = title.split(['(', ':', '—']).next().unwrap_or(title);
        // In a heading, "May 2026" is a date.
        let named = line::priority(bare).filter(|_| !bare.to_lowercase().contains("may"));
        let tagged = find_tag(title.trim()).filter(|tag| tag.leads || tag.ends).map(|tag| tag.priority);
        self.headings.retain(|outer| outer.level < level);
        self.headings.push(Heading {
            level,
            priority: named.or(tagged),
            is_legend: is_legend(title),
            title: title.trim().to_owned(),
        });
        self.enclosing.clear();
        if named.or(tagged) == Some(Priority::Required) {
            self.last_tagged_heading = Some(number);
        }
    }

    fn leave_items_at(&mut self, indent: usize) -> Option<usize> {
        while self.enclosing.pop_if(|draft| self.drafts[*draft].indent >= indent).is_some() {}
        self.enclosing.last().copied()
    }

    fn plain_bullet(&mut self, indent: usize, text: &str) {
        self.has_prose = true;
        if let Some(parent) = self.leave_items_at(indent)
            && let Some((label, names)) = text.split_once(':')
            && label.trim_matches(['*', '_', '(']).eq_ignore_ascii_case("verify")
            && !names.trim().contains(' ')
        {
            self.drafts[parent].item.verify.extend(line::split_names(names.trim_end_matches(')')));
        }
    }

    fn item(&mut self, line: usize, indent: usize, parts: Parts, struck_out: bool) {
        let parent = self.leave_items_at(indent);
        let from_parent = parent.map(|parent| &self.drafts[parent]).and_then(|parent| {
            // A tagged box is finished by its own tick, whatever steps are listed under it.
            let passes_on =
                parent.item.state == State::Boxless || parent.priority == Some(Priority::Optional);
            parent.priority.filter(|_| passes_on)
        });
        let inherited = self.inherited();
        // A tagged heading has done its job once a box stands under it.
        if let Some(heading) = self.last_tagged_heading.filter(|_| inherited == Some(Priority::Required)) {
            self.tagged_lines.remove(&heading);
        }
        self.uses_tags |= parts.is_tagged || inherited == Some(Priority::Required);
        let state = match parts.ticked {
            Some(true) => State::Done,
            _ if struck_out => State::StruckOut,
            Some(false) => State::Open,
            None => State::Boxless,
        };
        self.continued = Some(self.drafts.len());
        self.enclosing.push(self.drafts.len());
        self.drafts.push(Draft {
            item: Item {
                line,
                text: parts.text,
                priority: Priority::Untagged,
                state,
                is_struck: struck_out,
                verify: Vec::new(),
                section: self.section(),
            },
            indent,
            parent,
            priority: parts.priority.or(from_parent).or(inherited),
            has_own_tag: parts.priority.is_some(),
        });
    }

    fn finish(mut self) -> Lock {
        let untagged = if self.uses_tags { Priority::Untagged } else { Priority::Required };
        // For each draft with required children: whether all of them are done.
        let mut children_done: Vec<Option<bool>> = vec![None; self.drafts.len()];
        for (index, Draft { item, parent, priority, has_own_tag, .. }) in
            self.drafts.iter_mut().enumerate().rev()
        {
            item.priority = priority.unwrap_or(untagged);
            item.verify.extend(line::take_verify(&mut item.text));
            item.text = item.text.replace("~~", "").trim().to_owned();
            let follows_children = item.state == State::Open && !*has_own_tag;
            if let Some(done) = children_done[index].filter(|_| follows_children) {
                item.state = if done { State::Done } else { State::Waiting };
            }
            if let Some(parent) = parent.filter(|_| item.priority == Priority::Required) {
                *children_done[parent].get_or_insert(true) &= item.state == State::Done;
            }
        }
        self.lock.items.extend(std::mem::take(&mut self.drafts).into_iter().map(|draft| draft.item));
        self.lock.items.sort_by_key(|item| item.line);
        for item in self.lock.required() {
            self.tagged_lines.remove(&item.line);
        }
        for line in std::mem::take(&mut self.tagged_lines) {
            self.note(line, "this line has a MUST tag but is not counted; write it as `- [ ] [MUST] …`");
        }
        let mut lock = Lock { uses_tags: self.uses_tags, ..self.lock };
        if lock.items.is_empty() && lock.anchors.is_empty() && self.has_prose {
            lock.notes.push(format!(
                "{} has no trackable item; add `- [ ] [MUST] …` lines, or name its tasks.md under `lock.files`",
                lock.path
            ));
        }
        lock
    }
}
