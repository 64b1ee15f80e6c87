//! The one way from accepted work to the user: its commits, its last check, and the landing, branch or pull request.

mod candidate;
pub(crate) mod commits;
mod committer;
mod github;
mod hook_copy;
pub(crate) mod hooks;
mod issue;
mod labelled;
mod landing;
mod leaks;
mod leftovers;
pub(crate) mod message;
mod new_branch;
mod order;
mod pull_request;
mod run_landings;
mod undo;
mod users_branch;

pub(crate) use candidate::{Candidate, Checked};
pub(crate) use committer::{Committer, NewCommit};
pub(crate) use github::Github;
pub(crate) use hook_copy::{FreshHookCopy, HookCopy, Shell};
pub(crate) use issue::Issue;
pub(crate) use labelled::LabelledIssue;
pub(crate) use landing::{Landing, LandingLog, LandingState, MOST_LANDING_TRIES};
pub(crate) use leftovers::Leftovers;
pub(crate) use new_branch::NewBranch;
pub(crate) use order::{Delivery, DeliveryOptions, unused_name};
pub(crate) use pull_request::{Proposal, PullRequest};
pub(crate) use run_landings::{RunLandings, last_check_store};
pub(crate) use undo::Undo;
pub(crate) use users_branch::{Base, Owner, UsersBranch};
