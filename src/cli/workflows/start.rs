//! The command of each workflow.

use std::path::PathBuf;

use super::flags::{BudgetFlags, CheckFlags, not_blank};
use super::view::View;
use crate::cli::{Exit, asking, output};
use crate::config::{Context, ModelRequest};
use crate::run::NewRun;
use crate::sys::Result;
use crate::verify::{Checks, Contract, Handover, Purpose};
use crate::workflow::{Job, Metric, StoryFile, Workflow};
use crate::{session, workflow};

#[derive(Debug, clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// Work in rounds until the agent says that the task is done and the checks pass
    Ralph {
        /// Build the stories in this JSON file or Markdown checklist, and tick each off
        #[arg(long, value_name = "FILE")]
        prd: Option<PathBuf>,
        #[command(flatten)]
        args: LoopArgs,
    },
    /// Write a list of stories with acceptance criteria, for `ralph --prd`
    RalphInit(Args),
    /// Write a plan to .omghc/plans/, after an interview
    Plan {
        /// Ask no questions
        #[arg(long)]
        direct: bool,
        #[command(flatten)]
        args: Args,
    },
    /// Have the critic review a plan: the file named first, else the newest
    Review(Args),
    /// Plan with a planner, an architect and a critic until the critic approves
    Ralplan(Args),
    /// Ask one question at a time, then write a specification to .omghc/specs/
    DeepInterview(Args),
    /// Check, diagnose and fix until the checks pass
    Ultraqa(LoopArgs),
    /// Do a task with parallel subagents, then make the checks pass
    #[command(aliases = ["ulw", "uw"])]
    Ultrawork(LoopArgs),
    /// Specify, plan, build, then review the code and its security
    Autopilot {
        /// Build with a team of this many workers
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
        team: Option<u8>,
        #[command(flatten)]
        args: LoopArgs,
    },
    /// Run the stages that the setting run.pipelines names
    Pipeline {
        /// The pipeline [default: the only one, else `default`]
        #[arg(long)]
        name: Option<String>,
        #[command(flatten)]
        args: LoopArgs,
    },
    /// Repeat experiments, keep those that improve a metric and revert the rest
    Autoresearch {
        #[command(flatten)]
        metric: MetricFlags,
        #[command(flatten)]
        args: LoopArgs,
    },
    /// Write a test, see it fail, then make it pass
    Tdd(LoopArgs),
    /// Repair the build with the smallest change
    BuildFix(LoopArgs),
}

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// What to do. Put `--` before words that start with a dash
    task: Vec<String>,
    /// Give the agent this text or image too; repeatable
    #[arg(short, long, value_name = "FILE")]
    file: Vec<PathBuf>,
    /// Do not read piped input
    #[arg(long)]
    no_stdin: bool,
    /// The named session to start from and report to
    #[arg(short, long, value_name = "NAME")]
    session: Option<String>,
    /// Use this project's session for that
    #[arg(long, conflicts_with = "session")]
    here: bool,
    /// One model for every role
    #[arg(short, long, value_name = "ID")]
    model: Option<String>,
    /// Reasoning effort
    #[arg(long, value_name = "LEVEL", value_parser = crate::cli::EFFORTS)]
    effort: Option<String>,
    /// The role that does the main work
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
    /// Lower every role's tier by one
    #[arg(long)]
    eco: bool,
    /// Run in the background
    #[arg(long)]
    detach: bool,
    /// Show the task, the checks and the budget, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Print events as JSON lines; the last has the stop reason
    #[arg(long)]
    json: bool,
    /// Show each tool call, and how each model was chosen
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    budget: BudgetFlags,
}

#[derive(Debug, Default, clap::Args)]
pub(in crate::cli) struct LoopFlags {
    /// Give each round a clean context and a progress file
    #[arg(long)]
    fresh: bool,
    /// Work with parallel subagents
    #[arg(long)]
    ultrawork: bool,
    /// Have a fresh read-only verifier approve the work too
    #[arg(long)]
    review: bool,
    #[command(flatten)]
    checks: CheckFlags,
}

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct LoopArgs {
    #[command(flatten)]
    args: Args,
    #[command(flatten, next_help_heading = "Rounds")]
    flags: LoopFlags,
}

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct MetricFlags {
    /// A command whose last line ends with the number to improve
    #[arg(long, value_name = "CMD", value_parser = not_blank)]
    metric: String,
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

impl Command {
    /// `handover` may hold the contract that a Copilot session was held to.
    pub(super) fn run(self, context: &Context, handover: Option<&Handover>) -> Result<Exit> {
        let plain = |args| LoopArgs { args, flags: LoopFlags::default() };
        let (workflow, LoopArgs { args, flags }) = match self {
            Self::Ralph { prd, args } => {
                let prd = prd.map(|file| context.env.cwd().join(file));
                prd.as_deref().map(StoryFile::open).transpose()?;
                (Workflow::Ralph { prd }, args)
            }
            Self::RalphInit(args) => (Workflow::RalphInit, plain(args)),
            Self::Plan { direct, args } => (Workflow::Plan { direct }, plain(args)),
            Self::Review(args) => (
                Workflow::Review {
                    plan: workflow::plan_to_review(context, args.task.first().map(AsRef::as_ref))?,
                },
                plain(args),
            ),
            Self::Ralplan(args) => (Workflow::Ralplan, plain(args)),
            Self::DeepInterview(args) => (Workflow::DeepInterview, plain(args)),
            Self::Ultraqa(args) => (Workflow::Ultraqa, args),
            Self::Ultrawork(args) => (Workflow::Ultrawork, args),
            Self::Autopilot { team, args } => (Workflow::Autopilot { team }, args),
            Self::Pipeline { name, args } => {
                (Workflow::Pipeline { stages: workflow::stages(context, name.as_deref())? }, args)
            }
            Self::Autoresearch { metric: MetricFlags { metric, minimize, target, .. }, args } => {
                let command = Checks {
                    source: "--metric".to_owned(),
                    ..Checks::resolve(context, &[metric], Purpose::Test)
                };
                (Workflow::Autoresearch { metric: Metric { command, minimize, target } }, args)
            }
            Self::Tdd(args) => (Workflow::Tdd, args),
            Self::BuildFix(args) => (Workflow::BuildFix, args),
        };
        let job =
            job(context, workflow, &args, &flags, handover.map(Handover::contract).transpose()?.flatten())?;
        let new = job.prepare(context, &args.task.join(" "), args.budget.budget())?;
        if args.dry_run {
            show(&job, &new, args.json);
            return Ok(Exit::Done);
        }
        if new.edits {
            asking::explain_permissions_once(context, job.permissions);
        }
        let view = View::new(args.json, args.verbose);
        let sink = |event: &_| view.show(event);
        let run = job.start(context, new, &sink)?;
        handover.map_or(Ok(()), |handover| handover.complete(&run.folder))?;
        if args.detach { super::detach(run, args.json) } else { view.drive(run) }
    }
}

fn job(
    context: &Context,
    mut workflow: Workflow,
    args: &Args,
    flags: &LoopFlags,
    inherited: Option<Contract>,
) -> Result<Job> {
    let terms = flags.checks.terms(context)?;
    let mut contract = match inherited {
        Some(mut contract) => contract.amend(context, &terms).map(|_| contract)?,
        None => Contract::new(
            context,
            if matches!(workflow, Workflow::BuildFix) { Purpose::Build } else { Purpose::Test },
            &terms,
        )?,
    };
    if let Workflow::Autoresearch { metric } = &mut workflow {
        metric.command.timeout_seconds = contract.checks.timeout_seconds;
        contract.watch(context, &metric.command);
    }
    let session = session::name(context, args.session.as_deref(), args.here)?;
    let attached = asking::piped(context, &args.file, args.no_stdin)?;
    Ok(Job {
        model: ModelRequest {
            model: args.model.clone(),
            effort: args.effort.clone(),
            eco: args.eco,
            ..ModelRequest::default()
        },
        role: args.role.clone(),
        session,
        permissions: context.settings.permissions,
        contract,
        review: flags.review,
        fresh: flags.fresh,
        ultrawork: flags.ultrawork || matches!(workflow, Workflow::Ultrawork),
        background: attached.text,
        attachments: attached.attachments,
        readable: attached.readable,
        workflow,
    })
}

fn show(job: &Job, new: &NewRun, json: bool) {
    let checks = if new.edits { job.contract.checks.commands.as_slice() } else { &[] };
    if json {
        return output::json(
            &serde_json::json!({ "mode": new.mode, "task": new.task, "checks": checks, "budget": new.budget }),
        );
    }
    output::line(format!("{}: {}\nbudget: {}", new.mode, new.task, new.budget));
    for command in checks {
        output::line(format!("check ({}): {command}", job.contract.checks.source));
    }
}
