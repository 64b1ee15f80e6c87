//! The main paths on any system, with only git, Node.js and the real Copilot CLI, offline.

mod checks;
mod guard;
#[path = "../../src/copilot/loopback.rs"]
mod loopback;
mod machine;
#[cfg(windows)]
mod powershell;
mod processes;
mod runs;
