//! The workflows, from one loop to a whole autopilot run, and the advisors.
//!
//! Code drives the control flow and prompts supply the judgement. Each step stores its result in the run,
//! so a resumed workflow runs from its top and skips what is done.

pub(crate) mod advisor;
mod agents;
mod story_list;

mod attempt;
mod autopilot;
mod autoresearch;

mod branch_revisions;
mod commit_message;
mod committing;
mod delivering;
mod documents;
mod driving;
mod escalation;
mod flow;
mod following;
mod in_copies;
mod interview;
mod job;
mod judgement;
mod loops;
mod objective;
mod options;
mod pipeline;
mod planning;
mod progress_file;
mod proof;
mod race;
mod race_options;
mod ralplan;
mod reopening;
mod request;
mod revision;
mod rounds;
mod stories;
mod table;
mod timeline;

pub(crate) use autopilot::AutopilotOptions;
pub(crate) use autoresearch::ResearchOptions;
pub(crate) use branch_revisions::revised_range;
pub(crate) use delivering::FILES_WRITTEN;
pub(crate) use driving::drive;
pub(crate) use flow::AskUser;
pub(crate) use job::Job;
pub(crate) use options::Options;
pub(crate) use pipeline::PipelineOptions;
pub(crate) use planning::{PlanOptions, ReviewOptions};
pub(crate) use race_options::{Pick, Race};
pub(crate) use reopening::{Sequel, renewed_budget};
pub(crate) use request::{Prepared, Request, RoundOptions};
pub(crate) use stories::RalphOptions;
pub(crate) use table::{WORKFLOWS, WorkflowSpec};
