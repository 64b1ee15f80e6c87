//! `omghc team N:role …` and `omghc team resume`.

use std::io::{self, IsTerminal};

use serde_json::json;

use super::flags::{Common, Named, Showing};
use super::live::Live;
use crate::cli::{self, Exit, asking, output, runs};
use crate::config::Context;
use crate::control::Launch;
use crate::run::RunEvent;
use crate::sys::{Env, Result};
use crate::tasks::TaskList;
use crate::team::{self, Phase, Prepared, Request, RunFlags, Snapshot, Team, Terminal, actions};

#[derive(Debug, clap::Args)]
#[group(id = "start")]
pub(super) struct Args {
    /// Do not read piped input
    #[arg(long)]
    no_stdin: bool,
    /// Write the planner's task list to a file for editing, and stop
    #[arg(long, conflicts_with_all = ["tasks", "detach"])]
    plan_only: bool,
    /// Show the workers, tasks and checks, and run nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    request: Request,
}

#[derive(Debug, clap::Args)]
pub(super) struct Resume {
    #[command(flatten)]
    named: Named,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    flags: RunFlags,
}

struct Console<'a> {
    context: &'a Context,
    reads_stdin: bool,
}

impl Terminal for Console<'_> {
    fn piped(&self) -> Result<String> {
        if self.reads_stdin { asking::piped_text(self.context) } else { Ok(String::new()) }
    }

    fn ask_for_task(&self) -> Option<String> {
        output::read_line("What should the team do? ")
    }

    fn note(&self, message: String) {
        output::note(message);
    }
}

impl Args {
    pub(super) fn run(mut self, env: Env) -> Result<Exit> {
        let (context, json) = (&self.common.context(env)?, self.common.json);
        (self.request.name, self.request.is_new) = (self.common.team, self.plan_only);
        let reads_stdin = self
            .request
            .tasks
            .as_ref()
            .map_or(!self.no_stdin && !io::stdin().is_terminal(), |file| file.as_os_str() == "-");
        let Some(prepared) = self.request.prepare(context, &Console { context, reads_stdin })? else {
            output::note("every task is ticked or skipped, so there is nothing to do");
            return Ok(Exit::Done);
        };
        if !self.dry_run && !self.plan_only {
            return lead(prepared, json, self.showing.verbose, self.showing.detach);
        }
        prepared.warnings.iter().for_each(output::warning);
        if self.dry_run { show(&prepared, json) } else { plan(&prepared, json, self.showing.verbose) }
    }
}

impl Resume {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let (context, json) = (self.named.common.context(env)?, self.named.common.json);
        team::refuse_nesting(&context)?;
        runs::restore_swept(&context)?;
        let unfinished = if self.named.name().is_none() { Team::unfinished(&context.project)? } else { None };
        let team =
            actions::find(&context, self.named.name().or(unfinished.as_ref().map(|team| &*team.name)))?;
        if team.is_taken()? && team.is_finished()? {
            output::note(format!("team {} is done", team.name));
            if json {
                output::json(
                    &json!({ "type": "team_done", "phase": Phase::Done, "team_name": team.name, "stop_reason": "done" }),
                );
            }
            return Ok(Exit::Done);
        }
        lead(Prepared::resume(&context, team, &self.flags)?, json, self.showing.verbose, self.showing.detach)
    }
}

pub(in crate::cli) fn lead(prepared: Prepared, json: bool, verbose: bool, detach: bool) -> Result<Exit> {
    prepared.warnings.iter().for_each(output::warning);
    if prepared.manifest.actions.is_some() {
        return dispatch(&prepared, json, verbose);
    }
    let (live, team) = (Live::new(&prepared, json, verbose), prepared.team.clone());
    let (launch, sink) = (Launch::Team(prepared.into()), &|event: &RunEvent| live.show(event));
    if detach {
        let exit = runs::detach(&launch, sink, json)?;
        output::note(format!("team {0} is starting: `omghc hud --watch --team {0}` shows it", team.name));
        return Ok(exit);
    }
    cli::cancel_on_signal(launch.context());
    let summary = launch.drive(sink, None)?;
    let exit = summary.stop_reason.into();
    // A team whose files are gone still says why.
    live.close(&Snapshot::of(&team, &launch.context().project).unwrap_or_default(), summary);
    Ok(exit)
}

fn dispatch(prepared: &Prepared, json: bool, verbose: bool) -> Result<Exit> {
    cli::cancel_on_signal(&prepared.context);
    let (live, name) = (Live::new(prepared, json, verbose), &prepared.team.name);
    let sent = prepared.dispatch(&|event| match event {
        // A script reads the one line of the dispatch.
        RunEvent::Checks { .. } | RunEvent::Notice { .. } if json => {
            event.line(false).iter().for_each(output::note);
        }
        _ => live.show(event),
    })?;
    drop(live);
    match sent {
        Ok(message) if json => output::json(
            &json!({ "type": "team_dispatched", "phase": Phase::Exec, "team_name": name, "message": message }),
        ),
        Ok(message) => {
            output::line(message);
            output::note(format!("Follow it with `omghc team status {name}` or `gh run watch`."));
        }
        Err(summary) => {
            output::warning(format!("nothing was dispatched: {}", summary.detail));
            return Ok(summary.stop_reason.into());
        }
    }
    Ok(Exit::Done)
}

fn plan(prepared: &Prepared, json: bool, verbose: bool) -> Result<Exit> {
    cli::cancel_on_signal(&prepared.context);
    let live = Live::new(prepared, json, verbose);
    let written = prepared.write_plan(&|event| live.show(event))?;
    drop(live);
    match written {
        Ok(file) if json => output::json(
            &json!({ "type": "team_plan", "phase": Phase::Plan, "team_name": prepared.team.name, "path": file.to_string_lossy() }),
        ),
        Ok(file) => {
            output::line(file.display());
            output::note("Edit it, and then pass it to `omghc team N:role --tasks FILE`.");
        }
        Err(summary) => {
            output::warning(format!("no plan was written: {}", summary.detail));
            return Ok(summary.stop_reason.into());
        }
    }
    Ok(Exit::Done)
}

fn show(Prepared { team, manifest, list, .. }: &Prepared, json: bool) -> Result<Exit> {
    let checks =
        manifest.options.as_ref().map(|options| options.contract.checks.commands.clone()).unwrap_or_default();
    let roles: Vec<_> = manifest.workers.iter().map(|member| manifest.role_of(member)).collect();
    let tasks: Vec<_> =
        team.tasks()?.chain(manifest.incoming.iter().cloned().map(Ok)).collect::<Result<_>>()?;
    if json {
        output::json(
            &json!({ "roles": roles, "checks": checks, "goal": manifest.goal, "needs_plan": manifest.needs_plan, "tasks": tasks, "list": list.as_ref().map(TaskList::outline) }),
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
    if let Some(list) = list {
        output::line(format!("form: {}", list.form));
        output::table(list.rows());
        return Ok(Exit::Done);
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
