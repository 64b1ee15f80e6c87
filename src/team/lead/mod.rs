//! The leader: the one process that hands out a team's tasks and merges their results.

mod baseline;
mod batch;
mod board;
mod copies;
mod crew;
mod finish;
mod gate;
mod held;
mod judging;
mod land;
mod merge;
mod plan_review;
mod planner;
mod prestart;
mod queue;
mod reviews;
mod scheduler;
mod start;
mod task_review;
mod turn;
mod worker;

pub(super) use crew::Crew;
pub(crate) use plan_review::ReviewPlan;
pub(super) use plan_review::reviewed;
pub(super) use planner::plan;
use serde_json::json;

use super::store::{Manifest, Phase, TEAM_KEY, Team};
use crate::catalog::prompt;
use crate::config::Context;
use crate::delivery::{NewBranch, Proposal, commits};
use crate::project::trace;
use crate::run::{ActiveRun, Audience, Budget, Done, NewRun, Sink, Stop, StopReason, Summary};
use crate::sys::{Error, ErrorKind, Lock, Result, records, text};

/// The right to change a team's manifest, copies and branches.
pub(crate) struct Leadership {
    pub(super) team: Team,
    _lock: Lock,
}

impl Leadership {
    pub(crate) fn take(team: &Team, context: &Context) -> Result<Self> {
        context.project.runtime_dir("state")?;
        let lock = Lock::try_acquire(&team.leader_lock())?.ok_or_else(|| {
            let hint = format!(
                "watch it with `omghc hud --watch`, or stop it with `omghc team shutdown {}`",
                team.name
            );
            Error::new(ErrorKind::Busy, format!("team {} is running", team.name)).with_hint(hint)
        })?;
        Ok(Self { team: team.clone(), _lock: lock })
    }
}

/// A team with a run of its own.
pub(crate) struct Leader<'a> {
    run: ActiveRun<'a>,
    manifest: Manifest,
    leadership: Leadership,
}

impl Leadership {
    /// Stores the manifest and starts or resumes the team's run, which stops whatever a killed leader left running.
    pub(crate) fn open<'a>(
        self,
        context: &'a Context,
        mut manifest: Manifest,
        budget: Budget,
        sink: Sink<'a>,
    ) -> Result<Leader<'a>> {
        let run = match self.team.record(&context.project)? {
            Some(record) if record.mode == "team" => ActiveRun::resume(context, &record, budget, sink)?,
            Some(record) if !record.is_done() && !record.dismissed => {
                return Err(Error::usage(format!("team {} is a step of {}", self.team.name, record.id))
                    .with_hint(format!("`omghc continue {}` resumes it", record.id)));
            }
            _ => {
                let task = manifest.subject(&manifest.incoming);
                let (name, edits) = (Some(self.team.name.clone()), !manifest.worktree_per_worker);
                manifest.told = 0;
                if !self.team.is_taken()? {
                    records::forget_backups(&self.team.dir)?;
                }
                ActiveRun::start(
                    context,
                    NewRun { mode: "team".to_owned(), name, task, budget, edits, ..NewRun::default() },
                    sink,
                )?
            }
        };
        self.attach(&run, &mut manifest)?;
        Ok(Leader { run, manifest, leadership: self })
    }

    pub(super) fn attach(&self, run: &ActiveRun, manifest: &mut Manifest) -> Result<()> {
        run.save(TEAM_KEY, &self.team.name)?;
        manifest.run = Some(run.record().id);
        self.team.import(manifest)
    }

    /// Takes what the team has merged to its new branch and its pull request, if it is to have those.
    fn deliver(&self, run: &ActiveRun, ending: Result<Done, Stop>) -> Result<Done, Stop> {
        let Ok(Some(manifest)) = self.team.manifest() else { return ending };
        let (Some(name), Some(base), Some(options)) =
            (manifest.new_branch(), &manifest.base, &manifest.options)
        else {
            return ending;
        };
        let tip = commits::repository(run.context)?.find_commit(&commits::branch_ref(&self.team.branch()))?;
        let tip = tip.filter(|tip| *tip != base.commit);
        let pull_request = manifest.pull_request.as_ref();
        let issue = manifest.issue.as_ref();
        let title = issue.map_or(run.record().task, |issue| issue.title.clone());
        let title = title.lines().next().unwrap_or_default();
        let work =
            tip.as_ref().map(|commit| Proposal { commit, title, issue, checks: &options.contract.checks });
        NewBranch { run, name, pull_request }.deliver(work, ending)
    }

    /// Leads the team within `run`, and records the phase in which that left it.
    pub(super) fn direct(
        &self,
        run: &ActiveRun,
        manifest: Manifest,
        review: Option<ReviewPlan>,
    ) -> Result<Done, Stop> {
        let ending =
            Crew::new(run, &self.team, manifest).map_err(Stop::from).and_then(|crew| crew.lead(review));
        // Ctrl-C reaches git too, and its failure is not the reason.
        let ending = ending.map_err(|stop| {
            run.cancel.check().err().filter(|_| stop.reason == StopReason::Error).map_or(stop, Stop::from)
        });
        run.restore_swept_records()?;
        let (phase, reason) = match &ending {
            Ok(_) => (Phase::Done, StopReason::Done),
            Err(stop) if stop.reason == StopReason::Interrupted => (Phase::Shutdown, stop.reason),
            Err(stop) => (Phase::Failed, stop.reason),
        };
        if let Err(error) = self.team.enter(phase, &reason.to_string()) {
            run.notice(format!("the team's end was not recorded: {error}"));
        }
        ending
    }
}

impl<'a> Leader<'a> {
    /// Gives up the lead, for another process to take.
    pub(crate) fn into_run(self) -> ActiveRun<'a> {
        self.run
    }

    /// Runs the team to its end.
    pub(crate) fn lead(self, review: Option<ReviewPlan>) -> Summary {
        let Self { run, manifest, leadership } = self;
        let (context, record, name) = (run.context, run.record(), &leadership.team.name);
        let task = text::one_line(&record.task, 200);
        let session = manifest.session.clone();
        run.announce();
        trace::record(context, "run.start", json!({ "run": record.id, "team": name, "task": task }));
        let mut ending = run
            .begin_editing()
            .map_err(Stop::from)
            .and_then(|_| run.as_own_work(|| leadership.direct(&run, manifest, review)));
        run.end_editing(&mut ending);
        let (was_done, mut ending) = (ending.is_ok(), leadership.deliver(&run, ending));
        if was_done
            && let Err(stop) = &ending
            && let Err(error) = leadership.team.enter(Phase::Failed, &stop.reason.to_string())
        {
            ending = Err(error.into());
        }
        let note = &|task: &str, reason: StopReason, detail: &str| {
            prompt!("team/outcome", team = name, task = task, reason = reason, detail = detail)
        };
        run.conclude(ending, &Audience { title: &format!("team {name}"), session: session.as_deref(), note })
    }
}
