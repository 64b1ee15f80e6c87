//! `omghc team N:role …` and `omghc team resume`.

use serde_json::json;

use super::flags::{Common, Named, RunFlags};
use super::live::Live;
use super::work::{self, Source};
use crate::cli::{self, Exit, output, workflows};
use crate::config::Context;
use crate::copilot::Copilot;
use crate::session;
use crate::sys::{Env, Error, Result, text};
use crate::team::{self, Manifest, Phase, Remote, Staffing, Team, Work};

const VERBS: [&str; 12] = [
    "list", "status", "logs", "diff", "add", "tell", "retry", "resume", "shutdown", "clean", "api",
    "workflow",
];

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    /// The workers, such as `3:executor` (the default) or `2:executor,1:writer`, and then the task
    #[arg(value_name = "N:ROLE TASK")]
    words: Vec<String>,
    #[command(flatten)]
    source: Source,
    /// Write the planner's task list to a file for editing, and stop
    #[arg(long, conflicts_with_all = ["tasks", "detach"])]
    plan_only: bool,
    /// Let the workers share this directory, with no copies and no commits
    #[arg(long, conflicts_with_all = ["no_merge", "worktree_per_worker"])]
    in_place: bool,
    /// Where the workers run
    #[arg(long, value_enum, default_value_t = Engine::Local)]
    engine: Engine,
    /// On Actions, end with a pull request
    #[arg(long)]
    pr: bool,
    /// Show the workers, tasks and checks, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// The role of three workers, in place of N:ROLE
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
    /// The named session that the planner starts from, and that hears how the team ended
    #[arg(short, long, value_name = "NAME")]
    session: Option<String>,
    /// Use this project's session for that
    #[arg(long, conflicts_with = "session")]
    here: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Engine {
    /// On this machine
    Local,
    /// As jobs of the workflow that `omghc team workflow` writes
    Actions,
}

#[derive(Debug, clap::Args)]
pub(super) struct Resume {
    #[command(flatten)]
    named: Named,
    #[command(flatten)]
    flags: RunFlags,
}

impl Args {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = &self.common.context(env)?;
        team::refuse_nesting(context)?;
        let (staffing, task) = self.split()?;
        let staffing = match (&self.role, staffing) {
            (Some(_), Some(_)) => {
                return Err(Error::usage("the workers' role is named twice: leave `--role` out"));
            }
            (Some(role), None) => Some(format!("3:{role}").parse()?),
            (None, staffing) => staffing,
        };
        let named =
            self.common.team.as_deref().map(|name| Team::named(&context.project, name)).transpose()?;
        let work = self.source.read(context, &task)?;
        let unfinished = match &named {
            _ if work.is_some() || self.plan_only => None,
            Some(team) => team.is_taken()?.then(|| team.clone()),
            None => Team::unfinished(&context.project)?,
        };
        let (team, mut manifest) = if let Some(team) = unfinished {
            output::note(format!("taking up the unfinished tasks of team {}", team.name));
            team.sync(context)?;
            let manifest = team.stored_manifest(context)?;
            (team, manifest)
        } else {
            let work = work.map_or_else(work::ask_at_terminal, Ok)?;
            if matches!(&work, Work::List(list) if list.tasks.is_empty()) {
                output::note("every task is ticked, so there is nothing to do");
                return Ok(Exit::Done);
            }
            let team = named
                .map_or_else(|| Team::unnamed(&context.project, &staffing.clone().unwrap_or_default()), Ok)?;
            let manifest = team.new_manifest(context, work)?;
            (team, manifest)
        };
        if let Some(staffing) = staffing {
            staffing.apply(&mut manifest);
        }
        if self.in_place && manifest.base.is_some() {
            return Err(Error::usage(format!(
                "team {} works in copies, so it can't go on in place",
                team.name
            )));
        }
        manifest.worktree_per_worker &= !self.in_place;
        manifest.session = Some(session::name(context, self.session.as_deref(), self.here)?);
        let context = &manifest.context(context);
        self.prepare(context, &team, &mut manifest)?;
        if self.dry_run {
            return show(&team, &manifest, self.common.json);
        }
        if self.plan_only {
            return self.plan(context, &team, &manifest);
        }
        lead(context, &team, manifest, &self.flags, self.common.json)
    }

    fn prepare(&self, context: &Context, team: &Team, manifest: &mut Manifest) -> Result<()> {
        let moves = self.engine == Engine::Actions && manifest.actions.is_none();
        if moves && (self.in_place || manifest.run.is_some()) {
            return Err(Error::usage(
                "a team that works in place or has started on this machine can't run on Actions",
            ));
        }
        if self.pr && !moves {
            return Err(Error::usage("--pr is for a new team with `--engine actions`"));
        }
        if moves {
            manifest.actions = Some(Remote::default());
        }
        prepare(context, team, manifest, &self.flags)?;
        if moves {
            manifest.actions = Some(Remote::new(context, manifest, self.pr)?);
        }
        Ok(())
    }

    fn split(&self) -> Result<(Option<Staffing>, String)> {
        match self.words.as_slice() {
            [first, task @ ..] if Staffing::is_meant(first) => Ok((Some(first.parse()?), task.join(" "))),
            // A misspelt command must not become a task that costs credits.
            [first, rest @ ..]
                if !first.contains(' ')
                    && (rest.is_empty()
                        || first.contains(':') && !first.ends_with(':')
                        || rest.len() == 1 && text::nearest(first, VERBS).is_some()) =>
            {
                let hint = text::nearest(first, VERBS).map_or(
                    "name the workers first, as in `omghc team 3:executor TASK`".to_owned(),
                    |verb| format!("did you mean `omghc team {verb}`?"),
                );
                Err(Error::usage(format!("{first:?} is neither a team command nor N:role")).with_hint(hint))
            }
            task => Ok((None, task.join(" "))),
        }
    }

    fn plan(&self, context: &Context, team: &Team, manifest: &Manifest) -> Result<Exit> {
        if !manifest.needs_plan {
            return Err(Error::usage("the input is a task list already, so there is nothing to plan"));
        }
        cli::cancel_on_signal(context);
        let live = Live::new(team, manifest, self.common.json, self.flags.verbose);
        let (summary, list) =
            team::plan_alone(context, manifest, self.flags.budget.budget(), &|event| live.run_event(event))?;
        drop(live);
        let Some(list) = list else {
            output::warning(format!("no plan was written: {}", summary.detail));
            return Ok(summary.stop_reason.into());
        };
        let file = team::write_plan(&context.project, &list, &summary.run)?;
        if self.common.json {
            output::json(
                &json!({ "type": "team_plan", "phase": Phase::Plan, "team_name": team.name, "path": file.to_string_lossy() }),
            );
        } else {
            output::line(file.display());
            output::note("Edit it, and then pass it to `omghc team N:role --tasks FILE`.");
        }
        Ok(Exit::Done)
    }
}

impl Resume {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = self.named.common.context(env)?;
        team::refuse_nesting(&context)?;
        let unfinished = if self.named.name().is_none() { Team::unfinished(&context.project)? } else { None };
        let team =
            Team::find_anywhere(&context, self.named.name().or(unfinished.as_ref().map(|team| &*team.name)))?;
        let mut manifest = team.stored_manifest(&context)?;
        let context = &manifest.context(&context);
        if team.is_finished()? {
            output::note(format!("team {} is done", team.name));
            if self.named.common.json {
                output::json(
                    &json!({ "type": "team_done", "phase": Phase::Done, "team_name": team.name, "stop_reason": "done" }),
                );
            }
            return Ok(Exit::Done);
        }
        prepare(context, &team, &mut manifest, &self.flags)?;
        lead(context, &team, manifest, &self.flags, self.named.common.json)
    }
}

fn prepare(context: &Context, team: &Team, manifest: &mut Manifest, flags: &RunFlags) -> Result<()> {
    manifest.worktree_per_worker |= flags.worktree_per_worker && manifest.run.is_none();
    flags.apply(context, manifest)?;
    team.prepare(context, manifest)?.iter().for_each(output::warning);
    Ok(())
}

fn lead(context: &Context, team: &Team, manifest: Manifest, flags: &RunFlags, json: bool) -> Result<Exit> {
    if manifest.actions.is_some() {
        return super::actions::dispatch(context, team, manifest, flags, json);
    }
    Copilot::find(context)?;
    let leadership = team.take_lead(context)?;
    if manifest.options.as_ref().is_some_and(|options| options.contract.allows_test_changes()) {
        team.accept_reviewed()?;
    }
    let live = Live::new(team, &manifest, json, flags.verbose);
    let sink = |event: &_| live.run_event(event);
    let leader = leadership.open(context, manifest, flags.budget.budget(), &sink)?;
    if flags.detach {
        output::note(format!("team {0} is starting: `omghc hud --watch --team {0}` shows it", team.name));
        return workflows::detach(leader.into_run(), json);
    }
    cli::cancel_on_signal(context);
    let summary = leader.lead(&|event| live.team_event(event));
    live.close(&team.snapshot(&context.project)?, &summary);
    Ok(summary.stop_reason.into())
}

fn show(team: &Team, manifest: &Manifest, json: bool) -> Result<Exit> {
    let checks =
        manifest.options.as_ref().map(|options| options.contract.checks.commands.clone()).unwrap_or_default();
    let roles: Vec<_> = manifest.workers.iter().map(|member| manifest.role_of(member)).collect();
    let tasks: Vec<_> =
        team.tasks()?.chain(manifest.incoming.iter().cloned().map(Ok)).collect::<Result<_>>()?;
    if json {
        output::json(
            &json!({ "roles": roles, "checks": checks, "goal": manifest.goal, "needs_plan": manifest.needs_plan, "tasks": tasks }),
        );
        return Ok(Exit::Done);
    }
    output::line(format!("workers: {}", roles.join(", ")));
    output::line(format!(
        "checks: {}",
        if checks.is_empty() { "none".to_owned() } else { checks.join("; ") }
    ));
    if manifest.needs_plan {
        output::line(format!("to be planned: {}", manifest.goal));
    }
    output::table(tasks.into_iter().map(|task| {
        let after = if task.depends_on.is_empty() {
            String::new()
        } else {
            format!("after {}", task.depends_on.join(", "))
        };
        [task.id, task.subject, task.role.unwrap_or_default(), after]
    }));
    Ok(Exit::Done)
}
