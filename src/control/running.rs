use std::sync::mpsc::{self, Receiver};
use std::thread::JoinHandle;

use super::launch::Launch;
use super::{cancelling, listing};
use crate::config::Context;
use crate::run::{RunEvent, Summary};
use crate::sys::{Error, ErrorKind, Result};

/// A run that this process works on, on a thread of its own. It iterates over the run's events, to its end.
///
/// Dropping it stops the run, resumably, and leaves no process.
#[derive(Debug)]
#[must_use = "dropping it stops the run"]
pub struct Running {
    context: Context,
    id: String,
    /// Those that came before the id did.
    early: std::vec::IntoIter<RunEvent>,
    events: Receiver<RunEvent>,
    thread: Option<JoinHandle<Result<Summary>>>,
}

impl Running {
    /// Returns once the run is recorded.
    pub(super) fn start(launch: Launch) -> Result<Self> {
        let (context, (sender, events)) = (launch.context().clone(), mpsc::channel());
        let thread = std::thread::spawn(move || {
            let sink = |event: &RunEvent| drop(sender.send(event.clone()));
            if let Launch::Team(prepared) = &launch {
                prepared
                    .warnings
                    .iter()
                    .for_each(|message| sink(&RunEvent::Notice { message: message.clone() }));
            }
            launch.drive(&sink, super::Person::default())
        });
        let mut running =
            Self { context, id: String::new(), early: Vec::new().into_iter(), events, thread: Some(thread) };
        let mut early = Vec::new();
        while running.id.is_empty() {
            match running.events.recv() {
                Ok(event) => {
                    if let RunEvent::Start { run, .. } = &event {
                        running.id.clone_from(run);
                    }
                    early.push(event);
                }
                Err(_) => {
                    return Err(running
                        .wait()
                        .map_or_else(|error| error, |end| Error::new(ErrorKind::Model, end.detail)));
                }
            }
        }
        running.early = early.into_iter();
        Ok(running)
    }

    /// For [`Run::find`](crate::Run::find).
    pub fn id(&self) -> &str {
        &self.id
    }

    /// As [`Run::cancel`](crate::Run::cancel).
    pub fn cancel(&self) -> Result<()> {
        cancelling::stop(&self.context, &listing::find(&self.context, &self.id)?)
    }

    /// Waits for its end. A run that stops unfinished is no error: see [`Summary::stop_reason`].
    pub fn wait(mut self) -> Result<Summary> {
        self.by_ref().for_each(drop);
        let thread = self.thread.take().ok_or_else(Error::interrupted)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Iterator for Running {
    type Item = RunEvent;

    fn next(&mut self) -> Option<RunEvent> {
        self.early.next().or_else(|| self.events.recv().ok())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(thread) = self.thread.take() {
            self.context.cancel.cancel();
            let _ = thread.join();
        }
    }
}
