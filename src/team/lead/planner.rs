use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Map, Value};

use crate::catalog::{Catalog, prompt};
use crate::config::{ModelRequest, Permissions};
use crate::copilot::{Driver, Turn, reply};
use crate::run::{ActiveRun, Stop, role_text};
use crate::session;
use crate::sys::text;
use crate::tasks::TaskList;
use crate::team::store::Manifest;
use crate::verify::Contract;

/// Has the planner, which can only read, split the team's goal.
pub(in crate::team) fn plan(
    run: &ActiveRun,
    manifest: &Manifest,
    model: &ModelRequest,
) -> Result<TaskList, Stop> {
    let catalog = Catalog::open(run.context);
    let planner = catalog.role("planner", &mut |warning| run.notice(warning))?;
    let roles: BTreeSet<_> = manifest.workers.iter().map(|member| manifest.role_of(member)).collect();
    let prompt = prompt!(
        "team/plan",
        role = role_text::for_fixed_format(&planner.entry),
        workers = text::count(manifest.workers.len(), "worker"),
        roles = roles.into_iter().collect::<Vec<_>>().join(", "),
        goal = manifest.goal,
        checks = checks_for_planner(manifest),
        recent = recent(run, manifest)?,
    );
    let turn =
        Turn { permissions: Permissions::ReadOnly, ..run.new_turn(Driver::Team, &planner.model(model)) };
    let mut list = run.turn_for(&turn, &prompt, |answer| {
        let list = TaskList::parse(&tasks_in(answer)?.to_string(), Path::new("plan.json"))
            .map_err(|error| error.to_string())?;
        list.check_roles(&catalog).map_err(|error| error.to_string())?;
        if list.open().count() == 0 { Err("it holds no task".to_owned()) } else { Ok(list) }
    })?;
    run.notice(format!("the plan has {}", text::count(list.open().count(), "task")));
    // The planner may only read, so it names no command for omghc to run.
    list.items.iter_mut().for_each(|item| item.verify.clear());
    Ok(TaskList { goal: manifest.goal.clone(), ..list })
}

pub(super) fn checks_for_worker(manifest: &Manifest) -> String {
    about_checks(manifest, |contract| contract.rules(manifest.started_green == Some(true)))
}

/// The planner changes no test, so it gets none of the rules for that.
fn checks_for_planner(manifest: &Manifest) -> String {
    about_checks(manifest, |contract| {
        if contract.allow_old_failures && manifest.started_green == Some(false) {
            prompt!("team/old-failures")
        } else {
            String::new()
        }
    })
}

/// The commands that will judge the work, and what they said before it began.
fn about_checks(manifest: &Manifest, rules: impl Fn(&Contract) -> String) -> String {
    let Some(contract) = manifest
        .options
        .as_ref()
        .map(|options| &options.contract)
        .filter(|contract| !contract.checks.is_empty())
    else {
        return String::new();
    };
    let before = match manifest.started_green {
        Some(true) if manifest.first_failure.is_empty() => prompt!("team/started-green"),
        Some(true) => prompt!("team/started-excused", failures = manifest.first_failure),
        Some(false) => prompt!("team/started-red", failures = manifest.first_failure),
        None => String::new(),
    };
    let checks = &contract.checks;
    let dir = std::path::Path::new(".").join(&checks.subdir);
    prompt!(
        "team/checks",
        commands = text::fenced(&checks.commands.join("\n")),
        dir = dir.display(),
        before = before,
        rules = rules(contract)
    )
}

/// So that "do what we discussed" means something.
fn recent(run: &ActiveRun, manifest: &Manifest) -> Result<String, Stop> {
    let Some(name) = &manifest.session else { return Ok(String::new()) };
    let conversation = session::recent_conversation(run.context, name)?;
    Ok(conversation.map(|shown| prompt!("team/recent", exchanges = text::fenced(&shown))).unwrap_or_default())
}

/// The list, alone or under `tasks`. The `[]` of a field in a plan that was cut short is none.
fn tasks_in(answer: &str) -> Result<Value, String> {
    reply::json::<Vec<Map<String, Value>>>(answer).map(Value::from)
}
