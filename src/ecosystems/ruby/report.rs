//! The reports that `report.rb` writes, one for each run of rspec or minitest.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use crate::ecosystems::invocation::Invocation;
use crate::ecosystems::report_files::{ReportFiles, read_text};
use crate::ecosystems::results::{Results, Run, Status, Tally, Test};
use crate::sys::{Result, fs};

/// rspec names an example that has no description after its values, and an object's address differs in each run.
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("0x[0-9a-f]{8,}").expect("the pattern is valid"));

#[derive(Deserialize)]
struct Entry {
    file: String,
    /// What follows the file in its name. Empty for a file that can't be loaded.
    name: String,
    status: Status,
    message: String,
    /// Orders namesakes, which may run in any order.
    place: String,
}

pub(super) fn ask(check: &mut Invocation) -> Result<()> {
    let names_runner = ["rspec", "rake", "ruby"].iter().any(|program| check.line.contains(program));
    if !names_runner && !check.is_within(&["Gemfile", "Rakefile", ".rspec", "spec", "test"]) {
        return Ok(());
    }
    let folder = check.temp_dir.join("ruby");
    let script = folder.join("omghc_report.rb");
    fs::write(&script, include_str!("report.rb"))?;
    check.set_var("OMGHC_RUBY_REPORTS", check.temp_dir);
    let script = script.to_string_lossy();
    if !script.contains(char::is_whitespace) {
        check.add_to_var("RUBYOPT", &format!("-r{script}"));
        return Ok(());
    }
    // `RUBYOPT` has no quotes.
    let own = check.env.var_os("RUBYLIB").map(std::env::split_paths);
    if let Ok(path) = std::env::join_paths(own.into_iter().flatten().chain([folder])) {
        check.set_var("RUBYLIB", path);
        check.add_to_var("RUBYOPT", "-romghc_report");
    }
    Ok(())
}

pub(super) fn read(files: &ReportFiles, _printed: Vec<Run>, results: &mut Results) -> Result<()> {
    // Ruby writes `/` on Windows too.
    let root = files.root().replace(std::path::MAIN_SEPARATOR, "/");
    for file in files.in_temp_dir("ruby")? {
        let report = read_text(&file)?;
        let mut entries: Vec<Entry> =
            report.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        entries.sort_by(|a, b| (a.place.len(), &a.place).cmp(&(b.place.len(), &b.place)));
        let tests = entries.into_iter().map(|entry| {
            let name = format!("{}{}", entry.file, ADDRESS.replace_all(&entry.name, "0x")).replace(&root, "");
            let mut test = match entry.status {
                Status::Failed => Test::failed(&entry.message.replace(&root, "")),
                status => Test::new(status),
            };
            if entry.name.is_empty() {
                test.suite = Some(name.clone());
            } else if entry.file.is_empty() && entry.place.is_empty() {
                // A hook of the whole run has failed.
                test.suite = Some(String::new());
            }
            (name, test)
        });
        results.add_run(tests, report.lines().any(|line| line == "finished").then(Tally::default));
    }
    Ok(())
}
