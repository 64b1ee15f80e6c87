//! The flags that only one workflow has.

use std::path::PathBuf;

use clap::{ArgMatches, Command};

use super::values::not_blank;
use crate::workflow::{
    AutopilotOptions, Options, PipelineOptions, PlanOptions, RalphOptions, ResearchOptions, ReviewOptions,
};

/// How a workflow's own flags join its command, and become its options.
pub(in crate::cli) struct OwnFlags {
    pub(in crate::cli) add_to: fn(Command) -> Command,
    pub(in crate::cli) read: fn(&ArgMatches) -> Result<Box<dyn Options>, clap::Error>,
}

impl OwnFlags {
    /// `None` for a workflow that has none.
    pub(in crate::cli) fn of(workflow: &str) -> Option<Self> {
        match workflow {
            "ralph" => Some(Self::new::<RalphFlags, RalphOptions>()),
            "autopilot" => Some(Self::new::<AutopilotFlags, AutopilotOptions>()),
            "pipeline" => Some(Self::new::<PipelineFlags, PipelineOptions>()),
            "autoresearch" => Some(Self::new::<ResearchFlags, ResearchOptions>()),
            "plan" => Some(Self::new::<PlanFlags, PlanOptions>()),
            // The plan is the task's first argument, and more may follow.
            "review" => Some(Self {
                add_to: |command| command,
                read: |typed| Ok(Box::new(ReviewOptions { plan: typed.get_one("task").cloned() })),
            }),
            _ => None,
        }
    }

    fn new<F: clap::Args, O: Options + From<F> + 'static>() -> Self {
        Self { add_to: F::augment_args, read: |typed| Ok(Box::new(O::from(F::from_arg_matches(typed)?))) }
    }
}

#[derive(Debug, clap::Args)]
struct RalphFlags {
    /// Build the stories of this task list in order, and tick each off
    #[arg(long, value_name = "FILE")]
    prd: Option<PathBuf>,
}

impl From<RalphFlags> for RalphOptions {
    fn from(flags: RalphFlags) -> Self {
        Self { prd: flags.prd }
    }
}

#[derive(Debug, clap::Args)]
struct AutopilotFlags {
    /// Build with a team of this many workers
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    team: Option<u8>,
}

impl From<AutopilotFlags> for AutopilotOptions {
    fn from(flags: AutopilotFlags) -> Self {
        Self { team: flags.team }
    }
}

#[derive(Debug, clap::Args)]
struct PipelineFlags {
    /// The pipeline [default: the only one, else `default`]
    #[arg(long, value_name = "NAME")]
    name: Option<String>,
}

impl From<PipelineFlags> for PipelineOptions {
    fn from(flags: PipelineFlags) -> Self {
        Self { name: flags.name }
    }
}

#[derive(Debug, clap::Args)]
struct ResearchFlags {
    /// A command whose last line ends with the number to improve
    #[arg(long, value_name = "CMD", value_parser = not_blank, required = true)]
    metric: Option<String>,
    /// Lower is better
    #[arg(long, required_unless_present = "maximize", conflicts_with = "maximize")]
    minimize: bool,
    /// Higher is better
    #[arg(long)]
    maximize: bool,
    /// Finish at this value [default: finish when five experiments in a row gain nothing]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    target: Option<f64>,
}

impl From<ResearchFlags> for ResearchOptions {
    fn from(flags: ResearchFlags) -> Self {
        Self { metric: flags.metric, minimize: flags.minimize, target: flags.target }
    }
}

#[derive(Debug, clap::Args)]
struct PlanFlags {
    /// Ask no questions
    #[arg(long)]
    direct: bool,
}

impl From<PlanFlags> for PlanOptions {
    fn from(flags: PlanFlags) -> Self {
        Self { direct: flags.direct }
    }
}
