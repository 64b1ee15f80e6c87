//! 64 processes, each a copy of the test program, share one list.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::sys::Env;

const PROCESSES: usize = 64;
const TASKS: usize = 1000;
const RACER: &str = "OMGHC_TEST_RACER";

fn call(env: &Env, operation: &str, mut input: Value) -> Value {
    input["team_name"] = "race".into();
    super::call(env, operation, &input)
}

/// Creates its share, and goes for each new task and its neighbours, which others are going for too.
fn race(number: usize) {
    let (env, worker) = (Env::current().unwrap(), format!("racer-{number}"));
    std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
    let mut won = Vec::new();
    for subject in (number..TASKS).step_by(PROCESSES) {
        let created = call(&env, "create-task", json!({ "subject": subject.to_string() }));
        let id: usize = created["data"]["task"]["id"].as_str().unwrap().parse().unwrap();
        for id in (id.saturating_sub(2).max(1)..=id + 1).rev().map(|id| id.to_string()) {
            let claim =
                call(&env, "claim-task", json!({ "task_id": id, "worker": worker, "expected_version": 1 }));
            if claim["ok"] == true {
                let token = &claim["data"]["claim_token"];
                let input =
                    json!({ "task_id": id, "from": "claimed", "to": "completed", "claim_token": token });
                assert_eq!(call(&env, "transition-task-status", input)["ok"], true);
                won.push(id);
            } else {
                assert!(
                    ["stale_version", "task_not_found"].contains(&claim["error"]["code"].as_str().unwrap()),
                    "{claim}"
                );
            }
        }
    }
    std::fs::write(worker, won.join("\n")).unwrap();
}

#[test]
fn racing_processes_lose_no_task_and_claim_none_twice() {
    if let Ok(number) = std::env::var(RACER) {
        return race(number.parse().unwrap());
    }
    let project = tempfile::tempdir().unwrap();
    let start = |number: usize| {
        let mut racer = Command::new(std::env::current_exe().unwrap());
        racer.arg("racing_processes").env(RACER, number.to_string()).current_dir(&project);
        racer.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap()
    };
    let mut racers: Vec<_> = (0..PROCESSES).map(start).collect();
    // The starting gun.
    for racer in &mut racers {
        drop(racer.stdin.take());
    }
    assert!(racers.iter_mut().all(|racer| racer.wait().unwrap().success()));

    let read =
        |number| std::fs::read_to_string(Path::join(project.path(), format!("racer-{number}"))).unwrap();
    let wins: Vec<_> = (0..PROCESSES).map(read).collect();
    let wins: Vec<_> = wins.iter().flat_map(|won| won.lines()).collect();
    assert_eq!((wins.len(), wins.iter().collect::<BTreeSet<_>>().len()), (TASKS, TASKS));
    let listed = call(&Env::current().unwrap().with_dir(&project), "list-tasks", json!({}));
    let tasks = listed["data"]["tasks"].as_array().unwrap();
    assert_eq!(
        tasks.iter().filter_map(|task| task["subject"].as_str()).collect::<BTreeSet<_>>().len(),
        TASKS
    );
    assert!(tasks.iter().all(|task| task["status"] == "completed" && task["version"] == 3));
}
