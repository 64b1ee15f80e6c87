//! The commands that look at a team or steer it, from any terminal and with no model call.

use serde_json::json;

use super::flags::{Common, Named, Unused};
use crate::cli::render::team_tables;
use crate::cli::{Exit, output};
use crate::config::Context;
use crate::control::{self, Recipient, Told};
use crate::sys::{Env, Error, Result, text};
use crate::team::{Snapshot, Task, Team, actions};

#[derive(Debug, clap::Args)]
pub(super) struct List {
    #[command(flatten)]
    common: Common,
}

impl List {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = self.common.context(env)?;
        let teams = control::teams(&context, self.common.team.as_deref(), &mut output::warning)?;
        if self.common.json {
            let teams = teams.iter().map(|team| json!({ "team_name": team.team_name, "phase": team.phase, "status": team.status, "tasks": team.tasks }));
            output::json(&json!({ "ok": true, "teams": teams.collect::<Vec<_>>() }));
        } else if teams.is_empty() {
            output::note("This project has no team.");
        } else {
            output::table(teams.into_iter().map(|team| {
                [team.team_name, team.status, format!("{}/{} tasks", team.tasks.completed, team.tasks.total)]
            }));
        }
        Ok(Exit::Done)
    }
}

#[derive(Debug, clap::Args)]
pub(super) struct Status {
    #[command(flatten)]
    named: Named,
    #[command(flatten)]
    _unused: Unused,
}

impl Status {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let snapshot = self.named.open(env).and_then(|(context, team)| Snapshot::of(&team, &context.project));
        match (&snapshot, self.named.common.json) {
            (Ok(snapshot), true) => output::json(&json!({ "ok": true, "snapshot": snapshot })),
            (Ok(snapshot), false) => {
                team_tables::overview(snapshot);
                team_tables::results(snapshot);
            }
            (Err(error), true) => output::json(&json!({ "ok": false, "error": error.to_string() })),
            (Err(_), false) => {}
        }
        snapshot.map(|_| Exit::Done)
    }
}

#[derive(Debug, clap::Args)]
pub(super) struct Add {
    /// What to do. The team's name may come first
    #[arg(required = true, value_name = "TASK")]
    words: Vec<String>,
    /// Tasks that must be completed first
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    after: Vec<String>,
    /// The role that should do it
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
    #[command(flatten)]
    common: Common,
}

impl Add {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = self.common.context(env)?;
        let (team, words) = team_and_words(&context, &self.common, &self.words, 1)?;
        let text = words.join(" ");
        let (subject, description) = text.trim().split_once('\n').unwrap_or((text.trim(), ""));
        if subject.is_empty() {
            return Err(Error::usage("the task is empty"));
        }
        let (subject, description) = (subject.to_owned(), description.to_owned());
        let task = team.add(
            &context,
            Task { subject, description, depends_on: self.after, role: self.role, ..Task::default() },
        )?;
        done(
            &self.common,
            &team,
            json!({ "task": task }),
            &format!("added task {} to team {}", task.id, team.name),
        );
        remind(&team);
        Ok(Exit::Done)
    }
}

#[derive(Debug, clap::Args)]
pub(super) struct Tell {
    /// The message. The team's name may come first
    #[arg(required = true, value_name = "MESSAGE")]
    words: Vec<String>,
    /// Only this worker
    #[arg(long, value_name = "NAME")]
    worker: Option<String>,
    #[command(flatten)]
    common: Common,
}

impl Tell {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = self.common.context(env)?;
        let (team, words) = team_and_words(&context, &self.common, &self.words, 1)?;
        let recipient = Recipient::Workers { team: &team, worker: self.worker.as_deref() };
        let Told { workers, .. } =
            control::tell(&context, recipient, &words.join(" "), &mut output::warning)?;
        done(
            &self.common,
            &team,
            json!({ "workers": workers }),
            &format!("{} will get it with the next task", text::count(workers.len(), "worker")),
        );
        Ok(Exit::Done)
    }
}

#[derive(Debug, clap::Args)]
pub(super) struct Retry {
    /// The tasks' ids. The team's name may come first [default: every failed one]
    #[arg(value_name = "ID")]
    words: Vec<String>,
    #[command(flatten)]
    common: Common,
}

impl Retry {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = self.common.context(env)?;
        let (team, ids) = team_and_words(&context, &self.common, &self.words, 0)?;
        let ids = team.retry(ids)?;
        let line = if ids.is_empty() {
            "no task has failed".to_owned()
        } else {
            format!("pending again: task {}", ids.join(", "))
        };
        done(&self.common, &team, json!({ "task_ids": ids }), &line);
        if !ids.is_empty() {
            remind(&team);
        }
        Ok(Exit::Done)
    }
}

#[derive(Debug, clap::Args)]
pub(super) struct Shutdown {
    #[command(flatten)]
    named: Named,
    /// Then remove the team, as `clean --force` does
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    _unused: Unused,
}

impl Shutdown {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let (context, team) = self.named.open(env)?;
        let was_running = team.shutdown(&context)?;
        if self.force {
            return clean(&context, &team, &self.named.common, true);
        }
        let line =
            format!("team {} {}", team.name, if was_running { "is stopped" } else { "was not running" });
        done(&self.named.common, &team, json!({ "was_running": was_running }), &line);
        Ok(Exit::Done)
    }
}

#[derive(Debug, clap::Args)]
pub(super) struct Clean {
    #[command(flatten)]
    named: Named,
    /// Even with unmerged work, which is then kept under refs/omghc/kept/
    #[arg(long)]
    force: bool,
}

impl Clean {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        if self.force {
            Team::find(&self.named.common.context(env.clone())?.project, self.named.name())?
                .replace_damaged_manifest()?;
        }
        let (context, team) = self.named.open(env)?;
        actions::refuse_running(&context, &team)?;
        clean(&context, &team, &self.named.common, self.force)
    }
}

fn clean(context: &Context, team: &Team, common: &Common, force: bool) -> Result<Exit> {
    let kept = team.clean(context, force)?;
    let lines: String = kept.iter().flat_map(|place| ["\nkept: ", place]).collect();
    done(common, team, json!({ "kept": kept }), &format!("team {} is removed{lines}", team.name));
    Ok(Exit::Done)
}

/// Without `--team`, the first word is the team if there is one of that name and `needed` words are left.
fn team_and_words<'a>(
    context: &Context,
    common: &Common,
    words: &'a [String],
    needed: usize,
) -> Result<(Team, &'a [String])> {
    if let Some((first, rest)) =
        words.split_first().filter(|(_, rest)| common.team.is_none() && rest.len() >= needed)
        && Team::find(&context.project, Some(first)).is_ok()
    {
        return Ok((actions::find(context, Some(first))?, rest));
    }
    Ok((common.find(context)?, words))
}

fn done(common: &Common, team: &Team, mut fields: serde_json::Value, line: &str) {
    if common.json {
        (fields["ok"], fields["team_name"]) = (json!(true), json!(team.name));
        output::json(&fields);
    } else {
        output::line(line);
    }
}

fn remind(team: &Team) {
    if matches!(team.remote(), Ok(Some(_))) {
        output::note(format!(
            "`omghc team resume {}` sends it to Actions, once no workflow run is in progress.",
            team.name
        ));
    } else if !team.is_running() {
        output::note(format!("The team is not running: `omghc team resume {}` starts it.", team.name));
    }
}
