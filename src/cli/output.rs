//! Results go to stdout and all else to stderr. Control characters never reach a terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use console::{Style, Term};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::Exit;
use crate::sys::{Cancel, Error, text};

const GAP: &str = "  ";

/// Writes to stdout as it is. A closed pipe is no reason to stop the work, but a full disk must not pass for success.
pub(super) fn raw(text: &str) {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe && !stdout.is_terminal() => {
            labelled(&Style::new().red(), "error: ", format!("cannot write the output: {cause}"));
            std::process::exit(Exit::Failed as i32);
        }
        _ => {}
    }
}

/// One line of the result, or several.
pub(super) fn line(result: impl Display) {
    raw(&format!("{}\n", text::printable(&result.to_string())));
}

/// On one line.
pub(super) fn json(value: &impl Serialize) {
    raw(&format!("{}\n", serde_json::to_string(value).unwrap_or_default()));
}

pub(super) fn pretty_json(value: &impl Serialize) {
    raw(&format!("{}\n", serde_json::to_string_pretty(value).unwrap_or_default()));
}

/// Aligned columns, narrowed to fit a terminal.
pub(super) fn table<const COLUMNS: usize>(rows: impl IntoIterator<Item = [String; COLUMNS]>) {
    table_lines(rows, &Term::stdout()).into_iter().for_each(line);
}

/// The same for what is no part of the result.
pub(super) fn table_on_stderr<const COLUMNS: usize>(rows: impl IntoIterator<Item = [String; COLUMNS]>) {
    table_lines(rows, &Term::stderr()).into_iter().for_each(milestone);
}

fn table_lines<const COLUMNS: usize>(
    rows: impl IntoIterator<Item = [String; COLUMNS]>,
    terminal: &Term,
) -> Vec<String> {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| text::one_line(&cell, 400))).collect();
    let widest =
        |column: usize| rows.iter().map(|row| console::measure_text_width(&row[column])).max().unwrap_or(0);
    let limit = terminal.size_checked().map_or(usize::MAX, |(_, columns)| columns.into());
    let widths: [usize; COLUMNS] = narrowed(std::array::from_fn(widest), limit);
    let mut lines = Vec::new();
    for row in &rows {
        let cells = row.iter().zip(widths).map(|(cell, width)| {
            let cell = console::truncate_str(cell, width, "…");
            console::pad_str(&cell, width, console::Alignment::Left, None).into_owned()
        });
        lines.push(
            console::truncate_str(cells.collect::<Vec<_>>().join(GAP).trim_end(), limit, "…").into_owned(),
        );
    }
    lines
}

/// Takes from the widest column first, so that a short status or figure on the right stays in view.
fn narrowed<const COLUMNS: usize>(mut widths: [usize; COLUMNS], limit: usize) -> [usize; COLUMNS] {
    // The first column holds the names that people type.
    let least = |column| if column == 0 { 28 } else { 10 };
    while widths.iter().sum::<usize>() + GAP.len() * (COLUMNS - 1) > limit
        && let Some(widest) = (0..COLUMNS).filter(|&at| widths[at] > least(at)).max_by_key(|&at| widths[at])
    {
        widths[widest] -= 1;
    }
    widths
}

pub(super) fn note(message: impl Display) {
    let dimmed = Style::new().for_stderr().dim().apply_to(text::printable(&message.to_string()));
    let _ = writeln!(io::stderr(), "{dimmed}");
}

/// A note that is not dimmed.
pub(super) fn milestone(message: impl Display) {
    let _ = writeln!(io::stderr(), "{}", text::printable(&message.to_string()));
}

/// Rings the terminal's bell, if there is a terminal.
pub(super) fn bell() {
    if io::IsTerminal::is_terminal(&io::stderr()) {
        let _ = write!(io::stderr(), "\x07");
    }
}

pub(super) fn warning(message: impl Display) {
    labelled(&Style::new().yellow(), "warning: ", message);
}

/// Shows an error with its next step, and gives its exit code.
pub(super) fn failure(error: &Error) -> Exit {
    labelled(&Style::new().red(), "error: ", error);
    if let Some(hint) = error.hint() {
        labelled(&Style::new().cyan(), "hint: ", hint);
    }
    error.into()
}

/// Shows what the parser has to say, which may be the help that was asked for.
pub(super) fn misuse(error: &clap::Error) -> Exit {
    let _ = error.print();
    if error.use_stderr() { Exit::Usage } else { Exit::Done }
}

pub(super) fn bug(what: impl Display) {
    labelled(&Style::new().red(), "error: ", format!("this is a bug in omghc, which {what}"));
}

fn labelled(style: &Style, label: &str, message: impl Display) {
    let label = style.clone().for_stderr().bold().apply_to(label);
    let _ = writeln!(io::stderr(), "{label}{}", text::printable(&message.to_string()));
}

/// On stderr, and only at a terminal. Print other lines inside its `suspend`.
pub(super) fn spinner() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner:.cyan} {elapsed:.dim} {wide_msg:.dim}");
    let spinner = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(150));
    }
    spinner.with_finish(indicatif::ProgressFinish::AndClear)
}

/// Asks at the terminal and reads one line. `None` at the end of input, or with no terminal.
pub(super) fn read_line(question: &str) -> Option<String> {
    if !io::stdin().is_terminal() {
        return None;
    }
    let _ = write!(io::stderr(), "{}", text::printable(question));
    io::stdin().lines().next()?.ok()
}

/// The same until `cancel`. It reads on another thread, because a signal does not end a read.
pub(super) fn read_line_until(question: &str, cancel: &Cancel) -> Option<String> {
    let (sender, answer) = std::sync::mpsc::channel();
    let question = question.to_owned();
    std::thread::spawn(move || sender.send(read_line(&question)));
    while cancel.check().is_ok() {
        if let Ok(answer) = answer.recv_timeout(Cancel::POLL) {
            return answer;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_terminal_takes_from_prose_and_spares_names_and_figures() {
        assert_eq!(narrowed([4, 50, 9, 7], 40), [4, 14, 9, 7]);
        assert_eq!(narrowed([24, 90], 40), [24, 14]);
        assert_eq!(narrowed([4, 50, 9, 7], 200), [4, 50, 9, 7]);
    }
}
