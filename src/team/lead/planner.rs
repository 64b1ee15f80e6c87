use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Map, Value};

use crate::catalog::{Catalog, prompt};
use crate::config::{ModelRequest, Permissions};
use crate::copilot::{Driver, Turn};
use crate::run::{Run, Stop, reply};
use crate::sys::text;
use crate::team::list::TaskList;
use crate::team::store::Manifest;

/// Has the planner, which can only read, split the team's goal.
pub(in crate::team) fn plan(run: &Run, manifest: &Manifest, model: &ModelRequest) -> Result<TaskList, Stop> {
    let catalog = Catalog::open(run.context);
    let planner = catalog.role("planner", &mut |warning| run.notice(warning))?;
    let roles: BTreeSet<_> = manifest.workers.iter().map(|member| manifest.role_of(member)).collect();
    let prompt = prompt!(
        "team/plan",
        role = planner.entry.body,
        workers = manifest.workers.len(),
        roles = roles.into_iter().collect::<Vec<_>>().join(", "),
        goal = manifest.goal,
    );
    let turn =
        Turn { permissions: Permissions::ReadOnly, ..run.new_turn(Driver::Team, &planner.model(model)) };
    let list = run.turn_for(&turn, &prompt, |answer| {
        let list = TaskList::parse(&tasks_in(answer)?.to_string(), Path::new("plan.json"))
            .map_err(|error| error.to_string())?;
        list.check_roles(&catalog).map_err(|error| error.to_string())?;
        if list.tasks.is_empty() { Err("it holds no task".to_owned()) } else { Ok(list) }
    })?;
    run.notice(format!("the plan has {}", text::count(list.tasks.len(), "task")));
    Ok(TaskList { goal: manifest.goal.clone(), ..list })
}

/// The list, alone or under `tasks`. The `[]` of a field in a plan that was cut short is none.
fn tasks_in(answer: &str) -> Result<Value, String> {
    reply::json::<Vec<Map<String, Value>>>(answer).map(Value::from)
}
