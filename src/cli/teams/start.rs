//! `omghc team N:role …` and `omghc team resume`.

use std::io::{self, IsTerminal};

use serde_json::json;

use super::flags::{Common, Named, Showing};
use super::words;
use crate::cli::ask_flags::{AskFlags, move_switch, move_value, refuse_both};
use crate::cli::flags::{RunFlags, StartFlags, ask_if_there_is_no_sandbox};
use crate::cli::follow::follow;
use crate::cli::render::{Format, Renderer};
use crate::cli::{self, Exit, output, stdin};
use crate::config::Context;
use crate::control::{self, Launch, TeamResumption};
use crate::sys::{Env, Result};
use crate::tasks::TaskList;
use crate::team::{self, Phase, Prepared, Terminal};
use crate::verify::Checks;

#[derive(Debug, clap::Args)]
#[group(id = "start")]
pub(super) struct Args {
    /// Do not read piped input
    #[arg(long)]
    no_stdin: bool,
    /// Write the planner's task list to a file for editing, and stop
    #[arg(long, conflicts_with_all = ["tasks", "detach"])]
    plan_only: bool,
    /// Start without asking about the planner's tasks
    #[arg(short, long)]
    yes: bool,
    /// Show the workers, tasks and checks, and run nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    showing: Showing,
    /// The workers, such as `3:executor` (the default) or `2:executor,1:writer`, and then the task
    #[arg(value_name = "N:ROLE TASK")]
    words: Vec<String>,
    #[command(flatten)]
    start: StartFlags,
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

struct Console;

impl Terminal for Console {
    fn ask_for_task(&self) -> Option<String> {
        output::read_line("What should the team do? ")
    }

    fn note(&self, message: String) {
        output::note(message);
    }
}

impl Args {
    pub(super) fn take_flags(&mut self, flags: &mut AskFlags) -> Result<()> {
        flags.move_session(&mut self.start.session, &mut self.start.here)?;
        flags.move_model(&mut self.start.run.terms.model)?;
        flags.move_files(&mut self.start.file);
        move_value("--role", &mut flags.role, &mut self.start.role)?;
        move_switch(&mut flags.eco, &mut self.start.run.eco);
        move_switch(&mut flags.no_stdin, &mut self.no_stdin);
        move_switch(&mut flags.detach, &mut self.showing.detach);
        move_switch(&mut flags.dry_run, &mut self.dry_run);
        move_switch(&mut flags.verbose, &mut self.showing.verbose);
        move_switch(&mut flags.json, &mut self.common.json);
        refuse_both(("--plan-only", self.plan_only), ("--bg", self.showing.detach))
    }

    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = &self.common.context(env)?;
        let format = Format { json: self.common.json, verbose: self.showing.verbose };
        // These fail at once, and the wait for piped input may be long.
        team::refuse_nesting(context)?;
        let (staffing, goal) = words::split(&self.words)?;
        let piped = self.read_stdin(context)?;
        let mut request = self.start.into_request(staffing, goal, piped)?;
        request.name = self.common.team;
        request.is_new = self.plan_only;
        if !self.dry_run {
            ask_if_there_is_no_sandbox(context, request.options.terms.model.sandbox)?;
        }
        let Some(mut prepared) = request.prepare(context, &Console)? else {
            output::note("every task is ticked or skipped, so there is nothing to do");
            return Ok(Exit::Done);
        };
        prepared.accepts_any_plan = self.yes;
        if !self.dry_run && !self.plan_only {
            return follow(&Launch::Team(prepared.into()), format, self.showing.detach);
        }
        prepared.warnings.iter().for_each(output::warning);
        if self.dry_run { show(&prepared, format.json) } else { plan(&prepared, format) }
    }

    fn read_stdin(&self, context: &Context) -> Result<String> {
        let is_wanted = if self.start.has_tasks() {
            self.start.has_tasks_on_stdin()
        } else {
            !self.no_stdin && !io::stdin().is_terminal()
        };
        if is_wanted { stdin::piped_text(context) } else { Ok(String::new()) }
    }
}

impl Resume {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = self.named.common.context(env)?;
        let format = Format { json: self.named.common.json, verbose: self.showing.verbose };
        match control::resume_team(&context, self.named.name(), &self.flags.into(), &mut output::note)? {
            TeamResumption::Ready(launch) => follow(&launch, format, self.showing.detach),
            TeamResumption::AlreadyDone(name) => {
                output::note(format!("team {name} is done"));
                if format.json {
                    output::json(
                        &json!({ "type": "team_done", "phase": Phase::Done, "team_name": name, "stop_reason": "done" }),
                    );
                }
                Ok(Exit::Done)
            }
        }
    }
}

fn plan(prepared: &Prepared, format: Format) -> Result<Exit> {
    cli::cancel_on_signal(&prepared.context);
    let renderer = Renderer::for_team(prepared, format);
    let written = prepared.write_plan(&|event| renderer.show(event))?;
    drop(renderer);
    match written {
        Ok(file) if format.json => output::json(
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
    let found = manifest.options.as_ref().map(|options| &options.contract.checks);
    let checks = found.map(|found| found.commands.clone()).unwrap_or_default();
    let roles: Vec<_> = manifest.workers.iter().map(|member| manifest.role_of(member)).collect();
    let tasks: Vec<_> =
        team.tasks()?.chain(manifest.incoming.iter().cloned().map(Ok)).collect::<Result<_>>()?;
    if json {
        output::json(
            &json!({ "roles": roles, "checks": checks, "check_sources": found.map(Checks::sources), "left_out": found.map(|found| &found.left_out), "goal": manifest.goal, "needs_plan": manifest.needs_plan, "tasks": tasks, "list": list.as_ref().map(TaskList::outline) }),
        );
        return Ok(Exit::Done);
    }
    output::line(format!("workers: {}", roles.join(", ")));
    if checks.is_empty() {
        output::line("checks: none");
    }
    found.into_iter().flat_map(Checks::describe).for_each(output::line);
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
