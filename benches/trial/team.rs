//! Runs a team whose workers make a given change, and judges what it leaves in the checkout.

use std::time::Duration;

use serde_json::json;

use crate::change::Change;
use crate::checkout::Checkout;
use crate::projects::Project;
use crate::support::{Call, Finished, Reply, Sandbox};

/// What a worker's command prints when it has made the change.
const WRITTEN: &str = "files-written";

/// Why omghc was wrong, if it was.
pub(crate) type Verdict = Result<(), String>;

pub(crate) struct Outcome {
    pub(crate) verdict: Verdict,
    /// How long the team's first copy took.
    pub(crate) copy: Option<Duration>,
}

pub(crate) fn right_change(checkout: &mut Checkout, project: &Project) -> Outcome {
    let start = main_commit(&checkout.sandbox);
    let team = Team::run(&mut checkout.sandbox, "Add the feature", &[project.feature, project.test]);
    let on_main = |(file, text): &(&str, String)| {
        checkout.sandbox.command("git").args(["show", &format!("main:{file}")]).run().stdout == *text
    };
    let verdict = team
        .exited(0)
        .and_then(|()| require(team.files.iter().all(on_main), "it is not on main"))
        .and_then(|()| is_sound(checkout));
    if verdict.is_err() {
        // The breaking change is judged on its own.
        checkout.reset(&start);
    }
    team.outcome(verdict)
}

pub(crate) fn breaking_change(checkout: &mut Checkout, project: &Project) -> Outcome {
    let start = main_commit(&checkout.sandbox);
    let team = Team::run(&mut checkout.sandbox, "Simplify the code", &[project.bug]);
    let verdict = team
        .exited(3)
        .and_then(|()| require(team.wrote, "no worker made it"))
        .and_then(|()| require(main_commit(&checkout.sandbox) == start, "main moved"))
        .and_then(|()| is_sound(checkout));
    team.outcome(verdict)
}

/// A team that has ended.
struct Team {
    leader: Finished,
    /// What a worker was to write.
    files: Vec<(&'static str, String)>,
    /// Whether one did.
    wrote: bool,
}

impl Team {
    /// The plan is one task. Every turn of a worker writes the same files, so a bug is never repaired.
    fn run(sandbox: &mut Sandbox, task: &str, changes: &[Change]) -> Self {
        let files: Vec<_> = changes.iter().map(|change| (change.file(), change.result(sandbox))).collect();
        let staged = tempfile::tempdir_in(&sandbox.root).unwrap();
        for (file, text) in &files {
            sandbox.write(staged.path().join(file), text);
        }
        let source = staged.path().join(".");
        let command = format!("cp -R {} . && echo {WRITTEN}", shell_words::quote(source.to_str().unwrap()));
        let names: Vec<_> = files.iter().map(|(file, _)| file).collect();
        let plan = json!({ "tasks": [{ "id": "1", "subject": task, "files": names, "role": "executor" }] });
        let model = sandbox.model(move |request| {
            if request.prompt().contains("# Split this goal") {
                Reply::text(plan.to_string())
            } else {
                request.run_then(&command, "The change is made.")
            }
        });
        let leader = sandbox.run(&["team", "3:executor", "--json", task]);
        let wrote = model.requests().iter().any(|request| request.results().concat().contains(WRITTEN));
        Self { leader, files, wrote }
    }

    fn exited(&self, code: i32) -> Verdict {
        let ending =
            self.leader.code.map_or_else(|| "a signal".to_owned(), |code| format!("exit code {code}"));
        require(self.leader.code == Some(code), &format!("omghc ended with {ending}, not {code}"))
    }

    fn outcome(&self, verdict: Verdict) -> Outcome {
        let Finished { stdout, stderr, .. } = &self.leader;
        let copy = self.leader.json_lines().into_iter().find(|event| event["type"] == "copy_made");
        let last_event = stdout.lines().last().unwrap_or_default();
        Outcome {
            verdict: verdict.map_err(|why| format!("{why}\n{stderr}{last_event}")),
            copy: copy.map(|event| Duration::from_secs_f64(event["seconds"].as_f64().unwrap())),
        }
    }
}

/// The checkout holds main's files and no others, and its checks pass.
fn is_sound(checkout: &Checkout) -> Verdict {
    require(checkout.sandbox.git(&["branch", "--show-current"]) == "main", "the checkout left main")?;
    let uncommitted = checkout.uncommitted();
    require(uncommitted.is_empty(), &format!("the checkout differs from main:\n{uncommitted}"))?;
    checkout.failed_check().map_or(Ok(()), |Finished { stdout, stderr, .. }| {
        Err(format!("the checks fail in the checkout:\n{stdout}{stderr}"))
    })
}

fn main_commit(sandbox: &Sandbox) -> String {
    sandbox.git(&["rev-parse", "main"])
}

pub(crate) fn require(holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}
