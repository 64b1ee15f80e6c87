//! What a run did and how it was judged, from its record and its log.

use serde::Serialize;

use super::{Record, RunEvent, Spent};
use crate::copilot::reply;
use crate::sys::{Result, text, time};
use crate::verify::{CheckResult, Evidence};

const MAX_NAMES_LISTED: usize = 50;

#[derive(Debug, Serialize)]
pub(crate) struct Account {
    run: String,
    mode: String,
    task: String,
    status: String,
    detail: Option<String>,
    evidence: Option<Evidence>,
    first_failure: Vec<CheckResult>,
    rounds: Vec<Round>,
    reviews: Vec<Review>,
    /// What happened outside any round, such as to a team's tasks.
    notes: Vec<String>,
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
}

impl Account {
    pub(crate) fn of(record: &Record) -> Result<Self> {
        let mut account = Self {
            run: record.id.clone(),
            mode: record.mode.clone(),
            task: record.task.clone(),
            status: record.status().to_string(),
            detail: record.stop.as_ref().map(|stop| stop.detail.clone()),
            evidence: None,
            first_failure: Vec::new(),
            rounds: Vec::new(),
            reviews: Vec::new(),
            notes: Vec::new(),
            spent: record.spent,
        };
        let mut said = String::new();
        for event in record.events()? {
            match event {
                RunEvent::Baseline { checks } if account.first_failure.is_empty() => {
                    account.first_failure = checks;
                }
                RunEvent::Reply { text } => said = reply::without_marks(&text),
                RunEvent::RoundEnd { round: number, checks, files_changed, credits, seconds, remark } => {
                    // A person's approval has the last round judged again.
                    let earlier = account.rounds.pop_if(|last| last.number == number);
                    let (files_changed, credits, seconds) =
                        earlier.as_ref().map_or((files_changed, credits, seconds), |earlier| {
                            (earlier.files_changed, earlier.credits + credits, earlier.seconds + seconds)
                        });
                    said = earlier.map_or(said, |earlier| earlier.reply);
                    account.rounds.push(Round {
                        number,
                        reply: std::mem::take(&mut said),
                        checks,
                        remark,
                        files_changed,
                        credits,
                        seconds,
                    });
                }
                RunEvent::Review { role, approved, findings } => {
                    account.reviews.push(Review { role, approved, findings });
                }
                RunEvent::Notice { message } => account.notes.push(message),
                RunEvent::End(summary) => account.evidence = summary.evidence,
                event @ (RunEvent::TaskRetry { .. }
                | RunEvent::TaskConflict { .. }
                | RunEvent::TaskCompleted { .. }
                | RunEvent::TaskFailed { .. }) => {
                    account.notes.extend(event.line(false));
                }
                _ => {}
            }
        }
        Ok(account)
    }

    /// Whatever a user or a model wrote is in a code block, where it stays text.
    pub(crate) fn markdown(&self) -> String {
        let mut parts =
            vec![format!("# {}: {}", self.run, self.status), text::fenced(&text::abridge(&self.task, 4000))];
        parts.extend(self.detail.as_deref().map(text::fenced));
        parts.push(format!("{:.1} credits, {}.", self.spent.usage.credits, time::brief(self.spent.time())));
        if let Some(evidence) = &self.evidence {
            parts.extend(["## Evidence".to_owned(), evidence.lines().swap_remove(0)]);
            for (title, names) in
                [("files changed", &evidence.files_changed[..])].into_iter().chain(evidence.lists())
            {
                parts.extend(listing(&format!("{}{}", title[..1].to_uppercase(), &title[1..]), names));
            }
        }
        if !self.first_failure.is_empty() {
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
        for Review { role, approved, findings } in &self.reviews {
            parts.push(format!(
                "## The {role} {}\n\n{}",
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
        parts.join("\n\n")
    }
}

fn listing(title: &str, names: &[String]) -> Option<String> {
    let more = names.len().checked_sub(MAX_NAMES_LISTED + 1).map(|more| format!("and {} more", more + 1));
    let lines: Vec<_> = names.iter().take(MAX_NAMES_LISTED).cloned().chain(more).collect();
    (!lines.is_empty()).then(|| format!("{title}:\n\n{}", text::fenced(&lines.join("\n"))))
}

fn failures(checks: &[CheckResult]) -> impl Iterator<Item = String> {
    checks.iter().filter(|check| !check.passed).map(|check| {
        listing("Failing", &check.failing).unwrap_or_else(|| {
            format!(
                "Failing:\n\n{}",
                text::fenced(&format!("$ {}\n{}", check.command, text::tail(&check.output, 1500)))
            )
        })
    })
}
