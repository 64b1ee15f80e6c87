//! Carries a contract from a Copilot session to the run that `omghc continue` starts.
//!
//! It is in the user's state folder, where no cloned repository can supply one.

use std::path::{Path, PathBuf};

use super::Contract;
use crate::config::Context;
use crate::sys::{IoContext, Result, fs, text};

pub(crate) struct Handover(PathBuf);

impl Handover {
    pub(crate) fn of(context: &Context, session: &str, mode: &str) -> Self {
        let name = text::digest(format!("{} {session} {mode}", context.project.root.display()));
        Self(context.env.state_dir().join("handovers").join(name))
    }

    /// `store` is that of the check target where it was judged so far.
    pub(crate) fn leave(&self, contract: &Contract, store: &Path) -> Result<()> {
        copy_baseline(contract, store, &self.0)?;
        fs::write_json(&self.0.join("contract.json"), contract)
    }

    pub(crate) fn contract(&self) -> Result<Option<Contract>> {
        fs::read_json(&self.0.join("contract.json"))
    }

    /// Moves what the contract's judge needs into the `store` of its new check target.
    pub(crate) fn complete(&self, store: &Path) -> Result<()> {
        self.contract()?.map_or(Ok(()), |contract| copy_baseline(&contract, &self.0, store))?;
        self.discard()
    }

    pub(crate) fn discard(&self) -> Result<()> {
        fs::remove_dir(&self.0).map(drop)
    }
}

fn copy_baseline(contract: &Contract, from: &Path, to: &Path) -> Result<()> {
    let Some(tree) = contract.baseline.as_ref().map(|baseline| &baseline.tree) else { return Ok(()) };
    let files = |store: &Path| {
        let results =
            contract.checks.commands.iter().map(|command| super::contract::result_file(store, tree, command));
        results.chain([store.join(format!("survey-{tree}.json"))]).collect::<Vec<_>>()
    };
    for (from, to) in files(from).into_iter().zip(files(to)).filter(|(from, _)| from.exists()) {
        fs::write(&to, std::fs::read(&from).or_cannot("read", &from)?)?;
    }
    Ok(())
}
