//! `--race`: several attempts at once, and which of them wins.

use std::sync::{Mutex, PoisonError};

use super::attempt::{Attempt, JobRunner};
use super::flow::Flow;
use super::race_options::Pick;
use crate::catalog::prompt;
use crate::copilot::reply;
use crate::run::{Checkpoints, Record, RunEvent, Stop, StopReason};
use crate::sys::{CommitId, Error, Result, side_by_side, text};
use crate::verify::Report;

const COMPARED_BYTES: usize = 80 << 10;
const WINNER: &str = "winner";

/// Runs the attempts that are not done, each from the commit `base`, and gives the winner.
pub(super) fn winner(flow: &Flow, base: &CommitId, work: JobRunner) -> Result<Record, Stop> {
    let number = flow.run.step(WINNER, || {
        let first = run_all(flow, base, work)?;
        let attempts = flow.run.record().attempts()?;
        let accepted: Vec<_> = attempts.iter().filter(|(_, attempt)| attempt.is_done()).collect();
        let number = match accepted[..] {
            [] => return Err(defeat(flow, &attempts)?),
            [_, _, ..] if flow.job.race.pick == Pick::Best => compare(flow, &accepted)?,
            [(number, _), ..] => first.unwrap_or(*number),
        };
        if attempts.len() > 1 {
            flow.run.notice(format!(
                "attempt {number} wins; `omghc diff {}-{}` and so on show the others",
                flow.run.record().id,
                if number == 1 { 2 } else { 1 }
            ));
        }
        Ok(number)
    })?;
    flow.run.update(|record| record.leader = Some(number))?;
    Ok(flow
        .run
        .record()
        .leading_attempt()?
        .ok_or_else(|| Error::corrupt(&flow.run.folder, "the winner's record is missing"))?)
}

/// Gives the first that was accepted now.
fn run_all(flow: &Flow, base: &CommitId, work: JobRunner) -> Result<Option<u32>, Stop> {
    let (run, job, race) = (flow.run, flow.job, &flow.job.race);
    let progress_file = flow.progress_file;
    let done: Vec<_> = run
        .record()
        .attempts()?
        .into_iter()
        .filter(|(_, attempt)| attempt.is_done())
        .map(|(number, _)| number)
        .collect();
    if race.pick == Pick::First && !done.is_empty() {
        return Ok(None);
    }
    if let count @ 2.. = race.attempts() {
        run.notice(format!("{count} attempts share one budget, and can cost {count} times as much as one"));
    }
    let (cancel, first) = (run.cancel.child(), Mutex::new(None));
    let make = |number: u32| {
        let is_accepted = Attempt { run, job, progress_file, number, cancel: &cancel }.make(base, work)?;
        if is_accepted {
            first.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(number);
            if race.pick == Pick::First {
                cancel.cancel();
            }
        }
        Ok::<_, Stop>(())
    };
    let endings = side_by_side((1..=race.attempts()).filter(|number| !done.contains(number)), make);
    let first = first.into_inner().unwrap_or_else(PoisonError::into_inner);
    if first.is_none() && done.is_empty() {
        endings.into_iter().collect::<Result<(), _>>()?;
    }
    Ok(first)
}

/// The run stops as the attempt that came furthest did. One that tampered with the tests comes last.
fn defeat(flow: &Flow, attempts: &[(u32, Record)]) -> Result<Stop> {
    let rank = |attempt: &Record| {
        let last = attempt.events().unwrap_or_default().into_iter().rev().find_map(|event| match event {
            RunEvent::RoundEnd { checks, .. } => Some(Report(checks).failures()),
            _ => None,
        });
        let reason = attempt.stop.as_ref().map(|stop| stop.reason);
        (
            reason != Some(StopReason::NotMerged),
            last.is_none(),
            reason.is_none_or(|reason| reason == StopReason::NeedsReview),
            last,
        )
    };
    let Some((number, Record { stop: Some(stop), .. })) =
        attempts.iter().min_by_key(|(_, attempt)| rank(attempt))
    else {
        return Ok(Error::interrupted().into());
    };
    flow.run.update(|record| record.leader = Some(*number))?;
    let is_own =
        attempts.len() == 1 || [StopReason::Interrupted, StopReason::NotMerged].contains(&stop.reason);
    Ok(match flow.run.cancel.check() {
        Err(error) => error.into(),
        Ok(()) if is_own => stop.clone(),
        Ok(()) => Stop {
            detail: format!("no attempt was accepted, and attempt {number} came furthest: {}", stop.detail),
            ..stop.clone()
        },
    })
}

/// A reviewer's choice. Accepted work is not given up for want of one.
fn compare(flow: &Flow, accepted: &[&(u32, Record)]) -> Result<u32, Stop> {
    flow.run.phase("comparing the attempts")?;
    let show = |(number, attempt): &&(u32, Record)| {
        let checkpoints = Checkpoints::of(flow.run.context, attempt);
        let diff = checkpoints.snapshots.describe(
            &checkpoints.round(0)?,
            &checkpoints.end()?,
            COMPARED_BYTES / accepted.len(),
        )?;
        Ok(format!("## Attempt {number}\n\n{}", text::fenced(&diff)))
    };
    let shown = accepted.iter().map(show).collect::<Result<Vec<_>>>()?.join("\n\n");
    let parse = |answer: &str| {
        let named = reply::tagged(answer, "winner").pop().and_then(|number| number.parse().ok());
        let number = named.filter(|named| accepted.iter().any(|(number, _)| number == named));
        number
            .map(|number| (number, answer.to_owned()))
            .ok_or("it needs the number of one attempt between <winner> and </winner>".to_owned())
    };
    match flow
        .agents
        .reader("code-reviewer")?
        .for_fixed_format()
        .ask_for(&prompt!("workflow/compare", task = flow.task, attempts = shown), parse)
    {
        Ok((number, findings)) => {
            flow.run.emit(&RunEvent::Review {
                role: "code-reviewer".to_owned(),
                approved: true,
                findings,
                task_id: None,
            });
            Ok(number)
        }
        Err(stop)
            if [StopReason::MalformedReply, StopReason::MaxCredits, StopReason::Timeout]
                .contains(&stop.reason) =>
        {
            flow.run.notice(format!("no reviewer has chosen, so the lowest number wins: {}", stop.detail));
            Ok(accepted[0].0)
        }
        Err(stop) => Err(stop),
    }
}
