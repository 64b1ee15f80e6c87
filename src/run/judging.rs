//! A run's side of the judge: where the work is, and what the user sees of the checks.

use std::path::Path;

use super::{ActiveRun, Checkpoints, RunEvent, Stop, StopReason};
use crate::sys::Result;
use crate::verify::review::Verdict;
use crate::verify::{CheckRun, Checkout, Checks, Contract, Halt, Report, Runner};

impl ActiveRun<'_> {
    /// Shows the commands. They may come from a cloned repository, so this comes before the first run of them.
    pub(crate) fn show_checks(&self, checks: &Checks) {
        self.emit(&RunEvent::of_checks(checks));
    }

    /// The checkout that it edits.
    pub(crate) fn check_target(&self) -> Checkout<'_> {
        let checkpoints = Checkpoints::of(self.context, &self.record());
        let mut check_target = self.check_target_with(Checkout::new(self.context, &self.folder));
        check_target.holder = Box::new(move |tree| checkpoints.hold(tree));
        check_target
    }

    /// `check_target`, with its checks as part of this run.
    pub(crate) fn check_target_with<'s>(&'s self, mut check_target: Checkout<'s>) -> Checkout<'s> {
        check_target.owner = Some(self.record().owner());
        check_target.cancel = self.cancel.clone();
        check_target.queue = self.part_of().map(|parent_run| &parent_run.commons.checks);
        check_target.on_progress = Box::new(|command, line| self.show_check(command, line));
        check_target
    }

    /// Runs the checks before any work, or takes their result from another attempt.
    pub(crate) fn pin(&self, contract: &mut Contract) -> Result<CheckRun> {
        let target = self.check_target();
        match self.part_of() {
            Some(parent_run) => {
                parent_run.commons.baseline.pin(contract, &target, &self.context.project.checkout)
            }
            None => contract.pin(&target),
        }
    }

    /// Runs commands whose result judges nothing.
    pub(crate) fn run_commands(&self, commands: &Checks, checkout: &Path) -> Result<Report> {
        let (owner, on_progress) =
            (self.record().owner(), |command: &str, line: Option<&str>| self.show_check(command, line));
        commands.run(
            Runner {
                env: &self.context.env,
                owner: Some(&owner),
                cancel: &self.cancel,
                on_progress: &on_progress,
            },
            checkout,
        )
    }

    pub(crate) fn show_check(&self, command: &str, latest_line: Option<&str>) {
        self.emit(&RunEvent::of_check(command, latest_line));
    }

    pub(crate) fn show_baseline(&self, report: &Report) {
        if let Some(event) = RunEvent::of_baseline(report) {
            self.emit(&event);
        }
    }

    pub(crate) fn show_review(&self, role: &str, verdict: Verdict) -> Verdict {
        self.emit(&RunEvent::of_review(role, None, &verdict));
        verdict
    }
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::NeedsReview(detail) => Self::new(StopReason::NeedsReview, detail),
            Halt::NotApproved { detail, is_unchanged: true } => Self::new(StopReason::NotApproved, detail)
                .with_hint("advise the agent with `omghc tell \"…\"`, then `omghc continue`"),
            Halt::NotApproved { detail, .. } => Self::new(StopReason::NotApproved, detail).with_hint(
                "advise the agent with `omghc tell \"…\"`, or add `--no-review` to accept the work as it is",
            ),
            Halt::StaleCode { detail, check } => Self::new(StopReason::ChecksFailed, detail).with_hint(
                format!("rebuild it before each check, with `--verify {}`", shell_words::quote(&check)),
            ),
            Halt::Stalled(detail, hint) => {
                Self { hint: hint.map(str::to_owned), ..Self::new(StopReason::Stalled, detail) }
            }
        }
    }
}
