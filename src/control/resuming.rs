//! What `continue` offers, and how each kind of run goes on.

use std::path::Path;

use super::launch::Launch;
use super::message::check_message;
use super::{handing_over, listing};
use crate::config::Context;
use crate::project::modes::hints::Hint;
use crate::project::modes::{self, hints};
use crate::run::goal::{self, Goal};
use crate::run::{Origin, Record, RunKind, RunOptions};
use crate::sandbox;
use crate::sys::{Error, ErrorKind, Project, Result, fs, records};
use crate::team::{self, Team, TeamOptions, actions};
use crate::workflow::Sequel;

/// The one last worked on comes first in each list.
#[derive(Default)]
pub(crate) struct Unfinished {
    pub(crate) runs: Vec<Record>,
    pub(crate) hints: Vec<Hint>,
}

impl Unfinished {
    /// A mode is offered by its hint, and a task only by its name.
    pub(crate) fn of(context: &Context, mode: Option<&str>, warn: &mut dyn FnMut(String)) -> Result<Self> {
        let is_wanted = |other: &str| mode.is_none_or(|mode| mode == other);
        let mut runs = listing::recent(context, usize::MAX, warn)?;
        runs.retain(|run| {
            run.is_resumable()
                && is_wanted(&run.mode)
                && run.kind() != RunKind::Mode
                && (run.kind() != RunKind::Task || mode.is_some())
        });
        // A list stands for its tasks.
        let lists: Vec<_> = runs.iter().filter(|run| run.is_list()).map(|run| run.id.clone()).collect();
        runs.retain(|run| !lists.iter().any(|list| run.list_id() == Some(list)));
        let (mut hints, warnings) = hints::list(&context.project);
        warnings.into_iter().for_each(warn);
        hints.retain(|hint| is_wanted(&hint.mode));
        Ok(Self { runs, hints })
    }

    /// A list that is resumed takes up its tasks.
    pub(crate) fn leave_tasks_to_their_lists(&mut self) {
        let lists: Vec<_> = self.runs.iter().filter(|run| run.is_list()).map(|run| run.id.clone()).collect();
        self.runs.retain(|run| !lists.iter().any(|list| run.list_id() == Some(list)));
    }

    pub(crate) fn keep_latest(&mut self) {
        self.hints.truncate(1);
        self.runs.truncate(1);
        let hinted_at = self.hints.first().and_then(|hint| hint.captured_at.parse().ok());
        self.runs.retain(|run| Some(run.updated_at) >= hinted_at);
        self.hints.retain(|_| self.runs.is_empty());
    }

    /// Stops offering them. Their files and checkpoints stay.
    pub(crate) fn dismiss(&self, context: &Context) -> Result<()> {
        for run in self.runs.iter().filter(|run| !run.is_live() && !run.is_done() && !run.dismissed) {
            match &run.origin {
                Origin::Actions => fs::write(&run.folder.join("dismissed"), "")?,
                Origin::Goal(session) => drop(goal::set_aside(context, session, goal::Status::Dropped)?),
                Origin::Mode(_) => super::cancelling::stop(context, run)?,
                Origin::Project | Origin::Attempt | Origin::Task(_) => run.dismiss()?,
            }
        }
        self.hints.iter().try_for_each(|hint| hints::clear(&context.project, &hint.mode).map(drop))
    }

    pub(crate) fn launch(
        &self,
        context: &Context,
        terms: &RunOptions,
        sequel: &Sequel,
    ) -> Result<Option<Launch>> {
        match (self.runs.first(), self.hints.first()) {
            (Some(run), _) => launch(context, run, terms, sequel).map(Some),
            (None, Some(_)) if sequel.follow => {
                Err(Error::usage("work in a Copilot session has no pull request to follow"))
            }
            (None, hint) => hint.map(|hint| from_hint(context, hint, terms)).transpose(),
        }
    }
}

pub(super) fn launch(context: &Context, run: &Record, terms: &RunOptions, sequel: &Sequel) -> Result<Launch> {
    sequel.words.as_deref().map(check_message).transpose()?;
    if let Some(later) = later_run_on_branch(context, run)? {
        return launch(context, &later, terms, sequel);
    }
    if run.is_done() && run.origin != Origin::Project {
        return Err(Error::usage(format!("{} is already done", run.title())));
    }
    if run.is_done() || sequel.follow {
        run.refuse_list()?;
    }
    sequel.check(context, run)?;
    if run.is_done() {
        return reopen(context, run, terms, sequel);
    }
    if run.is_live() && sequel.words.is_some() {
        return Err(Error::new(ErrorKind::Busy, format!("{} is still running", run.title()))
            .with_hint(format!("`omghc tell {} \"…\"` sends it a message", run.id)));
    }
    let launch = resume(context, run, terms, sequel)?;
    // A workflow stores the words itself, once it holds the run.
    if let Some(words) = &sequel.words
        && !matches!(launch, Launch::Resumed(..))
    {
        run.tell(words)?;
    }
    Ok(launch)
}

/// The loop that has taken over a finished team's branch.
fn later_run_on_branch(context: &Context, run: &Record) -> Result<Option<Record>> {
    if run.kind() != RunKind::Team || !run.is_done() || run.delivered.branch.is_none() {
        return Ok(None);
    }
    let mut later = Record::list(&context.project)?.flatten().take_while(|other| other.id != run.id);
    Ok(later.find(|other| other.delivered.branch == run.delivered.branch && other.task == run.task))
}

fn reopen(context: &Context, run: &Record, terms: &RunOptions, sequel: &Sequel) -> Result<Launch> {
    let context = at(
        &sandbox::unattended(context, terms.model.sandbox.or(run.sandbox_choice(&context.env))),
        &run.dir,
    )?;
    if run.kind() == RunKind::Workflow && run.delivered.branch.is_some() {
        return Ok(Launch::Resumed(context, run.clone().into(), terms.clone(), sequel.clone()));
    }
    let prepared = sequel.prepare(&context, run, terms)?;
    Ok(Launch::Revision(context, prepared.into(), run.clone().into(), sequel.clone()))
}

fn resume(context: &Context, run: &Record, terms: &RunOptions, sequel: &Sequel) -> Result<Launch> {
    // A team decides for itself, since it may be on Actions.
    let context = &if run.mode == "team" {
        context.clone()
    } else {
        sandbox::unattended(context, terms.model.sandbox.or(run.sandbox_choice(&context.env)))
    };
    match &run.origin {
        Origin::Goal(_) | Origin::Mode(_) if run.is_live() => {
            Err(Error::new(ErrorKind::Busy, format!("{} is still active in its Copilot session", run.id))
                .with_hint("send a message there to go on"))
        }
        Origin::Goal(_) | Origin::Mode(_) if run.dismissed => {
            Err(Error::usage(format!("{} was dropped, or was continued as another run", run.id))
                .with_hint("start it again"))
        }
        Origin::Goal(session) => {
            let goal =
                Goal::read(&context.env, session)?.ok_or_else(|| Error::not_found("the goal is gone"))?;
            let context = at(context, &goal.dir)?;
            let (prepared, predecessor) = handing_over::of_goal(&context, &goal, run, terms)?;
            Ok(Launch::New(context, prepared.into(), Some(predecessor.into())))
        }
        Origin::Mode(session) => {
            from_hint(context, &Hint::new(&run.mode, session.as_deref().unwrap_or_default(), "", ""), terms)
        }
        Origin::Attempt => Err(Error::usage(format!("{} is one attempt of a run", run.id))
            .with_hint(format!("`omghc continue {}` resumes them all", run.parent_id()))),
        Origin::Task(id) => Ok(Launch::Task(at(context, &run.dir)?, *id, terms.clone())),
        _ if run.mode == "team" => {
            launch_team(context, actions::find(context, run.name.as_deref())?, &terms.clone().into())
        }
        _ => Ok(Launch::Resumed(at(context, &run.dir)?, run.clone().into(), terms.clone(), sequel.clone())),
    }
}

fn from_hint(context: &Context, hint: &Hint, terms: &RunOptions) -> Result<Launch> {
    let context = &sandbox::unattended(context, terms.model.sandbox);
    let mut known = modes::read(&context.project, &hint.mode)?.unwrap_or_default().0;
    known.extend(hint.state_snapshot.clone());
    let known = serde_json::Value::Object(known);
    if let Some(name) = known["state"]["team_name"].as_str().filter(|_| hint.mode == "team") {
        let launch = launch_team(context, actions::find(context, Some(name))?, &terms.clone().into())?;
        // The team keeps its own record from here on.
        hints::clear(&context.project, "team")?;
        return modes::write(&context.project, "team", serde_json::json!({ "active": false }), None)
            .map(|_| launch);
    }
    let (prepared, predecessor) =
        handing_over::of_mode(context, &hint.mode, &hint.session_id, &known, terms)?;
    Ok(Launch::New(context.clone(), prepared.into(), Some(predecessor.into())))
}

pub(crate) enum TeamResumption {
    Ready(Box<Launch>),
    /// With the team's name.
    AlreadyDone(String),
}

/// The named team, else the latest that is unfinished. It need not have had a run yet.
pub(crate) fn resume_team(
    context: &Context,
    name: Option<&str>,
    options: &TeamOptions,
    note: &mut dyn FnMut(String),
) -> Result<TeamResumption> {
    team::refuse_nesting(context)?;
    restore_records(context, note)?;
    let name = match name {
        Some(name) => Some(name.to_owned()),
        None => Team::unfinished(&context.project)?.map(|team| team.name),
    };
    let team = actions::find(context, name.as_deref())?;
    if team.is_taken()? && team.is_finished()? {
        return Ok(TeamResumption::AlreadyDone(team.name));
    }
    Ok(TeamResumption::Ready(launch_team(context, team, options)?.into()))
}

fn launch_team(context: &Context, team: Team, options: &TeamOptions) -> Result<Launch> {
    Ok(Launch::Team(team::Prepared::resume(context, team, options)?.into()))
}

/// For whatever needs a stopped run, after `git clean -x`.
pub(crate) fn restore_records(context: &Context, note: &mut dyn FnMut(String)) -> Result<()> {
    let state = context.project.state_dir();
    if !state.join(".gitignore").exists() && records::restore(&context.project, &state)? {
        note("the runs' records had been removed, and were restored from their backups".to_owned());
    }
    Ok(())
}

/// The project may have been moved or copied since.
fn at(context: &Context, dir: &Path) -> Result<Context> {
    let root = &context.project.root;
    let is_ours = dir.is_dir() && (dir.starts_with(root) || Project::find(dir).root == *root);
    context.at(if is_ours { dir } else { &context.project.checkout })
}
