//! Drives GitHub Copilot CLI: named sessions that last between calls, streamed events and typed outcomes.
//!
//! Copilot CLI must be installed, and logged in or pointed at a provider. The library never prints.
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
//! all permissions, as it has under `__`.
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
mod verify;
mod workflow;
mod workspace;

#[doc(hidden)]
pub use cli::main;
pub use config::{Context, Permissions};
pub use copilot::{Event, Outcome, SessionId, Usage};
pub use session::Session;
pub use sys::{Cancel, Env, Error, ErrorKind, Result};
pub use verify::{Evidence, Tally};
pub use workflow::ask::Question;
