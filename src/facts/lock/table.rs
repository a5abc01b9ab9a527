//! Requirements in a table, which needs a priority cell and a status column.

use super::line::{self, find_tag, leading_box};
use super::{Item, Priority, State};

const STATUS_HEADERS: [&str; 15] = [
    "status", "state", "done", "progress", "result", "상태", "완료", "状態", "ステータス", "進捗", "状态",
    "狀態", "estado", "statut", "stand",
];
const DONE_SIGNS: [char; 4] = ['✅', '✔', '✓', '☑'];
const OPEN_SIGNS: [char; 9] = ['❌', '⚠', '⏳', '🚧', '⬜', '☐', '✗', '✘', '🔲'];
const DONE_WORDS: [&str; 16] = [
    "x", "done", "complete", "completed", "implemented", "pass", "passed", "yes", "완료", "完了", "完成",
    "已完成", "hecho", "erledigt", "terminé", "concluído",
];
const OPEN_WORDS: [&str; 7] = ["todo", "open", "pending", "in progress", "미완료", "未完了", "未完成"];

fn cells(row: &str) -> Vec<String> {
    let row = row.trim().replace("\\|", "¦");
    let row = row.strip_prefix('|').unwrap_or(&row);
    row.strip_suffix('|').unwrap_or(row).split('|').map(|cell| cell.trim().to_owned()).collect()
}

pub fn is_divider(row: &str) -> bool {
    row.contains('-') && row.contains('|') && row.chars().all(|c| matches!(c, '|' | '-' | ':' | ' '))
}

/// Whether the cell says "done", if it is recognisably a status at all.
fn status(cell: &str) -> Option<bool> {
    let cell = cell.trim_matches(['*', '_', '`', ' ']).to_lowercase();
    if let Some((ticked, _)) = leading_box(line::after_marker(&cell).unwrap_or(&cell)) {
        Some(ticked)
    } else if cell.contains(OPEN_SIGNS) || OPEN_WORDS.contains(&cell.as_str()) {
        Some(false)
    } else {
        (cell.starts_with(DONE_SIGNS) || DONE_WORDS.contains(&cell.as_str())).then_some(true)
    }
}

/// The items of a table whose rows come with their line numbers. `inherited` is the heading's priority.
pub fn items(rows: &[(usize, &str)], inherited: Option<Priority>) -> Vec<Item> {
    let has_header = rows.get(1).is_some_and(|(_, row)| is_divider(row));
    let header = if has_header { cells(&rows[0].1.to_lowercase()) } else { Vec::new() };
    let body: Vec<_> =
        rows[if has_header { 2 } else { 0 }..].iter().map(|(line, row)| (*line, cells(row))).collect();
    let named = header
        .iter()
        .position(|title| STATUS_HEADERS.iter().any(|name| title.trim_matches(['*', '?']) == *name));
    // Headers come in any language, so the cells decide where the name does not.
    let by_cells = || {
        let columns =
            body.iter().flat_map(|(_, cells)| cells.iter().rposition(|cell| status(cell).is_some()));
        columns.max()
    };
    let Some(column) = named.or_else(by_cells) else { return Vec::new() };
    body.into_iter().filter_map(|(line, cells)| item(line, cells, column, inherited)).collect()
}

fn item(
    line: usize,
    mut cells: Vec<String>,
    status_column: usize,
    inherited: Option<Priority>,
) -> Option<Item> {
    let mut done = false;
    if let Some(cell) = cells.get_mut(status_column) {
        done = status(cell) == Some(true);
        // The box may share its cell with the tag and the text.
        *cell = leading_box(cell).map_or("", |(_, rest)| rest).to_owned();
    }
    let tagged = cells.iter_mut().find_map(|cell| {
        let whole = line::priority(cell).map(|priority| (priority, String::new()));
        let (priority, rest) = whole.or_else(|| {
            find_tag(cell).filter(|tag| tag.leads || tag.ends).map(|tag| (tag.priority, tag.rest))
        })?;
        *cell = rest;
        Some(priority)
    });
    cells.retain(|cell| !cell.trim().is_empty());
    let mut text = cells.join(" ");
    let verify = line::take_verify(&mut text);
    Some(Item {
        line,
        text,
        priority: tagged.or(inherited)?,
        state: if done { State::Done } else { State::Open },
        is_struck: false,
        verify,
        section: String::new(),
    })
}
