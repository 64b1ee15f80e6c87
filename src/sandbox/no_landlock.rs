//! Only Linux has Landlock.

use std::process::Command;

use super::Policy;
use crate::sys::{Env, Error, Result};

pub(super) fn probe(_: &Env) -> Result<()> {
    Err(Error::not_found("Landlock needs Linux"))
}

pub(super) fn restrict(env: &Env, _: &mut Command, _: &Policy) -> Result<()> {
    probe(env)
}
