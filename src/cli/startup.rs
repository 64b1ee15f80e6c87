//! What most commands do first.

use super::output;
use crate::config::Context;
use crate::sys::{Env, Result};

/// Loads the settings, and shows what was wrong with them.
pub(super) fn context(env: Env) -> Result<Context> {
    let context = Context::new(env)?;
    context.warnings().iter().for_each(output::warning);
    Ok(context)
}

/// From here on, Ctrl-C, SIGTERM and SIGHUP cancel the context's work and no longer end the process.
pub(super) fn cancel_on_signal(context: &Context) {
    let cancel = context.cancel();
    if let Err(cause) = ctrlc::set_handler(move || cancel.cancel()) {
        output::warning(format!("Ctrl-C will not clean up: {cause}"));
    }
}

/// For work that broken settings must not stop.
pub(super) fn context_or_defaults(env: Env) -> Context {
    Context::new(env.clone()).unwrap_or_else(|_| Context::with_default_settings(env))
}
