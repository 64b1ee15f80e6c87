//! What every test uses.

pub(crate) mod github;
#[path = "../../../src/copilot/loopback.rs"]
pub(crate) mod loopback;
mod model;
mod process;
mod sandbox;
mod terminal;
mod witness;

use std::time::{Duration, Instant};

pub(crate) use loopback::{Model, Reply, Request};
pub(crate) use model::{Gate, without_pipe_note};
pub(crate) use process::{Call, Finished, Running};
pub(crate) use sandbox::{Sandbox, tools};
pub(crate) use terminal::Terminal;

/// Only a hang takes this long, even on a loaded machine.
/// The trial runs the whole suites of published projects.
const PATIENCE: Duration =
    Duration::from_mins(if matches!(env!("CARGO_CRATE_NAME").as_bytes(), b"trial") { 20 } else { 3 });

/// Whether `condition` came true.
pub(crate) fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > PATIENCE {
            return false;
        }
        std::thread::sleep(Duration::from_millis(15));
    }
    true
}

#[track_caller]
pub(crate) fn wait_until(what: &str, condition: impl FnMut() -> bool) {
    assert!(eventually(condition), "gave up waiting until {what}");
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

#[track_caller]
pub(crate) fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "{part:?} is in:\n{text}");
}

/// Numbers that a seed fixes.
pub(crate) struct Dice(pub(crate) u64);

impl Dice {
    pub(crate) fn below(&mut self, limit: u64) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) % limit
    }
}
