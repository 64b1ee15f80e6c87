//! Experiments against a metric. One that improves it is kept, and the others are reverted.

use serde::{Deserialize, Serialize};

use super::flow::Flow;
use super::job::Job;
use super::objective::unless_blocked;
use super::options::Options;
use crate::catalog::prompt;
use crate::config::Context;
use crate::copilot::reply;
use crate::run::{Stop, StopReason};
use crate::sys::text::paragraphs;
use crate::sys::{Error, Result, TreeId, text};
use crate::verify::{
    Baseline, Cause, Checks, Claim, Expected, Halt, Inspection, JudgeState, Purpose, Report, Ruling,
};

const KEY: &str = "research";
/// After this many failed experiments in a row, the metric is taken to have levelled off.
const PLATEAU: u32 = 5;
const RECALLED_EXPERIMENTS: usize = 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Metric {
    /// One command, whose last number is the result.
    command: Checks,
    minimize: bool,
    target: Option<f64>,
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
    before: Option<TreeId>,
    pending: Option<String>,
    /// The commit that was checked out before that experiment.
    #[serde(default)]
    head: Option<String>,
    /// The run's first checkpoint then, which takes in the user's edits.
    #[serde(default)]
    start: Option<TreeId>,
}

#[derive(Debug, Default)]
pub(crate) struct ResearchOptions {
    /// A command whose last line ends with the number to improve.
    pub(crate) metric: Option<String>,
    pub(crate) minimize: bool,
    /// Without it, the run ends when the metric levels off.
    pub(crate) target: Option<f64>,
}

impl Options for ResearchOptions {
    fn apply(&self, context: &Context, job: &mut Job, _: &mut String) -> Result<()> {
        job.refuse_round_flags()?;
        if !context.project.is_git {
            return Err(Error::usage("autoresearch needs git, to revert the experiments that fail")
                .with_hint("run `git init` first"));
        }
        let line = self.metric.clone().ok_or_else(|| Error::usage("autoresearch needs `--metric CMD`"))?;
        let timeout_seconds = job.contract.checks.timeout_seconds;
        let command = Checks {
            source: "--metric".to_owned(),
            timeout_seconds,
            ..Checks::resolve(context, &[line], Purpose::Test)
        };
        job.contract.watch(context, &command);
        job.workflow.set("metric", Metric { command, minimize: self.minimize, target: self.target })
    }
}

pub(super) fn autoresearch(flow: &Flow) -> Result<String, Stop> {
    let metric: &Metric = &flow.job.workflow.get("metric")?;
    flow.run.show_checks(&metric.command);

    let mut research: Research = flow.run.step(KEY, || {
        flow.proof.prove()?;
        let first = measure(flow, metric)?.map_err(|fault| {
            Stop::new(StopReason::Error, fault).with_hint("the metric must exit 0 and end with a number")
        })?;
        flow.run.notice(format!("the metric starts at {first}"));
        Ok(Research {
            first,
            best: first,
            failures_in_a_row: 0,
            log: Vec::new(),
            before: None,
            pending: None,
            head: None,
            start: None,
        })
    })?;
    if research.start.is_none() {
        // Release 1.0.0 stored none.
        research.before = research.before.map(|before| flow.timeline.updated(&before)).transpose()?;
        flow.run.save(KEY, &research)?;
    }
    while metric.target.is_none_or(|target| metric.beats(target, research.best)) {
        if research.failures_in_a_row >= PLATEAU {
            if metric.target.is_none() && metric.beats(research.best, research.first) {
                break;
            }
            research.failures_in_a_row = 0;
            flow.run.save(KEY, &research)?;
            return Err(Stop::new(
                StopReason::Stalled,
                format!("{PLATEAU} experiments in a row did not improve on {}", research.best),
            ));
        }
        experiment(flow, metric, &mut research).inspect_err(|_| {
            if research.before.is_some() {
                flow.run.notice(
                    "the last experiment is still in the tree, unmeasured; `omghc continue` measures it",
                );
            }
        })?;
    }
    let evidence = flow.proof.prove()?;
    flow.answer(research.log.join("\n"));
    Ok(format!("the metric went from {} to {}, and {}", research.first, research.best, evidence.verdict()))
}

fn experiment(flow: &Flow, metric: &Metric, research: &mut Research) -> Result<(), Stop> {
    let (spent, snapshots) = (flow.run.spent(), &flow.timeline.checkpoints.snapshots);
    if research.pending.is_none() {
        flow.timeline.begin_round()?;
        if research.before.is_none() {
            let checkpoints = &flow.timeline.checkpoints;
            research.before = Some(flow.run.as_own_work(|| Ok(checkpoints.hold(snapshots.take()?)?))?);
            research.start = Some(checkpoints.hold(checkpoints.start_tree()?)?);
        }
        research.head = research.head.take().or(flow.timeline.checkpoints.git()?.resolve("HEAD")?);
        flow.run.save(KEY, research)?;
        let tried = research.log[research.log.len().saturating_sub(RECALLED_EXPERIMENTS)..].join("\n");
        let direction = if metric.minimize { "lower" } else { "higher" };
        let experiment = prompt!(
            "workflow/experiment",
            task = flow.task,
            metric = metric.command.commands.concat(),
            direction = direction,
            best = research.best,
            tried = tried
        );
        let prompt = paragraphs(&[&experiment, &prompt!("workflow/blocked"), &flow.inbox.hear()?]);
        research.pending = Some(flow.agents.agent(flow.agents.main_role("executor"))?.say(&prompt)?);
        flow.timeline.count_round(KEY, research)?;
    }
    let (before, answer) =
        (research.before.clone().unwrap_or_default(), research.pending.clone().unwrap_or_default());
    let round = flow.run.spent().iterations;
    let tree = flow.timeline.checkpoints.save_round(round)?;
    let changed = snapshots.changed(&before, &tree)?;
    let (report, measured) = evaluate(flow, metric, research, &answer, before != tree)?;
    let result = match measured {
        Ok(value) if metric.beats(value, research.best) => {
            (research.best, research.failures_in_a_row) = (value, 0);
            format!("kept at {value}")
        }
        other => {
            flow.run.as_own_work(|| revert(flow, research, &before, round))?;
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
    (research.before, research.pending, research.head, research.start) = (None, None, None, None);
    flow.run.save(KEY, research)?;
    flow.timeline.end_round(spent, &report, changed.len(), &result);
    unless_blocked(&answer)
}

/// The round's checkpoint keeps the experiment.
fn revert(flow: &Flow, research: &Research, before: &TreeId, round: u32) -> Result<(), Stop> {
    let (checkpoints, head) = (&flow.timeline.checkpoints, research.head.as_deref());
    let wanted = research
        .start
        .as_ref()
        .map_or(Ok(before.to_owned()), |start| checkpoints.with_edits_since(before, start))?;
    let changed = checkpoints.snapshots.changed(&wanted, &checkpoints.round(round)?)?;
    let restored = checkpoints.restore(&wanted, changed)?;
    if !restored.is_empty() {
        let files = text::one_line(&restored.join(", "), 200);
        flow.run.notice(format!("put back {files}; `omghc diff --round {round}` has what they held"));
    }
    let now = flow.timeline.checkpoints.git()?.resolve("HEAD")?;
    if let Some(head) = head.filter(|head| now.as_deref() != Some(head)) {
        flow.run.notice(format!(
                "the reverted experiment was committed, and omghc moves no branch: `git reset {}` drops the commit",
                text::head(head, 12)
            ));
    }
    Ok(())
}

/// The checks' report, and the metric or why it does not count. An improvement becomes the judge's baseline.
fn evaluate(
    flow: &Flow,
    metric: &Metric,
    research: &Research,
    answer: &str,
    has_changes: bool,
) -> Result<(Report, Result<f64, String>), Stop> {
    // Noise in the metric must not pass for an improvement.
    if !has_changes {
        return Ok((Report::default(), Err("nothing changed".to_owned())));
    }
    let mut contract = flow.proof.pinned(&flow.job.contract)?;
    // Release 1.0.0 stored no other.
    contract.baseline = contract.baseline.take().or(research.before.clone().map(Baseline::at));
    let check_run = flow.proof.examine(&mut contract)?;
    let claim = Claim { task: &flow.task, answer, expected: Expected::Changes };
    let work = match contract.inspect(
        &flow.run.check_target(),
        &check_run,
        Some(&claim),
        &mut JudgeState::default(),
    )? {
        Inspection::Passed(work) => work,
        Inspection::Refused(ruling) => return Ok((check_run.report, Err(fault(ruling)?))),
    };
    // Only an experiment that would be kept is worth a review.
    let value = match measure(flow, metric)? {
        Ok(value) if metric.beats(value, research.best) => value,
        other => return Ok((check_run.report, other)),
    };
    let task = prompt!(
        "review/experiment",
        metric = metric.command.commands.concat(),
        before = research.best,
        after = value,
        task = flow.inbox.amend(&flow.task)?
    );
    let claim = Claim { task: &task, ..claim };
    let measured =
        match work.rule(&claim, &mut JudgeState::default(), &mut |question| flow.agents.review(question))? {
            Ruling::Done(evidence) => {
                flow.proof.accept(&mut contract, &check_run, Some(*evidence)).map(|()| Ok(value))?
            }
            ruling => Err(fault(ruling)?),
        };
    Ok((check_run.report, measured))
}

/// Why an experiment does not count. Checks that run other code end the run.
fn fault(ruling: Ruling) -> Result<String, Stop> {
    match ruling {
        Ruling::Stop(halt @ Halt::StaleCode { .. }) => Err(halt.into()),
        Ruling::Stop(halt) => Ok(Stop::from(halt).detail),
        Ruling::Again(feedback) if feedback.cause != Cause::ChecksFail => Ok(feedback.label),
        _ => Ok("the checks failed".to_owned()),
    }
}

fn measure(flow: &Flow, metric: &Metric) -> Result<Result<f64, String>, Stop> {
    let report = flow.run.run_commands(&metric.command, &flow.run.context.project.checkout)?;
    let output = report.0.first().map_or("", |result| &result.output);
    Ok(match last_number(output) {
        Some(value) if report.passed() => Ok(value),
        None if report.passed() => Err("the metric's last line has no number".to_owned()),
        _ => Err(format!("the metric failed: {}", text::tail(output, 300))),
    })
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
