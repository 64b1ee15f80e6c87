//! What Gradle prints: the tasks that were up to date, and those that could not compile.

use crate::ecosystems::builds;
use crate::ecosystems::results::{LineMatch, Reader, Results, Run, Status, Tally, Test};

pub(super) struct Output {
    is_seen: bool,
    has_crashed: bool,
    up_to_date: Vec<String>,
    unbuilt: Vec<String>,
    /// Of all tasks, since those of parallel ones are mixed.
    errors: Test,
}

impl Output {
    pub(super) fn new() -> Self {
        let errors = Test::new(Status::Failed);
        Self { is_seen: false, has_crashed: false, up_to_date: Vec::new(), unbuilt: Vec::new(), errors }
    }
}

impl Reader for Output {
    fn line(&mut self, line: &str, _: &mut Results) -> LineMatch {
        if let Some(task) = line.strip_prefix("> Task :") {
            self.is_seen = true;
            match task.split_once(' ') {
                Some((task, "UP-TO-DATE")) => self.up_to_date.push(task.to_owned()),
                Some((task, "FAILED")) if task.contains("compile") => self.unbuilt.push(task.to_owned()),
                _ => {}
            }
        } else if self.is_seen && (line.contains(": error: ") || line.starts_with("e: ")) {
            self.errors.note(line);
        } else if self.is_seen && line.starts_with("> Process 'Gradle Test Executor") {
            self.has_crashed = true;
        }
        LineMatch::NotMine
    }

    fn end(&mut self, _: &mut Results) {}

    /// The run, and then one with no report whose names are the tasks that were up to date.
    fn replaceable_runs(&mut self) -> Vec<Run> {
        if !self.is_seen {
            return Vec::new();
        }
        let unbuilt = self.unbuilt.iter().map(|task| builds::not_built(task, &self.errors.message));
        let totals = (!self.has_crashed).then(Tally::default);
        let tasks = self.up_to_date.drain(..).map(|task| (task, Test::new(Status::Skipped)));
        vec![
            Run { tests: unbuilt.collect(), totals, has_no_report: false },
            Run { tests: tasks.collect(), totals, has_no_report: true },
        ]
    }
}
