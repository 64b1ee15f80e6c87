//! Reports in Visual Studio's TRX.

use std::collections::HashMap;

use roxmltree::{Document, Node};

use crate::ecosystems::results::{Results, Status, Test};

pub(super) fn read(xml: &str, results: &mut Results) {
    results.is_read = true;
    let Ok(report) = Document::parse(xml.trim_start_matches('\u{feff}').trim_start()) else {
        results.is_cut_short = true;
        return;
    };
    let classes: HashMap<_, _> = named(report.root(), "TestMethod")
        .filter_map(|method| Some((method.parent()?.attribute("id")?, method.attribute("className")?)))
        .collect();
    for result in named(report.root(), "UnitTestResult") {
        let title = result.attribute("testName").unwrap_or_default();
        // Some frameworks start the title with the class, and some don't.
        let name = match result.attribute("testId").and_then(|id| classes.get(id)) {
            Some(class) => format!("{class}::{}", title.strip_prefix(&format!("{class}.")).unwrap_or(title)),
            None => title.to_owned(),
        };
        let test = match result.attribute("outcome").unwrap_or_default() {
            "Passed" | "Warning" | "Completed" => Test::new(Status::Passed),
            "NotExecuted" | "Inconclusive" | "Pending" => Test::new(Status::Skipped),
            _ => {
                let said = named(result, "Message").chain(named(result, "StackTrace"));
                Test::failed(&said.filter_map(|node| node.text()).collect::<Vec<_>>().join("\n\n"))
            }
        };
        results.add(&name, test);
    }
}

fn named<'a>(within: Node<'a, 'a>, name: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    within.descendants().filter(move |node| node.has_tag_name(name))
}
