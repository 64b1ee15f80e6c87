//! Markdown for a terminal, rendered line by line as it arrives.

mod code;
mod line;
mod table;

use code::Highlighter;
use console::Style;

use crate::cli::output;
use crate::sys::text;

/// Prints a whole answer: rendered at a terminal, else as it is.
pub(super) fn show_markdown(answer: &str) {
    let Some((_, columns)) = console::Term::stdout().size_checked() else { return output::line(answer) };
    let mut markdown = Markdown::new(usize::from(columns).saturating_sub(1), console::colors_enabled());
    output::raw(&(markdown.push(answer) + &markdown.finish()));
}

pub(super) struct Markdown {
    plain: Style,
    width: usize,
    /// The line that is still arriving.
    partial: String,
    /// A table is held back until its last row, which may widen a column.
    table: String,
    /// What stands before the open code block's marker, and that marker.
    fence: Option<(String, String)>,
    /// For the open code block.
    highlighter: Option<Highlighter>,
    coloured: bool,
}

impl Markdown {
    pub(super) fn new(width: usize, coloured: bool) -> Self {
        let plain = Style::new().force_styling(coloured);
        Self {
            plain,
            width: width.max(10),
            partial: String::new(),
            table: String::new(),
            fence: None,
            highlighter: None,
            coloured,
        }
    }

    /// The lines that `delta` completes.
    pub(super) fn push(&mut self, delta: &str) -> String {
        self.partial.push_str(delta);
        let Some(end) = delta.rfind('\n').map(|at| self.partial.len() - delta.len() + at + 1) else {
            return String::new();
        };
        let complete: String = self.partial.drain(..end).collect();
        complete.lines().map(|line| self.complete(&text::printable(line))).collect()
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
        let rendered = line::render(&partial, self.width, &self.plain);
        let lines: Vec<_> = rendered.split_inclusive('\n').collect();
        lines[lines.len().saturating_sub(rows)..].concat()
    }

    fn complete(&mut self, line: &str) -> String {
        let bare = line.trim_start_matches(' ');
        self.fence.take_if(|(lead, _)| lead.contains('>') && !bare.starts_with('>'));
        if let Some((lead, marker)) = &self.fence {
            let is_margin = |c: &u8| *c == b' ' || *c == b'>' && lead.contains('>');
            let code = &line[line.bytes().take(lead.len()).take_while(is_margin).count()..];
            if code.trim_start().starts_with(marker) && code.trim().chars().all(|c| marker.starts_with(c)) {
                self.fence = None;
                return String::new();
            }
            // Code is never wrapped, so that it can be copied.
            return match &mut self.highlighter {
                Some(highlighter) => highlighter.line(code, &self.plain) + "\n",
                None => format!("{}\n", self.plain.clone().cyan().apply_to(code)),
            };
        }
        if bare.starts_with('|') {
            self.table.extend([bare, "\n"]);
            return String::new();
        }
        let table = self.end_table();
        if let Some((lead, marker)) = opening_fence(line) {
            self.fence = Some((lead.to_owned(), marker.to_owned()));
            self.highlighter =
                if self.coloured { Highlighter::new(&line[lead.len() + marker.len()..]) } else { None };
            let bullet = lead.trim_matches([' ', '>']);
            return if bullet.is_empty() { table } else { format!("{table}{bullet}\n") };
        }
        table + &if bare.is_empty() { "\n".to_owned() } else { line::render(line, self.width, &self.plain) }
    }

    fn end_table(&mut self) -> String {
        let table = std::mem::take(&mut self.table);
        if table.is_empty() { table } else { table::render(&table, self.width, &self.plain) }
    }
}

/// The indent, bullets and quote marks before a fence, and its marker.
fn opening_fence(line: &str) -> Option<(&str, &str)> {
    let (lead, fence) = line.split_at(line.find(['`', '~'])?);
    let is_lead = lead.trim_end_matches('>').chars().next_back().is_none_or(|last| last == ' ')
        && lead.chars().all(|c| c.is_ascii_digit() || " >-*+.)".contains(c));
    let info = fence.trim_start_matches(fence.chars().next()?);
    let marker = &fence[..fence.len() - info.len()];
    (is_lead && marker.len() >= 3 && !info.contains('`')).then_some((lead, marker))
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
        for line in [
            "__init__.py <b> &lt;\n",
            "[1]: ./a\n",
            "[a](b) C:\\d\n",
            "#\n",
            "|| true\n",
            "rm *.o *.a\n",
            "a*b + c*d, 2**3 + 4**2\n",
            "*.pyc and build/*.o\n",
            "src/*.py and tests/*.py\n",
            "**/*.rs and src/**/*.ts\n",
            "*_test, foo.* and bar.*\n",
            "(a+b)*(c+d)*(e)\n",
            "COUNT(*), SUM(*), .*foo.*\n",
            "src/**/a and lib/**/b\n",
            "2 * 3 * 4 ` é\n",
            "~/a_b_c ~/d\n",
        ] {
            assert_eq!(render([line.to_owned()]), line);
        }
    }

    #[test]
    fn a_fence_may_open_in_a_list_item_or_a_quote() {
        let typed = "1. ```sh\n   rm *a*\n   ```\n2. **b**\n> ```\n> *c* > d\n> ```\n> ~~~\n*e*\n";
        assert_eq!(render([typed.to_owned()]), "1.\nrm *a*\n2. b\n*c* > d\ne\n");
    }

    #[test]
    fn where_the_stream_is_cut_makes_no_difference() {
        assert_eq!(render(ANSWER.chars().map(String::from)), render([ANSWER.to_owned()]));
    }

    #[test]
    fn lists_and_quotes_wrap_under_their_text() {
        let typed = "  * one two three four five six seven\n10. one two three four five six seven\n> ~~one~~ two three four five six seven\n- [ ] a \\* b\n";
        let shown = "  • one two three four five\n    six seven\n10. one two three four five\n    six seven\n▐ one two three four five six\n▐ seven\n• [ ] a * b\n";
        assert_eq!(render([typed.to_owned()]), shown);
    }

    #[test]
    fn a_table_fits_the_screen_and_loses_no_cell() {
        let typed = "| # a | n |\n|---|--:|\n| `x || y` \\| 世界 | 1 | extra |\n| one two three four five six | 22 |\n";
        let shown = render([typed.to_owned()]);
        assert!(shown.lines().all(|row| console::measure_text_width(row) <= 30), "{shown}");
        for kept in ["│# a ", "│x || y | 世界", "│ 1│extra│", "six"] {
            assert!(shown.contains(kept), "{kept} in\n{shown}");
        }
    }

    #[test]
    fn styles_nest_and_end() {
        let shown = Markdown::new(30, true).push("a **b `c`** d\n");
        assert_eq!(shown, "a \x1b[1mb\x1b[0m \x1b[36m\x1b[1mc\x1b[0m d\n");
    }

    #[test]
    fn code_has_the_colours_of_its_language_and_a_diff_is_red_and_green() {
        let shown = |typed: &str| Markdown::new(80, true).push(typed);
        assert_eq!(shown("```json\n[1]\n```\n"), "[\x1b[33m1\x1b[0m]\n");
        let diff = shown("```diff\n-old\n+new\n same\n```\n");
        let lines: Vec<_> = diff.lines().collect();
        assert!(lines[0].starts_with("\x1b[31m-") && lines[1].starts_with("\x1b[32m+"), "{diff:?}");
        assert_eq!(lines[2], " same");
        assert_eq!(shown("```unheard-of\n[1]\n```\n"), "\x1b[36m[1]\x1b[0m\n");
    }

    #[test]
    fn a_link_can_be_clicked_and_shows_where_it_leads() {
        let link = |url: &str| format!("\x1b]8;;{url}\x1b\\{url}\x1b]8;;\x1b\\");
        let shown =
            Markdown::new(60, true).push("See [the docs](https://a.example/x) or https://b.example/(y).\n");
        let [first, second] = ["https://a.example/x", "https://b.example/(y)"].map(link);
        assert_eq!(shown, format!("See \x1b[4mthe\x1b[0m \x1b[4mdocs\x1b[0m ({first}) or {second}.\n"));
    }

    proptest::proptest! {
        #[test]
        fn no_letter_is_lost(typed in "([-*_~`#>|\\\\ \\[\\]()<:!]|1\\.|[aé世]| {4}){0,40}") {
            let letters = |text: &str| text.chars().filter(|c| c.is_alphabetic()).count();
            if opening_fence(&typed).is_none() {
                proptest::prop_assert_eq!(letters(&render([typed.clone()])), letters(&typed));
            }
        }
    }
}
