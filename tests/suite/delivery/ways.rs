//! The ways to deliver work, and a project to try them on.

use std::path::PathBuf;

use crate::support::{Call, Finished, Sandbox};

const GH: &str = r#"echo "$*" >>~/gh-calls
case "$1 $2" in "pr create") cat >~/body; echo https://example.com/pull/1 ;; esac"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Commit,
    Branch,
    Race,
    PullRequest,
    Team,
    TeamOnBranch,
}

/// A fresh clone of what was delivered.
pub(super) struct Delivered<'a> {
    sandbox: &'a Sandbox,
    dir: PathBuf,
}

/// Its check fails until answer.txt says 42. The agent runs `script`, and claims to be done.
pub(super) fn project(script: &str) -> Sandbox {
    let sandbox = Sandbox::repository(&[
        ("Makefile", "test:\n\t@grep -qx 42 answer.txt\n"),
        ("answer.txt", "41\n"),
        ("shared", "1\n2\n3\n4\n5\n6\n7\n8\n9\n"),
        (".gitignore", ".env\nlocal.txt\nnode_modules\n"),
    ]);
    let remote = r#"git init -q --bare -b main ../remote; git remote add origin "$PWD/../remote"; git push -q origin main"#;
    sandbox.sh(remote).run().success();
    sandbox.program("gh", GH);
    sandbox.stand_in(&format!(
        "box=$OMGHC_TEST_SANDBOX; printf %s \"$prompt\" >>~/prompts\n{script}\nanswer '<promise>DONE</promise>'"
    ));
    sandbox
}

impl Way {
    pub(super) fn moves_users_branch(self) -> bool {
        matches!(self, Self::Commit | Self::Race | Self::Team)
    }

    pub(super) fn start(self, sandbox: &Sandbox, flags: &[&str]) -> Finished {
        let list = sandbox.root.join("tasks.md");
        sandbox.write(&list, "- Fix the answer\n");
        let team = ["team", "1", "--max-fix-loops=0", "--tasks", list.to_str().unwrap()];
        let ralph = ["ralph", "Fix the answer"];
        let (command, own): (&[&str], &[&str]) = match self {
            Self::Commit => (&ralph, &["--commit"]),
            Self::Branch => (&ralph, &["--branch=fix"]),
            Self::Race => (&ralph, &["--commit", "--race=2"]),
            Self::PullRequest => (&ralph, &["--pr", "--branch=fix"]),
            Self::Team => (&team, &[]),
            Self::TeamOnBranch => (&team, &["--branch=fix"]),
        };
        sandbox.run(&[command, own, flags].concat())
    }

    pub(super) fn clone_result(self, sandbox: &Sandbox) -> Delivered<'_> {
        let from = if self == Self::PullRequest { "../remote" } else { "." };
        let branch = if self.moves_users_branch() { "main" } else { "fix" };
        sandbox.sh(&format!("rm -rf ../clone; git clone -q -b {branch} {from} ../clone")).run().success();
        let delivered = Delivered { sandbox, dir: sandbox.root.join("clone") };
        delivered.sh("make test");
        delivered
    }
}

impl Delivered<'_> {
    pub(super) fn read(&self, path: &str) -> String {
        self.sandbox.read(self.dir.join(path))
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.dir.join(path).exists()
    }

    pub(super) fn sh(&self, script: &str) -> String {
        self.sandbox.sh(script).current_dir(&self.dir).run().success().stdout
    }
}

impl Sandbox {
    pub(crate) fn hook(&self, name: &str, script: &str) {
        std::fs::create_dir_all(self.path(".git/hooks")).unwrap();
        std::fs::rename(self.program("hook", script), self.path(".git/hooks").join(name)).unwrap();
    }
}
