//! Taking a landed team off the user's branch, and putting it back.

use super::git::Repo;
use super::lead::Leadership;
use super::store::Team;
use crate::config::Context;
use crate::delivery::{Base, Landing, LandingLog, LandingState, Owner, Undo, UsersBranch};
use crate::run::Undone;
use crate::sys::{CommitId, Error, Result};

/// Undoes every landing, or with `is_redo` makes them again.
pub(crate) fn undo(team: &Team, context: &Context, is_redo: bool, only_lists: bool) -> Result<Undone> {
    let _lead = Leadership::take(team, context)?;
    let manifest = team.manifest()?.unwrap_or_default();
    let context = &manifest.context(context);
    let unlanded =
        || Error::usage(format!("team {} has not moved your branch, so there is nothing to undo", team.name));
    let base = manifest.base.ok_or_else(unlanded)?;
    if manifest.landings.is_empty() {
        let landing = Repo::open(context, &context.env, team)?.landing_of_release_1_0(&base)?;
        team.save_landings(vec![landing.ok_or_else(unlanded)?])?;
    }
    let branch =
        UsersBranch::lock(context, &base, &Owner { name: &team.name, store: &team.dir, reflog_mark: None })?;
    Undo { context, title: format!("team {}", team.name), is_redo, only_lists }.run(&branch, team)
}

/// For the holder of the leader's lock, while no leader is at work.
impl LandingLog for Team {
    fn landings(&self) -> Result<Vec<Landing>> {
        Ok(self.manifest()?.unwrap_or_default().landings)
    }

    fn save_landings(&self, landings: Vec<Landing>) -> Result<()> {
        let mut manifest = self.manifest()?.unwrap_or_default();
        manifest.landings = landings;
        self.write_manifest(&manifest)
    }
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
            CommitId::new(self.git.run(&["rev-parse", &format!("{merge}^")])?)
        };
        Ok(Some(Landing { from, to, state: LandingState::Confirmed }))
    }
}
