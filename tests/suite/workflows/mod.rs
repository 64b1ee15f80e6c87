//! The loop, the workflows built on it, and the commands that control them.

mod beside_the_user;
mod between;
mod branches;
mod build_output;
mod checkpoints;
mod checks;
mod commits;
mod confined;
mod confined_by_default;
mod confined_tools;
mod control;
mod disturbances;
mod escalating;
mod guard;
#[cfg(target_os = "linux")]
mod mechanisms;
mod others;
mod planning;
mod prompts;
mod pull_requests;
mod pull_requests_on_github;
mod races;
mod ralph;
mod resuming;
mod stops;
mod undoing;

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::{Finished, Model, Reply, Sandbox};

const DONE: &str = "Finished.\n<promise>DONE</promise>";
const APPROVE: &str = "Sound.\n<verdict>APPROVE</verdict>";
const REVISE: &str = "It misses the empty case.\n<verdict>REVISE</verdict>";
const PLAN: &str = "<plan>\n1. Edit answer.txt\n</plan>";
const FIX: &str = "echo 42 > answer.txt";

/// A repository whose `make test` fails until answer.txt says 42.
fn failing_project() -> Sandbox {
    Sandbox::repository(&[
        ("Makefile", "test:\n\t@sh check.sh\n"),
        (
            "check.sh",
            "grep -qx 42 answer.txt || { echo \"FAILED: the answer is $(cat answer.txt)\"; exit 1; }\n",
        ),
        ("answer.txt", "41\n"),
    ])
}

impl Sandbox {
    /// Scripts the model turn by turn: a shell command to run, or `""`, and then the answer. The last one repeats.
    fn turns(&mut self, turns: &[(&str, &str)]) -> Model {
        let turns: Vec<_> =
            turns.iter().map(|(command, answer)| ((*command).to_owned(), (*answer).to_owned())).collect();
        let started = AtomicUsize::new(0);
        self.model(move |request| {
            started.fetch_add(request.results().is_empty().into(), Ordering::SeqCst);
            let (command, answer) = &turns[started.load(Ordering::SeqCst).min(turns.len()) - 1];
            if command.is_empty() { Reply::text(answer) } else { request.run_then(command, answer) }
        })
    }

    /// A stand-in agent that keeps its prompts, runs `script` with the turn's number in `$turn`, and claims to be done.
    fn claiming_agent(&self, script: &str) {
        self.stand_in(&format!(
            "echo >> ~/turns; turn=$(wc -l < ~/turns); printf %s \"$prompt\" > ~/prompt-$turn\n{script}\nanswer '<promise>DONE</promise>'"
        ));
    }

    fn stand_in_prompt(&self, turn: u32) -> String {
        self.read(self.home.join(format!("prompt-{turn}")))
    }
}

impl Finished {
    #[track_caller]
    fn stops_as(self, reason: &str, code: i32) -> Self {
        assert_eq!(self.json()["stop_reason"], reason, "{}{}", self.stdout, self.stderr);
        self.exits(code)
    }
}

impl Sandbox {
    /// A stand-in that runs `script` with its attempt's number in `$n`, and claims to be done. It has `raise FLAG` and `await FLAG`.
    fn racers(&self, script: &str) {
        self.stand_in(&format!(
            r#"raise() {{ : >~/flag-$1; }}; await() {{ until [ -e ~/flag-$1 ]; do sleep 0.05; done; }}
n=$(echo "$PWD" | sed -n 's|.*/copies/[^/]*/\([0-9]\)/.*|\1|p'); printf '%s\n' "$prompt" >>~/prompts-$n
{script}
answer '<promise>DONE</promise>'"#
        ));
    }

    fn await_racer(&self, flag: &str) {
        crate::support::wait_until(flag, || self.home.join(format!("flag-{flag}")).exists());
    }

    fn release_racer(&self, flag: &str) {
        self.write(self.home.join(format!("flag-{flag}")), "");
    }

    fn commit_hook(&self, name: &str, script: &str) {
        let hook = self.path(".git/hooks").join(name);
        std::fs::create_dir_all(self.path(".git/hooks")).unwrap();
        std::fs::rename(self.program("hook", script), hook).unwrap();
    }

    fn assert_no_copy_is_left(&self) {
        assert_eq!(std::fs::read_dir(self.home.join(".local/state/omghc/copies")).unwrap().count(), 0);
    }
}
