//! Installing omghc into shells and into Copilot, taking it out again, and checking that it works.

mod changes;
pub(crate) mod doctor;
mod json_file;
mod login;
mod migrate;
mod old_servers;
mod project_files;
mod rc_block;
mod record;
mod registration;
mod release;
mod report;
mod scope;
mod shell;
pub(crate) mod snippet;
pub(crate) mod update;

pub(crate) use registration::is_enabled as plugin_is_enabled;
pub(crate) use report::{Action, Report};
pub(crate) use scope::{Request, Target, install, uninstall};
pub(crate) use shell::Shell;
