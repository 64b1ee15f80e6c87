//! Taking a landed team off the user's branch, and putting it back.

use super::git::Repo;
use super::lead::Leadership;
use super::store::{Base, Landing, LandingState, Team};
use crate::config::Context;
use crate::sys::{Error, ErrorKind, Result};
use crate::workspace::{Mover, dependencies};

/// Undoes every landing, or with `redo` makes them again. Returns the files that changed, and what the user should know.
pub(crate) fn undo(
    team: &Team,
    context: &Context,
    is_redo: bool,
    only_lists: bool,
) -> Result<(Vec<String>, Vec<String>)> {
    let _lead = Leadership::take(team, context)?;
    let mut manifest = team.manifest()?.unwrap_or_default();
    let context = &manifest.context(context);
    let repo = Repo::open(context, &context.env, team)?;
    let mover = repo.lock_landing()?;
    let unlanded =
        || Error::usage(format!("team {} has not moved your branch, so there is nothing to undo", team.name));
    let base = manifest.base.clone().ok_or_else(unlanded)?;
    if manifest.landings.is_empty() {
        manifest.landings.push(repo.landing_of_release_1_0(&base)?.ok_or_else(unlanded)?);
    }
    let is_undone = |at: &usize| manifest.landings[*at].state == LandingState::Undone;
    let mut places: Vec<_> = (0..manifest.landings.len()).filter(|at| is_undone(at) == is_redo).collect();
    if is_redo && places.is_empty() {
        return Err(Error::not_found(format!("team {} has not been undone", team.name)));
    }
    if !is_redo {
        places.reverse();
    }
    let (mut files, mut notices) = (std::collections::BTreeSet::new(), Vec::new());
    for at in places {
        let landing = &mut manifest.landings[at];

        files.extend(repo.git.fields(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--no-renames",
            &landing.from,
            &landing.to,
        ])?);
        if only_lists {
            continue;
        }
        notices.extend(if is_redo { land_again } else { unland }(team, &repo, &mover, &base, landing)?);
        landing.state = if is_redo { LandingState::Confirmed } else { LandingState::Undone };
        team.write_manifest(&manifest)?;
    }
    let files: Vec<_> = files.into_iter().collect();
    let manifests: Vec<_> = files.iter().filter(|path| dependencies::is_manifest(path)).cloned().collect();
    if !manifests.is_empty() {
        let command = dependencies::install_command(&context.project.checkout, &manifests);
        notices.push(format!("installed packages are as they were: `{command}` brings them into step"));
    }
    Ok((files, notices))
}

/// The branch moves back. Where that would drop later commits, or part it from its remote, it gets one more commit.
fn unland(team: &Team, repo: &Repo, mover: &Mover, base: &Base, landing: &Landing) -> Result<Vec<String>> {
    let Landing { from, to, .. } = landing;
    repo.keep("undone", to)?;
    let now = repo.landing_place(base)?.unwrap_or_default();
    if !repo.contains(&now, to)? && repo.contains(from, &now)? {
        return Ok(Vec::new());
    }
    let is_pushed =
        !repo.git.run(&["for-each-ref", "--count=1", "--contains", to, "refs/remotes"])?.is_empty();
    if !is_pushed && let Some(notices) = repo.take_back(mover, base, landing)? {
        return Ok(notices);
    }
    repo.replay(base, to, from, &format!("Undo the work of team {}", team.name))?
        .map_err(|reason| refusal(team, &reason))?;
    Ok(vec!["the branch has later commits or was pushed, so a new commit takes the work back".to_owned()])
}

fn land_again(
    team: &Team,
    repo: &Repo,
    mover: &Mover,
    base: &Base,
    landing: &Landing,
) -> Result<Vec<String>> {
    let Landing { from, to, .. } = landing;
    if repo.landing_place(base)?.as_ref() == Some(from) {
        repo.land(mover, base, to)?.map_err(|reason| refusal(team, &reason))?;
        repo.follow_submodules(base, landing)?;
    } else {
        repo.replay(base, from, to, &format!("Redo the work of team {}", team.name))?
            .map_err(|reason| refusal(team, &reason))?;
    }
    Ok(Vec::new())
}

fn refusal(team: &Team, reason: &str) -> Error {
    Error::new(ErrorKind::Git, format!("nothing was changed: {reason}")).with_hint(format!(
        "`omghc team status {}` shows the tasks' commits, for `git revert` or `git cherry-pick`",
        team.name
    ))
}

impl Repo {
    /// That release stored only where a landing ended. If it ended with a merge, the first parent is the user's.
    fn landing_of_release_1_0(&self, base: &Base) -> Result<Option<Landing>> {
        let Some(to) = base.landed.clone() else { return Ok(None) };
        let merge = self.git.run(&[
            "rev-list",
            "--max-count=1",
            "--merges",
            "--first-parent",
            &format!("{}..{to}", base.commit),
        ])?;
        let from = if merge.is_empty() {
            base.commit.clone()
        } else {
            self.git.run(&["rev-parse", &format!("{merge}^")])?
        };
        Ok(Some(Landing { from, to, state: LandingState::Confirmed }))
    }
}
