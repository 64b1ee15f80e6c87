//! Takes a candidate to the user's branch. The branch stays moved only if the last check passes.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, Checked};
use super::commits;
use super::users_branch::UsersBranch;
use crate::run::{ActiveRun, Stop, StopReason};
use crate::sys::{CommitId, Result, text};
use crate::workspace;
use crate::workspace::{Delta, Excluded};

/// How often work is merged again with a branch that keeps moving.
pub(crate) const MOST_LANDING_TRIES: usize = 5;

/// A move of the user's branch.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Landing {
    pub(crate) from: CommitId,
    pub(crate) to: CommitId,
    pub(crate) state: LandingState,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum LandingState {
    /// Stored before the move, and until the checks have passed in the user's checkout.
    Unconfirmed,
    Confirmed,
    Undone,
}

/// Where a run or team stores its landings, oldest first.
pub(crate) trait LandingLog {
    fn landings(&self) -> Result<Vec<Landing>>;

    fn save_landings(&self, landings: Vec<Landing>) -> Result<()>;
}

/// One try at landing.
struct Lander<'a> {
    candidate: &'a Candidate<'a>,
    branch: &'a UsersBranch,
    log: &'a dyn LandingLog,
    from: CommitId,
}

impl Candidate<'_> {
    /// `None` when the user's branch has commits that the candidate lacks.
    pub(crate) fn land(&self, branch: &UsersBranch, log: &dyn LandingLog) -> Result<Option<Checked>, Stop> {
        let from = branch.commit()?.unwrap_or_else(|| self.base.commit.clone());
        let lander = Lander { candidate: self, branch, log, from };
        let ignored = lander.ignored_at_risk()?;
        let Some(checked) = lander.check_and_move()? else { return Ok(None) };
        if let Some((checkout, ignored)) = ignored {
            self.run.name_unignored(&ignored, &checkout)?;
        }
        self.name_new_dependencies(&lander.from)?;

        let mut landings = log.landings()?;
        landings.retain(|landing| landing.state != LandingState::Unconfirmed);
        if lander.from != self.tip {
            landings.push(lander.landing(LandingState::Confirmed));
        }
        log.save_landings(landings)?;
        Ok(Some(checked))
    }
}

impl Lander<'_> {
    fn landing(&self, state: LandingState) -> Landing {
        Landing { from: self.from.clone(), to: self.candidate.tip.clone(), state }
    }

    /// The checkout and what git ignores there, if the work changes a `.gitignore`.
    fn ignored_at_risk(&self) -> Result<Option<(PathBuf, Excluded)>> {
        let git = self.candidate.git();
        let change = Delta::between(&git, &self.from, &self.candidate.tip)?;
        if !change.paths().any(|path| path.ends_with(".gitignore")) {
            return Ok(None);
        }
        let Some(checkout) = self.branch.checkout()? else { return Ok(None) };
        let ignored = Excluded::ignored_now(&git.inside(&checkout))?;
        Ok(Some((checkout, ignored)))
    }

    /// The checkout has the last word, where it can speak for the commit alone.
    fn check_and_move(&self) -> Result<Option<Checked>, Stop> {
        match self.branch.checkout()? {
            None => self.move_after_fresh_check("your branch is not checked out"),
            Some(_) if self.candidate.contract.checks.is_empty() => {
                Ok(self.advance()?.then(Checked::default))
            }
            Some(_) if self.candidate.installed_in.is_some() => {
                self.move_after_fresh_check("the work changes its dependencies")
            }
            Some(checkout) if self.has_edits(&checkout)? => {
                self.move_after_fresh_check("you have uncommitted edits")
            }
            Some(checkout) => self.move_and_check_in(&checkout),
        }
    }

    fn move_after_fresh_check(&self, why: &str) -> Result<Option<Checked>, Stop> {
        let checked = self.candidate.check_in_fresh_copy(why)?;
        Ok(self.advance()?.then_some(checked))
    }

    fn move_and_check_in(&self, checkout: &Path) -> Result<Option<Checked>, Stop> {
        let candidate = self.candidate;
        let untracked = workspace::untracked(&self.branch.git.inside(checkout))?;
        // The work may change `.gitignore`, and the check takes snapshots.
        workspace::Snapshots::new(&candidate.run.context.env, checkout, &candidate.store)
            .exclude_ignored_once()?;
        let began = SystemTime::now();
        if !self.advance()? {
            return Ok(None);
        }
        let complaint = match candidate.fault_in(checkout) {
            Ok(Some(complaint)) => complaint,
            Ok(None) => {
                if self.has_edits(checkout)? {
                    let notice = "the checks have edited files in your checkout, perhaps to format them: see `git diff`";
                    candidate.run.notice(notice);
                }
                return Ok(Some(candidate.checked(checkout, began)?));
            }
            Err(error) => {
                self.take_back()?;
                return Err(error.into());
            }
        };
        if !self.take_back()? {
            let detail = format!(
                "you committed on top of the work while it was checked, and in your checkout {complaint}"
            );
            return Err(
                Stop::new(StopReason::ChecksFailed, detail).with_hint("`omghc undo` reverts the work")
            );
        }

        let has_built = !candidate.checked(checkout, began)?.outputs.is_empty()
            || candidate.install_command(&self.from)?.is_some();
        if has_built {
            candidate
                .run
                .notice("the checks run once more without the work, to restore what they build and install");
        }
        let fails_anyway = (has_built || !untracked.is_empty()) && candidate.fault_in(checkout)?.is_some();
        // An unfinished test of the user's, say, fails with or without the work. Then the checkout can't decide.
        if !fails_anyway || untracked.is_empty() {
            return Err(candidate.refused("your checkout", &complaint)?);
        }
        let files = text::one_line(&untracked.join(", "), 200);
        self.move_after_fresh_check(&format!(
            "they fail in your checkout with or without the work, perhaps for {files}"
        ))
    }

    fn has_edits(&self, checkout: &Path) -> Result<bool> {
        workspace::has_edits(&self.branch.git.inside(checkout))
    }

    /// False when the user's branch has moved on.
    fn advance(&self) -> Result<bool, Stop> {
        let candidate = self.candidate;
        candidate.run.cancel.check()?;
        let has_moved = self.branch.commit()?.is_some_and(|now| now != self.from);
        if has_moved || !commits::contains(&self.branch.git, &candidate.tip, &self.from)? {
            if candidate.base.branch.is_none() {
                return Err(candidate.not_merged("you have moved HEAD"));
            }
            return Ok(false);
        }
        let mut landings = self.log.landings()?;
        landings.push(self.landing(LandingState::Unconfirmed));
        self.log.save_landings(landings)?;
        let moved = self
            .branch
            .fast_forward(&self.from, &candidate.tip)
            .unwrap_or_else(|error| Err(error.to_string()));
        if let Err(reason) = moved {
            self.take_back()?;
            return Err(candidate.not_merged(&reason));
        }
        Ok(true)
    }

    fn take_back(&self) -> Result<bool> {
        self.branch.take_back_unconfirmed(self.candidate.run, self.log)
    }
}

impl UsersBranch {
    /// Takes back a landing that the checks have not confirmed, also after a kill. False when that is too late.
    pub(crate) fn take_back_unconfirmed(&self, run: &ActiveRun, log: &dyn LandingLog) -> Result<bool> {
        let mut landings = log.landings()?;
        let Some(landing) = landings.pop_if(|last| last.state == LandingState::Unconfirmed) else {
            return Ok(true);
        };
        let notices = self.move_back(&landing.from, &landing.to)?;
        let stands = notices.is_none()
            && commits::contains(&self.git, &self.commit()?.unwrap_or_default(), &landing.to)?;
        for notice in notices.into_iter().flatten() {
            run.notice(notice);
        }
        if stands {
            landings.push(Landing { state: LandingState::Confirmed, ..landing });
        }
        log.save_landings(landings)?;
        Ok(!stands)
    }
}
