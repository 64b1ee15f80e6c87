//! `go test`: its JSON events, and its text with `-v`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::ecosystems::results::{LineMatch, Reader, Results, Status, Tally, Test};

const STARTS: [&str; 4] = ["=== RUN ", "=== NAME ", "=== CONT ", "=== PAUSE "];
const ENDS: [(&str, Status); 3] =
    [("--- PASS: ", Status::Passed), ("--- FAIL: ", Status::Failed), ("--- SKIP: ", Status::Skipped)];

/// A line of `go test -json`.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    action: String,
    package: Option<String>,
    test: Option<String>,
    /// What would have been printed without `-json`.
    #[serde(default)]
    output: String,
}

impl Event {
    fn parse(line: &str) -> Option<Self> {
        let is_event =
            ["{\"Time\":", "{\"Action\":", "{\"ImportPath\":"].iter().any(|key| line.starts_with(key));
        if is_event { serde_json::from_str(line).ok() } else { None }
    }
}

#[derive(Default)]
struct Package {
    tests: BTreeMap<String, Test>,
    /// What was printed outside any test, such as a panic in `init`.
    said: Option<Test>,
}

#[derive(Default)]
pub(super) struct Go {
    /// Those whose events have begun and not ended.
    running: BTreeMap<String, Package>,
    /// In text, a package's name comes after its tests.
    printed: Package,
    speaking: Option<String>,
    /// The compiler's errors, under each `# package` heading.
    build_errors: Vec<(String, Test)>,
}

impl Reader for Go {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch {
        if let Some(name) = STARTS.iter().find_map(|mark| line.strip_prefix(mark)) {
            // One that never gives its result has failed.
            self.printed.tests.entry(name.trim().to_owned()).or_insert(Test::new(Status::Failed));
            self.speaking = Some(name.trim().to_owned());
            return LineMatch::Noise;
        }
        if let Some((name, status)) = self.printed.result_in(line) {
            self.printed.tests.entry(name.to_owned()).or_insert(Test::new(status)).status = status;
            self.speaking = Some(name.to_owned());
            return if status == Status::Passed { LineMatch::Noise } else { LineMatch::Mine };
        }
        if let Some(rest) = ["ok  \t", "FAIL\t", "?   \t"].iter().find_map(|mark| line.strip_prefix(mark)) {
            let name = rest.split(['\t', ' ']).next().unwrap_or(rest);
            // Before Go 1.24, `-json` leaves the line of a failed build as text.
            let package = self.running.remove(name).unwrap_or_else(|| std::mem::take(&mut self.printed));
            self.finish(name, package, line.starts_with("FAIL"), results);
            self.speaking = None;
            return LineMatch::Mine;
        }
        let Some(test) = self.speaking.as_ref().and_then(|name| self.printed.tests.get_mut(name)) else {
            self.build_line(line);
            return LineMatch::NotMine;
        };
        if line != "FAIL" {
            test.note(line.trim_start());
        }
        LineMatch::Mine
    }

    fn event(&mut self, line: &str, results: &mut Results) -> Option<(String, LineMatch)> {
        let event = Event::parse(line)?;
        let matched = self.record(&event, results);
        Some((event.output, matched))
    }

    fn end(&mut self, results: &mut Results) {
        let Self { running, printed, .. } = std::mem::take(self);
        if !printed.tests.is_empty() {
            results.add_run(printed.tests, None);
        }
        for (name, package) in running {
            results.add_run(package.named_tests(&name), None);
        }
    }
}

impl Go {
    fn record(&mut self, event: &Event, results: &mut Results) -> LineMatch {
        let output = event.output.trim();
        let Some(name) = &event.package else {
            self.build_line(output);
            return LineMatch::Mine;
        };
        let status = match event.action.as_str() {
            "pass" => Some(Status::Passed),
            "fail" => Some(Status::Failed),
            "skip" => Some(Status::Skipped),
            _ => None,
        };
        if let (Some(status), None) = (status, &event.test) {
            let package = self.running.remove(name).unwrap_or_default();
            self.finish(name, package, status == Status::Failed, results);
            return LineMatch::Noise;
        }
        let package = self.running.entry(name.clone()).or_default();
        // With `-v` among its flags, go itself misses a result that does not start a line.
        if let Some((name, status)) = package.result_in(output)
            && let Some(test) = package.tests.get_mut(name)
        {
            test.status = status;
        }
        // A benchmark that passes has no result.
        let own = event.test.as_ref().filter(|test| !test.starts_with("Benchmark") || status.is_some());
        let test = match own {
            // One that never gives its result has failed.
            Some(test) => package.tests.entry(test.clone()).or_insert(Test::new(Status::Failed)),
            None => package.said.get_or_insert(Test::new(Status::Failed)),
        };
        test.status = status.unwrap_or(test.status);
        if output.starts_with("--- PASS: ") || STARTS.iter().any(|mark| output.starts_with(mark)) {
            return LineMatch::Noise;
        }
        if !output.starts_with("--- FAIL: ") {
            test.note(output);
        }
        LineMatch::Mine
    }

    fn build_line(&mut self, line: &str) {
        if let Some(heading) = line.strip_prefix("# ") {
            let package = heading.split(' ').next().unwrap_or(heading).trim_matches(['[', ']']);
            self.build_errors.pop_if(|(_, errors)| errors.message.is_empty());
            self.build_errors.push((package.trim_end_matches("_test").to_owned(), Test::new(Status::Failed)));
        } else if line.contains(".go:") {
            match self.build_errors.last_mut() {
                Some((_, errors)) => errors.note(line),
                None => self.build_errors.push((String::new(), Test::failed(line))),
            }
        }
    }

    fn finish(&self, name: &str, package: Package, has_failed: bool, results: &mut Results) {
        if has_failed && package.tests.values().all(|test| test.status != Status::Failed) {
            let said = package.said.as_ref().map_or("", |said| &said.message);
            let message = format!("{}\n{said}", self.build_errors_of(name));
            results.add(name, Test { suite: Some(format!("{name}::")), ..Test::failed(&message) });
        }
        results.add_run(package.named_tests(name), Some(Tally::default()));
    }

    /// A package with none of its own has failed for those of a package that it imports.
    fn build_errors_of(&self, name: &str) -> String {
        let has_own = self.build_errors.iter().any(|(package, _)| package == name);
        let errors = self.build_errors.iter().filter(|(package, _)| !has_own || package == name);
        errors.map(|(_, errors)| errors.message.as_str()).collect::<Vec<_>>().join("\n")
    }
}

impl Package {
    /// It may follow a test's own output that has no final newline.
    fn result_in<'a>(&self, line: &'a str) -> Option<(&'a str, Status)> {
        ENDS.iter().find_map(|(mark, status)| {
            let (before, rest) = line.rsplit_once(mark)?;
            let name = rest.split(' ').next()?;
            (before.trim().is_empty() || self.tests.contains_key(name)).then_some((name, *status))
        })
    }

    fn named_tests(self, package: &str) -> impl Iterator<Item = (String, Test)> {
        self.tests.into_iter().map(move |(name, test)| (format!("{package}::{name}"), test))
    }
}
