//! Ten times the data may take ten times as long, and no more.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use crate::figure::Figure;
use crate::measure::medians;
use crate::support::Sandbox;
use crate::{commands, knowledge};

const RUNS: usize = 15;

pub(crate) fn figures() -> Vec<Figure> {
    vec![
        tenfold("`session list` with 1,000 sessions", "100", 100, RUNS, sessions),
        tenfold("`team api list-tasks` with 1,000 tasks", "100", 100, RUNS, task_list),
        tenfold("A whole team of stand-ins with 50 tasks", "5", 5, 3, team),
        tenfold("`wiki search` with 1,000 pages", "100", 100, RUNS, wiki),
        tenfold("`trace summary` of 10 MB", "1 MB", 1_000_000, RUNS, trace),
    ]
}

/// `prepare` makes data of a size, and returns what times one run on it.
fn tenfold<F: Fn(usize) -> Duration>(
    work: &str,
    usual_name: &str,
    usual: usize,
    runs: usize,
    prepare: fn(usize) -> F,
) -> Figure {
    let [usual, large] = medians(runs, [&prepare(usual), &prepare(usual * 10)]);
    Figure::ratio(work, large, (usual_name, usual), 10.0)
}

fn sessions(count: usize) -> impl Fn(usize) -> Duration {
    let sandbox = Sandbox::new().with_sessions(count);
    move |_| {
        sandbox
            .time("omghc", &["session", "list"])
            .proven_by(|list| list.stdout.matches("topic-").count() == count)
    }
}

fn task_list(count: usize) -> impl Fn(usize) -> Duration {
    let sandbox = Sandbox::repository(&[]).with_tasks(count);
    move |_| {
        commands::api(&sandbox, Path::new("omghc"), "list-tasks", &json!({ "team_name": "alpha" }))
            .proven_by(|list| list.json()["data"]["count"] == count)
    }
}

fn team(count: usize) -> impl Fn(usize) -> Duration {
    let tasks: Vec<_> = (0..count).map(|number| format!("- [ ] Write part {number}")).collect();
    move |_| {
        let sandbox = Sandbox::repository(&[("tasks.md", &tasks.join("\n"))]);
        sandbox.stand_in("echo \"$OMGHC_TASK_ID\" > \"part$OMGHC_TASK_ID.txt\"; answer Written.");
        let team = sandbox.time("omghc", &["team", "3:executor", "--tasks", "tasks.md"]);
        team.proven_by(|_| sandbox.git(&["ls-tree", "--name-only", "main"]).matches("part").count() == count)
    }
}

fn wiki(pages: usize) -> impl Fn(usize) -> Duration {
    let sandbox = Sandbox::repository(&[]).with_wiki(pages);
    move |_| knowledge::search(&sandbox)
}

fn trace(bytes: usize) -> impl Fn(usize) -> Duration {
    let sandbox = Sandbox::repository(&[]);
    let events = sandbox.write_trace(bytes);
    move |_| {
        sandbox
            .time("omghc", &["trace", "summary"])
            .proven_by(|summary| summary.json()["data"]["totalEvents"] == events)
    }
}
