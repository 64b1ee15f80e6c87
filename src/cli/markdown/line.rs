//! One line of prose. Only the marks that a terminal can show in another way are taken out.

use console::Style;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

const QUOTE: char = '▐';

pub(super) fn render(line: &str, width: usize, plain: &Style) -> String {
    // The indent is kept apart, because the parser would take a nested list for code.
    let bare = line.trim_start();
    let mut lead = " ".repeat((line.len() - bare.len()).min(width / 2));
    let (mut style, mut marks, mut text) = (plain.clone(), String::new(), bare);
    for (event, range) in Parser::new(bare).into_offset_iter() {
        match event {
            Event::Rule => return format!("{}\n", "―".repeat(width)),
            Event::Start(Tag::Heading { .. }) => style = style.bold(),
            Event::Start(Tag::BlockQuote(_)) => marks.extend([QUOTE, ' ']),
            Event::Start(Tag::List(None)) => marks.push_str("• "),
            Event::Start(Tag::List(Some(_))) => {
                marks.extend([bare[range].split_whitespace().next().unwrap_or_default(), " "]);
            }
            Event::Start(Tag::Item | Tag::Paragraph) => {}
            Event::End(_) => break,
            _ => {
                lead += &marks;
                text = &bare[bare[..range.start].trim_end_matches('\\').len()..];
                break;
            }
        }
    }
    let hanging: String = lead.chars().map(|mark| if mark == QUOTE { mark } else { ' ' }).collect();
    // The terminal wraps a long address or path itself, and then copies it whole.
    let options = wrapping(width).break_words(false);
    textwrap::fill(&inline(text, &style), options.initial_indent(&lead).subsequent_indent(&hanging)) + "\n"
}

/// A flag or a file's name is not split at its hyphens.
pub(super) fn wrapping<'a>(width: usize) -> textwrap::Options<'a> {
    textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation)
}

/// Emphasis and code. `_` is left alone, since it is more often part of a name, as in `__init__.py`.
pub(super) fn inline(text: &str, base: &Style) -> String {
    let (mut shown, mut copied, mut outer) = (String::new(), 0, Vec::new());
    let mut style = base.clone();
    for (event, range) in Parser::new_ext(text, Options::ENABLE_STRIKETHROUGH).into_offset_iter() {
        let typed = &text[range.clone()];
        let mut leave_out = |start: usize, length: usize, style: &Style| {
            shown += &paint(&text[copied..start], style);
            copied = start + length;
        };
        // In `a*b + c*d` and `src/*.py or lib/*.py`, the stars are the text.
        let is_glued = || {
            let inner = typed.trim_start_matches('*');
            text[..range.start].ends_with(|c: char| c.is_ascii_alphanumeric() || "/.)]".contains(c))
                || text[range.end..].starts_with(|c: char| c.is_ascii_alphanumeric())
                || inner.starts_with(['/', ')'])
                || typed.starts_with("*.")
                || typed.starts_with("*_")
        };
        let length = |tag: TagEnd| match tag {
            _ if is_glued() => None,
            TagEnd::Emphasis if typed.starts_with('*') => Some(1),
            TagEnd::Strong | TagEnd::Strikethrough if typed.starts_with("**") || typed.starts_with("~~") => {
                Some(2)
            }
            _ => None,
        };
        match event {
            Event::Start(tag) if let Some(length) = length(tag.to_end()) => {
                leave_out(range.start, length, &style);
                outer.push(style.clone());
                style = match tag {
                    Tag::Emphasis => style.italic(),
                    Tag::Strong => style.bold(),
                    _ => style.strikethrough(),
                };
            }
            Event::End(tag) if let Some(length) = length(tag) => {
                leave_out(range.end - length, length, &style);
                style = outer.pop().unwrap_or(style);
            }
            // Its address stays in view, so that the text can't pass for another.
            Event::Start(Tag::Link { link_type: LinkType::Inline, .. }) if has_styles(base) => {
                leave_out(range.start, 1, &style);
                outer.push(style.clone());
                style = style.underlined();
            }
            Event::End(TagEnd::Link)
                if has_styles(base)
                    && let Some(end) = typed.rfind("](") =>
            {
                leave_out(range.start + end, 1, &style);
                shown.push(' ');
                style = outer.pop().unwrap_or(style);
            }
            Event::Code(code) => {
                leave_out(range.start, range.len(), &style);
                shown += &paint(&code, &style.clone().cyan());
            }
            Event::Text(_)
                if typed.starts_with(['*', '`', '|', '~']) && text[..range.start].ends_with('\\') =>
            {
                leave_out(range.start - 1, 1, &style);
            }
            _ => {}
        }
    }
    shown + &paint(&text[copied..], &style)
}

/// Word by word, so that no style runs on into the next row's margin.
fn paint(text: &str, style: &Style) -> String {
    let words = text.split(' ').map(|word| {
        if word.is_empty() { String::new() } else { style.apply_to(linked(word, style)).to_string() }
    });
    words.collect::<Vec<_>>().join(" ")
}

fn has_styles(style: &Style) -> bool {
    !style.clone().bold().apply_to("").to_string().is_empty()
}

/// The word with its web address as a link of the terminal's, which still works when it is wrapped.
fn linked(word: &str, style: &Style) -> String {
    let start = word.find("https://").or_else(|| word.find("http://"));
    let Some(start) = start.filter(|_| has_styles(style)) else { return word.to_owned() };
    let mut url = word[start..].trim_end_matches(['.', ',', ':', ';', '!', '?', '>', '"', '\'']);
    while url.ends_with(')') && url.matches(')').count() > url.matches('(').count() {
        url = &url[..url.len() - 1];
    }
    format!("{}\x1b]8;;{url}\x1b\\{url}\x1b]8;;\x1b\\{}", &word[..start], &word[start + url.len()..])
}
