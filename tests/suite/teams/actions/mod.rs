//! Teams on Actions, with a bare repository as the remote and a stand-in `gh`.

mod act;
mod jobs;
mod starting;

use std::path::PathBuf;

use crate::support::{Call, Sandbox};

const WORKFLOW: &str = ".github/workflows/omghc-team.yml";

impl Sandbox {
    /// A repository whose remote has the workflow on its default branch.
    fn on_github(files: &[(&str, &str)], waves: &str) -> Self {
        let sandbox = Self::repository(files);
        sandbox.gh("");
        sandbox.run(&["team", "workflow", "--waves", waves]).success();
        sandbox.git(&["init", "--quiet", "--bare", "--initial-branch=main", "../remote"]);
        sandbox.git(&["remote", "add", "origin", sandbox.root.join("remote").to_str().unwrap()]);
        sandbox.push_all();
        sandbox
    }

    fn push_all(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--message=Workflow"]);
        self.git(&["push", "--quiet", "origin", "main"]);
    }

    /// `cases` are those of a shell `case` on its first two arguments. It records every call.
    fn gh(&self, cases: &str) {
        let log = self.root.join("gh-calls");
        self.program(
            "gh",
            &format!(
                "echo \"$*\" >>{0}\ncase \"$1 $2\" in\n{cases}\n'pr create') cat >>{0} ;;\nesac",
                log.display()
            ),
        );
    }

    fn gh_calls(&self) -> String {
        self.read(self.root.join("gh-calls"))
    }

    fn remote_git(&self, args: &[&str]) -> String {
        self.git(&[&["-C", "../remote"], args].concat())
    }

    /// A fresh clone of the remote, as a job has.
    fn runner(&self) -> PathBuf {
        let dir = self.root.join(format!("runner-{}", uuid::Uuid::new_v4()));
        self.command("git")
            .args(["clone", "--quiet", "--no-local"])
            .arg(self.git(&["remote", "get-url", "origin"]))
            .arg(&dir)
            .run()
            .success();
        dir
    }

    /// The tasks on the remote's copy of the team's branch.
    fn delivered(&self) -> Vec<String> {
        self.git(&["fetch", "--quiet", "origin"]);
        self.merged_tasks("origin/omghc-team/t/merged")
    }
}
