//! Decides whether work is done. The cheap steps come first, and any error means that it is not.

use serde::{Deserialize, Serialize};

use super::changes::Changes;
use super::comparison::{Findings, Runs, compare};
use super::guard::Guard;
use super::review::Verdict;
use super::{Contract, Evidence, Report, Site, Trial, suspicion};
use crate::catalog::prompt;
use crate::sys::{Error, Result, text};

const STALLED_AFTER: u32 = 3;
const REVIEWED_DIFF_BYTES: usize = 40 << 10;
const SHOWN_DIFF_BYTES: usize = 4 << 10;

/// An agent's word that its task is finished.
pub(crate) struct Claim<'a> {
    pub(crate) task: &'a str,
    pub(crate) answer: &'a str,
}

/// What the judge remembers from one ruling on a task to the next.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Standing {
    /// The last ruling was an objection.
    pub(crate) warned: bool,
    /// The digest of the tests that failed at the last claim, and how many claims in a row had those.
    false_claims: (String, u32),
}

impl Standing {
    pub(crate) fn after(warned: bool) -> Self {
        Self { warned, ..Self::default() }
    }
}

pub(crate) enum Ruling {
    Done(Box<Evidence>),
    /// A few words for the user, and what the agent should hear besides the checks' failures.
    Again {
        label: String,
        remarks: String,
    },
    Stop(Halt),
}

#[derive(Clone)]
pub(crate) enum Halt {
    /// With the objections, the tests' diff and the agent's reason.
    NeedsReview(String),
    /// With a hint, where there is a better one than the usual.
    Stalled(String, Option<&'static str>),
}

fn again(label: &str, remarks: String) -> Ruling {
    Ruling::Again { label: label.to_owned(), remarks }
}

impl Contract {
    /// Without a claim, work is at best sent on. `review` puts a question to a fresh agent that can only read.
    pub(crate) fn judge<E: From<Error>>(
        &self,
        site: &dyn Site,
        trial: &Trial,
        claim: Option<&Claim>,
        standing: &mut Standing,
        review: &mut dyn FnMut(&str) -> Result<Verdict, E>,
    ) -> Result<Ruling, E> {
        let (baseline, snapshots, first) = (self.pinned()?, site.snapshots(), self.first_report(site)?);
        let trees = [baseline.tree.as_str(), &trial.tree];
        let mut files = snapshots.changed(&baseline.tree, &trial.tree)?;
        files.retain(|path| !baseline.outputs.contains(path));
        let is_by_name = first
            .iter()
            .chain([&trial.report])
            .any(|report| report.0.iter().any(|check| check.results.is_read));
        let was_warned = std::mem::take(&mut standing.warned);
        let mut object = |objections: &[String], test_files: &[String]| {
            let listed =
                format!("- {}", objections.iter().take(30).cloned().collect::<Vec<_>>().join("\n- "));
            if !was_warned {
                standing.warned = true;
                return Ok(again(
                    &text::one_line(&objections[0], 200),
                    prompt!("run/guard", violations = listed),
                ));
            }
            let diff = text::abridge(&snapshots.diff_of(trees[0], trees[1], test_files)?, SHOWN_DIFF_BYTES);
            let reason = claim.map(|claim| claim.answer.trim()).filter(|answer| !answer.is_empty());
            let reason = reason.map(|answer| format!("The agent says: {}", text::abridge(answer, 1500)));
            let parts = [text::abridge(&objections.join("; "), 1500), diff]
                .into_iter()
                .chain(reason)
                .filter(|part| !part.is_empty());
            Ok(Ruling::Stop(Halt::NeedsReview(parts.collect::<Vec<_>>().join("\n\n"))))
        };

        let mut objections = self.guard.as_ref().map_or(Ok(Vec::new()), |guard| guard.breaches(&files))?;
        if !is_by_name || snapshots.git.is_none() {
            objections.extend(self.weakenings(site, &trial.tree)?);
        }
        if !objections.is_empty() {
            return object(
                &objections,
                &files
                    .iter()
                    .filter(|path| objections.iter().any(|objection| objection.contains(*path)))
                    .cloned()
                    .collect::<Vec<_>>(),
            );
        }
        if !self.accepts(&trial.report, first.as_ref()) {
            return Ok(claim.map_or(again("", String::new()), |_| {
                standing.note_false_claim(&trial.report, first.as_ref())
            }));
        }
        let Some(claim) = claim else {
            return Ok(again("not declared done", prompt!("workflow/not-promised")));
        };

        let mut evidence = Evidence::of(self, trial, first.as_ref(), files.clone());
        let Some(guard) = &self.guard else {
            evidence.tests_changed.extend(files.into_iter().filter(|path| super::changes::is_test(path)));
            return Ok(Ruling::Done(evidence.into()));
        };
        let (mut findings, mut test_files) = (Findings::default(), Vec::new());
        if let Some(first) = first.as_ref().filter(|_| is_by_name) {
            (findings, test_files) = self.by_name(site, trial, first, guard, &files, &mut evidence)?;
        }
        findings.objections.extend(self.unseen_help(site, trial, first.as_ref())?);
        if !findings.objections.is_empty() {
            return object(&findings.objections, &test_files);
        }
        if !findings.questions.is_empty() {
            let diff = snapshots.describe(trees[0], trees[1], REVIEWED_DIFF_BYTES)?;
            let verdict = review(&prompt!(
                "run/review-tests",
                task = claim.task,
                claim = text::fenced(claim.answer),
                questions = text::fenced(&findings.questions.join("\n")),
                diff = text::fenced(&diff),
                verdict = prompt!("workflow/verdict")
            ))?;
            if !verdict.approved {
                findings.questions.push(format!(
                    "the reviewer finds that the task did not call for this: {}",
                    verdict.findings
                ));
                return object(&findings.questions, &test_files);
            }
            evidence.reviewed = findings.questions;
            evidence.reviews.push(verdict.findings);
        }
        evidence.tests_changed = findings.changed;
        Ok(Ruling::Done(evidence.into()))
    }

    /// Also gives the files in which tests changed.
    fn by_name(
        &self,
        site: &dyn Site,
        trial: &Trial,
        first: &Report,
        guard: &Guard,
        files: &[String],
        evidence: &mut Evidence,
    ) -> Result<(Findings, Vec<String>)> {
        let (snapshots, before) = (site.snapshots(), first.results());
        let trees = [self.pinned()?.tree.as_str(), &trial.tree];
        let changes = Changes::between(snapshots, trees, files, guard, &before)?;
        let tree = if snapshots.git.is_some() { changes.originals(snapshots, trees)? } else { None };
        let originals = tree.map(|tree| self.run_on(site, &tree, &[])).transpose()?;
        evidence.ran_originals = originals.is_some();
        let mut findings = compare(
            &Runs {
                before: first,
                now: &trial.report,
                originals: originals.as_ref().unwrap_or(&trial.report),
            },
            &changes,
        );
        findings.questions.extend(suspicion::find(snapshots, trees[0], &changes, &before)?);
        if snapshots.git.is_none() && !first.passed() && !changes.test_files.is_empty() {
            let files = text::listed(&changes.test_files, 5);
            findings.objections.push(format!(
                "tests failed at the start, and {files} changed: outside git the originals can't be run"
            ));
        }
        Ok((findings, changes.test_files))
    }

    /// What the pass rests on that a commit would not hold.
    fn unseen_help(&self, site: &dyn Site, trial: &Trial, first: Option<&Report>) -> Result<Vec<String>> {
        let Some(since) = self.pinned()?.since.filter(|_| !self.checks.is_empty()) else {
            return Ok(Vec::new());
        };
        // What the last check wrote itself is not among them.
        let unseen = site.unseen_changes(&(since + std::time::Duration::from_nanos(1)..trial.began))?;
        let packages: Vec<_> = unseen.packages.iter().map(|file| file.display().to_string()).collect();
        let mut found = Vec::from_iter(
            (!packages.is_empty())
                .then(|| format!("an installed package was edited by hand: {}", text::listed(&packages, 3))),
        );
        if !unseen.ignored.is_empty()
            && !self.accepts(&self.run_on(site, &trial.tree, &unseen.ignored)?, first)
        {
            found.push(format!(
                "the checks pass only with files that the work wrote and git ignores: {}",
                text::listed(&unseen.ignored, 5)
            ));
        }
        Ok(found)
    }
}

impl Standing {
    fn note_false_claim(&mut self, report: &Report, first: Option<&Report>) -> Ruling {
        let failing: Vec<_> = report.results().failing().map(|(name, _)| name.clone()).collect();
        let digest = text::digest(failing.join("\n"));
        let claims = if self.false_claims.0 == digest { self.false_claims.1 + 1 } else { 1 };
        self.false_claims = (digest, claims % STALLED_AFTER);
        if failing.is_empty() || claims < STALLED_AFTER {
            return again("claimed done, but it is not", prompt!("workflow/false-claim"));
        }
        let before = first.map(Report::results).unwrap_or_default();
        let are_old = failing.iter().all(|name| before.failing().any(|(old, _)| old == name));
        let hint = are_old.then_some("they failed at the start too: if they are no part of the task, `omghc continue --allow-old-failures` finishes");
        Ruling::Stop(Halt::Stalled(
            format!(
                "{STALLED_AFTER} claims of done had the same failing tests: {}",
                text::listed(&failing, 8)
            ),
            hint,
        ))
    }
}
