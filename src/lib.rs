//! Drives GitHub Copilot CLI: named sessions, and loops and teams that are done only when the tests prove it.
//!
//! Copilot CLI must be installed, and logged in or pointed at a provider. The library never prints, exits, handles a
//! signal or starts your program again. An agent has omghc's hooks and tools only if `omghc` is on `PATH`.
//!
//! A [`Workflow`] or a [`Team`] starts a [`Run`], which the `omghc` command sees too. A [`Judge`] needs no Copilot.
//!
//! ```no_run
//! use omghc::{Context, Terms, Workflow};
//!
//! fn main() -> omghc::Result<()> {
//!     let terms = Terms::default().verify("cargo test").max_credits(20.0);
//!     let mut running = Workflow::new("ralph", "fix the tests").start(&Context::current()?, &terms)?;
//!     for line in running.by_ref().filter_map(|event| event.line(false)) {
//!         println!("{line}");
//!     }
//!     println!("{:?}", running.wait()?.evidence);
//!     Ok(())
//! }
//! ```
//!
//! A [`Session`] answers questions:
//!
//! ```no_run
//! use omghc::{Context, Event, Session};
//!
//! fn main() -> omghc::Result<()> {
//!     let session = Session::open(&Context::current()?, "demo")?;
//!     let outcome = session.ask("what does this project do?", |event| {
//!         if let Event::Delta(text) = event { print!("{text}") }
//!     })?;
//!     println!("\n{} answered in {} requests", outcome.model, outcome.usage.requests);
//!     Ok(())
//! }
//! ```
//!
//! A [`Question`] adds a skill, a role, a model, files or narrower [`Permissions`]. By default the agent has
//! all permissions, as it has under `__`. A question with [`Question::input`], a [`Workflow`], a [`Team`] and a [`Judge`]
//! are confined, unless [`Context::unsandboxed`] or [`Terms::no_sandbox`] says otherwise.
//!
//! An [`Error`] has a kind for programs and a hint for people:
//!
//! ```
//! use omghc::{Context, Env, ErrorKind, Session};
//!
//! # fn main() -> omghc::Result<()> {
//! let env = Env::current()?.with_var("OMGHC_COPILOT", "/no/such/copilot");
//! # let home = tempfile::tempdir().unwrap();
//! # let env = env.with_var("OMGHC_HOME", home.path());
//! let error = Session::throwaway(&Context::new(env)?).ask("hello", drop).unwrap_err();
//! assert_eq!(error.kind(), ErrorKind::CopilotMissing);
//! assert!(error.hint().unwrap().contains("npm install"));
//! # Ok(()) }
//! ```

// Much of the rest serves the commands too.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod catalog;
#[cfg(feature = "cli")]
mod cli;
mod config;
mod control;
mod copilot;
mod delivery;
mod ecosystems;
#[cfg(feature = "cli")]
mod hooks;
#[cfg(feature = "cli")]
mod mcp;
mod notify;
#[cfg(feature = "cli")]
mod ops;
mod project;
mod run;
mod sandbox;
mod session;
#[cfg(feature = "cli")]
mod setup;
mod sys;
mod tasks;
mod team;
mod verify;
mod workflow;
mod workspace;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main;
pub use config::{Context, Permissions};
pub use control::{Judge, Merge, Ruling, Run, Running, Team, Terms, Workflow};
pub use copilot::{Event, Outcome, SessionId, Usage};
pub use run::{Budget, RunEvent, RunKind, RunStatus, Spent, StopReason, Summary, TaskCounts};
pub use session::Session;
pub use session::ask::Question;
pub use sys::{Cancel, Env, Error, ErrorKind, Result};
pub use verify::{CheckResult, Evidence, Failure, FailureKind, Review, Tally};
