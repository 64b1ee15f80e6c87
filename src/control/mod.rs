//! Starting, finding and steering runs of every kind. The library, the commands and the hooks all come through here.

mod cancelling;
mod handing_over;
mod judge;
mod judging_commits;
mod launch;
mod listing;
mod overview;
mod requests;
mod resuming;
mod revisions;
mod run;
mod running;

pub(crate) use cancelling::cancel;
pub use judge::{Judge, Ruling};
pub(crate) use judging_commits::JudgeRequest;
pub(crate) use launch::Launch;
pub(crate) use overview::{Overview, as_json};
pub use requests::{Team, Terms, Workflow};
pub(crate) use resuming::Unfinished;
pub use run::Run;
pub(crate) use run::check_message;
pub use running::Running;
