use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::guard::Guard;
use super::review::Reviewing;
use super::{CheckResult, CheckRun, CheckTarget, Checkout, Checks, Purpose, Report};
use crate::catalog::prompt;
use crate::config::Context;
use crate::ecosystems::results::Results;
use crate::sys::{Error, ErrorKind, Result, TreeId, fs, text};

/// Copilot gives the hook for a prompt one minute.
const SESSION_PATIENCE: Duration = Duration::from_secs(40);

/// What work is held to. It is fixed before the work and stored, so that the work can't change it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Contract {
    pub(crate) checks: Checks,
    /// `None` once a person has allowed changes to the tests.
    pub(super) guard: Option<Guard>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) allow_old_failures: bool,
    #[serde(default)]
    pub(crate) reviewing: Reviewing,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) baseline: Option<Baseline>,
    /// For one step of several: it is enough that nothing gets worse.
    #[serde(skip)]
    pub(crate) is_interim: bool,
    /// The commands among the checks that one task has named. No old failure excuses them.
    #[serde(skip)]
    pub(super) own: Vec<String>,
    /// The files before the run's first piece of work, where this is a later one.
    #[serde(skip)]
    pub(crate) run_start: Option<TreeId>,
    /// Where the reviewer's diff begins, if that is before the baseline.
    #[serde(skip)]
    pub(crate) review_from: Option<TreeId>,
    /// A list that omghc ticks off, from the checkout's root. A tick is no work.
    #[serde(skip)]
    pub(crate) task_list: Option<String>,
}

/// The tree before the work. What the checks said of it is in the check target's store.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(from = "StoredBaseline")]
pub(crate) struct Baseline {
    pub(crate) tree: TreeId,
    /// Ignored files that changed later are the work's.
    pub(crate) since: Option<SystemTime>,
    /// The files that the checks write themselves.
    pub(crate) outputs: BTreeSet<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum StoredBaseline {
    /// From release 1.0.0.
    Tree(TreeId),
    Current {
        tree: TreeId,
        since: Option<SystemTime>,
        outputs: BTreeSet<String>,
    },
}

impl From<StoredBaseline> for Baseline {
    fn from(stored: StoredBaseline) -> Self {
        match stored {
            StoredBaseline::Tree(tree) => Self::at(tree),
            StoredBaseline::Current { tree, since, outputs } => Self { tree, since, outputs },
        }
    }
}

impl Baseline {
    pub(crate) fn at(tree: TreeId) -> Self {
        Self { tree, ..Self::default() }
    }
}

/// What a person asks for, at the start or on a resume. Whatever it does not name stays as it is.
#[derive(Debug, Clone, Default)]
pub(crate) struct Amendment {
    /// The commands that must pass.
    pub(crate) verify: Vec<String>,
    pub(crate) check_timeout: Option<Duration>,
    /// Globs of the files that must stay unchanged.
    pub(crate) protect: Vec<String>,
    pub(crate) allow_test_changes: bool,
    pub(crate) allow_old_failures: bool,
    pub(crate) review: bool,
    pub(crate) no_review: bool,
}

impl Contract {
    pub(crate) fn new(context: &Context, purpose: Purpose, terms: &Amendment) -> Result<Self> {
        Self::with_checks(context, Checks::resolve(context, &terms.verify, purpose), terms)
    }

    pub(crate) fn with_checks(context: &Context, checks: Checks, terms: &Amendment) -> Result<Self> {
        let guard = Some(Guard::new(context, &checks)?);
        let mut contract = Self {
            checks,
            guard,
            allow_old_failures: false,
            reviewing: if context.settings.run.review { Reviewing::Always } else { Reviewing::Off },
            baseline: None,
            is_interim: false,
            own: Vec::new(),
            run_start: None,
            review_from: None,
            task_list: None,
        };
        contract.amend(context, &Amendment { verify: Vec::new(), ..terms.clone() })?;
        contract.allow_old_failures |= context.settings.run.allow_old_failures;
        Ok(contract)
    }

    /// Protection only grows, unless test changes are allowed. Says whether the commands are others now.
    pub(crate) fn amend(&mut self, context: &Context, terms: &Amendment) -> Result<bool> {
        let replaces = !terms.verify.is_empty() && terms.verify != self.checks.commands;
        if replaces {
            let timeout_seconds = self.checks.timeout_seconds;
            self.checks =
                Checks { timeout_seconds, ..Checks::resolve(context, &terms.verify, Purpose::Test) };
            self.watch(context, &self.checks.clone());
        }
        if let Some(limit) = terms.check_timeout {
            self.checks.timeout_seconds = limit.as_secs_f64();
        }
        if !terms.protect.is_empty() {
            let guard = self.guard.take().map_or_else(|| Guard::new(context, &self.checks), Ok)?;
            self.guard = Some(guard.protecting(context, &terms.protect)?);
        }
        self.guard.take_if(|_| terms.allow_test_changes);
        self.allow_old_failures |= terms.allow_old_failures;
        if terms.no_review {
            self.reviewing = Reviewing::Off;
        } else if terms.review {
            self.reviewing = Reviewing::Always;
        }
        Ok(replaces)
    }

    /// Also guards the scripts of these commands.
    pub(crate) fn watch(&mut self, context: &Context, commands: &Checks) {
        self.guard = self.guard.take().map(|guard| guard.watching(context, commands));
    }

    /// For a task that names checks of its own.
    pub(crate) fn with_own_checks(mut self, context: &Context, commands: &[String]) -> Self {
        if commands.is_empty() {
            return self;
        }
        for command in commands {
            if !self.checks.commands.contains(command) {
                self.checks.commands.push(command.clone());
            }
        }
        self.checks.optional.retain(|command| !commands.contains(command));
        self.own.extend_from_slice(commands);
        self.watch(context, &self.checks.clone());
        self
    }

    pub(crate) fn allows_test_changes(&self) -> bool {
        self.guard.is_none()
    }

    /// For work that may have to add a test to one of the checks' scripts.
    pub(crate) fn without_scripts(self) -> Self {
        Self { guard: self.guard.map(Guard::without_scripts), ..self }
    }

    /// Also protects the tests among `paths`.
    pub(crate) fn protecting_tests(self, paths: &[String]) -> Self {
        Self { guard: self.guard.map(|guard| guard.protecting_tests(paths)), ..self }
    }

    /// Runs the checks before any work, and takes the result as the baseline. One that never ends is an error.
    pub(crate) fn pin(&mut self, check_target: &dyn CheckTarget) -> Result<CheckRun> {
        let (before, began) = (check_target.tree()?, check_target.now()?);
        let report = self
            .checks
            .run_first(check_target.context(), |checks| check_target.run(checks))?
            .excusing(&self.checks, None);
        if let Some(slow) = report.failed().find(|result| result.timed_out) {
            let message = format!(
                "the check `{}` ran out of time before any work:\n{}",
                slow.command,
                text::one_line(text::tail(&slow.output, 400), 400)
            );
            return Err(Error::new(ErrorKind::CheckUnusable, message)
                .with_hint("allow more with `--check-timeout`, or name one that ends with `--verify CMD`"));
        }
        let check_run = CheckRun { tree: check_target.tree()?, report, flaky: Vec::new(), began };
        self.baseline = Some(Baseline {
            outputs: check_target.snapshots().changed(&before, &check_run.tree)?.into_iter().collect(),
            ..Baseline::default()
        });
        self.advance(check_target, &check_run).map(|()| check_run)
    }

    /// For a caller that Copilot will not wait long for. Slow checks are run on this tree later, in a copy.
    pub(crate) fn pin_in_session(&mut self, check_target: &mut Checkout) -> Result<Option<Report>> {
        let patience = check_target.cancel.or_after(Some(SESSION_PATIENCE));
        let cancel = std::mem::replace(&mut check_target.cancel, patience);
        let pinned = self.pin(check_target);
        check_target.cancel = cancel;
        match pinned {
            Err(error) if error.kind() == ErrorKind::Timeout => {
                self.pin_unchecked(check_target).map(|()| None)
            }
            pinned => pinned.map(|check_run| Some(check_run.report)),
        }
    }

    pub(crate) fn pin_unchecked(&mut self, check_target: &dyn CheckTarget) -> Result<()> {
        self.baseline = Some(Baseline {
            since: Some(check_target.now()?),
            ..Baseline::at(check_target.hold(check_target.tree()?)?)
        });
        Ok(())
    }

    /// What the agent must know of how its work is judged. While the `checks_pass`, no rule on failing tests applies.
    pub(crate) fn rules(&self, checks_pass: bool) -> String {
        let mut rules = Vec::new();
        if self.guard.is_some() {
            rules.push(prompt!("run/rules"));
            if !checks_pass {
                rules.push(prompt!("run/rules-for-failing-tests"));
            }
            if self.checks.commands.iter().any(|command| self.checks.is_static(command)) {
                rules.push(prompt!("run/rules-for-linters"));
            }
        }
        if self.allow_old_failures && !checks_pass {
            rules.push(prompt!("workflow/old-failures"));
        }
        if self.reviewing == Reviewing::Always {
            rules.push(prompt!("run/rules-for-review"));
        }
        rules.join(" ")
    }

    /// Makes accepted work the baseline for what follows.
    pub(crate) fn advance(&mut self, check_target: &dyn CheckTarget, check_run: &CheckRun) -> Result<()> {
        store_report(check_target, &check_run.tree, &check_run.report)?;
        let outputs = self.baseline.take().unwrap_or_default().outputs;
        self.baseline = Some(Baseline {
            tree: check_target.hold(check_run.tree.clone())?,
            since: Some(check_target.now()?),
            outputs,
        });
        Ok(())
    }

    pub(super) fn pinned(&self) -> Result<&Baseline> {
        self.baseline.as_ref().ok_or_else(|| {
            Error::not_found("the files from before the work were not recorded, so it can't be judged")
                .with_hint("start it again")
        })
    }

    /// What the checks say of the baseline. `None` outside git, if they were not run on it at the time.
    pub(crate) fn first_report(&self, check_target: &dyn CheckTarget) -> Result<Option<Report>> {
        let tree = &self.pinned()?.tree;
        if self.checks.is_empty() {
            return Ok(None);
        }
        let stored = |command: &str| stored_result(check_target.store(), tree, command);
        let report = self.checks.run_unknown(stored, |missing| {
            if check_target.snapshots().git.is_none() {
                return Ok(Report::default());
            }
            let ran = run_on(check_target, missing, tree, &[])?;
            store_report(check_target, tree, &ran).map(|()| ran)
        })?;
        Ok(Some(report.excusing(&self.checks, None)).filter(|known| !known.0.is_empty()))
    }

    /// For a baseline that is a commit of the user's own, and has not been checked yet.
    pub(crate) fn check_baseline(&self, check_target: &dyn CheckTarget) -> Result<()> {
        let tree = &self.pinned()?.tree;
        let report = self
            .checks
            .run_first(check_target.context(), |checks| run_on(check_target, checks, tree, &[]))?;
        store_report(check_target, tree, &report)
    }

    /// Gives the store `to` what the store `from` knows of the baseline.
    pub(crate) fn copy_results(&self, from: &Path, to: &Path) -> Result<()> {
        let tree = &self.pinned()?.tree;
        for command in &self.checks.commands {
            if let Ok(result) = std::fs::read(result_file(from, tree, command)) {
                fs::write(&result_file(to, tree, command), result)?;
            }
        }
        Ok(())
    }
}

/// A check that can't start on that tree has failed there.
pub(super) fn run_on(
    check_target: &dyn CheckTarget,
    checks: &Checks,
    tree: &TreeId,
    without: &[String],
) -> Result<Report> {
    match check_target.run_on(checks, tree, without) {
        Err(error) if error.kind() == ErrorKind::CheckUnusable => Ok(Report::unstarted(checks, &error)),
        report => report,
    }
}

pub(super) fn result_file(store: &Path, tree: &str, command: &str) -> PathBuf {
    store.join("results").join(format!("{}.json", text::digest(format!("{tree} {command}"))))
}

/// The file is only a cache, and may be larger than omghc's other files.
fn stored_result(store: &Path, tree: &str, command: &str) -> Option<CheckResult> {
    let (mut check, results): (CheckResult, Results) =
        serde_json::from_slice(&std::fs::read(result_file(store, tree, command)).ok()?).ok()?;
    check.results = results;
    Some(check)
}

fn store_report(check_target: &dyn CheckTarget, tree: &str, report: &Report) -> Result<()> {
    report.0.iter().try_for_each(|check| {
        fs::write(
            &result_file(check_target.store(), tree, &check.command),
            serde_json::json!([check, check.results]).to_string(),
        )
    })
}
