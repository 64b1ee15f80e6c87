//! From an idea to reviewed code: a specification, an agreed plan, the loop, then reviews and their fixes.

use super::documents::Document;
use super::rounds::Until;
use super::{Flow, Job};
use crate::catalog::prompt;
use crate::run::{Stop, StopReason};
use crate::team::{self, Assignment};

const REVIEWERS: [&str; 2] = ["code-reviewer", "security-reviewer"];
/// How many reviews in a row may ask for changes before a person is needed.
const REVIEWS: u32 = 3;

impl Flow<'_> {
    pub(super) fn autopilot(&self, team: Option<u8>) -> Result<String, Stop> {
        let spec: String = self.run.step("autopilot.spec", || {
            self.run.phase("spec")?;
            let spec = self.draft("analyst", Document::Spec, &prompt!("workflow/spec"))?;
            self.run.notice(format!("wrote {}", self.shown(&self.save_document(Document::Spec, &spec)?)));
            Ok(prompt!("workflow/specified", task = self.task, spec = spec))
        })?;
        let brief: String = self.run.step("autopilot.plan", || {
            self.run.phase("plan")?;
            let (plan, file) = self.agree_on_plan(&spec)?;
            self.run.notice(format!("wrote {}", self.shown(&file)));
            Ok(prompt!("workflow/planned", task = spec, plan = plan))
        })?;
        let built: String = self.run.step("autopilot.build", || {
            self.run.phase("build")?;
            match team {
                Some(workers) => self.build_with_team(&brief, workers),
                None => self.converge(&self.objective("build", brief.clone(), Until::Promised)),
            }
        })?;
        self.review_and_fix(&spec)?;
        let evidence = self.prove()?;
        self.answer(built);
        Ok(format!("{}; the code and security reviews approve", evidence.verdict()))
    }

    fn review_and_fix(&self, spec: &str) -> Result<(), Stop> {
        let mut cycle = 0;
        loop {
            cycle += 1;
            let mut findings = Vec::new();
            for role in REVIEWERS {
                let verdict = self.run.step(&format!("review.{cycle}.{role}"), || {
                    self.run.phase(role.trim_end_matches("er"))?;
                    self.review(
                        role,
                        &prompt!("workflow/review-work", task = spec),
                        &self.evidence()?,
                        &self.start_tree()?,
                        &self.checkpoints.snapshots.take()?,
                    )
                })?;
                findings.extend(
                    (!verdict.approved).then(|| format!("## From the {role}\n\n{}", verdict.findings)),
                );
            }
            if findings.is_empty() {
                return Ok(());
            }
            let (key, findings) = (format!("review.{cycle}.fix"), findings.join("\n\n"));
            let reported = format!("review.{cycle}.reported");
            if cycle % REVIEWS == 0 && self.run.load::<bool>(&reported)?.is_none() {
                self.run.save(&reported, &true)?;
                self.answer(findings);
                return Err(Stop::new(
                    StopReason::NotApproved,
                    format!("{REVIEWS} reviews in a row asked for changes"),
                ));
            }
            self.run.step(&format!("{key}.done"), || {
                self.run.phase("fix")?;
                let brief = format!("{spec}\n\n{}", prompt!("workflow/objections", findings = findings));
                self.converge(&self.objective(&key, brief, Until::Promised))
            })?;
        }
    }

    fn build_with_team(&self, brief: &str, executors: u8) -> Result<String, Stop> {
        let Job { contract, model, .. } = self.job.clone();
        let (achieved, evidence) =
            team::build(self.run, Assignment { task: brief.to_owned(), executors, contract, model })?
                .into_parts();
        evidence.map_or(Ok(()), |evidence| self.add_evidence(evidence))?;
        Ok(achieved)
    }
}
