//! From what a person or a program asks for to a team that can start.

use std::path::{Path, PathBuf};

use super::actions;
use super::options::TeamOptions;
use super::prepared::Prepared;
use super::staffing::Staffing;
use super::store::{Manifest, Remote, Team};
use super::validate::{self, Work};
use crate::config::Context;
use crate::delivery::{Delivery, DeliveryOptions, Issue, Route};
use crate::session;
use crate::sys::{Error, Result, fs, text};
use crate::tasks::{ListFile, TaskList};

/// What the planner can be given, and each worker after it.
const MAX_GOAL_BYTES: usize = 100 << 10;

#[derive(Debug, Default)]
pub(crate) struct Request {
    pub(crate) name: Option<String>,
    /// `None` is three executors, or the workers of the unfinished team that it takes up.
    pub(crate) staffing: Option<Staffing>,
    pub(crate) goal: String,
    /// Text files that join the goal.
    pub(crate) files: Vec<PathBuf>,
    /// It joins the goal. When there is no goal, it may be a task list.
    pub(crate) piped: String,
    /// With these, no planner is needed.
    pub(crate) tasks: Option<TaskSource>,
    pub(crate) in_place: bool,
    pub(crate) engine: Engine,
    pub(crate) branch: Option<String>,
    pub(crate) pr: bool,
    pub(crate) issue: Option<String>,
    pub(crate) session: Option<String>,
    pub(crate) here: bool,
    /// It never takes up an unfinished team for want of a task.
    pub(crate) is_new: bool,
    pub(crate) options: TeamOptions,
}

#[derive(Debug)]
pub(crate) enum TaskSource {
    File(PathBuf),
    /// Errors name `origin` in place of a file.
    Text {
        origin: &'static str,
        text: String,
    },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Engine {
    /// On this machine.
    #[default]
    Local,
    /// As jobs of the workflow that `omghc team workflow` writes.
    Actions,
}

/// The person who starts a team.
pub(crate) trait Terminal {
    fn ask_for_task(&self) -> Option<String>;
    fn note(&self, message: String);
}

/// For a hook or a program.
pub(crate) struct NoTerminal;

impl Terminal for NoTerminal {
    fn ask_for_task(&self) -> Option<String> {
        None
    }

    fn note(&self, _: String) {}
}

impl Request {
    /// `None` when every task of its list is ticked.
    pub(crate) fn prepare(&self, context: &Context, terminal: &dyn Terminal) -> Result<Option<Prepared>> {
        validate::refuse_nesting(context)?;
        let issue = self.issue.as_deref().map(|named| Issue::fetch(context, named)).transpose()?;
        let task = match &issue {
            Some(issue) => text::paragraphs(&[&issue.task(&self.goal), &issue.as_data()]),
            None => self.goal.clone(),
        };
        let work = self.work(context, &task, terminal)?;
        let list = if let Some(Work::List(list)) = &work { Some(list.clone()) } else { None };
        let warnings = list.as_ref().map(TaskList::notices).unwrap_or_default();
        let Some((team, mut manifest)) =
            self.choose_team(context, work, &self.staffing.clone().unwrap_or_default(), terminal)?
        else {
            for warning in warnings {
                terminal.note(warning);
            }
            return Ok(None);
        };
        if let Some(staffing) = &self.staffing {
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

        let moves = self.engine == Engine::Actions && manifest.actions.is_none();
        if moves && (self.in_place || manifest.run.is_some()) {
            return Err(Error::usage(
                "a team that works in place or has started on this machine can't run on Actions",
            ));
        }
        manifest.issue = issue.or(manifest.issue);
        if moves && self.branch.is_some() {
            return Err(Error::usage("--branch is for a team on this machine"));
        }
        if (self.pr || self.branch.is_some()) && !moves {
            if manifest.run.is_some() || manifest.actions.is_some() {
                return Err(Error::usage("--branch and --pr are for a new team"));
            }
            let flags =
                DeliveryOptions { branch: self.branch.clone(), pr: self.pr, ..DeliveryOptions::default() };
            let delivery = Delivery::prepare(context, &flags, &manifest.title())?;
            manifest.branch = delivery.branch;
            manifest.pull_request = delivery.pull_request;
        }
        if moves {
            manifest.actions = Some(Remote::default());
        }
        let is_new = manifest.base.is_none();
        let mut prepared = Prepared::new(context, team, manifest, &self.options)?;
        let route = (moves && self.pr).then(|| Route::find(&prepared.context)).transpose()?;
        let start = match (&route, &prepared.manifest.pull_request) {
            (Some(route), _) => Some((route.start.clone(), route.notice.clone())),
            (None, Some(request)) => request.start.clone().map(|start| (start, request.start_notice.clone())),
            (None, None) => None,
        };
        // A pull request must not publish the user's own commits.
        if let (true, Some(base), Some((start, notice))) = (is_new, &mut prepared.manifest.base, start) {
            base.commit = start;
            prepared.warnings.extend(notice);
        }
        if moves {
            prepared.manifest.actions = Some(Remote::new(&prepared.context, &prepared.manifest, route)?);
        }
        prepared.warnings.splice(..0, warnings);
        prepared.list = list;
        Ok(Some(prepared))
    }

    fn choose_team(
        &self,
        context: &Context,
        work: Option<Work>,
        staffing: &Staffing,
        terminal: &dyn Terminal,
    ) -> Result<Option<(Team, Manifest)>> {
        let named = self.name.as_deref().map(|name| Team::named(&context.project, name)).transpose()?;
        let unfinished = match &named {
            _ if work.is_some() || self.is_new => None,
            Some(team) => team.is_taken()?.then(|| team.clone()),
            None => Team::unfinished(&context.project)?,
        };
        if let Some(team) = unfinished {
            terminal.note(format!("continuing the unfinished tasks of team {}", team.name));
            actions::sync(context, &team)?;
            return validate::stored_manifest(&team, context).map(|manifest| Some((team, manifest)));
        }
        let typed = || terminal.ask_for_task().filter(|typed| !typed.trim().is_empty()).map(Work::Goal);
        let work = work.or_else(typed).ok_or_else(|| {
            Error::usage("the team has nothing to do").with_hint(
                "give it a task, as in `omghc team 3:executor \"add a --quiet flag\"`, or `--tasks FILE`",
            )
        })?;
        if matches!(&work, Work::List(list) if list.open().count() == 0) {
            return Ok(None);
        }
        let team = named.map_or_else(|| Team::unnamed(&context.project, staffing.first_role()), Ok)?;
        validate::new_manifest(&team, context, work).map(|manifest| Some((team, manifest)))
    }

    /// `None` when neither words, files nor piped input say what to do.
    fn work(&self, context: &Context, words: &str, terminal: &dyn Terminal) -> Result<Option<Work>> {
        let mut goal = vec![words.to_owned()];
        for file in &self.files {
            goal.push(format!("{}:\n{}", file.display(), text::fenced(&read(context, file)?)));
        }
        let piped = text::normalize(&self.piped);
        let list = match &self.tasks {
            Some(TaskSource::File(file)) => Some(ListFile::open(&context.env.cwd().join(file))?.list),
            Some(TaskSource::Text { origin, text: list }) => {
                Some(TaskList::parse(&text::normalize(list), Path::new(origin))?)
            }
            None if words.trim().is_empty() && TaskList::is_list(&piped) => {
                Some(TaskList::parse(&piped, Path::new("stdin"))?)
            }
            None => None,
        };
        goal.push(list.as_ref().map_or(piped, |list| list.goal.clone()));
        goal.retain(|part| !part.trim().is_empty());
        let goal = goal.join("\n\n").trim().to_owned();
        if goal.len() > MAX_GOAL_BYTES {
            return Err(Error::usage(format!("the task's text is longer than {} KB", MAX_GOAL_BYTES >> 10))
                .with_hint("commit it as a file, and name that file in the task"));
        }
        let Some(list) = list else { return Ok((!goal.is_empty()).then_some(Work::Goal(goal))) };
        if list.ticked() > 0 {
            terminal.note(format!("skipping {}", text::count(list.ticked(), "ticked task")));
        }
        Ok(Some(Work::List(TaskList { goal, ..list })))
    }
}

fn read(context: &Context, file: &Path) -> Result<String> {
    match fs::read_text(&context.env.cwd().join(file)) {
        Ok(text) => text.ok_or_else(|| Error::usage(format!("there is no file {}", file.display()))),
        Err(error) => Err(error.hint().into_iter().fold(Error::usage(&error), Error::with_hint)),
    }
}
