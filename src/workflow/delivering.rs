//! Hands the leading attempt's work to `delivery`: for a new branch, the user's branch, or only their files.

use super::flow::Flow;
use super::proof::BASELINE;
use crate::delivery::{
    Base, Candidate, Checked, Committer, LandingLog, LandingState, MOST_LANDING_TRIES, NewBranch, Proposal,
    RunLandings, commits, last_check_store,
};
use crate::run::{Checkpoints, Done, Record, Stop, StopReason};
use crate::sys::{CommitId, Result, text};
use crate::verify::{Baseline, Contract};
use crate::workspace::{Delta, Mover, Snapshots, TrueCopy, dependencies};

/// The winner's changes are in the user's files.
pub(crate) const FILES_WRITTEN: &str = "arrived";
/// The attempt's last commit that the user's branch has, in whatever form.
const LANDED_UP_TO: &str = "landed_up_to";

/// Accepted work, and where it was done.
pub(super) struct AcceptedWork<'a> {
    pub(super) flow: &'a Flow<'a>,
    pub(super) base: &'a Base,
    /// The run that did it: an attempt, or this one.
    pub(super) author: &'a Record,
    pub(super) copy: Option<&'a TrueCopy>,
}

impl AcceptedWork<'_> {
    /// With the accepted tree as its baseline, whose results the judge then knows.
    fn contract(&self) -> Result<Contract> {
        let mut contract = self.flow.job.contract.clone();
        let git = commits::repository(self.flow.run.context)?;
        let baseline = self.author.load::<Option<Baseline>>(BASELINE)?.flatten();
        contract.baseline = Some(baseline.unwrap_or(Baseline::at(git.tree_of(&self.base.commit)?)));
        contract.copy_results(&self.author.folder, &last_check_store(&self.flow.run.record()))?;
        Ok(contract)
    }

    fn candidate<'c>(&'c self, contract: &'c Contract, tip: &CommitId) -> Result<Candidate<'c>> {
        let run = self.flow.run;
        let record = run.record();
        Checkpoints::of(run.context, &record).keep_commit("candidate", tip)?;
        let installs =
            !dependencies::changed(&commits::repository(run.context)?, &self.base.commit, tip)?.is_empty();
        let kept_in =
            self.copy.map(|copy| format!(", and its copy is {}", copy.dir.display())).unwrap_or_default();
        Ok(Candidate {
            run,
            base: self.base,
            tip: tip.to_owned(),
            kept_as: text::head(tip, 12).to_owned(),
            contract,
            store: last_check_store(&record),
            installed_in: self.copy.filter(|_| installs),
            fix_hint: format!("it may need what no commit holds: see `omghc diff {}`{kept_in}", record.id),
        })
    }

    /// The last check, for work that goes to a new branch.
    pub(super) fn check(&self, tip: &CommitId) -> Result<Checked, Stop> {
        self.candidate(&self.contract()?, tip)?.check()
    }

    /// Puts the commits up to `tip` on the user's branch, after whatever they have committed meanwhile.
    pub(super) fn land(&self, tip: &CommitId) -> Result<Checked, Stop> {
        let run = self.flow.run;
        let log = RunLandings::new(run, self.base);
        let branch = log.lock_branch()?;
        let first = self.landed_up_to()?;
        let contract = self.contract()?;
        let committer = Committer::new(run.context)?;
        let git = commits::repository(run.context)?;
        for _ in 0..MOST_LANDING_TRIES {
            let users = branch.commit()?.unwrap_or_else(|| first.clone());
            let rebased = if commits::contains(&git, &users, tip)? {
                Ok(users)
            } else {
                committer.rebase(&first, tip, &users, &run.cancel)?
            };
            let rebased = match rebased {
                Ok(rebased) => rebased,
                Err(files) => {
                    let reason = format!("your newer commits conflict in {}", text::listed(&files, 8));
                    let command =
                        format!("git cherry-pick {}..{}", text::head(&first, 12), text::head(tip, 12));
                    return Err(self.candidate(&contract, tip)?.not_merged_until(&reason, &command));
                }
            };
            if let Some(checked) = self.candidate(&contract, &rebased)?.land(&branch, &log)? {
                run.update(|record| {
                    record.delivered.commit = Some(rebased);
                    record.state.insert(LANDED_UP_TO.to_owned(), serde_json::json!(tip));
                })?;
                self.update_progress_file()?;
                return Ok(checked);
            }
            run.notice("your branch has moved meanwhile, so the work is merged and checked again");
        }
        Err(self
            .candidate(&contract, tip)?
            .not_merged(&format!("it moved during each of {MOST_LANDING_TRIES} tries")))
    }

    pub(super) fn landed_up_to(&self) -> Result<CommitId> {
        let run = self.flow.run;
        let landings = RunLandings::new(run, self.base).landings()?;
        let is_undone = landings.last().is_some_and(|last| last.state == LandingState::Undone);
        match run.load(LANDED_UP_TO)? {
            Some(commit) if !is_undone => Ok(commit),
            _ => Ok(self.base.commit.clone()),
        }
    }

    /// For a race without commits: the user's files change as they would have in a loop.
    pub(super) fn write_files(&self) -> Result<Checked, Stop> {
        let run = self.flow.run;
        if run.load::<()>(FILES_WRITTEN)?.is_none() {
            self.flow.timeline.keep_progress(0)?;
            // The work may change `.gitignore`, and the last check takes snapshots.
            let store = last_check_store(&run.record());
            Snapshots::new(&run.context.env, &run.context.project.checkout, &store).exclude_ignored_once()?;
        }
        run.step(FILES_WRITTEN, || run.as_own_work(|| self.merge_into_files()))?;

        let contract = self.contract()?;
        run.save(BASELINE, &contract.baseline)?;
        let candidate = self.candidate(&contract, &self.base.commit)?;
        candidate.check_in_checkout(&run.context.project.checkout)?.map_err(|fault| {
            let detail =
                format!("the winner's work passed in its copy and is now in your checkout, where {fault}");
            Stop::new(StopReason::ChecksFailed, detail).with_hint(
                "it may clash with your edits or need something installed: fix that, or `omghc undo`",
            )
        })
    }

    fn merge_into_files(&self) -> Result<(), Stop> {
        let (context, checkpoints) = (self.flow.run.context, &self.flow.timeline.checkpoints);
        let users = commits::repository(context)?;
        let mover = Mover::take(&context.project, &users, &context.cancel)?;
        let winners = Checkpoints::of(context, self.author);
        let from = winners.round(0)?;
        let now = checkpoints.snapshots.take()?;
        let mut merged = Delta::between(&users, &from, &winners.end()?)?.graft(&users, &from, &now)?;

        // The checks write those again.
        let outputs = self.author.load::<Baseline>(BASELINE).ok().flatten().unwrap_or_default().outputs;
        merged.conflicts.retain(|path| !outputs.contains(path));
        merged.conflicts.extend(checkpoints.ignored_in_the_way(&merged.tree, &now)?);
        if !merged.conflicts.is_empty() {
            let (id, files) = (&self.author.id, text::listed(&merged.conflicts, 8));
            let detail = format!(
                "{id} has won, but would overwrite what you changed meanwhile in {files}. Your files are as you left them"
            );
            return Err(Stop::new(StopReason::NotMerged, detail)
                .with_hint(format!("see `omghc diff {id}`, and set those edits of yours aside")));
        }
        mover.write_files(&users, &merged.tree, &checkpoints.snapshots.changed(&now, &merged.tree)?)?;
        Ok(self.update_progress_file()?)
    }

    fn update_progress_file(&self) -> Result<()> {
        self.flow.progress_file.update_from(self.flow.job, self.author)
    }
}

/// `tip` is the leading attempt's last commit, finished or not.
pub(super) fn to_new_branch(
    flow: &Flow,
    name: &str,
    base: &Base,
    tip: Option<&CommitId>,
    ending: Result<Done, Stop>,
) -> Result<Done, Stop> {
    let (run, delivery) = (flow.run, &flow.job.delivery);
    let branch = NewBranch { run, name, pull_request: delivery.pull_request.as_ref() };
    let Some(commit) = tip else { return branch.deliver(None, ending) };
    let git = commits::repository(run.context)?;
    run.store_diff_size(&git, &base.commit, commit)?;
    let range = format!("{}..{commit}", base.commit);
    let subjects = git.run(&["log", "--no-show-signature", "--format=%s", &range, "--"])?;
    let task = run.record().task;
    let title = if subjects.lines().count() == 1 { &subjects } else { delivery.title(&task) };
    let checks = &flow.job.contract.checks;
    branch.deliver(Some(Proposal { commit, title, issue: delivery.issue.as_ref(), checks }), ending)
}
