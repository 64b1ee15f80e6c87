//! Takes landed work off the user's branch, and puts it back.

use std::collections::BTreeSet;

use super::{Landing, LandingLog, LandingState, UsersBranch, commits};
use crate::config::Context;
use crate::run::Undone;
use crate::sys::{CommitId, Error, ErrorKind, Result};
use crate::workspace::{Delta, dependencies};

/// A request to undo every landing of a run or team.
pub(crate) struct Undo<'a> {
    pub(crate) context: &'a Context,
    /// Such as `team t` or `ralph-7`.
    pub(crate) title: String,
    /// Makes the undone landings again instead.
    pub(crate) is_redo: bool,
    pub(crate) only_lists: bool,
}

impl Undo<'_> {
    pub(crate) fn run(&self, branch: &UsersBranch, log: &dyn LandingLog) -> Result<Undone> {
        let mut landings = log.landings()?;
        let is_undone = |at: &usize| landings[*at].state == LandingState::Undone;
        let mut order: Vec<_> = (0..landings.len()).filter(|at| is_undone(at) == self.is_redo).collect();
        if self.is_redo && order.is_empty() {
            return Err(Error::not_found(format!("{} has not been undone", self.title)));
        }
        if !self.is_redo {
            order.reverse();
        }

        let before = branch.commit()?;
        let mut files = BTreeSet::new();
        let mut undone = Undone::default();
        for at in order {
            let landing = &mut landings[at];
            files.extend(Delta::between(&branch.git, &landing.from, &landing.to)?.paths().cloned());
            if self.only_lists {
                continue;
            }
            if self.is_redo {
                self.land_again(branch, landing, &mut undone)?;
                landing.state = LandingState::Confirmed;
            } else {
                self.take_back(branch, landing, &mut undone)?;
                landing.state = LandingState::Undone;
            }
            log.save_landings(landings.clone())?;
        }

        // Later commits may have made some of the changes already.
        if let (Some(before), Some(after), false) = (before, branch.commit()?, self.only_lists)
            && before != after
        {
            files = Delta::between(&branch.git, &before, &after)?.paths().cloned().collect();
        }
        let manifests: Vec<_> =
            files.iter().filter(|path| dependencies::is_manifest(path)).cloned().collect();
        if !manifests.is_empty() {
            let command = dependencies::install_command(&self.context.project.checkout, &manifests);
            undone
                .warnings
                .push(format!("installed packages were not changed: `{command}` makes them match the files"));
        }
        Ok(Undone { restored: files.into_iter().collect(), ..undone })
    }

    /// The branch moves back. Where that would drop later commits, or part it from its remote, it gets one more commit.
    fn take_back(
        &self,
        branch: &UsersBranch,
        Landing { from, to, .. }: &Landing,
        undone: &mut Undone,
    ) -> Result<()> {
        branch.keep("undone", to)?;
        let now = branch.commit()?.unwrap_or_default();
        if !commits::contains(&branch.git, &now, to)? && commits::contains(&branch.git, from, &now)? {
            return Ok(());
        }
        let is_pushed =
            !branch.git.run(&["for-each-ref", "--count=1", "--contains", to, "refs/remotes"])?.is_empty();
        if !is_pushed && let Some(warnings) = branch.move_back(from, to)? {
            undone.warnings.extend(warnings);
            undone.notes.push(format!("your branch is back at {}, without the work's commits", &from[..7]));
            return Ok(());
        }
        let message = format!("Undo the work of {}\n", self.title);
        branch.add_commit(self.context, to, from, &message)?.map_err(|reason| refusal(from, to, &reason))?;
        undone
            .notes
            .push("the branch has later commits or was pushed, so a new commit reverts the work".to_owned());
        Ok(())
    }

    fn land_again(
        &self,
        branch: &UsersBranch,
        Landing { from, to, .. }: &Landing,
        undone: &mut Undone,
    ) -> Result<()> {
        let landed = if branch.commit()?.as_ref() == Some(from) {
            branch.fast_forward(from, to)?
        } else {
            undone.notes.push("the branch has moved since, so a new commit brings the work back".to_owned());
            branch.add_commit(self.context, from, to, &format!("Redo the work of {}\n", self.title))?
        };
        landed.map_err(|reason| refusal(from, to, &reason))
    }
}

fn refusal(from: &CommitId, to: &CommitId, reason: &str) -> Error {
    Error::new(ErrorKind::Git, format!("nothing was changed: {reason}")).with_hint(format!(
        "`git log {}..{}` shows the commits, for `git revert` or `git cherry-pick`",
        &from[..12],
        &to[..12]
    ))
}
