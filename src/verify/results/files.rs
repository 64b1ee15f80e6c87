//! Asks the runners for more detail without changing what they run, and reads the reports that they write.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;

use super::{Results, Status, Test, flags, pytest, pytest_report};
use crate::sys::{Env, Globs, IoContext, Result, fs, process};

/// For one run of one command.
pub(crate) struct Reporting {
    dir: tempfile::TempDir,
    began: SystemTime,
}

/// What the runners wrote to files.
#[derive(Default)]
pub(crate) struct Reports {
    pub(super) javascript: Results,
    /// The text of each, in the order in which they began.
    pub(super) pytest: Vec<String>,
}

/// jest's report. vitest and `report.cjs` write the same form.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct JestReport {
    test_results: Vec<JestFile>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JestFile {
    name: String,
    status: String,
    message: String,
    is_hook: bool,
    assertion_results: Vec<JestTest>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JestTest {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

impl Reporting {
    pub(crate) fn new(env: &Env) -> Result<Self> {
        let dir = tempfile::Builder::new()
            .prefix("omghc-")
            .tempdir_in(env.temp_dir())
            .or_cannot("write in", env.temp_dir())?;
        let script = dir.path().join("report.cjs");
        fs::write(&script, include_str!("report.cjs"))?;
        fs::write(&dir.path().join("rerun.gradle"), include_str!("rerun.gradle"))?;
        // By the file system's clock, which may lag.
        let began = script.metadata().and_then(|script| script.modified()).or_cannot("read", &script)?;
        Ok(Self { dir, began })
    }

    /// The variables for the check `line`.
    pub(crate) fn env(&self, env: &Env, line: &str) -> Result<Env> {
        let after = |name: &str, more: &str| {
            format!("{} {more}", env.var(name).unwrap_or_default()).trim_start().to_owned()
        };
        let script =
            self.dir.path().join("report.cjs").to_string_lossy().replace('\\', r"\\").replace('"', "\\\"");
        let mut asking = env
            .clone()
            .with_var("PYTEST_ADDOPTS", after("PYTEST_ADDOPTS", pytest::OPTIONS))
            .with_var("NODE_OPTIONS", after("NODE_OPTIONS", &format!("--require \"{script}\"")))
            .with_var("OMGHC_IN_RUNNER", "")
            // A task that comes from a cache runs no test.
            .with_var("TURBO_FORCE", "true")
            .with_var("NX_SKIP_NX_CACHE", "true");
        if let Some(path) = self.python_path(env, line)? {
            asking = asking.with_var("PYTHONPATH", path);
        }
        if let Some(go) = env
            .cwd()
            .ancestors()
            .any(|dir| dir.join("go.mod").exists() || dir.join("go.work").exists())
            .then(|| env.which("go"))
            .flatten()
        {
            // The variable would hide what `go env -w` has set.
            let mut command = env.command(go);
            command.args(["env", "GOFLAGS"]);
            let flags = process::output(command, &[]).map(|output| output.stdout).unwrap_or_default();
            asking = asking
                .with_var("GOFLAGS", format!("{} -v", String::from_utf8_lossy(&flags).trim()).trim_start());
        }
        Ok(asking)
    }

    /// With pytest's plugin, where `line` itself runs pytest. A script may give the variable a default of its own.
    fn python_path(&self, env: &Env, line: &str) -> Result<Option<OsString>> {
        let runs_pytest =
            line.split([' ', '/', '\\', ';']).any(|word| ["pytest", "pytest.exe"].contains(&word));
        if !runs_pytest || line.contains("PYTHONPATH") {
            return Ok(None);
        }
        // The sandbox makes the folders on this path read-only, so the reports lie outside it.
        let plugin = self.dir.path().join("python");
        pytest_report::install_plugin(&plugin)?;
        let own = env.var_os("PYTHONPATH").filter(|path| !path.is_empty()).map(std::env::split_paths);
        Ok(std::env::join_paths(own.into_iter().flatten().chain([plugin])).ok())
    }

    /// `line` with the flags that no variable can give.
    pub(crate) fn command(&self, line: &str) -> String {
        let line = flags::verbose_unittest(line);
        let line = flags::go_json(&line);
        flags::gradle_init_script(&line, &self.dir.path().join("rerun.gradle"))
    }

    pub(crate) fn reported(&self, checkout: &Path) -> Result<Reports> {
        let mut pytest = Vec::new();
        for file in self.files("pytest")? {
            let report = std::fs::read(&file).or_cannot("read", &file)?;
            pytest.push(String::from_utf8_lossy(&report).into_owned());
        }
        Ok(Reports { javascript: self.reported_by_javascript(checkout)?, pytest })
    }

    /// A report's name starts with the time at which its runner began.
    fn files(&self, extension: &str) -> Result<Vec<PathBuf>> {
        let mut files = fs::list(self.dir.path())?;
        files.retain(|file| file.extension().is_some_and(|kind| kind == extension));
        files.sort();
        Ok(files)
    }

    fn reported_by_javascript(&self, checkout: &Path) -> Result<Results> {
        let mut results = Results::default();
        for file in &self.files("json")? {
            let report = serde_json::from_slice::<JestReport>(&std::fs::read(file).or_cannot("read", file)?);
            results.is_read = true;
            results.is_cut_short |= report.is_err();
            let mut files = report.map(|report| report.test_results).unwrap_or_default();
            files.sort_by(|a, b| a.name.cmp(&b.name));
            for file in &files {
                file.add_to(&mut results, checkout);
            }
        }
        Ok(results)
    }

    /// The files that match `globs` and that this run wrote. `None` when there are none.
    pub(crate) fn junit(&self, checkout: &Path, globs: &[String]) -> Result<Option<Results>> {
        if globs.is_empty() {
            return Ok(None);
        }
        let (globs, mut results) = (Globs::new(globs)?, None);
        let may_hold_reports = |entry: &walkdir::DirEntry| {
            ![".git", "node_modules"].iter().any(|name| entry.file_name() == *name)
        };
        for entry in walkdir::WalkDir::new(checkout)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(may_hold_reports)
            .flatten()
        {
            let (path, inside) = (entry.path(), entry.path().strip_prefix(checkout).unwrap_or(entry.path()));
            let is_new = || path.metadata().and_then(|file| file.modified()).is_ok_and(|at| at >= self.began);
            if path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("xml"))
                && globs.matches(inside)
                && is_new()
            {
                let xml = std::fs::read(path).or_cannot("read", path)?;
                read_junit(&String::from_utf8_lossy(&xml), results.get_or_insert_default());
            }
        }
        Ok(results)
    }
}

impl JestFile {
    fn add_to(&self, results: &mut Results, checkout: &Path) {
        let path = Path::new(&self.name);
        let file = path.strip_prefix(checkout).unwrap_or(path).to_string_lossy().replace('\\', "/");
        for test in &self.assertion_results {
            let titles = [&file]
                .into_iter()
                .chain(&test.ancestor_titles)
                .chain([&test.title])
                .filter(|title| !title.is_empty());
            let name = titles.map(String::as_str).collect::<Vec<_>>().join(" > ");
            let message = test.failure_messages.iter().flatten().flat_map(|message| message.lines());
            let message: Vec<_> = message
                .filter(|line| {
                    !(line.trim_start().starts_with("at ")
                        && (line.contains("node_modules") || line.contains("node:")))
                })
                .collect();
            let result = match test.status.as_str() {
                "passed" => Test::new(Status::Passed),
                "failed" => {
                    Test { suite: self.is_hook.then(|| file.clone()), ..Test::failed(&message.join("\n")) }
                }
                _ => Test::new(Status::Skipped),
            };
            results.add(&name, result);
        }
        if self.status == "failed" && self.assertion_results.iter().all(|test| test.status != "failed") {
            results.add(&file, Test { suite: Some(file.clone()), ..Test::failed(&self.message) });
        }
    }
}

fn read_junit(xml: &str, results: &mut Results) {
    results.is_read = true;
    let Ok(document) = roxmltree::Document::parse(xml.trim_start_matches('\u{feff}').trim_start()) else {
        results.is_cut_short = true;
        return;
    };
    for case in document.descendants().filter(|node| node.has_tag_name("testcase")) {
        let name: Vec<_> = ["classname", "name"]
            .iter()
            .filter_map(|key| case.attribute(*key))
            .filter(|part| !part.is_empty())
            .collect();
        let child = |tag: &str| case.children().find(|node| node.has_tag_name(tag));
        let test = match child("failure").or_else(|| child("error")) {
            Some(failure) => Test::failed(&format!(
                "{}\n{}",
                failure.attribute("message").unwrap_or_default(),
                failure.text().unwrap_or_default()
            )),
            None if child("skipped").is_some() => Test::new(Status::Skipped),
            None => Test::new(Status::Passed),
        };
        results.add(&name.join("::"), test);
    }
}
