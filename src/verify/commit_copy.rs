//! One true copy, in which the judge checks out each tree that it wants to see.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use super::{Amendment, CheckTarget, Checkout, Checks, Contract, CopySettings, Purpose, Report, changes};
use crate::config::Context;
use crate::sys::{CommitId, Git, Project, Result, TreeId, fs, git_path};
use crate::workspace::{Snapshots, TrueCopy, outline};

pub(crate) struct CommitCopy<'a> {
    /// The user's, whose repository has the commits.
    checkout: Checkout<'a>,
    pub(crate) copy: TrueCopy,
    /// What preparing the copy left untracked there.
    local_files: Vec<String>,
    base: CommitId,
    tip: CommitId,
    /// It is at the tip, and nothing has run there.
    is_untouched: Cell<bool>,
    /// Ignored source files that only the work refers to. The copy lacks them, as any clone would.
    pub(crate) uncommitted_modules: Vec<String>,
}

impl<'a> CommitCopy<'a> {
    /// At `tip`, and fit to run `checks`.
    pub(crate) fn create(
        checkout: Checkout<'a>,
        room: PathBuf,
        base: &CommitId,
        tip: &CommitId,
        checks: &Checks,
    ) -> Result<Self> {
        let copy = TrueCopy::at(room, &checkout.git()?, &checkout.cancel);
        if let Err(error) = checkout.prepare_copy(&copy, checks, tip, &[]) {
            copy.remove()?;
            return Err(error);
        }
        let settings = CopySettings::of(checkout.context());
        let is_untouched = settings.setup.is_none() && !copy.has_yarn_map();
        let local_files =
            if is_untouched && settings.files.is_empty() { Vec::new() } else { copy.untracked()? };
        Ok(Self {
            checkout,
            copy,
            local_files,
            base: base.to_owned(),
            tip: tip.to_owned(),
            is_untouched: Cell::new(is_untouched),
            uncommitted_modules: Vec::new(),
        })
    }

    pub(crate) fn remove(self) -> Result<()> {
        self.copy.remove()
    }

    /// Also gives the contract. Its checks are those of the base, unless only the tip has any.
    pub(crate) fn prepare(
        checkout: Checkout<'a>,
        room: PathBuf,
        [base, tip]: [&CommitId; 2],
        terms: &Amendment,
    ) -> Result<(Self, Contract)> {
        let context = checkout.context();
        let copy = TrueCopy::at(room, &checkout.git()?, &checkout.cancel);
        checkout.prepare_copy(&copy, &Checks::resolve(context, &terms.verify, Purpose::Test), base, &[])?;
        let uncommitted_modules = remove_uncommitted_modules(&checkout.git()?, &copy, base, tip)?;
        let local_files = copy.untracked()?;
        let mut contract = Contract::new(&in_copy(context, &copy)?, Purpose::Test, terms)?;
        if contract.checks.is_empty() {
            copy.check_out(&["--detach", tip], &local_files)?;
            contract = Contract::new(&in_copy(context, &copy)?, Purpose::Test, terms)?;
        }
        Ok((
            Self {
                checkout,
                copy,
                local_files,
                base: base.to_owned(),
                tip: tip.to_owned(),
                is_untouched: Cell::new(false),
                uncommitted_modules,
            },
            contract,
        ))
    }

    fn run_at(&self, checks: &Checks, commit: &CommitId) -> Result<Report> {
        let is_ready = self.is_untouched.take() && *commit == self.tip;
        if !is_ready {
            self.copy.check_out(&["--detach", commit], &self.local_files)?;
        }
        Ok(checks.run_in_copy(self.checkout.runner(), &self.copy)?.requiring_tests(checks))
    }

    fn tree_of(&self, commit: &str) -> Result<TreeId> {
        self.checkout.git()?.tree_of(commit)
    }
}

fn remove_uncommitted_modules(git: &Git, copy: &TrueCopy, base: &str, tip: &str) -> Result<Vec<String>> {
    let mut removed = Vec::new();
    for path in copy.ignored()?.into_iter().filter(|path| outline::is_source(path)) {
        let name = Path::new(&path).file_stem().unwrap_or_default().to_string_lossy();
        let is_used_in = |tree| -> Result<bool> {
            Ok(changes::mentioning(git, tree, &name)?.iter().any(|file| outline::is_source(file)))
        };
        if is_used_in(tip)? && !is_used_in(base)? {
            fs::remove(&copy.dir.join(git_path::to_path(&path)))?;
            removed.push(path);
        }
    }
    Ok(removed)
}

fn in_copy(context: &Context, copy: &TrueCopy) -> Result<Context> {
    let mut there = context.clone();
    there.env = copy.env(&context.env)?;
    there.project = Project { checkout: copy.dir.clone(), ..there.project };
    Ok(there)
}

impl CheckTarget for CommitCopy<'_> {
    fn context(&self) -> &Context {
        self.checkout.context()
    }

    fn snapshots(&self) -> &Snapshots {
        self.checkout.snapshots()
    }

    fn store(&self) -> &Path {
        self.checkout.store()
    }

    fn tree(&self) -> Result<TreeId> {
        self.tree_of(&self.tip)
    }

    fn run(&self, checks: &Checks) -> Result<Report> {
        self.run_at(checks, &self.tip)
    }

    fn run_on(&self, checks: &Checks, tree: &TreeId, _without: &[String]) -> Result<Report> {
        if self.tree_of(&self.base)? == *tree {
            return self.run_at(checks, &self.base);
        }
        let commit = self.checkout.git()?.commit_tree(tree, &[&self.base], "For the checks")?;
        self.run_at(checks, &commit)
    }
}
