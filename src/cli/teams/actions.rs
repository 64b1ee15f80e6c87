//! Teams on GitHub Actions: the workflow file, the dispatch, and what the jobs run.

use std::path::PathBuf;

use serde_json::json;

use super::flags::{Common, RunFlags};
use super::live::Live;
use crate::cli::{self, Exit, output, workflows};
use crate::config::Context;
use crate::run::{RunEvent, Spent, Stop, StopReason};
use crate::sys::{Env, Error, Result};
use crate::team::actions::{self, Dispatcher, Job};
use crate::team::{self, Manifest, Phase, Team, TeamEvent};

#[derive(Debug, clap::Args)]
pub(super) struct Workflow {
    /// How many dependency levels one run can do
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..=30))]
    waves: u8,
    /// The command with which a job installs omghc [default: cargo, from the git URL in a repository variable]
    #[arg(long, value_name = "CMD")]
    install: Option<String>,
    /// Replace the file that is there
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    common: Common,
}

impl Workflow {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = self.common.context(env)?;
        let written =
            actions::write_workflow(&context.project, self.waves, self.install.as_deref(), self.force)?;
        match &written {
            _ if self.common.json => output::json(&json!({ "ok": true, "written": written.is_some() })),
            None => output::note(
                "The workflow file is there already, and was left as it is. `--force` replaces it.",
            ),
            Some(path) => {
                output::line(path.display());
                output::note("Commit it, and push it to the default branch.");
                if self.install.is_none() {
                    output::note(
                        "Its jobs build omghc from git: name the source with `gh variable set OMGHC_SOURCE --body URL`.",
                    );
                }
            }
        }
        Ok(Exit::Done)
    }
}

/// Plans here if need be, and hands the team to Actions.
pub(super) fn dispatch(
    context: &Context,
    team: &Team,
    mut manifest: Manifest,
    flags: &RunFlags,
    json: bool,
) -> Result<Exit> {
    let dispatcher = Dispatcher::check(context, team, &manifest)?;
    dispatcher.warnings.iter().for_each(output::warning);
    let checks = manifest.options.iter().map(|options| &options.contract.checks);
    let shown = checks
        .map(|checks| RunEvent::Checks { commands: checks.commands.clone(), source: checks.source.clone() });
    shown.filter_map(|event| workflows::describe(&event, false)).for_each(output::note);
    let mut spent = Spent::default();
    if manifest.needs_plan {
        cli::cancel_on_signal(context);
        let live = Live::new(team, &manifest, json, flags.verbose);
        let (summary, list) =
            team::plan_alone(context, &manifest, flags.budget.budget(), &|event| live.run_event(event))?;
        drop(live);
        let Some(list) = list else {
            output::warning(format!("nothing was dispatched: {}", summary.detail));
            return Ok(summary.stop_reason.into());
        };
        (manifest.incoming, manifest.needs_plan, spent) = (list.tasks, false, summary.spent);
    }
    if manifest.options.as_ref().is_some_and(|options| options.contract.allows_test_changes())
        && team.exists()
    {
        team.accept_reviewed()?;
    }
    let message = dispatcher.dispatch(manifest, flags.budget.budget(), spent)?;
    if json {
        output::json(
            &json!({ "type": "team_dispatched", "phase": Phase::Exec, "team_name": team.name, "message": message }),
        );
    } else {
        output::line(message);
        output::note(format!("Follow it with `omghc team status {}` or `gh run watch`.", team.name));
    }
    Ok(Exit::Done)
}

/// The team, task and wave come in variables, so that no expression is ever part of a script.
#[derive(Debug, clap::Args)]
pub(super) struct JobArgs {
    #[command(subcommand)]
    step: Step,
}

#[derive(Debug, clap::Subcommand)]
enum Step {
    /// Name the first wave's tasks
    Start,
    /// Do one task
    Work {
        #[arg(long)]
        parcels: PathBuf,
    },
    /// Merge a wave's results
    Gather {
        #[arg(long)]
        from: PathBuf,
        #[arg(long)]
        parcels: PathBuf,
    },
    /// Push a wave's results, and name the next wave's tasks
    Publish {
        #[arg(long)]
        from: PathBuf,
        #[arg(long)]
        last: bool,
    },
}

impl JobArgs {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = &cli::context(env)?;
        team::refuse_nesting(context)?;
        let var = |name| {
            context
                .env
                .var(name)
                .ok_or_else(|| Error::usage(format!("{name} is not set: this command is for the workflow")))
        };
        let wave = || {
            serde_json::from_str::<Vec<String>>(var("OMGHC_JOB_WAVE")?)
                .map_err(|cause| Error::usage(format!("OMGHC_JOB_WAVE: {cause}")))
        };
        let sink = |event: &RunEvent| {
            workflows::describe(event, true)
                .filter(|_| !matches!(event, RunEvent::End(_)))
                .iter()
                .for_each(|line| log(line));
        };
        let on_event = |event: &TeamEvent| log(&event.to_string());
        cli::cancel_on_signal(context);
        let job = Job::open(context, var("OMGHC_JOB_TEAM")?, &sink, &on_event)?;
        let here = |dir: PathBuf| context.env.cwd().join(dir);
        let ending = match self.step {
            Step::Start => job.start().map(|()| None)?,
            Step::Work { parcels } => Some(
                job.work(var("OMGHC_JOB_TASK")?, &wave()?, &here(parcels))?
                    .map_or_else(|stop| stop, |done| Stop::new(StopReason::Done, done)),
            ),
            Step::Gather { from, parcels } => {
                job.gather(&wave()?, &here(from), &here(parcels)).map(|()| None)?
            }
            Step::Publish { from, last } => job.publish(&here(from), last)?,
        };
        let Some(Stop { reason, detail, hint, .. }) = ending else { return Ok(Exit::Done) };
        log(&format!("{reason}: {detail}\n{}", hint.unwrap_or_default()));
        Ok(reason.into())
    }
}

/// The runner obeys a line that starts with `::` or holds `##[`, and these lines hold a model's text.
fn log(text: &str) {
    for line in crate::sys::text::printable(text).trim_end().lines() {
        output::note(format!("omghc: {}", line.replace("##[", "## [")));
    }
}
