//! Reports in the XML of `JUnit`.

use super::{Results, Status, Test};

pub(crate) fn read(xml: &str, results: &mut Results) {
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
