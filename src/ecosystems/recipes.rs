//! Package scripts, and the targets of Make and just.

use std::collections::BTreeMap;

pub(crate) const MAKEFILES: [&str; 3] = ["Makefile", "makefile", "GNUmakefile"];
pub(crate) const DENO_FILES: [&str; 2] = ["deno.json", "deno.jsonc"];
pub(crate) const JUSTFILES: [&str; 3] = ["justfile", "Justfile", ".justfile"];

pub(crate) fn is_task_file(name: &str) -> bool {
    name == "package.json"
        || DENO_FILES.contains(&name)
        || MAKEFILES.contains(&name)
        || JUSTFILES.contains(&name)
}

/// The scripts of a `package.json`, or the targets of a Makefile or justfile, by name.
pub(crate) fn read(file_name: &str, text: &str) -> BTreeMap<String, String> {
    let mut recipes = BTreeMap::new();
    if file_name == "package.json" {
        let manifest: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
        return serde_json::from_value(manifest["scripts"].clone()).unwrap_or_default();
    }
    if DENO_FILES.contains(&file_name) {
        return deno_tasks(text);
    }
    if !is_task_file(file_name) {
        return recipes;
    }
    let mut current = None;
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        if !line.starts_with([' ', '\t']) {
            let head = line.split_once(':').filter(|(_, rest)| !rest.starts_with('='));
            current = head.and_then(|(head, _)| head.trim_start_matches('@').split_whitespace().next());
        }
        if let Some(name) = current {
            recipes.entry(name.to_owned()).or_default().extend([line, "\n"]);
        }
    }
    recipes
}

/// A task is a command, or an object with a command and the tasks that run before it.
fn deno_tasks(text: &str) -> BTreeMap<String, String> {
    let settings: serde_json::Value =
        jsonc_parser::parse_to_serde_value(text, &jsonc_parser::ParseOptions::default()).unwrap_or_default();
    let line = |task: &serde_json::Value| {
        let before =
            task["dependencies"].as_array().into_iter().flatten().filter_map(serde_json::Value::as_str);
        let own = task.as_str().or(task["command"].as_str()).map(str::to_owned);
        before.map(|name| format!("deno task {name}")).chain(own).collect::<Vec<_>>().join(" && ")
    };
    let tasks = settings["tasks"].as_object().into_iter().flatten();
    tasks.map(|(name, task)| (name.clone(), line(task))).collect()
}
