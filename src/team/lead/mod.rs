//! The leader: the one process that hands out a team's tasks and merges their results.

mod board;
mod crew;
mod finish;
mod merge;
mod planner;
mod shift;
mod start;
mod turn;
mod worker;

pub(super) use crew::Crew;
pub(super) use planner::plan;

use super::event::TeamSink;
use super::store::{Manifest, Phase, Team};
use crate::config::Context;
use crate::run::{Budget, Checkpoints, NewRun, Run, Sink, Stop, StopReason, Summary};
use crate::sys::{Error, ErrorKind, Lock, Result};

/// The right to change a team's manifest, worktrees and branches.
pub(crate) struct Leadership {
    pub(super) team: Team,
    _lock: Lock,
}

impl Team {
    pub(crate) fn take_lead(&self, context: &Context) -> Result<Leadership> {
        context.project.runtime_dir("state")?;
        let lock = Lock::try_acquire(&self.leader_lock())?.ok_or_else(|| {
            Error::new(ErrorKind::Busy, format!("team {} is running", self.name))
                .with_hint(format!("watch it with `omghc hud --watch`, or stop it with `omghc team shutdown {}`", self.name))
        })?;
        Ok(Leadership { team: self.clone(), _lock: lock })
    }
}

pub(crate) struct Leader<'a> {
    pub(crate) run: Run<'a>,
    manifest: Manifest,
    leadership: Leadership,
}

impl Leadership {
    /// Stores the manifest and starts or resumes the team's run, which stops whatever a killed leader left running.
    ///
    /// `locks_checkout`: a team that works in place keeps other runs out of the directory.
    pub(crate) fn open<'a>(self, context: &'a Context, mut manifest: Manifest, budget: Budget, locks_checkout: bool, sink: Sink<'a>) -> Result<Leader<'a>> {
        let run = if let Some(record) = self.team.record(&context.project)? {
            Run::resume(context, &record, budget, sink)?
        } else {
            let subjects = || manifest.incoming.iter().take(20).map(|task| &*task.subject).collect::<Vec<_>>().join("; ");
            let task = if manifest.needs_plan { manifest.goal.clone() } else { subjects() };
            let edits = locks_checkout && !manifest.worktree_per_worker;
            manifest.told = 0;
            Run::start(context, NewRun { mode: "team".to_owned(), name: Some(self.team.name.clone()), task, budget, edits }, sink)?
        };
        manifest.run = Some(run.record().id);
        self.team.import(&mut manifest)?;
        Ok(Leader { run, manifest, leadership: self })
    }
}

impl Leader<'_> {
    /// Runs the team to its end.
    pub(crate) fn lead(self, on_event: TeamSink) -> Summary {
        self.direct(on_event, |crew| crew.lead())
    }

    /// Runs `work`, and records how it ended.
    pub(super) fn direct(self, on_event: TeamSink, work: impl FnOnce(&Crew) -> Result<String, Stop>) -> Summary {
        let Self { run, manifest, leadership } = self;
        run.announce();
        let in_place = !manifest.worktree_per_worker;
        let ending = Crew::new(&run, &leadership.team, manifest, on_event).map_err(Stop::from).and_then(|crew| work(&crew));
        // Ctrl-C reaches git too, and its failure is not the reason.
        let ending = ending.map_err(|stop| run.cancel.check().err().filter(|_| stop.reason == StopReason::Error).map_or(stop, Stop::from));
        let (phase, reason) = match &ending {
            Ok(_) => (Phase::Done, StopReason::Done),
            Err(stop) if stop.reason == StopReason::Interrupted => (Phase::Shutdown, stop.reason),
            Err(stop) => (Phase::Failed, stop.reason),
        };
        let checkpoint = || Checkpoints::of(run.context, &run.record()).save_end().map(drop);
        let recorded = leadership.team.enter(phase, &reason.to_string()).and_then(|()| if in_place { checkpoint() } else { Ok(()) });
        if let Err(error) = recorded {
            run.notice(format!("the team's end was not recorded: {error}"));
        }
        run.finish(ending)
    }
}
