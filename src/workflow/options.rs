//! The options that only one workflow has. Each is a type in that workflow's own file.

use std::fmt::Debug;

use super::job::Job;
use crate::config::Context;
use crate::sys::Result;

pub(crate) trait Options: Debug {
    /// Stores them in the job, and refuses what can't work. It may fill in the task.
    fn apply(&self, context: &Context, job: &mut Job, task: &mut String) -> Result<()>;
}

pub(super) fn defaults<T: Options + Default + 'static>() -> Box<dyn Options> {
    Box::new(T::default())
}

#[derive(Debug, Default)]
pub(super) struct NoOptions;

impl Options for NoOptions {
    fn apply(&self, _: &Context, _: &mut Job, _: &mut String) -> Result<()> {
        Ok(())
    }
}
