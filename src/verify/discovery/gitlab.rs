//! The steps that GitLab CI runs for a merge request.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::files::{self, entries, items, scalar, strings};
use super::step::{Job, MAY_FAIL, NEEDS_SECRET, NEEDS_SERVICE, Scope, leave_out_all};

const FILE: &str = ".gitlab-ci.yml";
const MAX_FILES: usize = 100;

pub(super) fn jobs(root: &Scope) -> Vec<Job> {
    if !root.dir.join(FILE).exists() {
        return Vec::new();
    }
    let mut pipeline = Pipeline::default();
    pipeline.include(root, FILE);
    let Pipeline { keys, files, mut jobs, .. } = pipeline;
    let all = Value::Object(keys);
    for (name, file) in files.iter().filter(|(name, _)| !name.starts_with('.')) {
        let job = extended(&all, name, &mut BTreeSet::new());
        if job["script"].is_null() || !runs_for_merge_requests(&job) {
            continue;
        }
        let inherited = |key: &str| job.get(key).or(all["default"].get(key)).unwrap_or(&all[key]);
        let mut scope = root.clone();
        scope.values.insert("CI_PROJECT_DIR".to_owned(), ".".to_owned());
        for (name, value) in entries(&all["variables"]).chain(entries(&job["variables"])) {
            scope.export(name, &scalar(value.get("value").unwrap_or(value)).unwrap_or_default());
        }
        let script = [lines(&all, inherited("before_script"), 0), lines(&all, &job["script"], 0)].concat();
        let mut steps = scope.follow(&script.join("\n"));
        if job["allow_failure"] == true {
            leave_out_all(&mut steps, MAY_FAIL, false);
        } else if !items(inherited("services")).is_empty() {
            leave_out_all(&mut steps, NEEDS_SERVICE, true);
        } else if ["secrets", "id_tokens", "environment"].iter().any(|key| job.get(key).is_some()) {
            leave_out_all(&mut steps, NEEDS_SECRET, true);
        }
        jobs.push(Job::new(file, name, steps));
    }
    jobs
}

#[derive(Default)]
struct Pipeline {
    keys: Map<String, Value>,
    /// Each key with the file that first has it.
    files: Vec<(String, String)>,
    /// What could not be read.
    jobs: Vec<Job>,
    included: BTreeSet<String>,
}

impl Pipeline {
    fn include(&mut self, root: &Scope, file: &str) {
        if self.included.len() >= MAX_FILES || !self.included.insert(file.to_owned()) {
            return;
        }
        let document = match files::yaml(&root.dir.join(file)) {
            Ok(document) => document,
            Err(reason) => return self.jobs.push(Job::new(file, "", vec![root.unchecked(file, &reason)])),
        };
        let includes = &document["include"];
        for include in if includes.is_array() { items(includes) } else { std::slice::from_ref(includes) } {
            match include.as_str().or(include["local"].as_str()).filter(|path| !path.contains("://")) {
                Some(path) => self.include_matching(root, path.trim_start_matches('/')),
                None if include.is_null() => {}
                None => {
                    let step = root.unchecked(&format!("include {include}"), "it is not in this repository");
                    self.jobs.push(Job::new(file, "", vec![step]));
                }
            }
        }
        for (key, value) in entries(&document) {
            if !self.keys.contains_key(key) {
                self.files.push((key.clone(), file.to_owned()));
            }
            merge(self.keys.entry(key).or_insert(Value::Null), value);
        }
    }

    fn include_matching(&mut self, root: &Scope, pattern: &str) {
        let Some((dir, _)) = pattern.rsplit_once('/').filter(|_| pattern.contains('*')) else {
            return self.include(root, pattern);
        };
        for path in crate::sys::fs::list(&root.dir.join(dir)).unwrap_or_default() {
            let file = files::relative(&root.dir, &path);
            if files::matches(pattern, &file) {
                self.include(root, &file);
            }
        }
    }
}

fn merge(base: &mut Value, over: &Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, over) => *base = over.clone(),
    }
}

fn extended(all: &Value, name: &str, seen: &mut BTreeSet<String>) -> Value {
    let mut job = Value::Object(Map::new());
    if seen.len() < MAX_FILES && seen.insert(name.to_owned()) && all[name].is_object() {
        for parent in strings(&all[name]["extends"]) {
            merge(&mut job, &extended(all, &parent, seen));
        }
        merge(&mut job, &all[name]);
    }
    job
}

/// `!reference [.job, script]` is read as a plain list, which starts with the name of a job.
fn lines(all: &Value, script: &Value, nesting: usize) -> Vec<String> {
    let referenced = match items(script) {
        [Value::String(job), Value::String(key)] => all[job].get(key),
        _ => None,
    };
    match referenced {
        _ if nesting > 5 => Vec::new(),
        Some(script) => lines(all, script, nesting + 1),
        None if script.is_array() => {
            items(script).iter().flat_map(|line| lines(all, line, nesting + 1)).collect()
        }
        None => strings(script),
    }
}

fn runs_for_merge_requests(job: &Value) -> bool {
    let only = strings(job["only"].get("refs").unwrap_or(&job["only"]));
    let starts = |rule: &Value| {
        let condition = rule["if"].as_str().unwrap_or_default();
        let is_for_others = ["$CI_COMMIT_TAG", "== \"schedule\"", "== $CI_DEFAULT_BRANCH"]
            .iter()
            .any(|it| condition.contains(it));
        rule["when"] != "never" && rule["when"] != "manual" && (!is_for_others || condition.contains("||"))
    };
    job["when"] != "manual"
        && (only.is_empty()
            || only.iter().any(|name| ["merge_requests", "branches", "pushes"].contains(&name.as_str())))
        && (items(&job["rules"]).is_empty() || items(&job["rules"]).iter().any(starts))
}
