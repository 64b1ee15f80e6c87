//! Finds the run that a command is about.

use crate::cli::output;
use crate::config::Context;
use crate::control::Run;
use crate::run::Record;
use crate::sys::{Error, Result};

/// The named run, else the first that is `wanted`: one that is going, or the one last worked on.
pub(super) fn pick_run(
    context: &Context,
    named: Option<&str>,
    wanted: impl Fn(&Record) -> bool,
) -> Result<Run> {
    let missing = || {
        Error::not_found("this project has no such run").with_hint(
            "`omghc status --all` lists its runs, and `omghc status --global` those of every project",
        )
    };
    Run::pick(context, named, wanted, &mut output::warning)?.ok_or_else(missing)
}
