//! Starting, finding and steering runs of every kind. The library, the commands and the hooks all come through here.

mod cancelling;
mod diff;
mod handing_over;
mod judge;
mod judging_commits;
mod launch;
mod listing;
mod logs;
mod merge;
mod naming;
mod message;
mod overview;
mod requests;
mod resuming;
mod revisions;
mod run;
mod running;
mod status_row;
mod tell;

pub(crate) use cancelling::cancel;
pub(crate) use diff::{Changes, DiffFormat};
pub use judge::{Judge, Ruling};
pub(crate) use judging_commits::JudgeRequest;
pub(crate) use launch::Launch;
pub(crate) use listing::teams;
pub(crate) use logs::Logs;
pub use merge::Merge;
pub(crate) use naming::refuse_several;
pub(crate) use overview::Overview;
pub use requests::{Team, Terms, Workflow};
pub(crate) use resuming::{TeamResumption, Unfinished, restore_records, resume_team};
pub use run::Run;
pub use running::Running;
pub(crate) use status_row::as_json;
pub(crate) use tell::{Recipient, Told, starts_with_run, tell};
