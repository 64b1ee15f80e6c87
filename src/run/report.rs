//! What a run did and how it was judged, from its record and its log.

use std::collections::BTreeMap;

use serde::Serialize;

use super::record::Delivered;
use super::{Done, Record, RunEvent, Spent, Stop, StopReason};
use crate::copilot::{Usage, reply};
use crate::sys::{Result, text, time};
use crate::verify::{CheckResult, Evidence, review};

const MAX_NAMES_LISTED: usize = 50;

#[derive(Debug, Serialize)]
pub(crate) struct RunReport {
    run: String,
    #[serde(skip)]
    title: String,
    /// A pull request has an Evidence section only for work that is done.
    #[serde(skip)]
    shows_last_seen: bool,
    #[serde(rename = "undone")]
    is_undone: bool,
    mode: String,
    task: String,
    status: String,
    detail: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    strength: Option<String>,
    evidence: Option<Evidence>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    /// Why each of a team's unaccepted tasks was last refused, by its id.
    #[serde(skip)]
    refusals: BTreeMap<String, String>,
    first_failure: Vec<CheckResult>,
    rounds: Vec<Round>,
    reviews: Vec<Review>,
    /// What happened outside any round, such as to a team's tasks.
    notes: Vec<String>,
    /// How each attempt of a race ended. The rounds are those of the one that won or came furthest.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attempts: Vec<Attempt>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    models: BTreeMap<String, Usage>,
    #[serde(flatten)]
    delivered: Delivered,
    #[serde(flatten)]
    spent: Spent,
}

#[derive(Debug, Serialize)]
struct Attempt {
    run: String,
    status: String,
    detail: String,
    #[serde(flatten)]
    spent: Spent,
}

#[derive(Debug, Serialize)]
struct Round {
    #[serde(rename = "round")]
    number: u32,
    reply: String,
    checks: Vec<CheckResult>,
    remark: String,
    files_changed: Option<usize>,
    credits: f64,
    seconds: f64,
}

#[derive(Debug, Serialize)]
struct Review {
    role: String,
    approved: bool,
    findings: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    task_id: Option<String>,
}

impl RunReport {
    pub(crate) fn of(record: &Record) -> Result<Self> {
        Self::of_events(record, record.events()?).with_attempts(record)
    }

    pub(crate) fn of_events(record: &Record, events: Vec<RunEvent>) -> Self {
        let mut report = Self {
            run: record.id.clone(),
            title: record.title(),
            shows_last_seen: record.stop.is_some() && !record.is_done(),
            is_undone: record.is_undone,
            warnings: record.all_warnings(),
            refusals: BTreeMap::new(),
            mode: record.mode.clone(),
            task: record.task.clone(),
            status: record.status().to_string(),
            detail: record.stop.as_ref().map(|stop| stop.detail.clone()),
            hint: None,
            strength: None,
            evidence: None,
            first_failure: Vec::new(),
            rounds: Vec::new(),
            reviews: Vec::new(),
            notes: Vec::new(),
            attempts: Vec::new(),
            models: record.models.clone(),
            delivered: record.delivered.clone(),
            spent: record.spent,
        };
        let mut said = String::new();
        for event in events {
            // The record's task keeps what only looks like a password, for the agent. The log's does not.
            if let RunEvent::Start { task, .. } = &event {
                report.task.clone_from(task);
            }
            let event = match event {
                RunEvent::Attempt { attempt, event }
                    if attempt == record.leader.unwrap_or(1) && !matches!(*event, RunEvent::End(_)) =>
                {
                    *event
                }
                other => other,
            };
            report.note_refusal(&event);
            match event {
                RunEvent::Baseline { checks } if report.first_failure.is_empty() => {
                    report.first_failure = checks;
                }
                RunEvent::Reply { text } => said = reply::without_marks(&text),
                RunEvent::RoundEnd { round: number, checks, files_changed, credits, seconds, remark } => {
                    // A person's approval has the last round judged again.
                    let earlier = report.rounds.pop_if(|last| last.number == number);
                    let (files_changed, credits, seconds) =
                        earlier.as_ref().map_or((files_changed, credits, seconds), |earlier| {
                            (earlier.files_changed, earlier.credits + credits, earlier.seconds + seconds)
                        });
                    said = earlier.map_or(said, |earlier| earlier.reply);
                    report.rounds.push(Round {
                        number,
                        reply: std::mem::take(&mut said),
                        checks,
                        remark,
                        files_changed,
                        credits,
                        seconds,
                    });
                }
                RunEvent::Review { role, approved, findings, task_id } => {
                    report.reviews.push(Review { role, approved, findings, task_id });
                }
                RunEvent::Notice { message } => report.notes.push(message),
                RunEvent::End(summary) => report.evidence = summary.evidence,
                event @ (RunEvent::TaskRetry { .. }
                | RunEvent::TaskConflict { .. }
                | RunEvent::TaskCompleted { .. }
                | RunEvent::TaskFailed { .. }) => {
                    report.notes.extend(event.line(false));
                }
                _ => {}
            }
        }
        report.strength = report.evidence.as_ref().map(Evidence::strength);
        report
    }

    fn note_refusal(&mut self, event: &RunEvent) {
        match event {
            RunEvent::TaskRetry { task_id, reason, .. } | RunEvent::TaskFailed { task_id, reason, .. } => {
                self.refusals.insert(task_id.clone(), reason.clone());
            }
            RunEvent::TaskCompleted { task_id, .. } => {
                self.refusals.remove(task_id);
            }
            _ => {}
        }
    }

    /// What the judge last saw of work that it has not accepted.
    fn last_seen(&self) -> Vec<String> {
        let mut parts = Vec::new();
        if let Some(round) = self.rounds.last() {
            let mut lines: Vec<_> = round.checks.iter().flat_map(|check| self.check_lines(check)).collect();
            if lines.is_empty() {
                lines.push("no check was run".to_owned());
            }
            if !round.remark.is_empty() {
                lines.push(format!("verdict: {}", round.remark));
            }
            parts.extend(listing(&format!("The judge last saw round {}", round.number), &lines));
        }
        for (task, reason) in &self.refusals {
            parts.push(format!(
                "Task {task} was last refused for:\n\n{}",
                text::fenced(&text::abridge(reason, 1500))
            ));
        }
        if parts.is_empty() {
            return parts;
        }
        [vec!["## Evidence".to_owned(), "The run is not done, so this is no proof.".to_owned()], parts]
            .concat()
    }

    fn check_lines(&self, check: &CheckResult) -> Vec<String> {
        let outcome = |check: &CheckResult| {
            let word = if check.passed {
                "passes"
            } else if check.timed_out {
                "times out"
            } else {
                "fails"
            };
            check.tests.map_or(word.to_owned(), |tests| format!("{word} ({tests})"))
        };
        let first = self.first_failure.iter().find(|first| first.command == check.command);
        let before = first.map(|first| format!("; at the start it {}", outcome(first))).unwrap_or_default();
        let failing = check.failing.iter().map(|name| format!("  failing: {name}"));
        [format!("`{}` {}{before}", check.command, outcome(check))].into_iter().chain(failing).collect()
    }

    fn with_attempts(mut self, record: &Record) -> Result<Self> {
        let mut attempts = record.attempts()?;
        // A revision is no competitor in a race.
        attempts.retain(|(_, attempt)| attempt.state.get("job").is_none_or(|job| job["revision"].is_null()));
        if attempts.len() > 1 {
            let ended = |(_, attempt): (u32, Record)| Attempt {
                status: attempt.status().to_string(),
                detail: attempt.stop.map(|stop| stop.detail).unwrap_or_default(),
                run: attempt.id,
                spent: attempt.spent,
            };
            self.attempts = attempts.into_iter().map(ended).collect();
        }
        Ok(self)
    }

    /// Of a run that is about to end so, without the notices, warnings and hints, which are for the user's terminal.
    pub(crate) fn at_end(record: &Record, ending: &Result<Done, Stop>) -> Result<Self> {
        let mut events = record.events()?;
        events.retain(|event| !is_notice(event));
        let report = Self::of_events(record, events).with_attempts(record)?.ending_as(ending);
        Ok(Self { hint: None, warnings: Vec::new(), shows_last_seen: false, ..report })
    }

    pub(crate) fn ending_as(self, ending: &Result<Done, Stop>) -> Self {
        let (reason, detail, hint, evidence) = match ending {
            Ok(done) => (StopReason::Done, &done.detail, None, done.evidence.clone()),
            Err(stop) => (stop.reason, &stop.detail, stop.hint.clone(), None),
        };
        let strength = evidence.as_ref().map(Evidence::strength);
        Self { status: reason.to_string(), detail: Some(detail.clone()), hint, strength, evidence, ..self }
    }

    pub(crate) fn task(&self) -> &str {
        &self.task
    }

    pub(crate) fn evidence(&self) -> Option<&Evidence> {
        self.evidence.as_ref()
    }

    /// As parts of Markdown.
    pub(crate) fn history_and_cost(&self) -> Vec<String> {
        [self.cost(), self.history()].concat()
    }

    pub(crate) fn markdown(&self) -> String {
        self.parts().join("\n\n")
    }

    /// Whatever a user or a model wrote is in a code block, where it stays text.
    fn parts(&self) -> Vec<String> {
        let undone = if self.is_undone { ", and undone since" } else { "" };
        let mut parts = vec![format!("# {}: {}{undone}", self.title, self.status)];
        // Only a check's command in it is not omghc's own text.
        let as_text = |line: &str| if line.contains('`') { text::fenced(line) } else { line.to_owned() };
        parts.extend(self.strength.as_deref().map(as_text));
        parts.extend((!self.task.is_empty()).then(|| text::fenced(&text::abridge(&self.task, 4000))));
        parts.extend(self.detail.as_deref().map(text::fenced));
        parts.extend(self.hint.as_deref().map(text::fenced));
        parts.extend(listing("Warnings", &self.warnings));
        parts.extend(self.cost());
        if let Some(evidence) = &self.evidence {
            parts.extend(["## Evidence".to_owned(), evidence.totals()]);
            parts.extend(listing("Failing without this change", &evidence.proof_lines()));
            for (title, names) in
                [("files changed", &evidence.files_changed[..])].into_iter().chain(evidence.lists())
            {
                parts.extend(listing(&format!("{}{}", title[..1].to_uppercase(), &title[1..]), names));
            }
        } else if self.shows_last_seen {
            parts.extend(self.last_seen());
        }
        parts.extend(self.history());
        parts
    }

    fn cost(&self) -> Vec<String> {
        let mut parts =
            vec![format!("{:.1} credits, {}.", self.spent.usage.credits, time::brief(self.spent.time()))];
        let by_model = |(model, usage): (&String, &Usage)| {
            format!(
                "{model}: {:.1} credits, {}",
                usage.credits,
                text::count(usize::try_from(usage.requests).unwrap_or(usize::MAX), "request")
            )
        };
        parts.extend(listing("By model", &self.models.iter().map(by_model).collect::<Vec<_>>()));
        parts
    }

    fn history(&self) -> Vec<String> {
        let mut parts = Vec::new();
        let ended = |attempt: &Attempt| {
            format!(
                "{}: {}, {}, {:.1} credits: {}",
                attempt.run,
                attempt.status,
                text::count(attempt.spent.iterations as usize, "round"),
                attempt.spent.usage.credits,
                text::one_line(attempt.detail.lines().next().unwrap_or_default(), 300)
            )
        };
        parts.extend(listing("Attempts", &self.attempts.iter().map(ended).collect::<Vec<_>>()));
        if self.first_failure.iter().any(CheckResult::blocks) {
            parts.push("## At the start".to_owned());
            parts.extend(failures(&self.first_failure));
        }
        for round in &self.rounds {
            let time = time::brief(std::time::Duration::try_from_secs_f64(round.seconds).unwrap_or_default());
            parts.push(format!(
                "## Round {}\n\n{}{:.1} credits, {time}.",
                round.number,
                round
                    .files_changed
                    .map(|files| format!("{} changed, ", text::count(files, "file")))
                    .unwrap_or_default(),
                round.credits
            ));
            parts.extend(
                [&round.reply, &round.remark]
                    .into_iter()
                    .filter(|said| !said.is_empty())
                    .map(|said| text::fenced(said)),
            );
            parts.extend(failures(&round.checks));
        }
        for (Review { role, approved, findings, task_id }, number) in self.reviews.iter().zip(1..) {
            let which = if self.reviews.len() > 1 { format!(" (review {number})") } else { String::new() };
            let role = if role == review::ROLE { "reviewer" } else { role };
            let task = task_id.as_ref().map(|id| format!("Task {id}: ")).unwrap_or_default();
            parts.push(format!(
                "## {task}The {role} {}{which}\n\n{}",
                if *approved { "approved" } else { "objected" },
                text::fenced(findings)
            ));
        }
        if !self.notes.is_empty() {
            parts.push(format!(
                "## Notes\n\n{}",
                text::fenced(&text::abridge(&self.notes.join("\n"), 20_000))
            ));
        }
        parts
    }
}

fn is_notice(event: &RunEvent) -> bool {
    match event {
        RunEvent::Attempt { event, .. } => is_notice(event),
        other => matches!(other, RunEvent::Notice { .. }),
    }
}

fn listing(title: &str, names: &[String]) -> Option<String> {
    let more = names.len().checked_sub(MAX_NAMES_LISTED + 1).map(|more| format!("and {} more", more + 1));
    let lines: Vec<_> = names.iter().take(MAX_NAMES_LISTED).cloned().chain(more).collect();
    (!lines.is_empty()).then(|| format!("{title}:\n\n{}", text::fenced(&lines.join("\n"))))
}

fn failures(checks: &[CheckResult]) -> impl Iterator<Item = String> {
    checks.iter().filter(|check| check.blocks()).map(|check| {
        listing("Failing", &check.failing).unwrap_or_else(|| {
            format!(
                "Failing:\n\n{}",
                text::fenced(&format!("$ {}\n{}", check.command, text::tail(&check.output, 1500)))
            )
        })
    })
}
