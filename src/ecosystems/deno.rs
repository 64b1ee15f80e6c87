//! Deno: its tasks, its test runner, and its own linter, formatter and type checker.

use super::ecosystem::{Cache, Ecosystem};
use super::folder::Folder;
use super::node;
use super::recipes::DENO_FILES;
use super::results::{LineMatch, Reader, Results, Status, Tally, Test};
use super::tool::CheckKind::{Format, Lint, Tests, Types};
use super::tool::Tool;

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests,
    build: |folder| task(folder, "build").into_iter().collect(),
    tools: TOOLS,
    readers: || vec![Box::<Deno>::default()],
    lock_files: &["deno.lock"],
    caches: &[Cache::new("deno", "DENO_DIR", "%/deno")],
    toolchains: &[".deno"],
    ..Ecosystem::EMPTY
};

const TOOLS: &[Tool] = &[
    Tool { silencing_comments: &["deno-coverage-ignore"], ..Tool::new("deno test", Tests) },
    Tool {
        fixing_flags: &["--fix"],
        settings: &["deno.json#/lint", "deno.jsonc#/lint"],
        silencing_comments: &["deno-lint-ignore"],
        usual: Some("deno lint"),
        ..Tool::new("deno lint", Lint)
    },
    Tool {
        checking_flags: &["--check"],
        settings: &["deno.json#/fmt", "deno.jsonc#/fmt"],
        silencing_comments: &["deno-fmt-ignore"],
        usual: Some("deno fmt --check"),
        ..Tool::new("deno fmt", Format)
    },
    Tool {
        settings: &["deno.json#/compilerOptions", "deno.jsonc#/compilerOptions"],
        silencing_comments: &["@ts-(?:ignore|nocheck|expect-error)"],
        usual: Some("deno check ."),
        ..Tool::new("deno check", Types)
    },
];

fn tests(folder: &Folder) -> Vec<String> {
    if let Some(task) = task(folder, "test") {
        return vec![task];
    }
    // A Node package may have these files only to be published for Deno too.
    let is_denos = DENO_FILES.iter().chain(&["deno.lock"]).any(|file| folder.has(file));
    if is_denos && node::tests(folder).is_empty() && node::has_test_files(folder) {
        // Nothing says which permissions the tests need. Other runners give them all.
        vec!["deno test --allow-all".to_owned()]
    } else {
        Vec::new()
    }
}

fn task(folder: &Folder, name: &str) -> Option<String> {
    DENO_FILES.iter().find_map(|file| folder.recipe(file, name)).map(|_| format!("deno task {name}"))
}

#[derive(Default)]
struct Deno {
    is_running: bool,
    file: String,
    tests: Vec<(String, Test)>,
    /// The test and the steps that have begun, from the outermost.
    parents: Vec<String>,
    is_tests_output: bool,
    /// The errors follow all the results.
    is_listing_errors: bool,
    explained: Option<usize>,
}

impl Reader for Deno {
    fn line(&mut self, line: &str, results: &mut Results) -> LineMatch {
        if self.is_tests_output
            || line.starts_with("------- ") && line.ends_with(" output -------") && self.is_running
        {
            self.is_tests_output = !line.ends_with("output end -----");
        } else if let Some(file) = file_begun(line) {
            (self.is_running, self.file) = (true, plain(file));
        } else if let Some(totals) = totals_in(line) {
            results.add_run(std::mem::take(self).tests, Some(totals));
        } else if self.is_listing_errors {
            self.explain(line);
        } else if let Some(file) = file_failed(line) {
            self.is_running = true;
            self.tests.push((plain(file), Test { suite: Some(plain(file)), ..Test::new(Status::Failed) }));
        } else if let Some((file, steps, status)) = parallel_result(line) {
            self.is_running = true;
            return self.add(format!("{} > {}", plain(file), steps.replace(" ... ", " > ")), status);
        } else if !self.is_running {
            return LineMatch::NotMine;
        } else if line.trim_start() == "ERRORS" {
            self.is_listing_errors = true;
        } else {
            return self.step(line);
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

impl Deno {
    /// A test or step that begins or ends. Each level is indented by two spaces.
    fn step(&mut self, line: &str) -> LineMatch {
        let text = line.trim_start();
        let ended = result_in(text);
        let Some(name) = ended.map(|(name, _)| name).or(text.strip_suffix(" ...")) else {
            return LineMatch::Mine;
        };
        self.parents.truncate((line.len() - text.len()) / 2);
        self.parents.push(name.to_owned());
        match ended {
            Some((_, status)) => self.add(format!("{} > {}", self.file, self.parents.join(" > ")), status),
            None => LineMatch::Mine,
        }
    }

    fn add(&mut self, name: String, status: Status) -> LineMatch {
        self.tests.push((name, Test::new(status)));
        if status == Status::Passed { LineMatch::Noise } else { LineMatch::Mine }
    }

    fn explain(&mut self, line: &str) {
        // The place after a name may be in a library, so it does not tell the file.
        let test = line.rsplit_once(" => ").map(|(steps, _)| format!(" > {}", steps.replace(" ... ", " > ")));
        let heading = test.or_else(|| line.strip_suffix(" (uncaught error)").map(plain));
        let headed = heading.and_then(|ending| {
            self.tests.iter().position(|(name, test)| {
                name.ends_with(&ending) && test.status == Status::Failed && test.message.is_empty()
            })
        });
        if headed.is_some() || line.trim_start() == "FAILURES" {
            self.explained = headed;
        } else if let Some(at) = self.explained.filter(|_| !line.contains("(ext:")) {
            self.tests[at].1.note(line);
        }
    }
}

fn plain(file: &str) -> String {
    file.replace('\\', "/").trim_start_matches("./").to_owned()
}

fn file_begun(line: &str) -> Option<&str> {
    let (number, rest) = line.strip_prefix("running ")?.split_once(' ')?;
    number.parse::<usize>().ok()?;
    rest.strip_prefix("tests from ").or(rest.strip_prefix("test from "))
}

fn file_failed(line: &str) -> Option<&str> {
    line.strip_prefix("Uncaught error from ")?.strip_suffix(" FAILED")
}

fn totals_in(line: &str) -> Option<Tally> {
    Tally::read(line.strip_prefix("ok | ").or(line.strip_prefix("FAILED | "))?)
}

fn result_in(text: &str) -> Option<(&str, Status)> {
    let (name, ending) = text.rsplit_once(" ... ")?;
    let status = match ending.split(' ').next()? {
        "ok" => Status::Passed,
        "FAILED" | "cancelled" | "INCOMPLETE" => Status::Failed,
        "ignored" => Status::Skipped,
        _ => return None,
    };
    Some((name, status))
}

/// With `--parallel`, each result has its file and all its steps.
fn parallel_result(line: &str) -> Option<(&str, &str, Status)> {
    let (file, rest) = line.strip_prefix("./")?.split_once(" => ")?;
    let (steps, status) = result_in(rest)?;
    Some((file, steps, status))
}

#[cfg(test)]
mod tests {
    use crate::ecosystems::results::Tally;
    use crate::ecosystems::results::tests::{detected, listed, read};

    #[test]
    fn tests_and_steps_have_the_same_names_in_a_parallel_run() {
        let expected = [
            "a_test.ts > adds Failed",
            "a_test.ts > later Skipped",
            "a_test.ts > math Failed",
            "a_test.ts > math > one Passed",
            "a_test.ts > math > one > deep Passed",
            "a_test.ts > math > two Failed",
            "a_test.ts > prints Passed",
            "sub/b_test.ts Failed",
        ];
        for run in [include_str!("recorded/deno.txt"), include_str!("recorded/deno-parallel.txt")] {
            let results = read(run);
            assert_eq!(listed(&results), expected);
            assert!(results.tests["a_test.ts > math > two"].message.starts_with("error: Error: two"));
            assert!(results.tests["sub/b_test.ts"].message.contains("Error: load"));
            assert!(results.unnamed == Tally::default() && !results.is_cut_short);
            assert!(read(&run[..run.find("FAILED |").unwrap()]).is_cut_short);
        }
    }

    #[test]
    fn a_task_or_a_script_comes_before_its_runner() {
        let files = [("deno.json", "{}"), ("a_test.ts", "")];
        assert_eq!(detected(&files), ["deno test --allow-all"]);
        assert!(detected(&files[..1]).is_empty());
        let script = ("package.json", r#"{"scripts": {"test": "jest"}}"#);
        assert_eq!(detected(&[files[0], files[1], script]), ["npm test"]);
        for task in [r#""deno test""#, r#"{"command": "deno test"}"#] {
            let settings = format!("\u{feff}// Ours\r\n{{\"tasks\": {{\"test\": {task},}}}}");
            assert_eq!(detected(&[("deno.jsonc", &settings)]), ["deno task test"]);
        }
    }
}
