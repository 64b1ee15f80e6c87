//! Snapshots of a checkout, and true copies of it: the checks behave there as they do for the user, and run the
//! copy's own code.

mod build_output;
mod cloning;
mod copy;
pub(crate) mod dependencies;
mod export;
mod file_swap;
mod grafting;
pub(crate) mod history;
mod installations;
mod large_files;
mod location;
mod locks;
mod moving;
pub(crate) mod outline;
mod python;
mod redirects;
mod repository;
mod scratch;
mod snapshots;
mod stale;
mod submodules;
mod tampering;
mod uncommitted;
mod untracked;
mod whole_diff;

pub(crate) use build_output::{ignoring_build_output, is_build_output, may_be_built};
pub(crate) use copy::{Recipe, TrueCopy};
pub(crate) use export::Export;
pub(crate) use grafting::Delta;
pub(crate) use large_files::{LARGE_FILE_BYTES, large_files};
pub(crate) use location::copies_dir;
pub(crate) use locks::unlock;
pub(crate) use moving::{Mover, gits_reason};
pub(crate) use python::{is_venv, local_python};
pub(crate) use repository::{NO_HOOKS, fetch};
pub(crate) use scratch::Scratch;
pub(crate) use snapshots::{Snapshots, Survey};
pub(crate) use stale::stale_code;
pub(crate) use submodules::{follow_in_checkout, undeliverable};
pub(crate) use tampering::edited_packages;
pub(crate) use uncommitted::has_edits;
pub(crate) use untracked::{changed_at, ignored_since, untracked};
