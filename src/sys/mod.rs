//! The operating system: errors, paths, files, locks, processes and git.

pub(crate) mod activity;
mod awake;
mod cancel;
pub(crate) mod copies_root;
pub(crate) mod encoding;
mod env;
mod error;
pub(crate) mod fs;
mod git;
mod git_hooks;
pub(crate) mod git_locks;
pub(crate) mod git_path;
pub(crate) mod git_state_dir;
mod globs;
pub(crate) mod guarded;
#[cfg(windows)]
mod job;
mod lock;
mod object_id;
pub(crate) mod process;
mod process_tree;
mod project;
pub(crate) mod records;
pub(crate) mod shell;
mod stopwatch;
pub(crate) mod text;
mod threads;
pub(crate) mod time;
mod truncation;

pub(crate) use awake::Awake;
pub use cancel::Cancel;
pub(crate) use cancel::Watch;
pub use env::Env;
pub(crate) use error::IoContext;
pub use error::{Error, ErrorKind, Result};
pub(crate) use git::{Git, write_setting};
pub(crate) use globs::Globs;
pub(crate) use lock::Lock;
pub(crate) use object_id::{CommitId, TreeId};
pub(crate) use project::Project;
pub(crate) use stopwatch::Stopwatch;
pub(crate) use threads::{both, in_shares, side_by_side};
