//! Runs that are the tasks of a list, and the credits that they share.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::Record;
use crate::sys::{Error, Result};

/// One limit for several runs.
#[derive(Debug)]
pub(crate) struct CreditPool {
    limit: Option<f64>,
    /// By run.
    spent: Mutex<BTreeMap<String, f64>>,
}

impl CreditPool {
    pub(crate) fn new(limit: Option<f64>) -> Self {
        Self { limit, spent: Mutex::default() }
    }

    /// Notes what a run has spent in all, and gives the total that the others leave to it.
    pub(crate) fn report(&self, run: &str, credits: f64) -> Option<f64> {
        let mut spent = self.spent.lock().unwrap_or_else(PoisonError::into_inner);
        let own = spent.entry(run.to_owned()).or_default();
        *own = own.max(credits);
        let others: f64 = spent.iter().filter(|(other, _)| *other != run).map(|(_, credits)| credits).sum();
        self.limit.map(|limit| (limit - others).max(0.0))
    }
}

impl Record {
    /// The key of its list's id in a task's state.
    pub(crate) const LIST: &str = "list";

    /// The id of the list that it is a task of.
    pub(crate) fn list_id(&self) -> Option<&str> {
        self.state.get(Self::LIST)?.as_str()
    }

    pub(crate) fn is_list(&self) -> bool {
        self.mode == Self::LIST
    }

    /// For whatever needs a run's own changes.
    pub(crate) fn refuse_list(&self) -> Result<()> {
        if !self.is_list() {
            return Ok(());
        }
        Err(Error::usage(format!("{} is a list, and its work is in its tasks' runs", self.id))
            .with_hint(format!("name one of those; `omghc report {}` has their ids", self.id)))
    }
}
