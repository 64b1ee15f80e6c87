use serde_json::Value;

use crate::run::{RunEvent, Summary};

/// What differs between showing a loop and showing a team.
pub(super) trait Layout: Sync {
    /// `None` leaves the event out.
    fn json(&self, event: &RunEvent) -> Option<Value>;

    /// The line that stays on the screen, if the event has one.
    fn line(&self, event: &RunEvent, verbose: bool) -> Option<String>;

    /// Updates the live rows.
    fn animate(&self, event: &RunEvent);

    /// Prints what follows the last event.
    fn close(&self, _summary: Summary, _json: bool) {}
}
