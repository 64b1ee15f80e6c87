//! A loop: one live line for the run, and below it one for each attempt of a race.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use indicatif::{MultiProgress, ProgressBar};
use serde_json::Value;

use super::layout::Layout;
use crate::cli::output;
use crate::run::RunEvent;
use crate::sys::text;

pub(super) struct Rounds {
    rows: MultiProgress,
    /// It is shown from the first event on.
    run: OnceLock<Row>,
    attempts: Mutex<BTreeMap<u32, Row>>,
}

struct Row {
    spinner: ProgressBar,
    /// What the live line starts with.
    place: Mutex<String>,
}

impl Rounds {
    pub(super) fn new(rows: MultiProgress) -> Self {
        Self { rows, run: OnceLock::new(), attempts: Mutex::default() }
    }

    fn animate_attempt(&self, attempt: u32, event: &RunEvent) {
        let mut attempts = self.attempts.lock().unwrap_or_else(PoisonError::into_inner);
        let above = attempts.range(..attempt).count() + 1;
        let row =
            attempts.entry(attempt).or_insert_with(|| Row::new(self.rows.insert(above, output::spinner())));
        let doing = match event {
            RunEvent::End(summary) => Some(summary.stop_reason.to_string()),
            _ => row.activity(event),
        };
        if let Some(doing) = doing {
            row.spinner.set_message(text::one_line(&format!("attempt {attempt}: {doing}"), 200));
        }
    }
}

impl Layout for Rounds {
    fn json(&self, event: &RunEvent) -> Option<Value> {
        serde_json::to_value(event).ok()
    }

    fn line(&self, event: &RunEvent, verbose: bool) -> Option<String> {
        event.line(verbose)
    }

    fn animate(&self, event: &RunEvent) {
        let run = self.run.get_or_init(|| Row::new(self.rows.add(output::spinner())));
        if let Some(activity) = run.activity(event) {
            run.spinner.set_message(text::one_line(&activity, 200));
        }
        match event {
            RunEvent::Attempt { attempt, event } => self.animate_attempt(*attempt, event),
            RunEvent::End(_) => {
                self.attempts.lock().unwrap_or_else(PoisonError::into_inner).clear();
                run.spinner.finish_and_clear();
            }
            _ => {}
        }
    }
}

impl Row {
    fn new(spinner: ProgressBar) -> Self {
        Self { spinner, place: Mutex::default() }
    }

    fn activity(&self, event: &RunEvent) -> Option<String> {
        let mut place = self.place.lock().unwrap_or_else(PoisonError::into_inner);
        let doing = match event {
            RunEvent::RoundStart { round } => {
                *place = format!("round {round}: ");
                String::new()
            }
            RunEvent::RoundEnd { .. } => {
                place.clear();
                String::new()
            }
            RunEvent::Activity { .. } => event.line(true)?,
            _ => event.activity()?,
        };
        Some(format!("{place}{doing}"))
    }
}
