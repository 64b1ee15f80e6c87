//! A run's events as a person sees them: one line a round, and a summary.

use std::io::{self, IsTerminal};
use std::sync::{Mutex, OnceLock, PoisonError, mpsc};

use indicatif::ProgressBar;

use crate::cli::{self, Exit, asking, output};
use crate::control::Launch;
use crate::run::{RunEvent, Sink};
use crate::sys::{Cancel, Result, text};
use crate::workflow::AskUser;
use indicatif::MultiProgress;
use std::collections::BTreeMap;

pub(super) struct View {
    json: bool,
    verbose: bool,
    /// It is shown from the first event on.
    spinner: OnceLock<ProgressBar>,
    /// What the live line starts with.
    place: Mutex<String>,
    /// A race's live lines, below the run's own.
    rows: MultiProgress,
    attempts: Mutex<BTreeMap<u32, Self>>,
}

impl View {
    pub(super) fn new(json: bool, verbose: bool) -> Self {
        Self {
            json,
            verbose,
            spinner: OnceLock::new(),
            place: Mutex::default(),
            rows: MultiProgress::new(),
            attempts: Mutex::default(),
        }
    }

    /// Works on a run until it ends, unless that is left to another process.
    pub(super) fn follow(&self, launch: &Launch, in_background: bool) -> Result<Exit> {
        let sink = &|event: &RunEvent| self.show(event);
        if in_background {
            return detach(launch, sink, self.json);
        }
        cli::cancel_on_signal(launch.context());
        let ask =
            |question: &str, cancel: &Cancel| self.spinner().suspend(|| ask_at_terminal(question, cancel));
        Ok(launch.drive(sink, io::stdin().is_terminal().then_some::<AskUser>(&ask))?.stop_reason.into())
    }

    fn spinner(&self) -> &ProgressBar {
        self.spinner
            .get_or_init(|| if self.json { ProgressBar::hidden() } else { self.rows.add(output::spinner()) })
    }

    /// For work that has no last event.
    pub(super) fn clear(&self) {
        self.spinner().finish_and_clear();
    }

    pub(super) fn show(&self, event: &RunEvent) {
        if self.json {
            return output::json(event);
        }
        let spinner = self.spinner();
        if let Some(activity) = self.activity(event) {
            spinner.set_message(text::one_line(&activity, 200));
        }
        match event {
            RunEvent::Answer { text } if !text.is_empty() => spinner.suspend(|| asking::show_markdown(text)),
            RunEvent::Attempt { attempt, event } => self.show_row(*attempt, event),
            RunEvent::End(_) => {
                self.attempts.lock().unwrap_or_else(PoisonError::into_inner).clear();
                spinner.finish_and_clear();
            }
            _ => {}
        }
        if let Some(line) = event.line(self.verbose) {
            spinner.suspend(|| {
                if matches!(event, RunEvent::End(_) | RunEvent::RoundEnd { .. }) {
                    eprint_line(&line);
                } else {
                    output::note(line);
                }
            });
        }
    }

    fn show_row(&self, attempt: u32, event: &RunEvent) {
        let mut attempts = self.attempts.lock().unwrap_or_else(PoisonError::into_inner);
        let above = attempts.range(..attempt).count() + 1;
        let row = attempts.entry(attempt).or_insert_with(|| Self {
            spinner: self.rows.insert(above, output::spinner()).into(),
            ..Self::new(false, false)
        });
        let doing = if let RunEvent::End(summary) = event {
            Some(summary.stop_reason.to_string())
        } else {
            row.activity(event)
        };
        if let Some(doing) = doing {
            row.spinner().set_message(text::one_line(&format!("attempt {attempt}: {doing}"), 200));
        }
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

fn eprint_line(line: &str) {
    let _ = io::Write::write_all(&mut io::stderr(), format!("{}\n", text::printable(line)).as_bytes());
}

/// Reads on another thread, because a signal does not end a read.
fn ask_at_terminal(question: &str, cancel: &Cancel) -> Option<String> {
    let (sender, answer) = mpsc::channel();
    let question = format!("\n{question}\n(Enter alone ends the interview) > ");
    std::thread::spawn(move || sender.send(output::read_line(&question)));
    while cancel.check().is_ok() {
        if let Ok(answer) = answer.recv_timeout(Cancel::POLL) {
            return answer;
        }
    }
    None
}

pub(in crate::cli) fn detach(launch: &Launch, sink: Sink, json: bool) -> Result<Exit> {
    let (run, pid) = launch.detach(sink)?;
    if json {
        output::json(&serde_json::json!({ "type": "detached", "run": run, "pid": pid }));
    } else {
        output::line(run);
        output::note(format!(
            "It runs as process {pid}. Follow it with `omghc logs -f`, or stop it with `omghc cancel`."
        ));
    }
    Ok(Exit::Done)
}
