//! The workflows that are the loop with one or two objectives.

use super::Flow;
use super::rounds::{Objective, Until};
use crate::catalog::prompt;
use crate::run::{Guard, Stop, StopReason};

impl Flow<'_> {
    pub(super) fn ralph(&self) -> Result<String, Stop> {
        self.answer(self.converge(&self.objective("build", self.task.clone(), Until::Promised))?);
        Ok(self.verified())
    }

    pub(super) fn ultraqa(&self) -> Result<String, Stop> {
        self.answer(self.converge(&Objective {
            diagnose: true,
            ..self.objective("fix", self.task.clone(), Until::Green)
        })?);
        Ok(self.evidence())
    }

    pub(super) fn ultrawork(&self) -> Result<String, Stop> {
        self.answer(self.converge(&self.objective("build", self.task.clone(), Until::WorkedAndGreen))?);
        Ok(self.verified())
    }

    pub(super) fn build_fix(&self) -> Result<String, Stop> {
        let objective = self.objective("fix", prompt!("workflow/build-fix", task = self.task), Until::Green);
        self.answer(self.converge(&Objective { role: self.main_role("build-fixer"), ..objective })?);
        Ok(self.evidence())
    }

    pub(super) fn tdd(&self) -> Result<String, Stop> {
        let tests = self.run.step("tests", || {
            self.run.phase("red")?;
            let red = self.objective(
                "red",
                prompt!("workflow/tdd-red", task = self.task, checks = self.job.checks.commands.join("`, `")),
                Until::Red,
            );
            self.converge(&Objective {
                role: "test-engineer",
                guard: red.guard.clone().map(Guard::without_scripts),
                ..red
            })?;
            let snapshots = &self.checkpoints.snapshots;
            Ok(snapshots.changed(&self.start_tree()?, &snapshots.take()?)?)
        })?;
        self.run.phase("green")?;
        let green = self.objective(
            "green",
            prompt!("workflow/tdd-green", task = self.task, files = tests.join(", ")),
            Until::Promised,
        );
        self.answer(self.converge(&Objective {
            guard: green.guard.clone().map(|guard| guard.protecting_tests(&tests)),
            ..green
        })?);
        Ok(format!("the new test failed first, then {}", self.verified()))
    }

    /// For a workflow whose last edit or check may lie before a resume: done is a claim about the final tree.
    pub(super) fn require_green(&self) -> Result<(), Stop> {
        match self.check()?.failed().next() {
            None => Ok(()),
            Some(result) => Err(Stop::new(
                StopReason::ChecksFailed,
                format!("`{}` fails on the final tree:\n{}", result.command, result.output),
            )
            .with_hint("mend it, perhaps with `omghc ultraqa`, then run `omghc continue`")),
        }
    }
}
