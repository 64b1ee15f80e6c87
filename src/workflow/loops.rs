//! The workflows that are the loop with one or two objectives.

use super::Flow;
use super::rounds::{Objective, Until};
use crate::catalog::prompt;
use crate::run::Stop;

impl Flow<'_> {
    pub(super) fn ralph(&self) -> Result<String, Stop> {
        self.answer(self.converge(&self.objective("build", self.task.clone(), Until::Promised))?);
        self.verified()
    }

    pub(super) fn ultraqa(&self) -> Result<String, Stop> {
        self.answer(self.converge(&Objective {
            diagnose: true,
            ..self.objective("fix", self.task.clone(), Until::Green)
        })?);
        Ok(self.evidence()?.verdict())
    }

    pub(super) fn ultrawork(&self) -> Result<String, Stop> {
        self.answer(self.converge(&self.objective("build", self.task.clone(), Until::WorkedAndGreen))?);
        self.verified()
    }

    pub(super) fn build_fix(&self) -> Result<String, Stop> {
        let objective = self.objective("fix", prompt!("workflow/build-fix", task = self.task), Until::Green);
        self.answer(self.converge(&Objective { role: self.main_role("build-fixer"), ..objective })?);
        Ok(self.evidence()?.verdict())
    }

    pub(super) fn tdd(&self) -> Result<String, Stop> {
        let tests = self.run.step("tests", || {
            self.run.phase("red")?;
            let red = self.objective(
                "red",
                prompt!(
                    "workflow/tdd-red",
                    task = self.task,
                    checks = self.job.contract.checks.commands.join("`, `")
                ),
                Until::Red,
            );
            self.converge(&Objective {
                role: "test-engineer",
                contract: red.contract.clone().without_scripts(),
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
        self.answer(
            self.converge(&Objective { contract: green.contract.clone().protecting_tests(&tests), ..green })?,
        );
        Ok(format!("the new test failed first, then {}", self.verified()?))
    }
}
