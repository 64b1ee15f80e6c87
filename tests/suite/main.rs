//! Runs the real `omghc` and the real Copilot CLI in a temporary home, against a scripted model.
//!
//! Start it with `tests/run.sh`, which installs the programs that it needs.
#![cfg(unix)]

mod asking;
mod delivery;
mod hardening;
mod hooks;
mod installing;
mod judge;
mod knowledge;
mod readme;
mod runs;
mod support;
mod teams;
mod workflows;
