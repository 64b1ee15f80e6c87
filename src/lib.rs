//! Drives GitHub Copilot CLI.

mod catalog;
mod cli;
mod config;
mod copilot;
mod hooks;
mod mcp;
mod notify;
mod ops;
mod project;
mod run;
mod session;
mod setup;
mod sys;
mod team;
mod workflow;

#[doc(hidden)]
pub use cli::main;
pub use config::{Context, Permissions};
pub use copilot::{Event, Outcome, SessionId, Usage};
pub use session::Session;
pub use sys::{Cancel, Env, Error, ErrorKind, Result};
pub use workflow::ask::Question;
