//! The flags of the workflows that change the code.

use crate::delivery::DeliveryOptions;
use crate::workflow::{Pick, Race, RoundOptions};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Rounds")]
pub(in crate::cli) struct RoundFlags {
    /// Give each round a clean context and a progress file
    #[arg(long)]
    fresh: bool,
    /// Work with parallel subagents
    #[arg(long)]
    ultrawork: bool,
}

impl From<RoundFlags> for RoundOptions {
    fn from(flags: RoundFlags) -> Self {
        Self { fresh: flags.fresh, ultrawork: flags.ultrawork }
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Delivery")]
pub(in crate::cli) struct DeliveryFlags {
    /// Work in a copy of the project, and commit the result on your branch
    #[arg(long)]
    commit: bool,
    /// Work in a copy of the project, and leave the commits on this new branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Push the work to a new branch and open a pull request; `--branch` names the branch
    #[arg(long)]
    pr: bool,
    /// Wait for the pull request's checks, and fix their failures and reviewers' comments until they pass
    #[arg(long, requires = "pr")]
    follow: bool,
    /// Skip the repository's commit hooks
    #[arg(long)]
    no_commit_hooks: bool,
    /// Take the task from this GitHub issue
    #[arg(long, value_name = "NUMBER|URL")]
    issue: Option<String>,
}

impl From<DeliveryFlags> for DeliveryOptions {
    fn from(flags: DeliveryFlags) -> Self {
        Self {
            commit: flags.commit,
            branch: flags.branch,
            pr: flags.pr,
            follow: flags.follow,
            no_commit_hooks: flags.no_commit_hooks,
            issue: flags.issue,
        }
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Race")]
pub(in crate::cli) struct RaceFlags {
    /// Make N attempts at once, each in a copy of the project
    #[arg(long = "race", id = "race", value_name = "N")]
    attempts: Option<u32>,
    /// The models for the attempts of `--race`, assigned in order
    #[arg(long, value_name = "ID,ID", value_delimiter = ',', requires = "race", conflicts_with_all = ["model", "escalate"])]
    models: Vec<String>,
    /// Which accepted attempt wins
    #[arg(long, value_enum, default_value_t, requires = "race")]
    pick: Pick,
}

impl From<RaceFlags> for Race {
    fn from(flags: RaceFlags) -> Self {
        Self { attempts: flags.attempts, models: flags.models, pick: flags.pick }
    }
}
