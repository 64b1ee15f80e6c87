//! Shows one turn to every advisor at once, and collects their concerns.

use std::path::Path;

use serde_json::json;

use super::history::Tally;
use super::{Advisor, History, Roster, is_enabled};
use crate::catalog::prompt;
use crate::config::{Context, Permissions};
use crate::copilot::{Copilot, Driver, Event, Outcome, SessionId, Turn, Usage, replay, reply};
use crate::project::trace;
use crate::sys::{Cancel, Git, Result, text};
use crate::workspace::Snapshots;

const TRANSCRIPT_BYTES: usize = 20 << 10;
const DIFF_BYTES: usize = 20 << 10;
const INSTRUCTION_BYTES: usize = 8 << 10;
const CONCERN_BYTES: usize = 1000;
const MOST_CONCERNS_EACH: usize = 3;
/// Every request pays for the whole conversation, so it starts anew after this many reviews.
const REVIEWS_PER_CONVERSATION: u32 = 4;

#[derive(Debug, Default)]
pub(crate) struct Review {
    /// Each begins with its advisor's name.
    pub(crate) concerns: Vec<String>,
    pub(crate) usage: Usage,
    /// For the user, such as an advisor that failed. That never stops the work.
    pub(crate) warnings: Vec<String>,
}

impl Review {
    /// What to tell the agent, if anything.
    pub(crate) fn message(&self) -> Option<String> {
        (!self.concerns.is_empty())
            .then(|| prompt!("advisor/concerns", concerns = self.concerns.join("\n- ")))
    }
}

/// Reviews one round of the run or session `key`. Fails only when it is cancelled.
pub(crate) fn review(
    context: &Context,
    key: &str,
    transcript: &str,
    diff: &str,
    cancel: &Cancel,
) -> Result<Review> {
    review_with(context, key, false, cancel, |_| Ok((transcript.to_owned(), diff.to_owned())))
}

/// Reviews a Copilot session's last turn, with the changes since its prompt or the last review.
///
/// `after_block` says that the turn began with omghc's message, not the user's, so the bound keeps counting.
pub(crate) fn review_turn(
    context: &Context,
    session: &str,
    transcript: &Path,
    after_block: bool,
) -> Result<Review> {
    review_with(context, session, !after_block, &context.cancel, |history| {
        Ok((replay::last_turn(transcript)?, changes(context, history)?))
    })
}

/// What changed before the user's prompt is not the agent's work.
pub(crate) fn mark_start_of_turn(context: &Context, session: &str) -> Result<()> {
    if !is_enabled(context) {
        return Ok(());
    }
    let _lock = History::lock(context, session, &context.cancel)?;
    let mut history = History::read(context, session)?;
    history.snapshot = Some(snapshots(context, session).take()?);
    history.save(context)
}

fn snapshots(context: &Context, key: &str) -> Snapshots {
    Snapshots::new(&context.env, context.env.cwd(), &History::dir(context, key))
}

fn review_with(
    context: &Context,
    key: &str,
    renews_bound: bool,
    cancel: &Cancel,
    material: impl FnOnce(&mut History) -> Result<(String, String)>,
) -> Result<Review> {
    let mut review = Review::default();
    if !is_enabled(context) || matches!(Driver::above(&context.env), Some((Driver::Advisor, _))) {
        return Ok(review);
    }
    let attempt = || {
        let _lock = History::lock(context, key, cancel)?;
        let mut history = History::read(context, key)?;
        if renews_bound {
            history.corrections = 0;
        }
        if history.corrections < context.settings.agent.advisor_rounds.get() {
            let (transcript, diff) = material(&mut history)?;
            consult_all(context, &mut history, [&transcript, &diff], cancel, &mut review)?;
        }
        history.save(context)
    };
    if let Err(error) = attempt() {
        review.warnings.push(format!("the advisors could not review: {error}"));
    }
    cancel.check().map(|()| review)
}

/// Advisors that were enabled in mid-turn are shown all that is not committed.
fn changes(context: &Context, history: &mut History) -> Result<String> {
    let (env, project) = (&context.env, &context.project);
    let snapshots = snapshots(context, &history.key);
    let now = snapshots.take()?;
    let before = match history.snapshot.replace(now.clone()) {
        None if project.is_git => Git::new(env, &project.checkout).tree_of("HEAD").ok(),
        before => before,
    };
    // Git may have collected an old snapshot, and the transcript is still worth a review.
    Ok(before.and_then(|before| snapshots.describe(&before, &now, DIFF_BYTES).ok()).unwrap_or_default())
}

fn consult_all(
    context: &Context,
    history: &mut History,
    [transcript, diff]: [&str; 2],
    cancel: &Cancel,
    review: &mut Review,
) -> Result<()> {
    let roster = Roster::effective(context)?;
    if history.advisors.is_empty() {
        review.warnings.clone_from(&roster.warnings);
    }
    let copilot = &Copilot::find(context)?;
    let cancel = &cancel.or_after(Some(context.settings.agent.advisor_timeout));
    let consultations: Vec<_> = std::thread::scope(|scope| {
        let threads: Vec<_> = roster
            .at_work()
            .map(|advisor| {
                let prompt = prompt!(
                    "advisor/review",
                    instructions = text::abridge(
                        format!("{}\n\n{}", roster.shared, advisor.instructions).trim(),
                        INSTRUCTION_BYTES
                    ),
                    transcript = text::fenced(&text::abridge(transcript, TRANSCRIPT_BYTES)),
                    diff = text::fenced(&text::abridge(diff.trim(), DIFF_BYTES + DIFF_BYTES / 4)),
                );
                let turn = turn(
                    context,
                    advisor,
                    &history.key,
                    history.advisors.entry(advisor.name.clone()).or_default(),
                );
                scope.spawn(move || {
                    let mut usage = Usage::default();
                    let outcome = copilot.run(&turn, &prompt, cancel, &mut |event| {
                        if let Event::Spent(spent) = event {
                            usage += spent;
                        }
                    });
                    Consultation { advisor, prompt, usage, outcome }
                })
            })
            .collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).collect()
    });
    for consultation in consultations {
        consultation.record(context, history, review)?;
    }
    if !review.concerns.is_empty() {
        history.corrections += 1;
        if history.corrections == context.settings.agent.advisor_rounds.get() {
            review.warnings.push("the advisors have reached the limit agent.advisor_rounds, so the work on their last concerns is not reviewed".to_owned());
        }
    }
    Ok(())
}

fn turn(context: &Context, advisor: &Advisor, key: &str, tally: &mut Tally) -> Turn {
    let mut turn = Turn::new(context, Driver::Advisor, &advisor.model_request());
    let (session, reviews) = tally
        .conversation
        .filter(|(_, reviews)| *reviews < REVIEWS_PER_CONVERSATION)
        .unwrap_or((turn.session, 0));
    tally.conversation = Some((session, reviews + 1));
    turn.session = session;
    turn.permissions = Permissions::ReadOnly;
    turn.may_browse = advisor.may_browse();
    turn.run = key.parse::<SessionId>().is_err().then(|| key.to_owned());
    turn
}

struct Consultation<'a> {
    advisor: &'a Advisor,
    prompt: String,
    usage: Usage,
    outcome: Result<Outcome>,
}

impl Consultation<'_> {
    fn record(self, context: &Context, history: &mut History, review: &mut Review) -> Result<()> {
        let name = &self.advisor.name;
        let tally = history.advisors.entry(name.clone()).or_default();
        tally.usage += self.usage;
        review.usage += self.usage;
        match self.outcome {
            Ok(outcome) => {
                let mut concerns = reply::tagged(&outcome.answer, "concern");
                concerns.truncate(MOST_CONCERNS_EACH);
                review.concerns.extend(
                    concerns
                        .iter()
                        .map(|concern| format!("{name}: {}", text::abridge(concern, CONCERN_BYTES))),
                );
                (tally.model, tally.last_error) = (Some(outcome.model.clone()), None);
                tally.concerns += concerns.len();
                trace::record(
                    context,
                    "advisor.review",
                    json!({ "advisor": name, "concerns": concerns, "session": history.key }),
                );
                history.add_message(context, name, "omghc", &self.prompt)?;
                history.add_message(context, name, "advisor", &outcome.answer)
            }
            Err(error) => {
                let hint = error.hint().map(|hint| format!(" ({hint})")).unwrap_or_default();
                review.warnings.push(format!("advisor `{name}` could not review: {error}{hint}"));
                (tally.conversation, tally.last_error) = (None, Some(error.to_string()));
                Ok(())
            }
        }
    }
}
