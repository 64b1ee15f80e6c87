//! What Maven prints: the totals of each module, and the modules that could not be built.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::ecosystems::builds;
use crate::ecosystems::results::{LineMatch, Reader, Results, Run, Tally, Test};

/// The line for a single class goes on with its time.
static TOTALS: LazyLock<Regex> = LazyLock::new(|| {
    let counts = "Tests run: ([0-9]+), Failures: ([0-9]+), Errors: ([0-9]+), Skipped: ([0-9]+)";
    Regex::new(&format!("^{counts}(?:, Flakes: [0-9]+)?$")).expect("the pattern is valid")
});
const CRASHES: [&str; 5] = [
    "The forked VM terminated",
    "There was a timeout in the fork",
    "There was a timeout or other error in the fork",
    "There was an error in the forked process",
    "SurefireBooterForkException",
];

#[derive(Default)]
pub(super) struct Output {
    is_seen: bool,
    has_crashed: bool,
    totals: Tally,
    unbuilt: BTreeMap<String, Test>,
    /// The one whose errors are being printed.
    current: Option<String>,
}

impl Reader for Output {
    fn line(&mut self, line: &str, _: &mut Results) -> LineMatch {
        let levels = ["[INFO] ", "[WARNING] ", "[ERROR] "];
        let said = levels.iter().find_map(|level| line.strip_prefix(level)).unwrap_or(line);
        self.is_seen |= line == "[INFO] Scanning for projects...";
        if said.starts_with("Tests run: ") && (self.is_seen || said != line) {
            self.count(said);
        } else if let Some(error) = line.strip_prefix("[ERROR] ") {
            self.error(error);
        }
        LineMatch::NotMine
    }

    fn end(&mut self, _: &mut Results) {}

    fn replaceable_runs(&mut self) -> Vec<Run> {
        let totals = (!self.has_crashed).then_some(self.totals);
        let run = Run { tests: std::mem::take(&mut self.unbuilt), totals, ..Run::default() };
        (self.is_seen || self.has_crashed).then_some(run).into_iter().collect()
    }
}

impl Output {
    fn count(&mut self, line: &str) {
        let Some(found) = TOTALS.captures(line) else { return };
        let [all, failures, errors, skipped] =
            found.extract().1.map(|count| count.parse::<u32>().unwrap_or_default() as usize);
        self.is_seen = true;
        self.totals.passed += all.saturating_sub(failures + errors + skipped);
        self.totals.failed += failures + errors;
        self.totals.skipped += skipped;
    }

    fn error(&mut self, error: &str) {
        self.has_crashed |= CRASHES.iter().any(|sign| error.contains(sign));
        if let Some((goal, rest)) =
            error.strip_prefix("Failed to execute goal").and_then(|rest| rest.split_once(" on project "))
        {
            self.is_seen = true;
            self.current = None;
            if !goal.contains("surefire") && !goal.contains("failsafe") {
                let (module, cause) = rest.split_once(": ").unwrap_or((rest, ""));
                let (name, test) = builds::not_built(module, cause);
                self.unbuilt.insert(name.clone(), test);
                self.current = Some(name);
            }
        } else if error.starts_with("-> [Help") {
            self.current = None;
        } else if let Some(test) = self.current.as_ref().and_then(|name| self.unbuilt.get_mut(name)) {
            test.note(error);
        }
    }
}
