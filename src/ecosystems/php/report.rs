//! The reports that `report.php` has phpunit write.

use roxmltree::Node;

use crate::ecosystems::invocation::Invocation;
use crate::ecosystems::report_files::{ReportFiles, read_text};
use crate::ecosystems::results::{Results, Run, Status, Tally, Test};
use crate::sys::{Result, fs};

pub(super) const SETTINGS: [&str; 3] = ["phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"];

pub(super) fn ask(check: &mut Invocation) -> Result<()> {
    if !check.line.contains("phpunit") && !check.is_within(&SETTINGS) && !check.is_within(&["composer.json"])
    {
        return Ok(());
    }
    let folder = check.temp_dir.join("php");
    let script = folder.join("report.php");
    fs::write(&script, include_str!("report.php"))?;
    let script = script.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    fs::write(&folder.join("omghc.ini"), format!("auto_prepend_file=\"{script}\"\n"))?;
    // An empty entry stands for PHP's own folder.
    let mut folders = check.env.var_os("PHP_INI_SCAN_DIR").unwrap_or_default().to_owned();
    folders.push(if cfg!(windows) { ";" } else { ":" });
    folders.push(folder);
    check.set_var("PHP_INI_SCAN_DIR", folders);
    check.set_var("OMGHC_PHP_REPORTS", check.temp_dir);
    Ok(())
}

pub(super) fn read(files: &ReportFiles, _printed: Vec<Run>, results: &mut Results) -> Result<()> {
    for file in files.in_temp_dir("phpunit")? {
        let xml = read_text(&file)?.replace(&files.root(), "");
        // A run that dies leaves the file empty.
        let Ok(document) = roxmltree::Document::parse(&xml) else {
            results.add_run([], None);
            continue;
        };
        let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
        results.add_run(cases.map(|case| (name(case), test(case))), Some(Tally::default()));
    }
    Ok(())
}

/// As in `tests/CalcTest.php::testAdds[#0]`.
fn name(case: Node) -> String {
    // An inherited test has the file of the class that declares it.
    let file = case.ancestors().skip(1).chain([case]).find_map(|node| node.attribute("file"));
    let file = file.or(case.attribute("class")).unwrap_or_default().replace('\\', "/");
    let name = case.attribute("name").unwrap_or_default();
    match name.split_once(" with data set ") {
        Some((method, row)) => format!("{file}::{method}[{}]", row.trim_matches('"')),
        None => format!("{file}::{name}"),
    }
}

fn test(case: Node) -> Test {
    // Version 9 calls a risky test an error, though the run passes with it.
    let is_risky = |node: &Node| node.attribute("type").is_some_and(|kind| kind.contains("Framework\\Risky"));
    let child = |tag: &str| case.children().find(|node| node.has_tag_name(tag) && !is_risky(node));
    match child("failure").or_else(|| child("error")) {
        Some(failure) => {
            // The first line repeats the name.
            let text = failure.text().unwrap_or_default();
            Test::failed(text.split_once('\n').map_or(text, |(_, rest)| rest))
        }
        None if child("skipped").is_some() => Test::new(Status::Skipped),
        None => Test::new(Status::Passed),
    }
}
