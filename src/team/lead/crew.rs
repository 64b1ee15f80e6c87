//! What a team's workers share.

use std::collections::HashSet;
use std::sync::atomic::AtomicU32;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::board::Seat;
use crate::catalog::Catalog;
use crate::delivery::Committer;
use crate::run::{ActiveRun, Stop, StopReason};
use crate::sys::{Cancel, CommitId, Error, Result, process};
use crate::team::git::Repo;
use crate::team::staffing::memory_warning;
use crate::team::store::{Manifest, Options, Phase, Task, Team};

pub(in crate::team) struct Crew<'a> {
    pub(super) run: &'a ActiveRun<'a>,
    pub(super) team: &'a Team,
    pub(super) options: Options,
    pub(super) catalog: Catalog,
    pub(super) seats: Vec<Seat>,
    /// `None` when the workers share the user's directory.
    pub(super) repo: Option<Repo>,
    /// Stops the model's turns, and lets merges and checks go on.
    pub(super) turns: Cancel,
    /// A prestarted process doubles a worker's memory, and its cap on credits would be out of date.
    pub(super) prestarts: bool,

    /// `None` when the workers share the user's directory.
    committer: Option<Committer>,
    /// How often the final tree has had just the failures from the start.
    pub(super) old_failures_seen: AtomicU32,

    manifest: Mutex<Manifest>,
    tip: Mutex<CommitId>,
}

pub(super) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The others would wait for ever for a thread that had panicked.
pub(super) fn unless_bug<T>(work: impl FnOnce() -> T) -> Result<T, Stop> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .map_err(|_| Stop::new(StopReason::Error, "a worker hit a bug in omghc"))
}

impl<'a> Crew<'a> {
    pub(in crate::team) fn new(run: &'a ActiveRun<'a>, team: &'a Team, manifest: Manifest) -> Result<Self> {
        let context = run.context;
        let catalog = Catalog::open(context);
        let (mut seats, mut warned) = (Vec::new(), HashSet::new());
        for member in &manifest.workers {
            crate::sys::text::check_name("worker name", &member.name)?;
            let warn = &mut |warning: String| {
                if warned.insert(warning.clone()) {
                    run.notice(warning);
                }
            };
            let takes_any = !catalog.role(manifest.role_of(member), warn)?.entry.read_only;
            seats.push(Seat {
                name: member.name.clone(),
                role: manifest.role_of(member).to_owned(),
                takes_any,
            });
        }
        if seats.iter().all(|seat| !seat.takes_any) {
            for seat in &mut seats {
                seat.takes_any = true;
            }
        }
        let tagged = process::tagged(&context.env, &run.record().owner());
        let options = manifest
            .options
            .clone()
            .ok_or_else(|| Error::corrupt(&team.dir.join("team.json"), "it has no options"))?;
        let repo = manifest.worktree_per_worker.then(|| Repo::open(context, &tagged, team)).transpose()?;
        let repo = repo.map(|repo| repo.with_cancel(&run.cancel));
        let committer = repo.as_ref().map(|_| Committer::new(context)).transpose()?;
        let committer = committer.map(|committer| committer.skipping_hooks_if(options.no_commit_hooks));
        Ok(Self {
            run,
            team,
            options,
            committer,
            old_failures_seen: AtomicU32::new(0),

            catalog,
            prestarts: memory_warning(seats.len() * 2).is_none(),
            seats,
            repo,
            turns: run.cancel.child(),

            manifest: Mutex::new(manifest),
            tip: Mutex::default(),
        })
    }

    pub(super) fn manifest(&self) -> MutexGuard<'_, Manifest> {
        locked(&self.manifest)
    }

    pub(super) fn update(&self, change: impl FnOnce(&mut Manifest)) -> Result<()> {
        let mut manifest = self.manifest();
        change(&mut manifest);
        self.team.import(&mut manifest)
    }

    /// The latest merged state.
    pub(super) fn tip(&self) -> CommitId {
        locked(&self.tip).clone()
    }

    pub(super) fn set_tip(&self, commit: &CommitId) {
        commit.clone_into(&mut locked(&self.tip));
    }

    pub(super) fn own_checks(&self, task: &Task) -> Vec<String> {
        self.manifest().task_checks.get(&task.id).cloned().unwrap_or_default()
    }

    pub(super) fn task_timeout(&self) -> Option<Duration> {
        Duration::try_from_secs_f64(self.options.task_timeout_seconds).ok().filter(|limit| !limit.is_zero())
    }

    pub(super) fn enter(&self, phase: Phase, reason: &str) -> Result<()> {
        self.team.enter(phase, reason)?;
        self.run.phase(phase.name())
    }

    /// Counts a worker's turn as a round of the shared budget.
    pub(super) fn count_turn(&self) -> Result<(), Stop> {
        let _one_at_a_time = self.manifest();
        let round = self.run.next_round()?;
        Ok(self.run.update(|record| record.spent.iterations = round)?)
    }

    pub(super) fn committer(&self) -> &Committer {
        self.committer.as_ref().expect("only a team with copies commits")
    }
}
