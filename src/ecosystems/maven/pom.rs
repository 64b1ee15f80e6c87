//! The part of a `pom.xml` that says which tests run, and how.

use roxmltree::{Document, Node};

use crate::sys::text;

const RUNNERS: [&str; 2] = ["maven-surefire-plugin", "maven-failsafe-plugin"];
const ELEMENTS: [&str; 9] = [
    "testSourceDirectory",
    "testOutputDirectory",
    "testResources",
    "testExcludes",
    "testIncludes",
    "skipTests",
    "skipITs",
    "excludedGroups",
    "test",
];
const PROPERTY_STARTS: [&str; 3] = ["maven.test.", "surefire.", "failsafe."];

/// `new`, with the test dependencies that only `old` has. `None` where they run the tests differently.
pub(super) fn with_old_runner(old: &str, new: &str) -> Option<String> {
    let [old_text, new_text] = [old, new].map(|saved| text::normalize(saved).trim_start().to_owned());
    let before = Document::parse(&old_text).ok()?;
    let after = Document::parse(&new_text).ok()?;
    if runner_part(&before) != runner_part(&after) {
        return None;
    }
    let kept: Vec<_> = dependencies(&after).map(|node| value(node, "artifactId")).collect();
    let missing: String = dependencies(&before)
        .filter(|node| value(*node, "scope") == Some("test") && !kept.contains(&value(*node, "artifactId")))
        .map(|node| &old_text[node.range()])
        .collect();
    if missing.is_empty() {
        return Some(new.to_owned());
    }
    let present: String = dependencies(&after).map(|node| &new_text[node.range()]).collect();
    let end = new_text.rfind("</project")?;
    let place = child(after.root_element(), "dependencies").map_or(end..end, |list| list.range());
    let mut mixed = new_text.clone();
    mixed.replace_range(place, &format!("<dependencies>{present}{missing}</dependencies>"));
    Some(mixed)
}

/// The names and values in it, so that layout and comments don't count.
fn runner_part<'a>(pom: &'a Document) -> Vec<(&'a str, &'a str)> {
    let is_runners = |node: &Node| {
        let name = node.tag_name().name();
        let plugin = node.parent().and_then(|parent| value(parent, "artifactId"));
        ELEMENTS.contains(&name)
            || PROPERTY_STARTS.iter().any(|start| name.starts_with(start))
            || ["configuration", "executions"].contains(&name)
                && plugin.is_some_and(|id| RUNNERS.contains(&id))
    };
    let elements = pom.descendants().filter(is_runners).flat_map(|node| node.descendants());
    elements
        .filter(Node::is_element)
        .map(|node| (node.tag_name().name(), node.text().unwrap_or_default().trim()))
        .collect()
}

fn dependencies<'a>(pom: &'a Document<'a>) -> impl Iterator<Item = Node<'a, 'a>> {
    child(pom.root_element(), "dependencies")
        .into_iter()
        .flat_map(|list| list.children())
        .filter(Node::is_element)
}

fn child<'a>(node: Node<'a, 'a>, name: &str) -> Option<Node<'a, 'a>> {
    node.children().find(|child| child.has_tag_name(name))
}

fn value<'a>(node: Node<'a, 'a>, name: &str) -> Option<&'a str> {
    child(node, name)?.text().map(str::trim)
}
