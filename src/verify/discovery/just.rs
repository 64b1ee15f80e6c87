//! The recipes of a justfile, with their variables and dependencies.

use std::collections::BTreeMap;

use super::files;
use super::script::{operands, unquote};
use super::step::{MAY_FAIL, Scope, Step, leave_out_all};
use crate::ecosystems::recipes::{self, JUSTFILES};

pub(super) fn follow(scope: &Scope, words: &[String]) -> Option<Vec<Step>> {
    let file = files::first_present(&scope.dir, &JUSTFILES)?;
    let text = files::text(&scope.dir.join(file)).replace("\\\n", " ");
    let recipes = recipes::read(file, &text);
    let mut operands = operands(words, &[]).into_iter().skip(1).map(|at| unquote(&words[at]));
    let mut steps = Vec::new();
    while let Some(name) = operands.next() {
        let (head, body) = recipes.get(&name)?.split_once('\n')?;
        let (signature, dependencies) = head.split('#').next()?.split_once(':')?;
        let mut values = variables(&text);
        for parameter in signature.split_whitespace().skip(1) {
            let (name, default) = parameter.split_once('=').unwrap_or((parameter, ""));
            let value = operands.next().unwrap_or_else(|| unquote(default));
            values.insert(name.trim_start_matches(['*', '+', '$']).to_owned(), value);
        }
        for dependency in dependencies.split_whitespace().filter(|word| *word != "&&") {
            steps.extend(scope.follow(&format!("just {}", dependency.trim_matches(['(', ')']))));
        }
        steps.extend(body_steps(scope, &fill(body, &values)));
    }
    // These settings and attributes change where and how a recipe runs.
    let is_plain = !["working-directory", "[script", "[confirm", "`"].iter().any(|word| text.contains(word));
    let can_run = is_plain && scope.env.which("just").is_some();
    (!steps.is_empty()).then(|| scope.named(&words.join(" "), can_run, steps))
}

fn body_steps(scope: &Scope, body: &str) -> Vec<Step> {
    if body.trim_start().starts_with("#!") {
        return scope.named("", false, scope.follow(body));
    }
    let line_steps = |line: &str| {
        let mut steps = scope.follow(line.trim_start_matches(['@', '-']));
        if line.trim_start_matches('@').starts_with('-') {
            leave_out_all(&mut steps, MAY_FAIL, false);
        }
        steps
    };
    body.lines().map(str::trim).flat_map(line_steps).collect()
}

/// Those whose value is one quoted text.
fn variables(text: &str) -> BTreeMap<String, String> {
    let variable = |line: &str| {
        let (name, value) = line.split_once(":=")?;
        let parts = shell_words::split(value).ok().filter(|parts| parts.len() == 1)?;
        let is_quoted = value.trim_start().starts_with(['"', '\'']);
        is_quoted.then(|| (name.trim().trim_start_matches("export ").to_owned(), parts.concat()))
    };
    text.lines().filter_map(variable).collect()
}

fn fill(body: &str, values: &BTreeMap<String, String>) -> String {
    let mut parts = body.split("{{");
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (name, rest) = part.split_once("}}").unwrap_or((part, ""));
        filled.extend([values.get(name.trim()).map_or("${UNKNOWN}", String::as_str), rest]);
    }
    filled
}
