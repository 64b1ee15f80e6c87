//! Teams on GitHub Actions: the workflow file, and what the jobs run.

use std::path::PathBuf;

use serde_json::json;

use super::flags::Common;
use crate::cli::{self, Exit, output};
use crate::run::{RunEvent, Stop, StopReason};
use crate::sys::{Env, Error, Result};
use crate::team;
use crate::team::actions::{self, RunnerJob};

#[derive(Debug, clap::Args)]
pub(super) struct Workflow {
    /// How many levels of dependent tasks one Actions run can do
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
            event.line(true).filter(|_| !matches!(event, RunEvent::End(_))).iter().for_each(|line| log(line));
        };

        cli::cancel_on_signal(context);
        let context = &RunnerJob::context(context);
        let job = RunnerJob::open(context, var("OMGHC_JOB_TEAM")?, &sink)?;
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
