//! Syntax colours for a code block, from the terminal's own palette.

use std::sync::LazyLock;

use console::Style;
use syntect::easy::HighlightLines;
use syntect::highlighting::{Color, Theme};
use syntect::parsing::SyntaxSet;
use two_face::theme::EmbeddedThemeName;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static THEME: LazyLock<Theme> =
    LazyLock::new(|| two_face::theme::extra().get(EmbeddedThemeName::Ansi).clone());

/// A longer line is data, and slow to parse.
const LONGEST_LINE: usize = 2000;

pub(super) struct Highlighter(HighlightLines<'static>);

impl Highlighter {
    /// `info` follows the block's opening fence. `None` if it names no known language.
    pub(super) fn new(info: &str) -> Option<Self> {
        let name = info.trim().split([' ', ',', '{']).next().filter(|name| !name.is_empty())?.to_lowercase();
        let name = match name.as_str() {
            "shell" | "console" => "sh",
            "csharp" => "cs",
            "golang" => "go",
            other => other,
        };
        Some(Self(HighlightLines::new(SYNTAXES.find_syntax_by_token(name)?, &THEME)))
    }

    /// The block's next line, without its line end.
    pub(super) fn line(&mut self, code: &str, plain: &Style) -> String {
        if code.len() > LONGEST_LINE {
            return code.to_owned();
        }
        let with_end = format!("{code}\n");
        let Ok(parts) = self.0.highlight_line(&with_end, &SYNTAXES) else { return code.to_owned() };
        let parts = parts.into_iter().map(|(style, text)| (style.foreground, text.trim_end_matches('\n')));
        parts.filter(|(_, text)| !text.is_empty()).map(|(colour, text)| paint(text, colour, plain)).collect()
    }
}

/// In this theme a colour with no alpha has its number in the palette for its red part. Any other is the default.
fn paint(text: &str, colour: Color, plain: &Style) -> String {
    let plain = plain.clone();
    let style = match (colour.a, colour.r) {
        (0, 1) => plain.red(),
        (0, 2) => plain.green(),
        (0, 3) => plain.yellow(),
        (0, 4) => plain.blue(),
        (0, 5) => plain.magenta(),
        (0, 6) => plain.cyan(),
        _ => plain,
    };
    style.apply_to(text).to_string()
}
