//! What `dotnet test` prints, under `VSTest` and under `Microsoft.Testing.Platform`.

use std::sync::LazyLock;

use regex::Regex;

use crate::ecosystems::builds;
use crate::ecosystems::results::{LineMatch, Reader, Results, Run, Status, Tally, Test};

static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    let vstest = r"  (Passed|Failed|Skipped) ([^ ].*?)(?: \[[<0-9][^\]]*\])?";
    let platform = r"(passed|failed|skipped) (?:\(canceled\) )?(.+) \([0-9][0-9dhms ]*\)";
    Regex::new(&format!("^(?:{vstest}|{platform})$")).expect("the pattern is valid")
});
const STARTS: [&str; 3] = ["Test run for ", "Running tests from ", "Run tests: '"];

#[derive(Default)]
pub(super) struct Output {
    is_seen: bool,
    has_crashed: bool,
    /// Its counts follow, one on each line.
    is_in_summary: bool,
    totals: Tally,
    tests: Vec<(String, Test)>,
    unbuilt: Run,
}

impl Reader for Output {
    fn line(&mut self, line: &str, _: &mut Results) -> LineMatch {
        self.note_compiler_error(line);
        self.is_seen |= STARTS.iter().any(|start| line.starts_with(start)) && line.contains(".dll");
        if !self.is_seen {
            return LineMatch::NotMine;
        }
        if let Some(found) = RESULT.captures(line).filter(|_| !line.starts_with("  Failed to ")) {
            let [word, name] = found.extract().1;
            let status = match word {
                "Passed" | "passed" => Status::Passed,
                "Failed" | "failed" => Status::Failed,
                _ => Status::Skipped,
            };
            self.tests.push((name.to_owned(), Test::new(status)));
            return if status == Status::Passed { LineMatch::Noise } else { LineMatch::Mine };
        }
        if line.starts_with("Test run summary: ") || line.starts_with("Total tests: ") {
            self.is_in_summary = true;
        } else if let Some((_, counts)) = line.split_once("! ").filter(|_| line.contains(", Total: ")) {
            counts.trim_start_matches([' ', '-']).split(',').for_each(|count| self.count(count));
        } else if line.starts_with("Test Run Aborted") {
            self.has_crashed = true;
        } else if self.is_in_summary {
            self.is_in_summary = line.is_empty() || line.starts_with(' ');
            self.count(line);
        } else if let Some((_, test)) = self.tests.last_mut().filter(|_| line.starts_with("  ")) {
            test.note(line.trim());
        }
        LineMatch::NotMine
    }

    fn end(&mut self, _: &mut Results) {}

    fn replaceable_runs(&mut self) -> Vec<Run> {
        // Tests of different classes may have one title.
        let mut numbered = Results::default();
        for (name, test) in self.tests.drain(..) {
            numbered.add(&name, test);
        }
        let mut run = std::mem::take(&mut self.unbuilt);
        run.tests.extend(numbered.tests);
        run.totals = (!self.has_crashed).then_some(self.totals);
        self.is_seen.then_some(run).into_iter().collect()
    }
}

impl Output {
    /// From text such as `Failed: 2`.
    fn count(&mut self, text: &str) {
        let Some((word, number)) = text.split_once(':') else { return };
        let number = number.trim().parse::<u32>().unwrap_or_default() as usize;
        match word.trim() {
            "Passed" | "succeeded" => self.totals.passed += number,
            "Failed" | "failed" => self.totals.failed += number,
            "Skipped" | "skipped" => self.totals.skipped += number,
            _ => {}
        }
    }

    /// Such a line ends with its project in brackets.
    fn note_compiler_error(&mut self, line: &str) {
        let Some((error, project)) = line.strip_suffix(']').and_then(|line| line.rsplit_once(" [")) else {
            return;
        };
        let project = project.split("::").next().unwrap_or(project);
        if project.ends_with("proj")
            && [": error CS", ": error FS", ": error BC"].iter().any(|code| error.contains(code))
        {
            let (name, test) = builds::not_built(project, "");
            self.unbuilt.tests.entry(name).or_insert(test).note(error);
        }
    }
}
