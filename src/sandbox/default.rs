//! Unattended work is confined unless the user has said otherwise.

use std::path::PathBuf;

use super::Mechanism;
use crate::config::{Context, allowance};
use crate::sys::{Env, Error, Result, fs};

/// The context for work that nobody watches. `choice` is that of `--sandbox` or `--no-sandbox`.
pub(crate) fn unattended(context: &Context, choice: Option<bool>) -> Context {
    let context = context.with_sandbox(choice);
    let may_do_without = || answer(&context.env) == Some(true) && Mechanism::find(&context.env).is_err();
    if is_left_to_default(&context) && !may_do_without() { context.sandboxed() } else { context }
}

/// Why this machine has no sandbox, if the user is yet to be asked whether work may go on without one.
pub(crate) fn open_question(context: &Context, choice: Option<bool>) -> Option<Error> {
    let is_open = choice.is_none() && is_left_to_default(context) && answer(&context.env).is_none();
    if is_open { Mechanism::find(&context.env).err() } else { None }
}

/// It counts only for as long as the machine has no sandbox.
pub(crate) fn remember_answer(env: &Env, may_go_without: bool) -> Result<()> {
    fs::write(&answer_file(env), if may_go_without { "yes\n" } else { "no\n" })
}

fn is_left_to_default(context: &Context) -> bool {
    !context.is_sandboxed() && !allowance::is_waived(&context.env) && context.settings.sandbox.is_none()
}

fn answer(env: &Env) -> Option<bool> {
    Some(fs::read_text(&answer_file(env)).ok()??.trim() == "yes")
}

fn answer_file(env: &Env) -> PathBuf {
    env.state_dir().join("may-go-without-sandbox")
}
