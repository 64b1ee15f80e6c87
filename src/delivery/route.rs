//! Where a pull request's branch is pushed, where it is opened, and what its work starts from.

use super::Github;
use super::remote_heads::{RemoteHeads, reach};
use crate::config::Context;
use crate::sys::{CommitId, Error, Git, Result, text};

const ORIGIN: &str = "origin";
const UPSTREAM: &str = "upstream";

pub(crate) struct Route {
    /// The remote that gets the pull request.
    pub(crate) target: String,
    pub(crate) push_remote: String,
    /// The owner of the repository that is pushed to, if that is not the target.
    pub(crate) fork_owner: Option<String>,
    /// `None` for the default branch.
    pub(crate) base: Option<String>,
    /// The user's latest commit that the base has.
    pub(crate) start: CommitId,
    /// Names the user's commits that the work goes without.
    pub(crate) notice: Option<String>,
}

impl Route {
    /// Refuses a `gh`, a login or a remote with which no pull request could be opened.
    pub(crate) fn find(context: &Context) -> Result<Self> {
        let git = Git::new(&context.env, &context.project.checkout);
        let current = git.run(&["branch", "--show-current"])?;
        let target = Self::target(context)?;
        let github = Github::open(context, &target)?;
        let (push_remote, pushed_to) = push_remote(context, &git, &current)?;

        let heads = RemoteHeads::of(&git, &target, &context.cancel)?;
        let merge = setting(&git, &format!("branch.{current}.merge"));
        let followed = merge.as_deref().and_then(|name| name.strip_prefix("refs/heads/"));
        let base =
            followed.into_iter().chain([current.as_str()]).find(|name| heads.commits.contains_key(*name));
        let (name, tip) = base
            .or(heads.default.as_deref())
            .and_then(|name| heads.commits.get_key_value(name))
            .ok_or_else(|| {
                Error::usage(format!("{target} has no branch to open a pull request against"))
                    .with_hint("push yours first")
            })?;
        if git.find_commit(tip)?.is_none() {
            let wanted = format!("refs/heads/{name}");
            let flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
            reach(&git, &[&["fetch"], &flags[..], &["--", &target, &wanted]].concat(), &context.cancel)?;
        }
        let shared = git.run(&["merge-base", "HEAD", tip]).ok();
        let start =
            shared.map(|shared| git.find_commit(&shared)).transpose()?.flatten().ok_or_else(|| {
                Error::usage(format!("your branch has no commit in common with {target}/{name}"))
                    .with_hint("push it first")
            })?;
        let left_out = git.run(&["rev-list", "--count", "HEAD", "--not", &start])?.parse().unwrap_or(0);
        let notice = (left_out > 0).then(|| {
            format!(
                "the work starts from what {target}/{name} has, without {} of yours",
                text::count(left_out, "commit")
            )
        });
        let fork_owner = pushed_to
            .owner()
            .filter(|owner| github.owner().is_some_and(|targets| !targets.eq_ignore_ascii_case(owner)));
        let (fork_owner, base) = (fork_owner.map(str::to_owned), base.map(str::to_owned));
        Ok(Self { target, push_remote, fork_owner, base, start, notice })
    }

    /// The remote that the user's branch follows, or `upstream` if that one is its fork.
    pub(crate) fn target(context: &Context) -> Result<String> {
        let git = Git::new(&context.env, &context.project.checkout);
        let followed = Github::remote_of(&git, git.run(&["branch", "--show-current"]).ok().as_deref());
        // `gh repo set-default` writes this.
        let is_chosen = setting(&git, &format!("remote.{followed}.gh-resolved")).as_deref() == Some("base");
        let goes_upstream = followed != UPSTREAM
            && !is_chosen
            && has_remote(&git, UPSTREAM)
            && Github::open(context, &followed)?.is_fork()?;
        Ok(if goes_upstream { UPSTREAM.to_owned() } else { followed })
    }
}

/// Where `git push` would send the user's branch. If the user can't write there, where it would send a new branch.
fn push_remote(context: &Context, git: &Git, current: &str) -> Result<(String, Github)> {
    let writable = |remote: &str| -> Result<(String, Github)> {
        let github = Github::for_push(context, remote)?;
        github.require_write_access("pushing a branch")?;
        Ok((remote.to_owned(), github))
    };
    let chosen =
        setting(git, &format!("branch.{current}.pushRemote")).or_else(|| setting(git, "remote.pushDefault"));
    if let Some(remote) = chosen {
        return writable(&remote);
    }
    let followed = Github::remote_of(git, Some(current));
    writable(&followed).or_else(|refusal| {
        let has_fork = followed != ORIGIN
            && Github::open(context, ORIGIN).and_then(|origin| origin.is_fork()).unwrap_or(false);
        if has_fork { writable(ORIGIN) } else { Err(refusal) }
    })
}

fn has_remote(git: &Git, name: &str) -> bool {
    setting(git, &format!("remote.{name}.url")).is_some()
}

fn setting(git: &Git, key: &str) -> Option<String> {
    git.run(&["config", key]).ok()
}
