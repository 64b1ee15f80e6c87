//! Rows that start with `|`.

use console::{Alignment, Style, measure_text_width, pad_str};
use pulldown_cmark::{Event, Parser};

use super::line;

/// The widest character.
const NARROWEST: usize = 2;

pub(super) fn render(typed: &str, width: usize, plain: &Style) -> String {
    let mut rows: Vec<_> = typed.lines().map(cells).collect();
    let is_dashes = |cell: &&str| cell.contains('-') && cell.trim_matches([':', '-']).is_empty();
    if !rows.get(1).is_some_and(|row| row.iter().all(is_dashes)) {
        return typed.lines().map(|row| line::render(row, width, plain)).collect();
    }
    let rule = rows.remove(1);
    let rows: Vec<Vec<_>> =
        rows.iter().map(|row| row.iter().map(|cell| line::inline(cell, plain)).collect()).collect();
    let widths = widths(&rows, width);
    let mut shown: Vec<_> = rows.iter().map(|row| wrapped(row, &widths, &rule)).collect();
    let dashes: Vec<_> = widths.iter().map(|&width| "─".repeat(width)).collect();
    shown.insert(1, format!("├{}┤\n", dashes.join("┼")));
    shown.concat()
}

/// The widest column gives way until the table fits.
fn widths(rows: &[Vec<String>], screen: usize) -> Vec<usize> {
    let mut widths = vec![1; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for (place, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
        widths[place] = widths[place].max(measure_text_width(cell).min(screen));
    }
    let borders = widths.len() + 1;
    for _ in screen..widths.iter().sum::<usize>() + borders {
        let Some(widest) = widths.iter_mut().filter(|width| **width > NARROWEST).max() else { break };
        *widest -= 1;
    }
    widths
}

fn wrapped(row: &[String], widths: &[usize], rule: &[&str]) -> String {
    let cells: Vec<_> =
        row.iter().zip(widths).map(|(cell, &width)| textwrap::wrap(cell, line::wrapping(width))).collect();
    let mut shown = String::new();
    for level in 0..cells.iter().map(Vec::len).max().unwrap_or(1) {
        for (place, &width) in widths.iter().enumerate() {
            let alignment = match rule.get(place).filter(|dashes| dashes.ends_with(':')) {
                Some(dashes) if dashes.starts_with(':') => Alignment::Center,
                Some(_) => Alignment::Right,
                None => Alignment::Left,
            };
            let piece = cells.get(place).and_then(|cell| cell.get(level)).map_or("", AsRef::as_ref);
            shown.extend(["│", &pad_str(piece, width, alignment, None)]);
        }
        shown += "│\n";
    }
    shown
}

/// Unlike Markdown's own rule, this keeps a `|` in code, and the cells that the header has no place for.
fn cells(row: &str) -> Vec<&str> {
    let row = row.trim_end();
    let code: Vec<_> =
        Parser::new(row).into_offset_iter().filter(|(event, _)| matches!(event, Event::Code(_))).collect();
    let is_border =
        |at: &usize| !row[..*at].ends_with('\\') && !code.iter().any(|(_, span)| span.contains(at));
    let mut borders: Vec<_> = row.match_indices('|').map(|(at, _)| at).filter(is_border).collect();
    if borders.last() != Some(&(row.len() - 1)) {
        borders.push(row.len());
    }
    borders.windows(2).map(|ends| row[ends[0] + 1..ends[1]].trim()).collect()
}
