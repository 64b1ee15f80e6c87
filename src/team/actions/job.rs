//! The jobs that run an agent. Each restores the team in its own clone and leads it as a local leader would.

use std::collections::HashSet;
use std::path::Path;

use super::refs::{RESULTS, Refs, STATE};
use super::state::{SharedState, TaskResult, result_name};
use crate::catalog::Catalog;
use crate::config::Context;
use crate::delivery::Committer;
use crate::delivery::commits::branch_ref;
use crate::run::{ActiveRun, Budget, Done, NewRun, Sink, Spent, Stop, StopReason};
use crate::sys::{CommitId, Error, Result, fs};
use crate::team::lead::{Crew, Leadership};
use crate::team::store::{Manifest, Phase, Status, Team};

pub(crate) struct RunnerJob<'a> {
    pub(super) context: &'a Context,
    pub(super) team: Team,
    pub(super) refs: Refs,
    pub(super) state: SharedState,
    pub(super) sink: Sink<'a>,
}

impl<'a> RunnerJob<'a> {
    /// The team's budget was settled at its dispatch, so the runner's default must not limit a job.
    pub(crate) fn context(runners: &Context) -> Context {
        let mut context = runners.clone();
        context.settings.run.max_credits = None;
        context
    }

    pub(crate) fn open(context: &'a Context, name: &str, sink: Sink<'a>) -> Result<Self> {
        let team = Team::named(&context.project, name)?;
        let refs = Refs::new(context, &team, "origin");
        let state = SharedState::fetch(&refs)?.ok_or_else(|| {
            Error::not_found(format!("the remote has no team {name}"))
                .with_hint("start one with `omghc team N:role TASK --engine actions`")
        })?;
        Ok(Self { context, team, refs, state, sink })
    }

    pub(super) fn notice(&self, message: String) {
        (self.sink)(&crate::run::RunEvent::Notice { message });
    }

    /// Does one of the tasks of `wave`, and leaves its result in `parcels`. Returns how the task ended.
    pub(crate) fn work(mut self, id: &str, wave: &[String], parcels: &Path) -> Result<Result<String, Stop>> {
        let budget = share(
            self.state.remote.budget,
            &self.state.remote.spent,
            wave.iter().position(|other| other == id).unwrap_or(0),
            wave.len(),
        );
        self.state.adopt(&self.refs, self.refs.list(RESULTS)?)?;
        let task = self
            .state
            .tasks
            .iter_mut()
            .find(|task| task.id == id)
            .ok_or_else(|| Error::not_found(format!("the team has no task {id}")))?;
        if self.state.remote.adopted.contains(&result_name(task))
            || matches!(task.status, Status::Completed | Status::Cancelled)
        {
            return Ok(Ok(format!("task {id} has its result already, so it is not repeated")));
        }
        // An earlier run of this job may have died, for which the task was marked as failed.
        task.release();
        let (ending, spent) =
            self.lead(budget, |crew| crew.work_off(Some(&HashSet::from([id.to_owned()]))))?;
        let mut task = self.team.existing_task(id)?;
        let stop = ending.err().filter(|_| !task.status.is_terminal());
        let verdict = match (task.status, &stop) {
            (Status::Completed, _) => Ok(format!("task {id} is built")),
            (_, Some(stop)) => Err(stop.clone()),
            _ => Err(Stop::new(
                StopReason::TasksFailed,
                format!("task {id} failed: {}", task.failure.as_deref().unwrap_or("it was not ready")),
            )),
        };
        // An unfinished task's result leaves the final one's name free.
        let name = result_name(&task)
            + &if task.status.is_terminal() { String::new() } else { format!(".{}", uuid::Uuid::new_v4()) };
        let work = if task.status == Status::Completed { None } else { self.branch_of(id)? };
        let work = self.fit_to_push(work)?;
        task.built_commit = self.fit_to_push(task.built_commit)?;
        let result = TaskResult { task, work, spent, stop };
        let parents = [&result.work, &result.task.built_commit, &result.task.merged_commit];
        self.pack(parcels, &name, &self.refs.commit(&result, parents.into_iter().flatten())?)?;
        Ok(verdict)
    }

    /// Merges the results in `from`, and checks the whole if no task is left. Leaves the new state in `parcels`.
    pub(crate) fn gather(mut self, wave: &[String], from: &Path, parcels: &Path) -> Result<()> {
        // What the remote has comes first, because it has won.
        let results =
            [self.refs.list(RESULTS)?, self.refs.unpack(from, &|warning| self.notice(warning))?].concat();
        let known = self.state.remote.adopted.len();
        let stopped = self.state.adopt(&self.refs, results)?;
        if self.state.remote.verified && self.state.remote.adopted.len() == known {
            self.notice("the team has ended, and there is nothing new to merge".to_owned());
            return Ok(());
        }
        for task in self
            .state
            .tasks
            .iter_mut()
            .filter(|task| wave.contains(&task.id) && task.status == Status::Pending)
        {
            let name = result_name(task);
            if !self
                .state
                .remote
                .adopted
                .iter()
                .any(|adopted| *adopted == name || adopted.starts_with(&format!("{name}.")))
            {
                (task.status, task.failure) =
                    (Status::Failed, Some("its job ended without a result".to_owned()));
            }
        }
        let built = self
            .state
            .tasks
            .iter()
            .filter(|task| task.status == Status::Pending && task.built_commit.is_some());
        let built: HashSet<_> = built.map(|task| task.id.clone()).collect();
        // Somebody may have pushed to the branch that an earlier run delivered.
        let delivered = self.refs.fetch_branch(&self.team.branch())?;
        let mut verified = false;
        let (ending, spent) =
            self.lead(share(self.state.remote.budget, &self.state.remote.spent, 0, 1), |crew| {
                if let Some(Err(files)) = delivered.as_ref().map(|commit| crew.take_in(commit)).transpose()? {
                    let detail = format!("the newer commits on {} conflict in {files}", self.team.branch());
                    return Err(Stop::new(StopReason::NotMerged, detail)
                        .with_hint("move them to another branch, and resume"));
                }
                crew.work_off(Some(&built))?;
                stopped.map_or(Ok(()), Err)?;
                let mut now = self.state.clone();
                now.load(&self.team)?;
                if !now.next_wave().is_empty() {
                    return Ok(None);
                }
                let passed = crew.verify(false)?;
                verified = true;
                crew.summarize(&passed, &format!("the work is on the remote's branch {}", self.team.branch()))
                    .map(Some)
            })?;
        let ending = ending
            .map_or_else(Some, |achieved| achieved.map(|done| Stop::new(StopReason::Done, done.summary())));
        self.record(ending, verified, spent)?;
        self.pack(parcels, STATE, &self.state.to_commit(&self.refs)?)
    }

    fn record(&mut self, ending: Option<Stop>, verified: bool, spent: Spent) -> Result<()> {
        match &ending {
            Some(stop) => self.team.enter(
                if stop.reason == StopReason::Done { Phase::Done } else { Phase::Failed },
                &stop.reason.to_string(),
            )?,
            None => self.team.enter(Phase::Exec, "a wave is merged")?,
        }
        self.state.load(&self.team)?;
        let Manifest { started_green, first_failure, first_failing_tests, evidence, .. } =
            self.team.manifest()?.unwrap_or_default();
        self.state.manifest.started_green = started_green;
        self.state.manifest.first_failure = first_failure;
        self.state.manifest.first_failing_tests = first_failing_tests;
        self.state.manifest.evidence = evidence;
        self.state.remote.tip =
            CommitId::new(self.refs.git.run(&["rev-parse", &branch_ref(&self.team.branch())])?);
        self.state.remote.work.clear();
        for at in 0..self.state.tasks.len() {
            let task = self.state.tasks[at].clone();
            self.state.tasks[at].built_commit = self.fit_to_push(task.built_commit)?;
            if task.status != Status::Completed {
                let work = self.fit_to_push(self.branch_of(&task.id)?)?;
                self.state.remote.work.extend(work.map(|work| (task.id, work)));
            }
        }
        let remote = &mut self.state.remote;
        (remote.ending, remote.verified) = (ending, verified);
        remote.spent.usage += spent.usage;
        remote.spent.iterations += spent.iterations;
        remote.spent.seconds += spent.seconds;
        Ok(())
    }

    fn lead<T>(
        &self,
        budget: Budget,
        work: impl FnOnce(&Crew) -> Result<T, Stop>,
    ) -> Result<(Result<T, Stop>, Spent)> {
        let leadership = Leadership::take(&self.team, self.context)?;
        let mut manifest = self.restore()?;
        let new = NewRun {
            mode: "team".to_owned(),
            name: Some(self.team.name.clone()),
            budget,
            ..NewRun::default()
        };
        let run = ActiveRun::start(self.context, new, self.sink)?;
        leadership.attach(&run, &mut manifest)?;
        let ending = Crew::new(&run, &self.team, manifest).map_err(Stop::from).and_then(|crew| {
            let ending = crew.start(None).and_then(|()| work(&crew));
            crew.retire_copies().map_err(Stop::from).and(ending)
        });
        let summary =
            run.finish(ending.as_ref().map(|_| Done::without_code("the job has ended")).map_err(Stop::clone));
        Ok((ending, summary.spent))
    }

    /// The team's files and branches as the state has them, with one worker.
    fn restore(&self) -> Result<Manifest> {
        let mut manifest = self.state.manifest.clone();
        let catalog = Catalog::open(self.context);
        let can_write = |role: &str| catalog.role(role, &mut drop).is_ok_and(|role| !role.entry.read_only);
        let member = manifest
            .workers
            .iter()
            .find(|member| can_write(manifest.role_of(member)))
            .or(manifest.workers.first());
        manifest.workers = member.cloned().into_iter().collect();
        // No branch but the team's is moved here, nor merged into it.
        manifest.options.iter_mut().for_each(|options| options.no_merge = true);
        manifest.on_runner = true;
        fs::remove_dir(&self.team.dir)?;
        let mut state = self.state.clone();
        state
            .tasks
            .iter_mut()
            .filter(|task| task.status == Status::Pending)
            .for_each(|task| task.owner.clear());
        state.store(&self.team, &manifest)?;
        let tasks = state.remote.work.iter().map(|(id, commit)| (self.team.task_branch(id), commit));
        let branches = tasks.chain([(self.team.branch(), &state.remote.tip)]);
        let updates: String = branches
            .flat_map(|(branch, commit)| ["update ".to_owned(), branch_ref(&branch), format!(" {commit}\n")])
            .collect();
        self.refs.git.run_with_input(&["update-ref", "--stdin"], updates.as_bytes())?;
        Ok(manifest)
    }

    /// A worker's own commits and their messages have been through no filter.
    fn fit_to_push(&self, work: Option<CommitId>) -> Result<Option<CommitId>> {
        let Some(work) = work else { return Ok(None) };
        let squashed = Committer::new(self.context)?.squash(&self.state.remote.tip, &work)?;
        if squashed.is_none() {
            self.notice("the unfinished work holds a secret, so it is not saved".to_owned());
        }
        Ok(squashed)
    }

    fn branch_of(&self, id: &str) -> Result<Option<CommitId>> {
        self.refs.git.find_commit(&branch_ref(&self.team.task_branch(id)))
    }

    fn pack(&self, parcels: &Path, name: &str, commit: &str) -> Result<()> {
        self.refs.pack(parcels, name, commit, self.state.commit.as_deref().unwrap_or_default())
    }
}

/// What one of `jobs` that run side by side may spend of what is left.
fn share(budget: Budget, spent: &Spent, index: usize, jobs: usize) -> Budget {
    let [index, jobs] = [index, jobs.max(1)].map(|number| u32::try_from(number).unwrap_or(u32::MAX));
    let rounds = |left: u32| left / jobs + u32::from(index < left % jobs);
    Budget {
        max_iterations: budget.max_iterations.map(|limit| rounds(limit.saturating_sub(spent.iterations))),
        timeout_seconds: budget.time_left(spent).map(|left| left.as_secs_f64()),
        max_credits: budget.credits_left(spent).map(|left| left.max(0.0) / f64::from(jobs)),
    }
}
