//! Commands that scripts and agents call often.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};

use crate::figure::Figure;
use crate::measure::{MANY, Timed, medians, peer};
use crate::support::Sandbox;

const RUNS: usize = 21;

pub(crate) fn figures() -> Vec<Figure> {
    let both = [
        beside_the_peer("`omghc status`", status),
        beside_the_peer("`omghc team api create-task`", create_task),
    ];
    both.into_iter().chain(claims()).chain([global_status()]).collect()
}

/// Each project has 20 finished runs, and the branch of one is not merged.
fn global_status() -> Figure {
    const PROJECTS: usize = 100;
    let sandbox = Sandbox::repository(&[("Makefile", "test:\n\t@true\n")]);
    sandbox.stand_in("echo x >new; answer '<promise>DONE</promise>'");
    sandbox.run(&["ralph", "--branch=work", "add a file"]).success();
    let record = sandbox.read(".omghc/state/runs/ralph-1/run.json");
    for number in 2..=20 {
        let id = format!("ralph-{number}");
        sandbox.write(format!(".omghc/state/runs/{id}/run.json"), record.replace("ralph-1", &id));
    }
    for number in 2..=PROJECTS {
        let copy = sandbox.root.join(format!("project-{number}"));
        assert!(sandbox.command("cp").arg("-R").arg(&sandbox.project).arg(&copy).status().unwrap().success());
        let entry = sandbox.home.join(format!(".local/state/omghc/projects/{number}.path"));
        sandbox.write(entry, copy.to_str().unwrap());
    }
    let status = |_| {
        sandbox
            .time("omghc", &["status", "--global"])
            .proven_by(|status| status.stdout.matches("omghc merge").count() == PROJECTS)
    };
    let [time] = medians(RUNS, [&status]);
    Figure::time("`omghc status --global` with 100 projects and 2,000 runs", time, 500.0)
}

/// Each has a project of its own, with one active mode.
fn beside_the_peer(work: &str, command: fn(&Sandbox, &Path, usize) -> Duration) -> Figure {
    let programs = ["omghc".into(), peer("oh-my-ghcopilot-0.2.0", ".bin/omghc")];
    let [ours, theirs] = programs.map(|program| {
        let sandbox = Sandbox::repository(&[]);
        let state = json!({ "mode": "ultrawork", "active": true, "current_phase": "working" });
        sandbox.write(".omghc/state/ultrawork-state.json", state.to_string());
        move |run| command(&sandbox, &program, run)
    });
    let [ours, theirs] = medians(RUNS, [&ours, &theirs]);
    Figure::faster(work, ours, ("oh-my-ghcopilot", theirs), 30.0)
}

fn status(sandbox: &Sandbox, program: &Path, _: usize) -> Duration {
    sandbox.time(program, &["status"]).printing("ultrawork [working]")
}

fn create_task(sandbox: &Sandbox, program: &Path, run: usize) -> Duration {
    let input = json!({ "team_name": "alpha", "subject": "Add a retry", "description": "With a backoff." });
    let stored = sandbox.path(format!(".omghc/state/team-alpha/tasks/{}.json", run + 1));
    api(sandbox, program, "create-task", &input).proven_by(|_| stored.exists())
}

fn claims() -> [Figure; 2] {
    let [few, many] = [1_000, 10_000].map(|tasks| {
        let sandbox = Sandbox::repository(&[]).with_tasks(tasks);
        move |run: usize| {
            let id = (tasks - run * (tasks / MANY)).to_string();
            let input = json!({ "team_name": "alpha", "task_id": id, "worker": "w1", "expected_version": 1 });
            api(&sandbox, Path::new("omghc"), "claim-task", &input).printing(r#""status":"claimed""#)
        }
    });
    let [few, many] = medians(MANY, [&few, &many]);
    [
        Figure::time("A claim among 1,000 tasks", few, 10.0),
        Figure::ratio("A claim among 10,000 tasks", many, ("1,000", few), 3.0),
    ]
}

pub(crate) fn api(sandbox: &Sandbox, program: &Path, operation: &str, input: &Value) -> Timed {
    sandbox.time(program, &["team", "api", operation, "--json", "--input", &input.to_string()])
}
