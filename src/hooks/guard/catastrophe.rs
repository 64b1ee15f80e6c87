//! The few commands that nobody means an agent to run.

use std::path::{Path, PathBuf};

use crate::sys::shell::{Step, resolve};
use crate::sys::{Env, Git, Project};

/// What the first such command would do.
pub(super) fn find(steps: &[Step], env: &Env) -> Option<String> {
    let mut switched_to = None;
    steps.iter().find_map(|step| match step.git() {
        Some(git) if git.program == "push" => forced_push(&git, env, switched_to.as_deref()),
        Some(git)
            if matches!(git.program.as_str(), "checkout" | "switch") && !git.args.contains(&"--".into()) =>
        {
            switched_to = git.operands().first().map(|branch| (*branch).to_owned());
            None
        }
        _ => wiped(step, env.home()).map(|folder| format!("delete everything in {}", folder.display())),
    })
}

fn wiped(step: &Step, home: &Path) -> Option<PathBuf> {
    let has_switch = |switch: &str| step.args.iter().any(|arg| arg.eq_ignore_ascii_case(switch));
    let targets = match step.program.as_str() {
        "rm" if step.has_flag("rR", "--r") => step.operands(),
        "find" => {
            let exec = step.args.windows(2).position(|pair| pair[0].starts_with("-exec") && pair[1] == "rm");
            let search = &step.args[..exec.unwrap_or(step.args.len())];
            let deletes_all =
                (exec.is_some() || has_switch("-delete")) && !search.iter().any(|arg| selects_files(arg));
            search.iter().map(String::as_str).filter(|arg| deletes_all && !arg.starts_with('-')).collect()
        }
        _ => return None,
    };
    let real_home = dunce::canonicalize(home).unwrap_or_else(|_| home.to_owned());
    targets.into_iter().filter(|target| !target.is_empty()).find_map(|target| {
        let mut folder = resolve(&step.dir, target);
        while folder.ends_with("*") || folder.ends_with("**") {
            folder.pop();
        }
        // There, a path may be typed in any case.
        if cfg!(windows) {
            folder = dunce::canonicalize(&folder).unwrap_or(folder);
        }
        (folder.parent().is_none() || home.starts_with(&folder) || real_home.starts_with(&folder))
            .then_some(folder)
    })
}

fn selects_files(find_arg: &str) -> bool {
    find_arg.starts_with('-')
        && !["-delete", "-depth", "-xdev", "-mindepth", "-type", "-print"].contains(&find_arg)
}

fn forced_push(push: &Step, env: &Env, switched_to: Option<&str>) -> Option<String> {
    if push.has_flag("n", "--dry-run") {
        return None;
    }
    let is_mirror = push.has_flag("", "--mirror");
    let is_forced = is_mirror || push.has_flag("fd", "--force") || push.has_flag("", "--delete");
    let operands = push.operands();
    let (remote, refspecs) = operands.split_first().unwrap_or((&"origin", &[]));
    if !is_forced && !refspecs.iter().any(|refspec| refspec.starts_with(['+', ':'])) {
        return None;
    }
    let git = Git::new(env, &Project::find(&push.dir).checkout);
    let remotes = format!("refs/remotes/{remote}/");
    let defaults = symbolic_ref(&git, &format!("{remotes}HEAD"), &remotes)
        .map_or_else(|| vec!["main".to_owned(), "master".to_owned()], |branch| vec![branch]);
    let everything = is_mirror || push.has_flag("", "--all") || push.has_flag("", "--branches");
    let implied: &[&str] = if everything {
        &["*"]
    } else if push.has_flag("", "--tags") {
        &[]
    } else {
        &["HEAD"]
    };
    let refspecs = if refspecs.is_empty() { implied } else { refspecs };
    refspecs.iter().filter(|refspec| is_forced || refspec.starts_with(['+', ':'])).find_map(|refspec| {
        let target = refspec.trim_start_matches('+').rsplit(':').next()?;
        let branch = match target.trim_start_matches("refs/heads/") {
            "HEAD" | "@" => {
                switched_to.map(str::to_owned).or_else(|| symbolic_ref(&git, "HEAD", "refs/heads/"))?
            }
            "*" => defaults[0].clone(),
            named => named.to_owned(),
        };
        defaults.contains(&branch).then(|| format!("overwrite the history of the default branch, {branch}"))
    })
}

fn symbolic_ref(git: &Git, name: &str, prefix: &str) -> Option<String> {
    Some(git.run(&["symbolic-ref", "--quiet", "--", name]).ok()?.strip_prefix(prefix)?.to_owned())
}
