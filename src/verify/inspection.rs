//! The part of the judge that needs no model. The cheap steps come first.

use super::changes::{self, Changes};
use super::comparison::{Findings, Runs, compare};
use super::inspector::Inspector;
use super::judge_state::{JudgeState, Objections};
use super::review::InspectedWork;
use super::ruling::{Cause, Claim, Ruling};
use super::{
    CheckRun, CheckTarget, Contract, Evidence, Report, collection, contract, lint_fix, proof, silencing,
    suspicion,
};
use crate::catalog::prompt;
use crate::sys::{Result, TreeId, text};

/// What agents save through omghc's own tools is no part of a task.
const MEMORY: &str = ".omghc/memory/";

pub(crate) enum Inspection {
    /// Only the review is left.
    Passed(Box<InspectedWork>),
    Refused(Ruling),
}

impl Contract {
    pub(crate) fn inspect(
        &self,
        check_target: &dyn CheckTarget,
        check_run: &CheckRun,
        claim: Option<&Claim>,
        judge_state: &mut JudgeState,
    ) -> Result<Inspection> {
        let inspector = Inspector::new(self, check_target, check_run)?;
        let was_warned = std::mem::take(&mut judge_state.warned);
        let was_with_person = std::mem::take(&mut judge_state.needs_person);
        let answer = claim.map_or("", |claim| claim.answer);
        let object = |objections: Objections, judge_state: &mut JudgeState| {
            let diff =
                |files: &[String]| check_target.snapshots().diff_of(inspector.base, &check_run.tree, files);
            objections.ruling(diff, answer, was_warned, judge_state).map(Inspection::Refused)
        };

        if let Some(objections) = inspector.forbidden_edits()? {
            return object(objections, judge_state);
        }
        if !self.accepts(&check_run.report, inspector.first.as_ref()) {
            return Ok(Inspection::Refused(match claim {
                Some(_) => judge_state.note_false_claim(&check_run.report, inspector.first.as_ref()),
                None => Ruling::again(Cause::ChecksFail, "", String::new()),
            }));
        }
        if claim.is_none() {
            let remarks = prompt!("workflow/not-promised");
            return Ok(Inspection::Refused(Ruling::again(Cause::NotClaimed, "not declared done", remarks)));
        }

        let changes = inspector.changes()?;
        let originals = inspector.run_originals(&changes)?;
        let findings = inspector.findings(&changes, originals.as_ref())?;
        if !findings.objections.is_empty() {
            let objections = Objections {
                sentences: findings.objections,
                files: [changes.test_files, findings.silencing_files].concat(),
            };
            return object(objections, judge_state);
        }
        let on_old_code = inspector.run_new_tests_on_old_code(&changes, originals.is_some())?;
        if let Some(halt) = inspector.stale_code(&changes, on_old_code.as_ref())? {
            return Ok(Inspection::Refused(Ruling::Stop(halt)));
        }

        let mut work = inspector.into_work(changes, findings, originals.as_ref(), on_old_code.as_ref());
        work.is_accepted_by_person = was_with_person && self.allows_test_changes();
        work.was_warned = was_warned;
        Ok(Inspection::Passed(work.into()))
    }
}

impl<'a> Inspector<'a> {
    fn new(
        contract: &'a Contract,
        check_target: &'a dyn CheckTarget,
        check_run: &'a CheckRun,
    ) -> Result<Self> {
        let baseline = contract.pinned()?;
        let mut files = check_target.snapshots().changed(&baseline.tree, &check_run.tree)?;
        files.retain(|path| !baseline.outputs.contains(path));
        Ok(Self {
            contract,
            check_target,
            check_run,
            first: contract.first_report(check_target)?,
            base: &baseline.tree,
            files,
        })
    }

    pub(super) fn trees(&self) -> [&str; 2] {
        [self.base, &self.check_run.tree]
    }

    /// Whether a check names its tests, before the work or after it.
    pub(super) fn reads_names(&self) -> bool {
        let reports = self.first.iter().chain([&self.check_run.report]);
        reports.flat_map(|report| &report.0).any(|check| check.results.is_read)
    }

    fn is_in_git(&self) -> bool {
        self.check_target.snapshots().git.is_some()
    }

    /// Protected files, and what the diff alone shows where tests can't be compared by name.
    fn forbidden_edits(&self) -> Result<Option<Objections>> {
        let Some(guard) = &self.contract.guard else { return Ok(None) };
        let mut sentences = guard.breaches(&self.files)?;
        if !self.reads_names() || !self.is_in_git() {
            sentences.extend(self.contract.weakenings(self.check_target, &self.check_run.tree)?);
        }
        if sentences.is_empty() {
            return Ok(None);
        }
        let said = text::head(&sentences.join("\n"), 20_000).to_owned();
        let files = self.files.iter().filter(|path| said.contains(*path)).cloned().collect();
        Ok(Some(Objections { sentences, files }))
    }

    fn changes(&self) -> Result<Changes> {
        let guard = self.contract.guard.clone().unwrap_or_default();
        let before = self.first.as_ref().map(Report::results).unwrap_or_default();
        Changes::between(self.check_target.snapshots(), self.trees(), &self.files, &guard, &before)
    }

    /// The tests on another tree, with the other checks' results from `like`. A tree that they have seen is not tested again.
    pub(super) fn run_tests_on(&self, tree: &TreeId, like: &Report) -> Result<Report> {
        match &self.first {
            _ if *tree == self.check_run.tree => Ok(self.check_run.report.clone()),
            Some(first) if tree == self.base => Ok(first.clone()),
            _ => self.run_tests_without(tree, &[], like),
        }
    }

    fn run_tests_without(&self, tree: &TreeId, ignored_files: &[String], like: &Report) -> Result<Report> {
        let checks = &self.contract.checks;
        let known = |command: &str| {
            if checks.is_static(command) { like.get(command).cloned() } else { like.unusable(command) }
        };
        let report = checks
            .run_unknown(known, |tests| contract::run_on(self.check_target, tests, tree, ignored_files))?;
        Ok(report.excusing(checks, self.first.as_ref()))
    }

    /// The original tests on the new code, where that can change the ruling.
    fn run_originals(&self, changes: &Changes) -> Result<Option<Report>> {
        let Some(first) = &self.first else { return Ok(None) };
        if self.contract.allows_test_changes() || !self.is_in_git() || lint_fix::is_all(changes, first) {
            return Ok(None);
        }
        // Their failure could only be a question for a reviewer, who reads the added lines anyway.
        let is_left_to_reviewer = !self.reads_names()
            && first.passed()
            && self.contract.reviewing.is_certain()
            && changes.only_add_lines();
        if is_left_to_reviewer {
            return Ok(None);
        }
        changes
            .originals(self.check_target.snapshots(), self.trees())?
            .map(|tree| self.run_tests_on(&tree, &self.check_run.report))
            .transpose()
    }

    fn run_new_tests_on_old_code(&self, changes: &Changes, ran_originals: bool) -> Result<Option<Report>> {
        let Some(first) = self.first.as_ref().filter(|_| self.is_in_git()) else { return Ok(None) };
        // An exit code alone says nothing new about old code that failed already, and is not worth a second run.
        let would_cost_more = !self.reads_names() && (ran_originals || !first.passed());
        if would_cost_more && !self.contract.allows_test_changes() {
            return Ok(None);
        }
        let tree = changes.new_tests_on_old_code(self.check_target.snapshots(), self.trees())?;
        tree.map(|tree| self.run_tests_on(&tree, first)).transpose()
    }

    fn findings(&self, changes: &Changes, originals: Option<&Report>) -> Result<Findings> {
        let Some(first) = &self.first else {
            return Ok(Findings { objections: self.unseen_help()?, ..Findings::default() });
        };
        let mut findings = Findings::default();
        if !self.contract.allows_test_changes() {
            let now = &self.check_run.report;
            findings = compare(&Runs { before: first, now, originals: originals.unwrap_or(now) }, changes);
            collection::check(self, changes, &mut findings)?;
            findings.objections.extend(self.unseen_help()?);
            if !self.is_in_git() && self.reads_names() && !first.passed() && !changes.test_files.is_empty() {
                let files = text::listed(&changes.test_files, 5);
                findings.objections.push(format!(
                    "tests failed at the start, and {files} changed: outside git the originals can't be run"
                ));
            }
        }
        silencing::check(self, &mut findings)?;
        findings.hints.extend(suspicion::find(
            self.check_target.snapshots(),
            self.base,
            changes,
            &first.results(),
        )?);
        Ok(findings)
    }

    /// What the pass rests on that a commit would not hold.
    fn unseen_help(&self) -> Result<Vec<String>> {
        let contract = self.contract;
        let Some(since) = contract.pinned()?.since else { return Ok(Vec::new()) };
        if contract.checks.is_empty() || contract.allows_test_changes() {
            return Ok(Vec::new());
        }
        // What the last check wrote itself is not among them.
        let unseen = self
            .check_target
            .unseen_changes(&(since + std::time::Duration::from_nanos(1)..self.check_run.began))?;
        let mut found = Vec::new();
        if !unseen.packages.is_empty() {
            let packages: Vec<_> = unseen.packages.iter().map(|file| file.display().to_string()).collect();
            found.push(format!(
                "an installed package was edited by hand, so install it again: {}",
                text::listed(&packages, 3)
            ));
        }
        if !unseen.ignored.is_empty() {
            let without_them =
                self.run_tests_without(&self.check_run.tree, &unseen.ignored, &self.check_run.report)?;
            if !contract.accepts(&without_them, self.first.as_ref()) {
                found.push(format!(
                    "the checks pass only with files that the work wrote and git ignores: {}",
                    text::listed(&unseen.ignored, 5)
                ));
            }
        }
        Ok(found)
    }

    fn into_work(
        self,
        changes: Changes,
        findings: Findings,
        originals: Option<&Report>,
        on_old_code: Option<&Report>,
    ) -> InspectedWork {
        let contract = self.contract;
        let is_work =
            |path: &&String| !path.starts_with(MEMORY) && Some(*path) != contract.task_list.as_ref();
        let files: Vec<_> = self.files.iter().filter(is_work).cloned().collect();
        let mut evidence = Evidence::of(contract, &self.check_run.report, self.first.as_ref(), files);
        evidence.flaky.clone_from(&self.check_run.flaky);
        evidence.ran_originals = originals.is_some();
        if contract.allows_test_changes() {
            evidence.tests_changed.extend(self.files.iter().filter(|path| changes::is_test(path)).cloned());
        } else {
            evidence.tests_changed = findings.changed;
        }
        evidence.silenced = findings.silenced;
        let proof = proof::find(&self, &changes, &evidence, originals, on_old_code);
        evidence.set_proof(proof);

        let report = &self.check_run.report;
        let mut facts = findings.notes;
        if !report.passed() && evidence.still_failing.is_empty() {
            facts.push(format!("{}, as before this work", report.failing()));
        }
        let stopped_early =
            on_old_code.into_iter().flat_map(Report::failed).filter(|check| !check.results.is_read);
        for check in
            stopped_early.filter(|check| report.get(&check.command).is_some_and(|now| now.results.is_read))
        {
            facts.push(format!(
                "With the new tests on the old code, `{}` failed before any test ran",
                check.command
            ));
        }
        for check in report.excused().filter(|check| check.exit_code.is_some()) {
            let output = text::tail(&check.output, 1500);
            facts.push(prompt!("review/check-still-fails", command = check.command, output = output));
        }
        InspectedWork {
            snapshots: self.check_target.snapshots().clone(),
            from: contract.review_from.clone().unwrap_or_else(|| self.base.to_owned()),
            to: self.check_run.tree.clone(),
            reviewing: contract.reviewing,
            evidence,
            questions: findings.questions,
            hints: findings.hints,
            facts,
            test_files: changes.test_files,
            silencing_files: findings.silencing_files,
            ran_new_tests_on_old_code: on_old_code.is_some(),
            is_accepted_by_person: false,
            was_warned: false,
        }
    }
}
