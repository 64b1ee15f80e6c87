//! Git commands that would wipe what the user has not committed.

use std::collections::BTreeSet;

use crate::run::START_TREE;
use crate::sys::shell::Step;
use crate::sys::{Env, Git, Project, text};

/// The first such command, and the files at stake. A copy of the project holds nothing of the user's alone.
pub(super) fn find(steps: &[Step], env: &Env) -> Option<(String, String)> {
    steps.iter().filter_map(Step::git).find_map(|step| {
        let project = Project::find(&step.dir);
        let git = Git::new(env, &project.checkout);
        let reach = reach(&step).filter(|_| project.is_git && !project.is_copy())?;
        let mut files = at_risk(&git, &step, reach)?;
        // What the agent has changed itself is its own to drop.
        if let Some(start) = env.var(START_TREE)
            && let Ok(users) =
                git.fields(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", "HEAD", start])
        {
            let users = BTreeSet::from_iter(users);
            files.retain(|(state, path)| state == "!!" || users.contains(path));
        }
        let names: Vec<_> = files.into_iter().map(|(_, path)| path).collect();
        (!names.is_empty()).then(|| (format!("git {}", step.program), text::listed(&names, 5)))
    })
}

/// Which files a command drops.
#[derive(Clone, Copy, Default)]
struct Reach {
    edited: bool,
    untracked: bool,
    ignored: bool,
    takes_paths: bool,
}

fn reach(git: &Step) -> Option<Reach> {
    let edited = Reach { edited: true, ..Reach::default() };
    Some(match git.program.as_str() {
        "reset" if git.has_flag("", "--hard") => edited,
        "checkout" | "switch" if git.has_flag("f", "--force") || git.has_flag("", "--discard-changes") => {
            edited
        }
        "checkout" if !git.has_flag("bB", "--orphan") && !git.operands().is_empty() => {
            Reach { takes_paths: true, ..edited }
        }
        "restore" if !git.has_flag("S", "--staged") || git.has_flag("W", "--worktree") => {
            Reach { takes_paths: true, ..edited }
        }
        "stash"
            if git
                .args
                .first()
                .is_none_or(|verb| verb.starts_with('-') || verb == "push" || verb == "save") =>
        {
            let ignored = git.has_flag("a", "--all");
            Reach { untracked: ignored || git.has_flag("u", "--include-untracked"), ignored, ..edited }
        }
        "clean" if !git.has_flag("n", "--dry-run") => Reach {
            untracked: !git.has_letter("X"),
            ignored: git.has_letter("xX"),
            takes_paths: true,
            edited: false,
        },
        _ => return None,
    })
}

/// Each file with its two letters from `git status`.
fn at_risk(git: &Git, step: &Step, reach: Reach) -> Option<Vec<(String, String)>> {
    let mut args = vec!["-C", step.dir.to_str()?, "status", "--porcelain", "-z", "--no-renames"];
    args.push(if reach.untracked || reach.ignored {
        "--untracked-files=all"
    } else {
        "--untracked-files=no"
    });
    args.extend(reach.ignored.then_some("--ignored=matching"));
    args.push("--");
    args.extend(step.operands().into_iter().filter(|_| reach.takes_paths));
    let entries = git.clone().with_var("GIT_CEILING_DIRECTORIES", "").fields(&args).ok()?;
    let is_reached = |(state, path): &(String, String)| match state.as_str() {
        "??" => reach.untracked,
        "!!" => {
            !crate::workspace::is_build_output(path.as_ref(), path.ends_with('/'))
                || path.contains("node_modules")
                || path.contains("venv")
        }
        _ => reach.edited,
    };
    let split = |entry: &String| Some((entry.get(..2)?.to_owned(), entry.get(3..)?.to_owned()));
    Some(entries.iter().filter_map(split).filter(is_reached).collect())
}
