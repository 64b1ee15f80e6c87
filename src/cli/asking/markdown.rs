//! Markdown for a terminal, rendered line by line as it arrives.

use console::Style;
use pulldown_cmark::{Event, Parser};
use termimad::crossterm::style::{Attribute, Color};
use termimad::{Alignment, CompoundStyle, MadSkin};

use crate::cli::output;
use crate::sys::text;

/// Prints a whole answer: rendered at a terminal, else as it is.
pub(in crate::cli) fn show_markdown(answer: &str) {
    let Some((_, columns)) = console::Term::stdout().size_checked() else { return output::line(answer) };
    let mut markdown = Markdown::new(usize::from(columns).saturating_sub(1), console::colors_enabled());
    output::raw(&(markdown.push(answer) + &markdown.finish()));
}

pub(super) struct Markdown {
    skin: MadSkin,
    code: Style,
    width: usize,
    /// The line that is still arriving.
    partial: String,
    /// A table is held back until its last row, which may widen a column.
    table: String,
    /// The indent and marker of the open code block.
    fence: Option<(usize, String)>,
}

impl Markdown {
    pub(super) fn new(width: usize, coloured: bool) -> Self {
        let mut skin = MadSkin::no_style();
        if coloured {
            skin.bold = CompoundStyle::with_attr(Attribute::Bold);
            skin.italic = CompoundStyle::with_attr(Attribute::Italic);
            skin.strikeout = CompoundStyle::with_attr(Attribute::CrossedOut);
            skin.inline_code = CompoundStyle::with_fg(Color::DarkCyan);
        }
        for header in &mut skin.headers {
            header.align = Alignment::Left;
            header.compound_style = skin.bold;
        }
        let code = Style::new().cyan().force_styling(coloured);
        Self { skin, code, width: width.max(10), partial: String::new(), table: String::new(), fence: None }
    }

    /// The lines that `delta` completes.
    pub(super) fn push(&mut self, delta: &str) -> String {
        self.partial.push_str(delta);
        let Some(end) = delta.rfind('\n').map(|at| self.partial.len() - delta.len() + at + 1) else {
            return String::new();
        };
        let complete: String = self.partial.drain(..end).collect();
        complete.lines().map(|line| self.line(&text::printable(line))).collect()
    }

    /// All that is held back. The next text starts a new message.
    pub(super) fn finish(&mut self) -> String {
        let last = if self.partial.is_empty() { String::new() } else { self.push("\n") };
        self.fence = None;
        last + &self.end_table()
    }

    /// The end of the unfinished line as it would look now, in at most `rows` rows.
    pub(super) fn preview(&self, rows: usize) -> String {
        let partial = text::printable(text::tail(&self.partial, 4 << 10));
        if partial.trim().is_empty() || self.fence.is_some() || partial.starts_with(['`', '|']) {
            return String::new();
        }
        let rendered = self.render(&partial);
        let lines: Vec<_> = rendered.split_inclusive('\n').collect();
        lines[lines.len().saturating_sub(rows)..].concat()
    }

    fn line(&mut self, line: &str) -> String {
        let bare = line.trim_start_matches(' ');
        let indent = line.len() - bare.len();
        if let Some((fence_indent, marker)) = &self.fence {
            if bare.starts_with(marker) && bare.trim_end().chars().all(|c| marker.starts_with(c)) {
                self.fence = None;
                return String::new();
            }
            // Code is never wrapped, so that it can be copied.
            return format!("{}\n", self.code.apply_to(&line[indent.min(*fence_indent)..]));
        }
        if bare.starts_with('|') {
            self.table.extend([&escape_literal_marks(bare), "\n"]);
            return String::new();
        }
        let table = self.end_table();
        if let Some(marker) = opening_fence(bare) {
            self.fence = Some((indent, marker.to_owned()));
            return table;
        }
        table + &if bare.is_empty() { "\n".to_owned() } else { self.render(line) }
    }

    /// The indent is kept apart, because the renderer would take a nested list for code.
    fn render(&self, line: &str) -> String {
        let bare = line.trim_start();
        let indent = " ".repeat((line.len() - bare.len()).min(self.width / 2));
        let rendered =
            self.skin.text(&escape_literal_marks(bare), Some(self.width - indent.len())).to_string();
        rendered.lines().flat_map(|row| [&indent, row.trim_end(), "\n"]).collect()
    }

    fn end_table(&mut self) -> String {
        let table = std::mem::take(&mut self.table);
        if table.is_empty() { table } else { self.skin.text(&table, Some(self.width)).to_string() }
    }
}

/// The renderer takes every `*` for emphasis, and would show `rm *.o` without it.
fn escape_literal_marks(line: &str) -> String {
    let (mut escaped, mut copied) = (String::new(), 0);
    let texts = Parser::new(line).into_offset_iter().filter(|(event, _)| matches!(event, Event::Text(_)));
    for at in texts.flat_map(|(_, range)| range).filter(|&at| b"*`".contains(&line.as_bytes()[at])) {
        if !line[..at].ends_with('\\') {
            escaped.extend([&line[copied..at], "\\"]);
            copied = at;
        }
    }
    escaped + &line[copied..]
}

fn opening_fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|mark| "`~".contains(*mark))?;
    let info = line.trim_start_matches(mark);
    Some(&line[..line.len() - info.len()]).filter(|marker| marker.len() >= 3 && !info.contains('`'))
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANSWER: &str = "# Plan\n\nUse **this** on `a_b*c`:\n````sh\nrm  *.o *.a # one line that is wider than the screen\n```\n````\n|a|b|\n|-|-|\n|long|1|\nEnd\x1b[2J";

    fn render(pieces: impl IntoIterator<Item = String>) -> String {
        let mut markdown = Markdown::new(30, false);
        pieces.into_iter().map(|piece| markdown.push(&piece)).collect::<String>() + &markdown.finish()
    }

    #[test]
    fn markup_is_rendered_and_code_is_kept() {
        let expected =
            "Plan\n\nUse this on a_b*c:\nrm  *.o *.a # one line that is wider than the screen\n```\n";
        let rendered = render([ANSWER.to_owned()]);
        assert!(
            rendered.starts_with(expected) && rendered.contains("│long│") && rendered.ends_with("\nEnd\n"),
            "{rendered}"
        );
    }

    #[test]
    fn a_mark_that_is_no_markup_is_shown() {
        for line in ["rm *.o *.a\n", "2 * 3 * 4 ` é\n", "~/a_b_c ~/d\n"] {
            assert_eq!(render([line.to_owned()]), line);
        }
    }

    #[test]
    fn where_the_stream_is_cut_makes_no_difference() {
        assert_eq!(render(ANSWER.chars().map(String::from)), render([ANSWER.to_owned()]));
    }
}
