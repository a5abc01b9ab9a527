//! Reads a lock's structure: hidden regions, headings, nested lists, tables and anchor rows.

use super::line::{self, after_marker, find_tag, leading_box};
use super::{Anchor, Item, Lock, Priority, State, table};

const LEGEND_WORDS: [&str; 6] = ["legend", "priority key", "범례", "凡例", "图例", "圖例"];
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
    /// Lines with a required tag that gave no item, and how many drafts there were at the time.
    loose_tags: Vec<(usize, usize)>,
    has_prose: bool,
}

pub fn parse(path: &str, source: &str) -> Lock {
    let source = source.replace("\r\n", "\n");
    let raw: Vec<&str> = source.split(['\n', '\r']).collect();
    let mut reader = Reader { lock: Lock { path: path.to_owned(), ..Lock::default() }, ..Reader::default() };
    let lines = reader.visible(raw.iter().map(|raw| line::normalise(raw)).collect());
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

fn table_length(lines: &[String]) -> usize {
    let starts =
        lines[0].trim_start().starts_with('|') || lines.get(1).is_some_and(|next| table::is_divider(next));
    let is_row = |line: &&String| {
        starts && line.contains('|') && after_marker(line).is_none() && !line.starts_with("LOCK|")
    };
    lines.iter().take_while(is_row).count()
}

fn fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let length = line.len() - line.trim_start_matches(mark).len();
    (length >= 3 && !line[length..].contains(mark)).then(|| &line[..length])
}

impl Reader {
    fn note(&mut self, line: usize, what: &str) {
        self.lock.notes.push(format!("{}:{line}: {what}", self.lock.path));
    }

    /// Blanks closed fences and comments. One that is never closed hides nothing.
    fn visible(&mut self, mut lines: Vec<String>) -> Vec<String> {
        let last_comment_end = lines.iter().rposition(|line| line.contains("-->"));
        let mut unclosed_fences = Vec::new();
        let mut index = 0;
        while index < lines.len() {
            let (line, later) = (&lines[index], &lines[index + 1..]);
            let comment = line.find("<!--").filter(|at| line[..*at].matches('`').count() % 2 == 0);
            let (start, length, place) = if let Some(opening) =
                fence(line).filter(|mark| !unclosed_fences.contains(&mark.to_string()))
            {
                let closing = later
                    .iter()
                    .position(|line| fence(line) == Some(line.trim()) && line.trim().starts_with(opening));
                unclosed_fences.extend(closing.is_none().then(|| opening.to_owned()));
                (0, closing.map(|offset| offset + 1), "a code block")
            } else if let Some(at) = comment.filter(|_| last_comment_end >= Some(index)) {
                let ends_here = line[at..].contains("-->").then_some(0);
                (
                    at,
                    ends_here.or_else(|| Some(later.iter().position(|line| line.contains("-->"))? + 1)),
                    "a comment",
                )
            } else {
                (0, None, "")
            };
            let Some(end) = length.map(|length| index + length) else {
                index += 1;
                continue;
            };
            for (at, line) in lines.iter_mut().enumerate().take(end + 1).skip(index) {
                let hidden = line.split_off(if at == index { start } else { 0 });
                let inner = hidden.trim_start().trim_start_matches("<!--");
                if after_marker(inner)
                    .and_then(list_item)
                    .is_some_and(|parts| parts.is_open_and_not_optional())
                {
                    self.note(at + 1, &format!("an open item inside {place} is not counted"));
                }
                line.push_str(hidden.split_once("-->").filter(|_| at == end).map_or("", |(_, after)| after));
            }
            index = end + 1;
        }
        lines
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
        if !self.in_legend() {
            self.lock.items.extend(table::items(&rows, self.inherited()));
        }
    }

    fn line(&mut self, number: usize, line: &str) {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        let continued = self.continued.take();
        let listed = after_marker(text);
        let title = text.trim_start_matches('#');
        if listed.unwrap_or(text).trim_start_matches('`').starts_with("LOCK|")
            && text.matches('|').count() >= 4
        {
            self.note(number, "this LOCK row is not checked, because it does not start in the first column");
        } else if title.len() < text.len()
            && (title.starts_with(' ') || !title.starts_with(|c: char| c.is_ascii_digit()))
        {
            self.heading(number, text.len() - title.len(), title);
            if let Some(parts) = list_item(title).filter(|parts| parts.ticked.is_some()) {
                self.item(number, 0, parts, false);
            }
        } else if let Some(parts) =
            list_item(listed.unwrap_or(text)).filter(|parts| self.accepts(parts, listed.is_some()))
        {
            self.item(number, indent, parts, is_struck_out(text));
        } else if let Some(listed) = listed {
            self.plain_bullet(indent, listed);
            let is_tagged = listed.split('`').step_by(2).any(|part| part.to_lowercase().contains("[must]"));
            if is_tagged && !self.in_legend() {
                self.note(number, "this line mentions [MUST] but has no box, so it is not counted");
            }
        } else if let Some(draft) = continued.filter(|_| indent > 0 && !text.is_empty()) {
            self.drafts[draft].item.text.extend([" ", text]);
            self.continued = continued;
        } else if !text.is_empty() {
            self.has_prose = true;
            let is_lead_in = text.ends_with(':') || (text.starts_with("**") && text.ends_with("**"));
            if indent == 0 && (is_lead_in || line::priority(text).is_some()) {
                self.heading(number, LEAD_IN, text);
            } else if text.trim_start_matches('*').to_lowercase().starts_with("[must]") && !self.in_legend() {
                self.note(
                    number,
                    "this line is not a list item, so it is not counted; start it with `- [ ]`",
                );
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
        let tag = find_tag(title.trim()).filter(|tag| tag.leads || tag.ends);
        let named = line::priority(bare);
        if named.is_none() && tag.as_ref().is_some_and(|tag| tag.priority == Priority::Required) {
            self.loose_tags.push((number, self.drafts.len()));
        }
        let is_legend = LEGEND_WORDS.iter().any(|word| title.to_lowercase().contains(word));
        self.headings.retain(|outer| outer.level < level);
        self.headings.push(Heading { level, priority: named.or(tag.map(|tag| tag.priority)), is_legend });
        self.enclosing.clear();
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
            item: Item { line, text: parts.text, priority: Priority::Untagged, state, verify: Vec::new() },
            indent,
            parent,
            priority: parts.priority.or(from_parent).or(inherited),
            has_own_tag: parts.priority.is_some(),
        });
    }

    fn finish(mut self) -> Lock {
        for (line, drafts_before) in std::mem::take(&mut self.loose_tags) {
            if self.drafts.get(drafts_before).is_none_or(|next| next.priority != Some(Priority::Required)) {
                self.note(
                    line,
                    "this heading is tagged as required but has no box under it, so it is not counted",
                );
            }
        }
        let untagged = if self.uses_tags { Priority::Untagged } else { Priority::Required };
        // For each draft with required children: whether all of them are done.
        let mut children_done: Vec<Option<bool>> = vec![None; self.drafts.len()];
        for (index, Draft { item, parent, priority, has_own_tag, .. }) in
            self.drafts.iter_mut().enumerate().rev()
        {
            item.priority = priority.unwrap_or(untagged);
            item.verify.extend(line::take_verify(&mut item.text));
            item.text = item.text.replace("~~", "").trim().to_owned();
            let follows_children =
                item.state == State::Boxless || (item.state == State::Open && !*has_own_tag);
            if let Some(done) = children_done[index].filter(|_| follows_children) {
                item.state = if done { State::Done } else { State::Waiting };
            }
            if let Some(parent) = parent.filter(|_| item.priority == Priority::Required) {
                *children_done[parent].get_or_insert(true) &= item.state == State::Done;
            }
        }
        let mut lock = self.lock;
        lock.items.extend(self.drafts.into_iter().map(|draft| draft.item));
        lock.items.sort_by_key(|item| item.line);
        if lock.items.is_empty() && lock.anchors.is_empty() && self.has_prose {
            lock.notes.push(format!(
                "{} has no trackable item; add `- [ ] [MUST] …` lines, or name its tasks.md under `lock.files`",
                lock.path
            ));
        }
        lock
    }
}

/// What follows a list marker, if it has a box or a tag.
struct Parts {
    ticked: Option<bool>,
    priority: Option<Priority>,
    /// It has a tag of the kind that ranks a whole list, and not just a remark such as "(optional)".
    is_tagged: bool,
    text: String,
}

impl Parts {
    fn is_open_and_not_optional(&self) -> bool {
        self.ticked != Some(true)
            && self.priority != Some(Priority::Optional)
            && (self.ticked.is_some() || self.is_tagged)
    }
}

fn list_item(text: &str) -> Option<Parts> {
    let boxed = leading_box(text).or_else(|| leading_box(line::without_label(text)));
    let (mut ticked, rest) = boxed.map_or((None, text), |(ticked, rest)| (Some(ticked), rest));
    // Kiro marks an optional task with a star on its box.
    if let Some(rest) = rest.strip_prefix("* ").filter(|rest| ticked.is_some() && find_tag(rest).is_none()) {
        return Some(Parts {
            ticked,
            priority: Some(Priority::Optional),
            is_tagged: false,
            text: rest.to_owned(),
        });
    }
    let rest = rest.trim_start();
    let Some(tag) = find_tag(rest) else {
        return ticked.map(|_| Parts { ticked, priority: None, is_tagged: false, text: rest.to_owned() });
    };
    let mut text = tag.rest.as_str();
    if let Some((after_tag, rest)) = leading_box(line::without_label(text)).filter(|_| ticked.is_none()) {
        (ticked, text) = (Some(after_tag), rest);
    }
    let says_must = rest.to_lowercase().contains("must");
    let is_tagged = match ticked {
        Some(_) => tag.leads || says_must,
        // Prose bullets say "Required: Node 20" and "`[MUST]` blocks" without meaning a requirement.
        None => {
            says_must
                && (tag.leads || tag.ends)
                && tag.priority == Priority::Required
                && !rest.starts_with('`')
        }
    };
    Some(Parts { ticked, priority: Some(tag.priority), is_tagged, text: text.to_owned() })
}

fn is_struck_out(line: &str) -> bool {
    let line = line.replace("<del>", "~~").replace("</del>", "~~").replace("<s>", "~~").replace("</s>", "~~");
    let struck: usize = line.split("~~").skip(1).step_by(2).map(str::len).sum();
    line.matches("~~").count() >= 2 && struck * 3 > line.len()
}
