//! The tool calls in progress. Each has a thread, so that a long check or task holds up no other.

use std::thread::{self, JoinHandle};
use std::time::Duration;

use serde_json::Value;

use crate::sys::Cancel;

/// For calls to end by themselves once the client has left, and again to stop what they started.
const GRACE: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Calls(Vec<Call>);

struct Call {
    id: Value,
    cancel: Cancel,
    thread: JoinHandle<()>,
}

impl Calls {
    pub(super) fn start(&mut self, id: Value, work: impl FnOnce(Cancel) + Send + 'static) {
        self.0.retain(|call| !call.thread.is_finished());
        let cancel = Cancel::default();
        self.0.push(Call { id, cancel: cancel.clone(), thread: thread::spawn(move || work(cancel)) });
    }

    pub(super) fn cancel(&self, id: &Value) {
        self.0.iter().filter(|call| call.id == *id).for_each(|call| call.cancel.cancel());
    }

    pub(super) fn finish(self) {
        self.wait();
        self.0.iter().for_each(|call| call.cancel.cancel());
        self.wait();
    }

    fn wait(&self) {
        let patience = Cancel::default().or_after(Some(GRACE));
        let is_busy = || self.0.iter().any(|call| !call.thread.is_finished());
        while is_busy() && patience.sleep(Duration::from_millis(2)).is_ok() {}
    }
}
