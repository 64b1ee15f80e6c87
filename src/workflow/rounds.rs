//! The loop: a turn, then omghc's own checks, then the failure into the next turn.

use std::time::{Duration, Instant};

use super::agents::Agent;
use super::commit_message;
use super::flow::Flow;
use super::judgement::{Judgement, advice, judge};
use super::objective::{Objective, Progress, Until};
use crate::catalog::prompt;
use crate::copilot::reply;
use crate::run::{RunEvent, Spent, Stop, StopReason};
use crate::sys::text::paragraphs;
use crate::sys::{Result, fs, text};
use crate::verify::{Baseline, Claim, Contract, JudgeState, Report, Ruling};

const STALLED_AFTER: u32 = 3;
/// After the last round the start is wasted, which only slower checks make up for.
const WORTH_AN_EARLY_START: Duration = Duration::from_millis(500);
const PROGRESS_BYTES: u64 = 8 << 10;

/// Runs rounds until the objective is met, and gives the agent's last answer.
pub(super) fn converge(flow: &Flow, objective: &Objective) -> Result<String, Stop> {
    let mut progress: Progress = flow.run.load(objective.key)?.unwrap_or_default();
    let mut contract = flow.proof.pinned(&objective.contract)?;
    if !progress.base.is_empty() {
        progress.base = flow.timeline.updated(&progress.base)?;
        progress.tree = flow.timeline.updated(&progress.tree)?;
        flow.run.save(objective.key, &progress)?;
        // Release 1.0.0 stored no other.
        contract.baseline.get_or_insert_with(|| Baseline::at(progress.base.clone()));
    }
    let mut report = Report::default();
    let (mut next, mut are_checks_slow) = (None, false);
    // Also after a resume, since the tree may have changed by hand.
    if progress.pending.is_none() {
        let spared = flow.proof.early_check_time();
        // Copilot starts while the checks run, unless they have run already.
        if progress.result.is_none() && objective.until != Until::Green && spared.is_zero() {
            next = Some(agent(flow, objective, &progress)?.started_early());
        }

        let began = Instant::now();
        let check_run = flow.proof.examine(&mut contract)?;
        are_checks_slow = spared + began.elapsed() > WORTH_AN_EARLY_START;
        let passes = contract.passes(&flow.run.check_target(), &check_run)?;
        if let Some(result) = progress.result.take().filter(|_| passes != (objective.until == Until::Red)) {
            return Ok(result);
        }
        if progress.base.is_empty() {
            progress.base = flow.timeline.checkpoints.hold(check_run.tree.clone())?;
            progress.tree.clone_from(&progress.base);
            progress.failure = check_run.report.fingerprint();
            progress.escalation.note(&check_run.report);
            flow.run.save(objective.key, &progress)?;
        }
        let claim = Claim { task: &objective.brief, answer: "", expected: objective.expected };
        if objective.until == Until::Green
            && passes
            && let Ruling::Done(evidence) =
                flow.proof.rule(&contract, &check_run, Some(&claim), &mut JudgeState::default())?
        {
            return Ok(flow
                .proof
                .accept(&mut contract, &check_run, Some(*evidence))
                .map(|()| String::new())?);
        }
        report = check_run.report;
    }
    loop {
        let before = flow.run.spent();
        if progress.pending.is_none() {
            let agent = next.take().map_or_else(|| agent(flow, objective, &progress), Ok)?;
            take_turn(flow, agent, objective, &mut progress, &report)?;
        }
        if are_checks_slow && flow.run.next_round().is_ok() {
            next = Some(agent(flow, objective, &progress)?.started_early());
        }
        let rung = progress.escalation.rung;
        let ended = settle_round(flow, objective, &mut contract, &mut progress, before);
        next.take_if(|_| progress.escalation.rung != rung);
        flow.run.save(objective.key, &progress)?;
        report = ended?;
        if let Some(result) = progress.result {
            return Ok(result);
        }
    }
}

fn agent<'a>(flow: &Flow<'a>, objective: &Objective, progress: &Progress) -> Result<Agent<'a>, Stop> {
    let agent = flow.agents.agent_on_rung(objective.role, Some(progress.escalation.rung))?;
    match progress.escalation.rung {
        _ if flow.job.fresh => Ok(agent),
        0 => agent.remembered(objective.key),
        rung => agent.remembered(&format!("{}.{rung}", objective.key)),
    }
}

fn take_turn(
    flow: &Flow,
    mut agent: Agent,
    objective: &Objective,
    progress: &mut Progress,
    report: &Report,
) -> Result<(), Stop> {
    let round = flow.timeline.begin_round()?;
    let mut failures = report.feedback();
    if objective.diagnose && !report.passed() {
        // The bundled debugger runs experiments and makes the fix, and this agent can do neither.
        let diagnosis = flow.agents.reader("debugger")?.without_bundled_role().say(&prompt!(
            "workflow/diagnose",
            task = objective.brief,
            failures = failures
        ))?;
        failures = prompt!("workflow/diagnosed", failures = failures, diagnosis = diagnosis);
    }
    let (opening, rules) =
        (opening(flow)?, paragraphs(&[&rules(objective, report), &commit_message::request(flow)?]));
    let rest =
        paragraphs(&[&prompt!("workflow/next-round"), &failures, &progress.remarks, &flow.inbox.news()?]);
    let prompt = paragraphs(&[
        &opening,
        &prompt!("workflow/task", task = objective.brief),
        &rules,
        &failures,
        &progress.remarks,
        &flow.inbox.hear()?,
    ]);

    let is_first_turn = progress.transcript.as_os_str().is_empty();
    let answer =
        agent.go_on(&prompt, if objective.inherits_session && is_first_turn { &prompt } else { &rest })?;

    let notes = format!("## Round {round}\n\n{}\n\n", text::abridge(&reply::without_marks(&answer), 3000));
    fs::append(&flow.run.folder.join("progress.md"), &notes)?;
    flow.run.emit(&RunEvent::Reply { text: text::abridge(&answer, 3000) });
    commit_message::note(flow, &answer)?;
    progress.pending = Some(answer);
    progress.transcript = agent.transcript();
    Ok(flow.timeline.count_round(objective.key, progress)?)
}

/// How to work, and with `--fresh` what earlier rounds did.
fn opening(flow: &Flow) -> Result<String> {
    let mut parts = Vec::new();
    if flow.job.ultrawork {
        parts.push(
            flow.agents.catalog.skill("ultrawork", &mut |warning| flow.run.notice(warning))?.render(""),
        );
    }
    if flow.job.fresh {
        let file = flow.run.folder.join("progress.md");
        parts.push(prompt!(
            "workflow/fresh",
            file = file.display(),
            notes = text::fenced(&fs::read_tail(&file, PROGRESS_BYTES)?)
        ));
    }
    Ok(parts.join("\n\n"))
}

fn rules(objective: &Objective, report: &Report) -> String {
    let commands: Vec<_> =
        objective.contract.checks.commands.iter().map(|command| format!("`{command}`")).collect();
    let checks = if commands.is_empty() {
        prompt!("workflow/no-checks")
    } else {
        prompt!(
            "workflow/checks",
            commands = commands.join(", "),
            rules = objective.contract.rules(report.passed())
        )
    };
    match objective.until {
        Until::Promised => paragraphs(&[&checks, &prompt!("workflow/promise"), &prompt!("workflow/blocked")]),
        Until::Green | Until::WorkedAndGreen => paragraphs(&[&checks, &prompt!("workflow/blocked")]),
        Until::Red => prompt!("workflow/blocked"),
    }
}

/// Checkpoints, checks and judges the pending turn. It stays pending when that is cut short, or needs a person.
fn settle_round(
    flow: &Flow,
    objective: &Objective,
    contract: &mut Contract,
    progress: &mut Progress,
    before: Spent,
) -> Result<Report, Stop> {
    let (round, answer) = (flow.run.spent().iterations, progress.pending.clone().unwrap_or_default());
    let tree = flow.timeline.checkpoints.save_round(round)?;
    let files_changed = flow.timeline.own_changes(round, &progress.tree, &tree)?;
    let check_run = flow.proof.examine(contract)?;
    let mut judgement = judge(flow, objective, contract, progress, &answer, &check_run)?;
    if judgement.stop.is_none()
        && !progress.awaits_person
        && let Some(concerns) = advice(flow, progress, &tree)?
    {
        judgement =
            Judgement::again("an advisor has a concern", paragraphs(&[&judgement.remarks, &concerns]));
    }
    let failure = check_run.report.fingerprint();
    progress.still = if files_changed == 0 && failure == progress.failure { progress.still + 1 } else { 0 };
    progress.tree =
        if check_run.tree == tree { tree } else { flow.timeline.checkpoints.hold(check_run.tree.clone())? };
    progress.failure = failure;
    progress.remarks = judgement.remarks;
    // The user's decision on such work needs no model.
    progress.awaits_person = judgement
        .stop
        .as_ref()
        .is_some_and(|stop| stop.reason == StopReason::NeedsReview || stop.hint.is_some());
    progress.pending.take_if(|_| !progress.awaits_person);
    flow.timeline.end_round(before, &check_run.report, files_changed, &judgement.label);
    progress.escalation.note(&check_run.report);
    let is_stalled = judgement.stop.as_ref().is_some_and(|stop| stop.reason == StopReason::Stalled);
    if !judgement.accepted
        && (is_stalled || judgement.stop.is_none())
        && let Some(note) = progress.escalation.step_up(flow, is_stalled)?
    {
        progress.remarks = paragraphs(&[&note, &progress.remarks]);
        (progress.still, progress.awaits_person, progress.pending) = (0, false, None);
        progress.judge_state = JudgeState::after(progress.judge_state.warned);
        return Ok(check_run.report);
    }
    if let Some(stop) = judgement.stop {
        progress.still = 0;
        return Err(stop);
    }
    if judgement.accepted {
        flow.proof.accept(contract, &check_run, judgement.evidence)?;
        progress.result = Some(reply::without_marks(&answer));
    } else if progress.still >= STALLED_AFTER {
        progress.still = 0;
        return Err(Stop::new(
            StopReason::Stalled,
            format!("{STALLED_AFTER} rounds in a row changed neither the files nor the failure"),
        ));
    }
    Ok(check_run.report)
}
