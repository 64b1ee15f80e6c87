//! Experiments against a metric. One that improves it is kept, and the others are reverted.

use serde::{Deserialize, Serialize};

use super::Flow;
use super::flow::paragraphs;
use super::judge::unless_blocked;
use crate::catalog::prompt;
use crate::copilot::reply;
use crate::run::{Stop, StopReason};
use crate::sys::text;
use crate::verify::{Baseline, Checks, Claim, Report, Ruling, Standing};

const KEY: &str = "research";
/// After this many failed experiments in a row, the metric is taken to have levelled off.
const PLATEAU: u32 = 5;
const RECALLED_EXPERIMENTS: usize = 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Metric {
    /// One command, whose last number is the result.
    pub(crate) command: Checks,
    pub(crate) minimize: bool,
    pub(crate) target: Option<f64>,
}

impl Metric {
    fn beats(&self, value: f64, other: f64) -> bool {
        if self.minimize { value < other } else { value > other }
    }
}

#[derive(Debug, Serialize, Deserialize)]
struct Research {
    first: f64,
    best: f64,
    failures_in_a_row: u32,
    log: Vec<String>,
    /// The tree before the experiment that is under way, and its answer once it has one.
    before: Option<String>,
    pending: Option<String>,
    /// The commit that was checked out before that experiment.
    #[serde(default)]
    head: Option<String>,
}

impl Flow<'_> {
    pub(super) fn autoresearch(&self, metric: &Metric) -> Result<String, Stop> {
        self.run.show_checks(&metric.command);
        self.run
            .notice("edit nothing here meanwhile: whatever changes during an experiment is reverted with it");
        let mut research: Research = self.run.step(KEY, || {
            self.prove()?;
            let first = self.measure(metric)?.map_err(|fault| {
                Stop::new(StopReason::Error, fault).with_hint("the metric must exit 0 and end with a number")
            })?;
            self.run.notice(format!("the metric starts at {first}"));
            Ok(Research {
                first,
                best: first,
                failures_in_a_row: 0,
                log: Vec::new(),
                before: None,
                pending: None,
                head: None,
            })
        })?;
        research.before = research.before.map(|before| self.updated(&before)).transpose()?;
        self.run.save(KEY, &research)?;
        while metric.target.is_none_or(|target| metric.beats(target, research.best)) {
            if research.failures_in_a_row >= PLATEAU {
                if metric.target.is_none() && metric.beats(research.best, research.first) {
                    break;
                }
                research.failures_in_a_row = 0;
                self.run.save(KEY, &research)?;
                return Err(Stop::new(
                    StopReason::Stalled,
                    format!("{PLATEAU} experiments in a row did not improve on {}", research.best),
                ));
            }
            self.experiment(metric, &mut research).inspect_err(|_| {
                if research.before.is_some() {
                    self.run.notice(
                        "the last experiment is still in the tree, unmeasured; `omghc continue` settles it",
                    );
                }
            })?;
        }
        let evidence = self.prove()?;
        self.answer(research.log.join("\n"));
        Ok(format!(
            "the metric went from {} to {}, and {}",
            research.first,
            research.best,
            evidence.verdict()
        ))
    }

    fn experiment(&self, metric: &Metric, research: &mut Research) -> Result<(), Stop> {
        let (spent, snapshots) = (self.run.spent(), &self.checkpoints.snapshots);
        if research.pending.is_none() {
            self.begin_round()?;
            let now = || self.checkpoints.hold(snapshots.take()?);
            research.before = Some(research.before.take().map_or_else(now, Ok)?);
            research.head = research.head.take().or(self.checkpoints.git()?.resolve("HEAD")?);
            self.run.save(KEY, research)?;
            let tried = research.log[research.log.len().saturating_sub(RECALLED_EXPERIMENTS)..].join("\n");
            let direction = if metric.minimize { "lower" } else { "higher" };
            let experiment = prompt!(
                "workflow/experiment",
                task = self.task,
                metric = metric.command.commands.concat(),
                direction = direction,
                best = research.best,
                tried = tried
            );
            let prompt = paragraphs(&[&experiment, &prompt!("workflow/blocked"), &self.hear()?]);
            research.pending = Some(self.agent(self.main_role("executor"))?.say(&prompt)?);
            self.count_round(KEY, research)?;
        }
        let (before, answer) =
            (research.before.clone().unwrap_or_default(), research.pending.clone().unwrap_or_default());
        let round = self.run.spent().iterations;
        let tree = self.checkpoints.save_round(round)?;
        let changed = snapshots.changed(&before, &tree)?;
        let (report, measured) = self.evaluate(metric, research, &answer, before != tree)?;
        let result = match measured {
            Ok(value) if metric.beats(value, research.best) => {
                (research.best, research.failures_in_a_row) = (value, 0);
                format!("kept at {value}")
            }
            other => {
                self.revert(&before, changed.clone(), round, research.head.as_deref())?;
                research.failures_in_a_row += 1;
                other.map_or_else(
                    |fault| format!("reverted, because {fault}"),
                    |value| format!("reverted at {value}"),
                )
            }
        };
        research.log.push(format!(
            "{round}. {}: {}",
            text::one_line(&result, 200),
            text::one_line(&reply::without_marks(&answer), 300)
        ));
        (research.before, research.pending, research.head) = (None, None, None);
        self.run.save(KEY, research)?;
        self.end_round(spent, &report, changed.len(), &result);
        unless_blocked(&answer)
    }

    /// The round's checkpoint keeps the experiment.
    fn revert(&self, before: &str, changed: Vec<String>, round: u32, head: Option<&str>) -> Result<(), Stop> {
        let restored = self.checkpoints.restore(before, changed)?;
        if !restored.is_empty() {
            let files = text::one_line(&restored.join(", "), 200);
            self.run.notice(format!("put back {files}; `omghc diff --round {round}` has what they held"));
        }
        let now = self.checkpoints.git()?.resolve("HEAD")?;
        if let Some(head) = head.filter(|head| now.as_deref() != Some(head)) {
            self.run.notice(format!(
                "the reverted experiment was committed, and omghc moves no branch: `git reset {}` drops the commit",
                text::head(head, 12)
            ));
        }
        Ok(())
    }

    /// The checks' report, and the metric or why it does not count. An improvement becomes the judge's baseline.
    fn evaluate(
        &self,
        metric: &Metric,
        research: &Research,
        answer: &str,
        has_changes: bool,
    ) -> Result<(Report, Result<f64, String>), Stop> {
        // Noise in the metric must not pass for an improvement.
        if !has_changes {
            return Ok((Report::default(), Err("nothing changed".to_owned())));
        }
        let mut contract = self.pinned(&self.job.contract)?;
        // Release 1.0.0 stored no other.
        contract.baseline = contract.baseline.take().or(research.before.clone().map(Baseline::at));
        let (trial, mut standing) = (self.examine(&mut contract)?, Standing::default());
        let measured =
            match self.rule(&contract, &trial, Some(&Claim { task: &self.task, answer }), &mut standing)? {
                Ruling::Done(evidence) => {
                    let measured = self.measure(metric)?;
                    if measured.as_ref().is_ok_and(|value| metric.beats(*value, research.best)) {
                        self.accept(&mut contract, &trial, Some(*evidence))?;
                    }
                    measured
                }
                Ruling::Again { label, .. } if standing.warned => Err(label),
                _ => Err("the checks failed".to_owned()),
            };
        Ok((trial.report, measured))
    }

    fn measure(&self, metric: &Metric) -> Result<Result<f64, String>, Stop> {
        let report = self.run.run_commands(&metric.command, &self.run.context.project.checkout)?;
        let output = report.0.first().map_or("", |result| &result.output);
        Ok(match last_number(output) {
            Some(value) if report.passed() => Ok(value),
            None if report.passed() => Err("the metric's last line has no number".to_owned()),
            _ => Err(format!("the metric failed: {}", text::tail(output, 300))),
        })
    }
}

fn last_number(output: &str) -> Option<f64> {
    let number =
        regex::Regex::new(r"-?([0-9]{1,3}(,[0-9]{3})+|[0-9]*\.?[0-9]+)(\.[0-9]+)?([eE][-+]?[0-9]+)?").ok()?;
    let found = number.find_iter(output.lines().last()?).last()?;
    found.as_str().replace(',', "").parse().ok().filter(|value: &f64| value.is_finite())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_metric_is_the_last_number_of_the_last_line() {
        let cases = [
            ("run 1\np95: 12.5ms", Some(12.5)),
            ("1,234.5 ns", Some(1234.5)),
            ("loss=-3e-2", Some(-0.03)),
            ("12345", Some(12345.0)),
            ("7\nNaN", None),
        ];
        for (output, value) in cases {
            assert_eq!(super::last_number(output), value, "{output}");
        }
    }
}
