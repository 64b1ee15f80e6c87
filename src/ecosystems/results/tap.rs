//! The Test Anything Protocol, as node's runner, tape, tap and bats print it.

use super::reader::{LineMatch, Reader};
use super::{Results, Status, Tally, Test};

#[derive(Default)]
pub(crate) struct Tap {
    tests: Vec<(String, Test)>,
    has_header: bool,
    /// The number of top-level points that the plan names, and that have come.
    planned: Option<usize>,
    points: usize,
    /// The open subtests: indent, name, and how many tests came before.
    parents: Vec<(usize, String, usize)>,
    /// tape prints a test's name as a comment, and a point for each assertion.
    group: Option<String>,
    explains: bool,
}

impl Reader for Tap {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch {
        let text = line.trim_start();
        let indent = line.len() - text.len();
        if line.starts_with("TAP version ") {
            self.end(results);
            self.has_header = true;
        } else if let Some(Ok(planned)) =
            line.strip_prefix("1..").and_then(|rest| rest.split(' ').next()).map(str::parse)
        {
            if self.planned.is_some() {
                self.end(results);
            }
            self.planned = Some(planned);
        } else if let Some((status, description)) = point(text) {
            self.point(indent, status, description);
            return if status == Status::Passed { LineMatch::Noise } else { LineMatch::Mine };
        } else if !self.has_header && self.tests.is_empty() || self.is_complete() && !self.explains {
            return LineMatch::NotMine;
        } else if let Some(name) = text.strip_prefix("# Subtest: ") {
            self.parents.retain(|(outer, ..)| *outer < indent);
            self.parents.push((indent, name.to_owned(), self.tests.len()));
            self.explains = false;
            return LineMatch::Noise;
        } else if let Some(name) = line.strip_prefix("# ").filter(|_| self.has_header) {
            (self.group, self.explains) = (Some(name.to_owned()), false);
            if !["tests ", "pass ", "fail "].iter().any(|total| name.starts_with(total)) {
                return LineMatch::Noise;
            }
        } else if let Some((_, test)) =
            self.tests.last_mut().filter(|_| self.explains && (indent > 0 || text.starts_with('#')))
        {
            self.explains = !text.starts_with("stack:");
            if self.explains
                && !["---", "...", "duration_ms", "failureType"].iter().any(|noise| text.starts_with(noise))
            {
                test.note(text);
            }
        } else if indent > 0 && (text == "---" || text == "..." || text.starts_with("duration_ms")) {
            return LineMatch::Noise;
        } else {
            return LineMatch::NotMine;
        }
        LineMatch::Mine
    }

    fn end(&mut self, results: &mut Results) {
        let totals = self.is_complete().then(Tally::default);
        let Self { tests, has_header, planned, .. } = std::mem::take(self);
        // A line such as `ok 1` alone may be anybody's.
        if has_header || planned.is_some() && !tests.is_empty() {
            results.add_run(tests, totals);
        }
    }
}

fn point(text: &str) -> Option<(Status, &str)> {
    let (status, rest) = text
        .strip_prefix("ok ")
        .map(|rest| (Status::Passed, rest))
        .or(text.strip_prefix("not ok ").map(|rest| (Status::Failed, rest)))?;
    let (number, description) = rest.split_once(' ').unwrap_or((rest, ""));
    number.parse::<usize>().ok()?;
    let (description, directive) = description
        .split_once(" # ")
        .or(description.strip_prefix("# ").map(|directive| ("", directive)))
        .unwrap_or((description, ""));
    let is_skipped = directive
        .get(..4)
        .is_some_and(|word| word.eq_ignore_ascii_case("skip") || word.eq_ignore_ascii_case("todo"));
    Some((if is_skipped { Status::Skipped } else { status }, description))
}

impl Tap {
    fn is_complete(&self) -> bool {
        self.planned.is_some_and(|planned| self.points >= planned)
    }

    fn point(&mut self, indent: usize, status: Status, description: &str) {
        self.points += usize::from(indent == 0);
        self.explains = status == Status::Failed;
        let own = self
            .parents
            .iter()
            .position(|(at, ..)| *at >= indent)
            .map(|at| self.parents.split_off(at).swap_remove(0));
        if let (Some(group), false) = (&self.group, description.starts_with("- ")) {
            match self.tests.last_mut().filter(|(name, _)| name == group) {
                Some((_, test)) if status == Status::Failed => test.status = status,
                Some(_) => {}
                None => self.tests.push((group.clone(), Test::new(status))),
            }
            return;
        }
        // A suite's point only repeats what its tests have said.
        let children = &self.tests[own.map_or(self.tests.len(), |(.., first)| first)..];
        if !children.is_empty()
            && (status != Status::Failed || children.iter().any(|(_, test)| test.status == status))
        {
            self.explains = false;
            return;
        }
        let name = description.trim_start_matches("- ");
        let is_file = status == Status::Failed
            && [".js", ".mjs", ".cjs", ".ts", ".mts"].iter().any(|kind| name.ends_with(kind));
        let path: Vec<_> = self.parents.iter().map(|(_, name, _)| name.as_str()).chain([name]).collect();
        self.tests.push((path.join(" > "), Test { suite: is_file.then(String::new), ..Test::new(status) }));
    }
}
