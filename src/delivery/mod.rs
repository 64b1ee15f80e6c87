//! From finished work to a commit, a branch and a pull request.

pub(crate) mod commits;
mod github;
pub(crate) mod hooks;
mod issue;
pub(crate) mod message;
mod order;
mod pull_request;

pub(crate) use github::Github;
pub(crate) use issue::Issue;
pub(crate) use order::{Delivery, DeliveryFlags};
pub(crate) use pull_request::{Proposal, PullRequest};
