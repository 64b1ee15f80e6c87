//! True copies of a checkout: the checks behave there as they do for the user, and run the copy's own code.

mod build_output;
mod cloning;
mod copy;
pub(crate) mod dependencies;
mod installations;
mod location;
mod python;
mod redirects;
mod repository;
mod scratch;
mod stale;
mod submodules;
mod untracked;

pub(crate) use build_output::{ignoring_build_output, is_build_output};
pub(crate) use copy::{Recipe, TrueCopy};
pub(crate) use location::copies_dir;
pub(crate) use python::{is_venv, local_python};
pub(crate) use repository::{NO_HOOKS, fetch};
pub(crate) use scratch::Scratch;
pub(crate) use stale::stale_code;
pub(crate) use submodules::{follow_in_checkout, undeliverable};
pub(crate) use untracked::{ignored_since, untracked};
