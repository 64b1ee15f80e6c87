//! What omghc does with Copilot, from one question to a whole autopilot run.
//!
//! Code drives the control flow and prompts supply the judgement. Each step stores its result in the run,
//! so a resumed workflow runs from its top and skips what is done.

pub(crate) mod advisor;
mod agent;
pub(crate) mod ask;
mod autopilot;
mod autoresearch;
mod documents;
mod flow;
mod interview;
mod job;
mod judge;
mod loops;
mod pipeline;
mod planning;
mod proof;
mod ralplan;
mod resuming;
mod rounds;
mod stories;

pub(crate) use autoresearch::Metric;
pub(crate) use flow::{AskUser, Flow};
pub(crate) use job::{Job, Workflow};
pub(crate) use pipeline::stages;
pub(crate) use planning::plan_to_review;
pub(crate) use stories::StoryFile;
