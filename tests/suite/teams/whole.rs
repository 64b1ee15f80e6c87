//! Whole teams, with the real Copilot CLI.

use serde_json::json;

use crate::support::{Call, Gate, Reply, Request, Sandbox, assert_has, wait_until};

pub(super) const CHECK: &str = "! grep -q '[<>=|]' list.txt";

fn task_of(request: &Request) -> String {
    request.prompt().split_once("# Your task (").unwrap().1.split_once(')').unwrap().0.to_owned()
}

/// Tasks 1 and 2 edit the same line, and each other task adds a file.
pub(super) fn work(request: &Request) -> Reply {
    let id = task_of(request);
    let command = match id.as_str() {
        _ if request.prompt().contains("# Resolve a merge conflict") => {
            "echo 'fruit: apple pear plum' >list.txt"
        }
        "1" => "sed 's/$/ pear/' list.txt >new && mv new list.txt",
        "2" => "sed 's/$/ plum/' list.txt >new && mv new list.txt",
        _ => "echo $OMGHC_TEAM $OMGHC_TASK_ID ${OMGHC_WORKER%-*} >>file-$OMGHC_TASK_ID",
    };
    request.run_then(command, &format!("handoff of {id}"))
}

#[test]
fn a_killed_leader_is_resumed_and_every_change_lands_once() {
    let mut sandbox = Sandbox::repository(&[("list.txt", "fruit: apple\n")]);
    let gate = Gate::default();
    let held = gate.clone();
    let model = sandbox.model(move |request| {
        if task_of(request).as_str() > "3" {
            held.pass();
        }
        work(request)
    });
    let tasks = "- [ ] pear\n- [ ] plum\n- [ ] c\n- [ ] d\n- [ ] e\n- [ ] f (after 3)\n";
    let leader = sandbox.team_command("3:executor", tasks, &["--verify", CHECK]).start();
    wait_until("half is merged", || sandbox.team_snapshot()["tasks"]["completed"] == 3);
    gate.wait_for_arrival();
    leader.signal("KILL");
    leader.finish();
    sandbox.assert_no_process_is_left();
    assert_eq!(sandbox.merged_tasks("main"), [""; 0]);
    let before = model.turns().len();
    gate.open();

    sandbox.run(&["team", "resume", "t"]).success().stderr_has("6 tasks completed; the checks pass");
    assert_eq!(sandbox.merged_tasks("main"), ["1", "2", "3", "4", "5", "6"]);
    assert_eq!(sandbox.read("list.txt"), "fruit: apple pear plum\n");
    for id in 3..=6 {
        assert_eq!(sandbox.read(format!("file-{id}")), format!("t {id} worker\n"));
    }
    assert!(model.turns()[before..].iter().all(|request| task_of(request).as_str() > "3"));
    let conflict = model.prompts().into_iter().find(|prompt| prompt.contains("# Resolve a merge")).unwrap();
    assert_has(&conflict, "fruit: apple pear\n");
    assert_has(&conflict, "fruit: apple plum\n");
    assert_has(
        &model.turns().iter().rfind(|request| task_of(request) == "6").unwrap().prompt(),
        "handoff of 3",
    );
    assert_eq!(sandbox.git(&["status", "--porcelain"]) + &sandbox.git(&["branch"]), "* main");
    assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
    sandbox.assert_no_process_is_left();
}

#[test]
fn a_read_only_planner_splits_the_task() {
    let mut sandbox = Sandbox::repository(&[]);
    let plan = json!({ "tasks": [{ "id": 7, "subject": "Write it", "files": ["a.md"], "role": "writer", "depends_on": [] }] });
    let model = sandbox.model(move |request| {
        if request.prompt().contains("Split this goal") {
            Reply::text(format!("```json\n{plan}\n```")).costing(2)
        } else {
            work(request)
        }
    });
    let events = sandbox
        .ask(&["--json", "$team", "1:executor,1:writer", "explain", "the", "project"])
        .success()
        .json_lines();

    let turns = model.turns();
    assert!(turns[0].tools().contains(&"view") && !turns[0].tools().contains(&"bash"));
    assert_has(&turns[1].prompt(), "explain the project");
    assert_has(&turns[1].prompt(), "Likely files: a.md");
    assert_eq!(sandbox.merged_tasks("main"), ["7"]);
    assert_eq!(events.iter().find(|event| event["type"] == "task_start").unwrap()["worker"], "worker-2");
    assert!(events.iter().all(|event| event["phase"].is_string() && event["team_name"].is_string()));
    let (first, last) = (&events[0], events.last().unwrap());
    assert_eq!(
        json!([first["type"], first["worker_count"], first["cli"]]),
        json!(["team_start", 2, "copilot"])
    );
    assert_eq!(
        json!([last["type"], last["tasksCompleted"], last["usage"]["credits"]]),
        json!(["team_done", 1, 2.0])
    );
}

#[test]
fn the_whole_team_shares_its_credits() {
    let mut sandbox = Sandbox::repository(&[]);
    let model = sandbox.model(|_| Reply::text("nothing to do").costing(6));
    sandbox.team("1", "- a\n- b\n", &["--max-credits", "5"]).exits(3).stderr_has("max-credits");
    assert_eq!(
        (model.turns().len(), sandbox.task_statuses()),
        (1, vec!["pending".into(), "pending".into()]),
        "no credit is left for the first task's review"
    );
    sandbox.run(&["continue"]).exits(3);
    assert_eq!(model.turns().len(), 1);
}

#[test]
fn a_login_error_stops_the_team_and_costs_no_attempt() {
    let mut sandbox = Sandbox::repository(&[]);
    let model = sandbox.model(|_| Reply::error(401));
    sandbox.team("1", "- a\n- b\n", &[]).exits(1).stderr_has("stopped as login");
    assert!(model.turns().iter().all(|request| task_of(request) == "1"));
    assert_eq!(sandbox.team_snapshot()["results"][0]["attempts"], 0);
    sandbox.workers(super::WRITE);
    sandbox.run(&["continue"]).success();
    assert_eq!(sandbox.merged_tasks("main"), ["1", "2"]);
}
