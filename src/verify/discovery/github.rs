//! The steps that GitHub Actions runs for a pull request.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::actions;
use super::files::{self, entries, items, scalar, strings};
use super::step::{Job, MAY_FAIL, NEEDS_SECRET, NEEDS_SERVICE, Scope, Step, leave_out_all};
use crate::ecosystems::CheckKind;
use crate::sys::fs;

const MAX_MATRIX_ROWS: usize = 64;

/// What `${{ matrix.os }}` and its like stand for.
type Context = BTreeMap<String, String>;

pub(super) fn jobs(root: &Scope) -> Vec<Job> {
    let mut paths = fs::list(&root.dir.join(".github/workflows")).unwrap_or_default();
    paths.retain(|path| {
        path.extension().is_some_and(|it| it.eq_ignore_ascii_case("yml") || it.eq_ignore_ascii_case("yaml"))
    });
    paths.sort();
    let (mut jobs, mut on_push) = (Vec::new(), Vec::new());
    for path in paths {
        let file = files::relative(root.checkout, &path);
        let workflow = match files::yaml(&path) {
            Ok(workflow) => workflow,
            Err(reason) => {
                jobs.push(Job::new(&file, "", vec![root.unchecked(&file, &reason)]));
                continue;
            }
        };
        // YAML 1.1 reads the key `on` as true.
        let on = workflow.get("on").unwrap_or(&workflow["true"]);
        let has = |event: &str| on.get(event).is_some() || strings(on).iter().any(|name| name == event);
        let push = &on["push"];
        let has_branches = push.get("branches").is_some();
        let is_on_any_branch =
            !has_branches || strings(&push["branches"]).iter().any(|name| name.starts_with('*'));
        let is_on_push = has("push") && (has_branches || push.get("tags").is_none());
        let list = if has("pull_request") || has("merge_group") || (is_on_push && is_on_any_branch) {
            &mut jobs
        } else if is_on_push {
            &mut on_push
        } else {
            continue;
        };
        for (name, job) in entries(&workflow["jobs"]) {
            list.push(Job::new(&file, name, job_steps(root, &workflow, job, &Context::new())));
        }
    }
    let has_checks = jobs.iter().flat_map(|job| &job.steps).any(|step| !step.checks().is_empty());
    if !has_checks {
        jobs.extend(on_push);
    }
    jobs
}

fn job_steps(root: &Scope, workflow: &Value, job: &Value, inputs: &Context) -> Vec<Step> {
    if is_for_other_events(&job["if"]) {
        return Vec::new();
    }
    let (mut steps, mut seen) = (Vec::new(), BTreeSet::new());
    for mut context in matrix_rows(&job["strategy"]["matrix"]) {
        context.extend(inputs.clone());
        if is_other_system(&fill(&job["runs-on"].to_string(), &context)) && !job["strategy"].is_null() {
            continue;
        }
        let mut scope = root.clone();
        for env in [&workflow["env"], &job["env"]] {
            export(&mut scope, &mut context, env);
        }
        let dir =
            [job, workflow].into_iter().find_map(|it| it["defaults"]["run"]["working-directory"].as_str());
        let dir = fill(dir.unwrap_or_default(), &context);
        if job["uses"].is_string() && seen.insert(fill(&job.to_string(), &context)) {
            steps.extend(called_workflow(root, job, &context));
        }
        for step in items(&job["steps"]) {
            if seen.insert(format!("{dir} {} {:?}", fill(&step.to_string(), &context), scope.values)) {
                steps.extend(one_step(&scope, &dir, step, &context));
            }
        }
    }
    if job["continue-on-error"] == true {
        leave_out_all(&mut steps, MAY_FAIL, false);
    } else if entries(&job["services"]).next().is_some() {
        leave_out_all(&mut steps, NEEDS_SERVICE, true);
    } else if is_other_system(&job["runs-on"].to_string()) || !job["environment"].is_null() {
        leave_out_builds(&mut steps, "its job runs on another system, or deploys");
    } else if has_secret(&job["env"]) || has_secret(&workflow["env"]) {
        leave_out_builds(&mut steps, "its job is given a secret");
    }
    steps
}

/// Linters give the same result anywhere, but builds and tests may not.
fn leave_out_builds(steps: &mut [Step], reason: &str) {
    for step in steps {
        step.leave_out(reason, true, |check| check.tool.kind >= CheckKind::Build);
    }
}

fn one_step(scope: &Scope, default_dir: &str, step: &Value, context: &Context) -> Vec<Step> {
    if is_for_other_events(&step["if"]) {
        return Vec::new();
    }
    let (mut scope, mut context) = (scope.clone(), context.clone());
    export(&mut scope, &mut context, &step["env"]);
    let filled = |value: &Value| scalar(value).map(|text| fill(&text, &context));
    let mut steps = if let Some(script) = filled(&step["run"]) {
        let scope = scope.in_dir(filled(&step["working-directory"]).as_deref().unwrap_or(default_dir));
        match step["shell"].as_str().and_then(|shell| shell.split(' ').next()) {
            None | Some("bash" | "sh" | "pwsh" | "powershell" | "cmd") => scope.follow(&script),
            Some(shell) => vec![scope.unchecked(&format!("a {shell} script"), "it is not a known check")],
        }
    } else {
        let uses = step["uses"].as_str().unwrap_or_default();
        let action = uses.split('@').next().unwrap_or_default().to_lowercase();
        let input = |name: &str| filled(&step["with"][name]);
        if uses.starts_with("./") {
            local_action(&scope, uses, step, &context)
        } else if let Some(line) = actions::command(&action, input) {
            scope.in_dir(input("working-directory").unwrap_or_default()).follow(&line)
        } else {
            let unknown = actions::may_check(&action)
                .then(|| scope.unchecked(&action, "it is an action that only GitHub runs"));
            unknown.into_iter().collect()
        }
    };
    if step["continue-on-error"] == true {
        leave_out_all(&mut steps, MAY_FAIL, false);
    } else if has_secret(step) {
        leave_out_all(&mut steps, NEEDS_SECRET, true);
    }
    steps
}

fn local_action(scope: &Scope, uses: &str, step: &Value, context: &Context) -> Vec<Step> {
    let dir = scope.checkout.join(uses);
    let file = files::first_present(&dir, &["action.yml", "action.yaml"]).unwrap_or("action.yml");
    scope.enter(uses, |scope| match files::yaml(&dir.join(file)) {
        Ok(action) => {
            let inputs = inputs(&action["inputs"], &step["with"], context);
            items(&action["runs"]["steps"])
                .iter()
                .flat_map(|step| one_step(scope, "", step, &inputs))
                .collect()
        }
        Err(reason) => vec![scope.unchecked(uses, &reason)],
    })
}

fn called_workflow(root: &Scope, job: &Value, context: &Context) -> Vec<Step> {
    let uses = job["uses"].as_str().unwrap_or_default();
    if !uses.starts_with("./") {
        return vec![root.unchecked(uses, "it is a workflow of another repository")];
    }
    root.enter(uses, |root| match files::yaml(&root.checkout.join(uses)) {
        Ok(workflow) => {
            let on = workflow.get("on").unwrap_or(&workflow["true"]);
            let inputs = inputs(&on["workflow_call"]["inputs"], &job["with"], context);
            entries(&workflow["jobs"]).flat_map(|(_, job)| job_steps(root, &workflow, job, &inputs)).collect()
        }
        Err(reason) => vec![root.unchecked(uses, &reason)],
    })
}

fn inputs(declared: &Value, given: &Value, context: &Context) -> Context {
    let input = |(name, input): (&String, &Value)| {
        let value = scalar(given.get(name).unwrap_or(&input["default"])).unwrap_or_default();
        (format!("inputs.{name}"), fill(&value, context))
    };
    entries(declared).map(input).collect()
}

fn export(scope: &mut Scope, context: &mut Context, env: &Value) {
    for (name, value) in entries(env) {
        let value = fill(&scalar(value).unwrap_or_default(), context);
        scope.export(name, &value);
        context.insert(format!("env.{name}"), value);
    }
}

fn matrix_rows(matrix: &Value) -> Vec<Context> {
    let fields = |key: &str, value: &Value| -> Context {
        let nested = entries(value).filter_map(|(name, it)| Some((format!("{key}.{name}"), scalar(it)?)));
        nested.chain(scalar(value).map(|text| (key.to_owned(), text))).collect()
    };
    let mut rows = vec![Context::new()];
    for (name, values) in entries(matrix).filter(|(name, _)| !["include", "exclude"].contains(&name.as_str()))
    {
        let key = format!("matrix.{name}");
        let with =
            |row: &Context, value: &Value| row.clone().into_iter().chain(fields(&key, value)).collect();
        let product = items(values).iter().flat_map(|value| rows.iter().map(|row| with(row, value)));
        let product: Vec<Context> = product.take(MAX_MATRIX_ROWS).collect();
        if !product.is_empty() {
            rows = product;
        }
    }
    let first = rows[0].clone();
    let included = items(&matrix["include"]).iter().take(MAX_MATRIX_ROWS);
    let included: Vec<Context> =
        included.map(|row| first.clone().into_iter().chain(fields("matrix", row)).collect()).collect();
    if first.is_empty() && !included.is_empty() {
        rows.clear();
    }
    rows.extend(included);
    // A key that only some rows have is empty in the others.
    let keys: BTreeSet<String> = rows.iter().flat_map(|row| row.keys().cloned()).collect();
    for row in &mut rows {
        for key in &keys {
            row.entry(key.clone()).or_default();
        }
    }
    rows
}

/// Puts in the expressions that are a known name, a quoted text, or several of them joined by `||`.
fn fill(text: &str, context: &Context) -> String {
    static EXPRESSION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{\{(.*?)\}\}").expect("a valid pattern"));
    let value = |found: &Captures| {
        let part = |name: &str| match name.trim() {
            "github.workspace" => Some(".".to_owned()),
            name if name.starts_with('\'') && name.matches('\'').count() == 2 => Some(name.replace('\'', "")),
            name => context.get(name).cloned(),
        };
        let parts: Option<Vec<String>> = found[1].split("||").map(part).collect();
        let first_set =
            |parts: Vec<String>| parts.into_iter().find(|part| !part.is_empty()).unwrap_or_default();
        parts.map_or_else(|| found[0].to_owned(), first_set)
    };
    EXPRESSION.replace_all(text, value).into_owned()
}

fn has_secret(value: &Value) -> bool {
    value.to_string().replace("secrets.GITHUB_TOKEN", "").contains("secrets.")
}

fn is_other_system(runner: &str) -> bool {
    let runner = runner.to_lowercase();
    ["windows", "macos"].iter().any(|system| runner.contains(system) && *system != std::env::consts::OS)
}

fn is_for_other_events(condition: &Value) -> bool {
    let text = scalar(condition).unwrap_or_default().replace(' ', "");
    let others = [
        "event_name=='push'",
        "event_name=='schedule'",
        "event_name=='release'",
        "event_name=='workflow_dispatch'",
        "event_name!='pull_request'",
        "github.ref=='refs/",
        "startsWith(github.ref,'refs/tags",
        "failure()",
    ];
    let holds = |other: &&str| text.contains(other) && !text.contains(&format!("!{other}"));
    text == "false" || (!text.contains("||") && others.iter().any(holds))
}
