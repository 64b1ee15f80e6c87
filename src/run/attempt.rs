//! A run that is one attempt of another: it works in a copy, and spends from the other's budget.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::PoisonError;

use super::active::Parent;
use super::record::ATTEMPTS_FOLDER;
use super::{ActiveRun, Budget, NewRun, Origin, Record, Sink, Spent, Stop};
use crate::config::Context;
use crate::copilot::Usage;
use crate::sys::{Cancel, Result, fs};

impl Record {
    /// Its attempts are counted from 1.
    pub(crate) fn attempt(&self, number: u32) -> Result<Option<Self>> {
        Self::read(&self.attempt_folder(number))
    }

    fn attempt_folder(&self, number: u32) -> PathBuf {
        self.folder.join(ATTEMPTS_FOLDER).join(number.to_string())
    }

    /// Those that have begun, each with its number.
    pub(crate) fn attempts(&self) -> Result<Vec<(u32, Self)>> {
        let numbers = fs::list(&self.folder.join(ATTEMPTS_FOLDER))?
            .into_iter()
            .filter_map(|folder| folder.file_name()?.to_str()?.parse().ok());
        let found = numbers
            .collect::<BTreeSet<u32>>()
            .into_iter()
            .map(|number| Ok(self.attempt(number)?.map(|attempt| (number, attempt))));
        found.filter_map(Result::transpose).collect()
    }

    pub(crate) fn has_attempts(&self) -> bool {
        self.folder.join(ATTEMPTS_FOLDER).exists()
    }

    /// The attempt whose work stands for the run's.
    pub(crate) fn leading_attempt(&self) -> Result<Option<Self>> {
        self.attempt(self.leader.unwrap_or(1))
    }

    /// The folder of the run that it is an attempt of, else its own.
    pub(super) fn parent_folder(&self) -> &std::path::Path {
        self.folder.ancestors().nth(2).filter(|_| self.origin == Origin::Attempt).unwrap_or(&self.folder)
    }

    /// The id of that run.
    pub(crate) fn parent_id(&self) -> &str {
        self.id
            .rsplit_once('-')
            .filter(|_| self.origin == Origin::Attempt)
            .map_or(&self.id, |(parent_run, _)| parent_run)
    }
}

impl<'a> ActiveRun<'a> {
    /// Starts or resumes one. `context` is in its copy.
    pub(crate) fn attempt(
        context: &'a Context,
        parent_run: Parent<'a>,
        number: u32,
        task: String,
        sink: Sink<'a>,
    ) -> Result<Self> {
        let of = parent_run.run.record();
        let (id, new) =
            (format!("{}-{number}", of.id), NewRun { mode: of.mode.clone(), task, ..NewRun::default() });
        let record = Record {
            refs: format!("{}/{id}", of.refs),
            edits: Some(context.project.checkout.clone()),
            origin: Origin::Attempt,
            ..Record::new(id, new, context.env.cwd(), of.attempt_folder(number))
        };
        let mut run = Self::take_up(context, &record, Budget::default(), sink)?;
        run.parent_run = Some(parent_run);
        run.report(&run.record()).map(|()| run)
    }

    /// The run whose budget counts, and whose context is the user's.
    pub(crate) fn root_run(&self) -> &ActiveRun<'a> {
        self.parent_run.as_ref().map_or(self, |parent_run| parent_run.run)
    }

    /// For delivering the work of a run whose time is up. Only a person stops that.
    pub(crate) fn overtime(&self) -> Cancel {
        let root_run = self.root_run();
        root_run.context.cancel.or_file(root_run.record().cancel_file())
    }

    /// Takes one of the rounds that are left, so that attempts side by side can't pass the limit together.
    pub(super) fn claim_round(&self) -> Result<(), Stop> {
        let (root_run, id) = (self.root_run(), self.record().id);
        let mut claims = root_run.commons.rounds.lock().unwrap_or_else(PoisonError::into_inner);
        let Record { budget, spent, .. } = root_run.record();
        let others = claims.iter().filter(|other| **other != id).map(|_| 1).sum::<u32>();
        budget.allow_round(&Spent { iterations: spent.iterations + others, ..spent })?;
        claims.insert(id);
        Ok(())
    }

    /// Adds what this attempt has spent since its last report to the whole run's totals.
    pub(super) fn report(&self, own: &Record) -> Result<()> {
        let Some(Parent { run: parent_run, .. }) = &self.parent_run else { return Ok(()) };
        let mut claims = parent_run.commons.rounds.lock().unwrap_or_else(PoisonError::into_inner);
        let before = parent_run.record().shares.get(&own.id).copied().unwrap_or_default();
        if own.spent.iterations > before.iterations || own.stop.is_some() {
            claims.remove(&own.id);
        }
        if (own.spent.iterations, own.spent.usage) == (before.iterations, before.usage) {
            return Ok(());
        }
        parent_run.update(|record| {
            record.spent.iterations += own.spent.iterations.saturating_sub(before.iterations);
            record.spent.usage += Usage::between(before.usage, own.spent.usage);
            record.shares.insert(own.id.clone(), own.spent);
        })
    }

    /// The run that this is an attempt of.
    pub(crate) fn part_of(&self) -> Option<&'a ActiveRun<'a>> {
        self.parent_run.as_ref().map(|parent_run| parent_run.run)
    }
}
