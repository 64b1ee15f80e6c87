//! What a person sees during a call: the answer on stdout, and the agent's activity on stderr.

use console::Term;
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::markdown::Markdown;
use crate::cli::output;
use crate::copilot::{Event, Usage};
use crate::sys::{Env, text};

const PREVIEW_ROWS: usize = 8;

pub(super) struct Screen {
    spinner: ProgressBar,
    /// `None` when stdout gets only the final answer.
    markdown: Option<Markdown>,
    /// Some of the present message has come as deltas.
    mid_message: bool,
    verbose: bool,
    spent: Usage,
}

impl Screen {
    pub(super) fn new(env: &Env, streams: bool, verbose: bool) -> Self {
        let spinner = output::spinner();
        // The prefix holds the line that is still arriving, so that it can be redrawn.
        let style = ProgressStyle::with_template("{prefix}{spinner:.cyan} {elapsed:.dim} {wide_msg:.dim}");
        spinner.set_style(style.expect("the template is valid"));
        let coloured = console::colors_enabled() && env.var("NO_COLOR").is_none();
        let markdown =
            streams.then(|| Markdown::new(usize::from(Term::stdout().size().1).saturating_sub(1), coloured));
        Self { spinner, markdown, mid_message: false, verbose, spent: Usage::default() }
    }

    pub(super) fn show(&mut self, event: Event) {
        match event {
            Event::Delta(delta) => {
                self.mid_message = true;
                self.write(|markdown| markdown.push(&delta));
            }
            Event::Message(message) => {
                let unseen = if std::mem::take(&mut self.mid_message) { "" } else { &message };
                self.write(|markdown| markdown.push(unseen) + &markdown.finish());
            }
            Event::Tool { name, detail } if self.verbose || !self.spinner.is_hidden() => {
                let columns = Term::stderr().size_checked().map_or(200, |(_, columns)| columns.into());
                self.spinner.suspend(|| output::note(text::one_line(&format!("· {name} {detail}"), columns)));
                self.spinner.set_message(text::one_line(&name, 60));
            }
            Event::Tool { .. } => {}
            Event::Notice(notice) => self.spinner.suspend(|| output::note(notice)),
            Event::Spent(usage) => self.spent += usage,
        }
    }

    /// Keeps what a failed call had written so far.
    pub(super) fn close(mut self) {
        self.write(Markdown::finish);
        self.spinner.finish_and_clear();
        if self.verbose {
            let Usage { requests, input_tokens, output_tokens, credits } = self.spent;
            output::note(format!(
                "requests {requests}, tokens in {input_tokens}, tokens out {output_tokens}, credits {credits:.2}"
            ));
        }
    }

    fn write(&mut self, advance: impl FnOnce(&mut Markdown) -> String) {
        let Some(markdown) = &mut self.markdown else { return };
        let rendered = advance(markdown);
        self.spinner.set_message("");
        self.spinner.set_prefix(markdown.preview(PREVIEW_ROWS));
        if !rendered.is_empty() {
            self.spinner.suspend(|| output::raw(&rendered));
        }
    }
}
