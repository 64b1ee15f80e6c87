//! The options that only one workflow has. Each is a type in that workflow's own file.

use std::fmt::Debug;

use super::job::Job;
use crate::config::Context;
use crate::sys::Result;

pub(crate) trait Options: Debug {
    /// Stores them in the job, and refuses what can't work. It may fill in the task.
    fn apply(&self, context: &Context, job: &mut Job, task: &mut String) -> Result<()>;
}

/// How a row of the table gets its workflow's [`Options`].
#[derive(Debug)]
pub(crate) struct OptionsSpec {
    pub(crate) add_flags: fn(clap::Command) -> clap::Command,
    pub(crate) from_flags: fn(&clap::ArgMatches) -> Result<Box<dyn Options>, clap::Error>,
    /// For a request that has none.
    pub(super) default: fn() -> Box<dyn Options>,
}

impl OptionsSpec {
    pub(super) const fn of<T: Options + clap::Args + Default + 'static>() -> Self {
        Self {
            add_flags: T::augment_args,
            from_flags: |flags| Ok(Box::new(T::from_arg_matches(flags)?)),
            default: || Box::new(T::default()),
        }
    }
}

#[derive(Debug, Default, clap::Args)]
pub(super) struct NoOptions;

impl Options for NoOptions {
    fn apply(&self, _: &Context, _: &mut Job, _: &mut String) -> Result<()> {
        Ok(())
    }
}
