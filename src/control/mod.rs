//! Starting, finding and steering runs of every kind. The library, the commands and the hooks all come through here.

mod cancelling;
mod diff;
mod handing_over;
mod judge;
mod judging_commits;
mod launch;
mod list;
mod listing;
mod logs;
mod message;
mod overview;
mod requests;
mod resuming;
mod revisions;
mod run;
mod running;
mod tell;

pub(crate) use cancelling::cancel;
pub(crate) use diff::{Changes, DiffFormat};
pub use judge::{Judge, Ruling};
pub(crate) use judging_commits::JudgeRequest;
pub(crate) use launch::Launch;
pub(crate) use list::{ListOptions, ListSource, PreparedList, next_time_of_day};
pub(crate) use listing::teams;
pub(crate) use logs::Logs;
pub(crate) use overview::{Overview, as_json};
pub use requests::{Team, Terms, Workflow};
pub(crate) use resuming::{TeamResumption, Unfinished, restore_records, resume_team};
pub use run::Run;
pub use running::Running;
pub(crate) use tell::{Recipient, Told, is_run_id, tell};
