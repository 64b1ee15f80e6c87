use super::message::check_message;
use super::requests::Terms;
use super::running::Running;
use super::{listing, resuming};
use crate::config::Context;
use crate::delivery::{RunLandings, Undo};
use crate::run::{
    Checkpoints, Origin, Record, Rewind, RunEvent, RunKind, RunReport, RunStatus, Spent, Undone,
};
use crate::sys::{Error, Result};
use crate::team::{self, Team};
use crate::verify::Evidence;
use crate::workflow::Sequel;

/// A piece of work of any [`RunKind`], whichever program started it. What it shows is as of when it was found.
#[derive(Debug, Clone)]
pub struct Run {
    context: Context,
    pub(crate) record: Record,
}

impl Run {
    /// The runs of the context's project, the one last worked on first. One that can't be read is left out.
    pub fn list(context: &Context) -> Result<Vec<Self>> {
        let records = listing::recent(context, usize::MAX, &mut drop)?;
        Ok(records.into_iter().map(|record| Self { context: context.clone(), record }).collect())
    }

    /// By its id, its number, a team's name, its branch, or its pull request as `12`, `#12` or a URL.
    pub fn find(context: &Context, name: &str) -> Result<Self> {
        Ok(Self { context: context.clone(), record: listing::find(context, name)? })
    }

    /// The named run, else the first that is `wanted`: one that is going, or the one last worked on.
    pub(crate) fn pick(
        context: &Context,
        named: Option<&str>,
        wanted: impl Fn(&Record) -> bool,
        warn: &mut dyn FnMut(String),
    ) -> Result<Option<Self>> {
        let record = match named {
            Some(name) => Some(listing::find(context, name)?),
            None => listing::recent(context, listing::RECENT, warn)?.into_iter().find(wanted),
        };
        Ok(record.map(|record| Self { context: context.clone(), record }))
    }

    /// Those that are going.
    pub(crate) fn going(context: &Context, warn: &mut dyn FnMut(String)) -> Result<Vec<Self>> {
        let records = listing::recent(context, 0, warn)?.into_iter().filter(Record::is_live);
        Ok(records.map(|record| Self { context: context.clone(), record }).collect())
    }

    /// Such as `ralph-7`.
    pub fn id(&self) -> &str {
        &self.record.id
    }

    /// Who does its work.
    pub fn kind(&self) -> RunKind {
        self.record.kind()
    }

    /// What it was asked to do.
    pub fn task(&self) -> &str {
        &self.record.task
    }

    /// Where it stands.
    pub fn status(&self) -> RunStatus {
        self.record.status()
    }

    /// What it has used so far.
    pub fn spent(&self) -> Spent {
        self.record.spent
    }

    /// All that its log has by now.
    pub fn events(&self) -> Result<Vec<RunEvent>> {
        self.record.events()
    }

    /// The proof of work on the code, once that is done.
    pub fn evidence(&self) -> Result<Option<Evidence>> {
        Ok(self.record.ending()?.and_then(|summary| summary.evidence))
    }

    /// What it did and how it was judged, as Markdown.
    pub fn report(&self) -> Result<String> {
        RunReport::of(&self.record).map(|report| report.markdown())
    }

    /// Leaves a message for its next round. A team on Actions hears it when it is resumed.
    pub fn tell(&self, message: &str) -> Result<()> {
        check_message(message)?;
        if self.record.is_done() {
            let error = Error::not_found(format!("{} is already done", self.record.title()));
            return Err(if self.record.has_changes() {
                error.with_hint(self.record.revise_hint())
            } else {
                error
            });
        }
        self.record.tell(message)
    }

    /// Stops it, and waits until the processes that it has on this machine are gone. It can be resumed.
    pub fn cancel(&self) -> Result<()> {
        super::cancelling::stop(&self.context, &self.record)
    }

    /// Goes on with it in this process. Whatever `terms` does not name stays as it was.
    ///
    /// A mode or a goal leaves its Copilot session for a new run, with the same contract.
    ///
    /// For a finished run with a pull request, it takes in the failed checks and the comments there.
    pub fn resume(&self, terms: &Terms) -> Result<Running> {
        self.go_on(terms, &Sequel::default())
    }

    /// Revises finished work as `words` ask, in its conversation and by its contract, or answers a stopped run.
    ///
    /// A loop's branch gets a commit from the same run. Other finished work gets a new one: see [`Running::id`].
    pub fn revise(&self, words: &str, terms: &Terms) -> Result<Running> {
        self.go_on(terms, &Sequel { words: Some(words.to_owned()), follow: false })
    }

    fn go_on(&self, terms: &Terms, sequel: &Sequel) -> Result<Running> {
        let context = self.context.with_own_switch();
        Running::start(resuming::launch(
            &context,
            &listing::find(&context, self.id())?,
            terms.options()?,
            sequel,
        )?)
    }

    /// Takes back what a workflow or a local team changed, and gives the files. `omghc undo --redo` reverses it.
    pub fn undo(&self) -> Result<Vec<String>> {
        Ok(self.rewind(Rewind { round: Some(0), only_lists: false, takes_unattributed: false })?.restored)
    }

    pub(crate) fn rewind(&self, rewind: Rewind) -> Result<Undone> {
        let undone = self.restore(rewind)?;
        if !rewind.only_lists && !undone.restored.is_empty() {
            self.record.set_undone(rewind.round == Some(0))?;
        }
        Ok(undone)
    }

    fn restore(&self, rewind: Rewind) -> Result<Undone> {
        let Rewind { round, only_lists, .. } = rewind;

        let (context, record) = (&self.context, &self.record);
        record.refuse_list()?;
        match (self.kind(), &record.name, &record.edits) {
            (RunKind::Team, _, None) if round > Some(0) => {
                Err(Error::usage(format!("{} is a team, which has tasks and no rounds", record.title()))
                    .with_hint("use `git revert` on a task's commit"))
            }
            (RunKind::Team, _, None) if team::cleaned::is_cleaned(context, record) => {
                if !RunLandings::are_in(record) {
                    return Err(team::cleaned::nothing_to_undo(record));
                }
                RunLandings::undo(
                    record,
                    &Undo { context, title: record.title(), is_redo: round.is_none(), only_lists },
                )
            }
            (RunKind::Team, name, None) => team::undo(
                &Team::find(&context.project, name.as_deref())?,
                context,
                round.is_none(),
                only_lists,
            ),
            (RunKind::Workflow, ..) if RunLandings::are_in(record) && record.origin != Origin::Attempt => {
                if round > Some(0) {
                    return Err(Error::usage(format!(
                        "{} has committed its work, so it is undone as a whole",
                        record.id
                    ))
                    .with_hint("leave the round out"));
                }
                RunLandings::undo(
                    record,
                    &Undo { context, title: record.id.clone(), is_redo: round.is_none(), only_lists },
                )
            }
            (RunKind::Workflow, _, edits)
                if record.origin == Origin::Attempt || edits.is_none() && record.has_attempts() =>
            {
                Err(Error::usage(format!(
                    "{} worked in a copy, so it has changed none of your files",
                    record.id
                ))
                .with_hint(
                    record
                        .delivered
                        .branch
                        .as_ref()
                        .map_or(format!("`omghc diff {}` shows its work", record.id), |branch| {
                            format!("`git branch -D {branch}` deletes its branch")
                        }),
                ))
            }
            (RunKind::Team | RunKind::Workflow, ..) => Checkpoints::of(context, record).undo(context, rewind),
            _ => Err(Error::usage(format!(
                "{} has no checkpoints: only workflows and local teams do",
                record.id
            ))),
        }
    }
}
