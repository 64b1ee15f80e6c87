//! The checks that omghc has found beside the tests. One of them binds only if it passed before the work.

use super::{CheckResult, Checks, Report};
use crate::ecosystems::CheckKind;
use crate::sys::{Result, text};

impl Checks {
    /// A linter, a type checker, a formatter or a build, which runs no test.
    pub(crate) fn is_static(&self, command: &str) -> bool {
        self.origins.get(command).is_some_and(|origin| origin.kind != CheckKind::Tests)
    }

    pub(crate) fn is_optional(&self, command: &str) -> bool {
        self.optional.contains(command)
    }

    pub(crate) fn only(&self, keeps: impl Fn(&str) -> bool) -> Self {
        let mut part = self.clone();
        part.commands.retain(|command| keeps(command));
        part
    }

    /// A result for each command, in their order. Only those that `known` has none for go to `run`.
    pub(crate) fn run_unknown(
        &self,
        known: impl Fn(&str) -> Option<CheckResult>,
        run: impl FnOnce(&Self) -> Result<Report>,
    ) -> Result<Report> {
        let known: Vec<_> = self.commands.iter().map(|command| known(command)).collect();
        let unknown = self.commands.iter().zip(&known).filter(|(_, result)| result.is_none());
        let rest = Self { commands: unknown.map(|(command, _)| command.clone()).collect(), ..self.clone() };
        let mut ran = if rest.is_empty() { Vec::new() } else { run(&rest)?.0 }.into_iter();
        Ok(Report(known.into_iter().filter_map(|result| result.or_else(|| ran.next())).collect()))
    }

    /// Where a command came from, in a few words.
    pub(crate) fn source_of(&self, command: &str) -> String {
        match self.origins.get(command) {
            Some(origin) if origin.place.is_empty() => origin.file.clone(),
            Some(origin) => format!("{}, {}", origin.file, origin.place),
            None => self.source.clone(),
        }
    }

    /// What a pass does not cover, a sentence each.
    pub(crate) fn not_checked(&self, report: &Report) -> Vec<String> {
        let excused = report.excused().map(|check| format!("`{}` {}", check.command, check.excuse()));
        let left_out = self.left_out.iter().filter(|step| step.is_unchecked);
        excused
            .chain(left_out.map(|step| format!("`{}`: {}", text::one_line(&step.command, 100), step.reason)))
            .collect()
    }
}

impl Report {
    pub(crate) fn get(&self, command: &str) -> Option<&CheckResult> {
        self.0.iter().find(|result| result.command == command)
    }

    /// Marks the failures that block nothing. `first` is the run before the work, and `None` for that run itself.
    pub(crate) fn excusing(mut self, checks: &Checks, first: Option<&Self>) -> Self {
        for result in &mut self.0 {
            let has_passed =
                first.and_then(|first| first.get(&result.command)).is_some_and(|first| first.passed);
            result.excused = !result.passed && !has_passed && checks.is_optional(&result.command);
        }
        self
    }

    pub(crate) fn excused(&self) -> impl Iterator<Item = &CheckResult> {
        self.0.iter().filter(|result| result.excused)
    }

    /// The result of a check that could not start or did not end. It is not worth running again.
    pub(crate) fn unusable(&self, command: &str) -> Option<CheckResult> {
        self.get(command).filter(|result| result.excused && result.exit_code.is_none()).cloned()
    }
}

impl CheckResult {
    /// Why an excused check blocks nothing.
    pub(crate) fn excuse(&self) -> String {
        match self.exit_code {
            Some(_) => "failed before the work".to_owned(),
            None if self.timed_out => "ran out of time before the work".to_owned(),
            None => format!("can't run here: {}", text::one_line(&self.output, 150)),
        }
    }
}
