//! Prints the events of every kind of run: as JSON lines, or as lines of text above some live rows.

use indicatif::MultiProgress;

use super::layout::Layout;
use super::rounds::Rounds;
use super::workers::Workers;
use crate::cli::{markdown, output};
use crate::run::{RunEvent, Summary};
use crate::team;

#[derive(Debug, Clone, Copy, Default)]
pub(in crate::cli) struct Format {
    pub(in crate::cli) json: bool,
    pub(in crate::cli) verbose: bool,
}

/// Dropping it takes the live rows off the screen.
pub(in crate::cli) struct Renderer {
    layout: Box<dyn Layout>,
    rows: MultiProgress,
    format: Format,
}

impl Renderer {
    pub(in crate::cli) fn for_loop(format: Format) -> Self {
        let rows = MultiProgress::new();
        Self { layout: Box::new(Rounds::new(rows.clone())), rows, format }
    }

    pub(in crate::cli) fn for_team(prepared: &team::Prepared, format: Format) -> Self {
        let rows = MultiProgress::new();
        Self { layout: Box::new(Workers::new(prepared, rows.clone())), rows, format }
    }

    pub(in crate::cli) fn show(&self, event: &RunEvent) {
        if self.format.json {
            return self.layout.json(event).iter().for_each(output::json);
        }
        self.layout.animate(event);
        if let RunEvent::Answer { text } = event
            && !text.is_empty()
        {
            self.suspend(|| markdown::show_markdown(text));
        }
        let Some(line) = self.layout.line(event, self.format.verbose) else { return };
        self.suspend(|| match event {
            RunEvent::End(_) | RunEvent::RoundEnd { .. } => output::milestone(line),
            _ => output::note(line),
        });
    }

    /// Hides the live rows while `print` runs.
    pub(in crate::cli) fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.rows.suspend(print)
    }

    pub(in crate::cli) fn close(self, summary: Summary) {
        self.layout.close(summary, self.format.json);
    }
}
