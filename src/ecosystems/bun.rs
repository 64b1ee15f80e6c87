//! Bun and its own test runner. Its package scripts are run as Node's are.

use super::ecosystem::{Cache, Ecosystem};
use super::folder::Folder;
use super::invocation::Invocation;
use super::node;
use super::results::{LineMatch, Reader, Results, Status, Tally, Test};

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests,
    ask_for_reports: |check| {
        show_passing_tests(check);
        Ok(())
    },
    readers: || vec![Box::<Bun>::default()],
    runner_settings: &["bunfig.toml"],
    lock_files: &["bun.lock", "bun.lockb"],
    caches: &[Cache::new("bun", "BUN_INSTALL_CACHE_DIR", ".bun/install/cache")],
    toolchains: &[".bun"],
    ..Ecosystem::EMPTY
};

/// Each result has one mark for plain output, and one for coloured.
const MARKS: [([&str; 2], Status); 4] = [
    (["(pass)", "✓"], Status::Passed),
    (["(fail)", "✗"], Status::Failed),
    (["(skip)", "»"], Status::Skipped),
    (["(todo)", "✎"], Status::Skipped),
];

fn tests(folder: &Folder) -> Vec<String> {
    let is_buns = ["bun.lock", "bun.lockb", "bunfig.toml"].iter().any(|file| folder.has(file));
    if is_buns && node::tests(folder).is_empty() && node::has_test_files(folder) {
        vec!["bun test".to_owned()]
    } else {
        Vec::new()
    }
}

/// bun names only the failures when a variable says that an agent runs it. `AGENT` overrules the others.
fn show_passing_tests(check: &mut Invocation) {
    if ["AGENT", "CLAUDECODE", "REPL_ID"].iter().any(|name| check.env.var(name).is_some()) {
        check.set_var("AGENT", "0");
    }
}

#[derive(Default)]
struct Bun {
    is_running: bool,
    file: String,
    tests: Vec<(String, Test)>,
    /// A test's error comes before its result.
    error: Option<Test>,
    /// The error is outside any test, as when the file can't be loaded.
    is_files_error: bool,
    /// A long run lists its skipped and failed tests again.
    is_repeating: bool,
    totals: Tally,
}

impl Reader for Bun {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch {
        if line.starts_with("bun test v") {
            self.end(results);
            self.is_running = true;
        } else if !self.is_running {
            return LineMatch::NotMine;
        } else if line.starts_with("Ran ") && line.contains(" across ") {
            let Self { tests, totals, .. } = std::mem::take(self);
            results.add_run(tests, Some(totals));
        } else if let Some((name, status)) = result_in(line) {
            let error = self.error.take().filter(|_| status == Status::Failed);
            if !self.is_repeating {
                self.tests.push((format!("{} > {name}", self.file), error.unwrap_or(Test::new(status))));
            }
            if status == Status::Passed {
                return LineMatch::Noise;
            }
        } else if let Some(file) = file_in(line) {
            (self.file, self.error) = (file.replace('\\', "/"), None);
        } else if line == "# Unhandled error between tests" {
            (self.is_files_error, self.error) = (true, None);
        } else if line.starts_with("-----") && self.is_files_error {
            // One rule is above the error, and one below.
            if let Some(error) = self.error.take() {
                self.is_files_error = false;
                self.tests.push((self.file.clone(), Test { suite: Some(self.file.clone()), ..error }));
            }
        } else if !self.count(line) {
            self.note(line);
        }
        LineMatch::Mine
    }

    fn end(&mut self, results: &mut Results) {
        let Self { is_running, tests, .. } = std::mem::take(self);
        if is_running {
            results.add_run(tests, None);
        }
    }
}

impl Bun {
    /// Whether it is a line of the summary.
    fn count(&mut self, line: &str) -> bool {
        let Some((number, what)) = line.trim_start().split_once(' ') else { return false };
        let Ok(number) = number.parse::<usize>() else { return false };
        match what {
            "pass" => self.totals.passed = number,
            "fail" => self.totals.failed = number,
            "skip" | "todo" => self.totals.skipped += number,
            "tests skipped:" | "tests todo:" | "tests failed:" => self.is_repeating = true,
            _ => return false,
        }
        true
    }

    fn note(&mut self, line: &str) {
        // What came before is the test's own output and an excerpt of its source.
        let starts_error = line
            .split_once(": ")
            .is_some_and(|(kind, _)| kind == "error" || kind.ends_with("Error") && !kind.contains(' '));
        if starts_error || self.error.is_none() && !line.is_empty() {
            self.error = Some(Test::new(Status::Failed));
        }
        if let Some(error) = &mut self.error {
            error.note(line);
        }
    }
}

fn result_in(line: &str) -> Option<(&str, Status)> {
    let (mark, rest) = line.split_once(' ')?;
    let (_, status) = MARKS.iter().find(|(marks, _)| marks.contains(&mark))?;
    let is_time = |time: &str| time.strip_suffix("ms]").is_some_and(|number| number.parse::<f64>().is_ok());
    let name = rest.rsplit_once(" [").filter(|(_, time)| is_time(time)).map_or(rest, |(name, _)| name);
    Some((name, *status))
}

fn file_in(line: &str) -> Option<&str> {
    let file = line.trim_start_matches("::group::").strip_suffix(':')?;
    (node::is_source(file) && !file.starts_with(' ') && !file.contains(": ")).then_some(file)
}

#[cfg(test)]
mod tests {
    use crate::ecosystems::results::Tally;
    use crate::ecosystems::results::tests::{detected, listed, read};

    const RUN: &str = include_str!("recorded/bun.txt");

    #[test]
    fn each_test_is_named_by_its_file() {
        let results = read(RUN);
        let expected = [
            "a.test.ts > later Skipped",
            "a.test.ts > math > adds Failed",
            "a.test.ts > math > subs Passed",
            "a.test.ts > some day Skipped",
            "a.test.ts > throws Failed",
            "sub/b.test.ts Failed",
            "sub/c.test.ts > c Passed",
        ];
        assert_eq!(listed(&results), expected);
        assert!(results.tests["a.test.ts > math > adds"].message.starts_with("error: expect(received)"));
        assert!(results.tests["sub/b.test.ts"].message.contains("Cannot find module"));
        assert!(results.unnamed == Tally::default() && !results.is_cut_short);
        assert!(read(&RUN[..RUN.find("Ran 7").unwrap()]).is_cut_short);
    }

    #[test]
    fn its_runner_is_the_check_where_no_script_is() {
        let files = [("bun.lock", ""), ("src/a.test.ts", "")];
        assert_eq!(detected(&files), ["bun test"]);
        assert!(detected(&files[..1]).is_empty());
        let script = ("package.json", r#"{"scripts": {"test": "bun test src"}}"#);
        assert_eq!(detected(&[files[0], files[1], script]), ["bun run test"]);
    }
}
