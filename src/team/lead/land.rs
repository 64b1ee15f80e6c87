//! The user's checkout has the last word: their branch stays moved only if the checks pass there.

use std::path::Path;
use std::time::SystemTime;

use super::crew::Crew;
use super::finish::Verified;

use super::start::Obstacle;
use crate::run::{Stop, StopReason};
use crate::sys::{Result, text};
use crate::team::git::{CHECK_COPY, FRESH, Repo};
use crate::team::store::{Base, Landing, LandingState};
use crate::verify::{Checkout, Contract};
use crate::workspace::{self, Mover, dependencies};

const FRESH_COPY: &str = "a fresh copy";

impl Crew<'_> {
    /// Says where the work is now. `None` when the user's branch has commits that the team's lacks.
    pub(super) fn land(
        &self,
        repo: &Repo,
        Verified { contract, clash, .. }: &Verified,
    ) -> Result<Option<String>, Stop> {
        let (mut base, tip, branch) = (self.base()?, self.tip(), self.team.branch());

        if self.options.no_merge {
            self.check_fresh_copy(repo, contract, "your branch is not to move")?;
            self.name_new_dependencies(repo, &base.commit)?;
            let take = if self.manifest().pull_request.is_some() {
                String::new()
            } else {
                format!(", which `git merge {branch}` takes")
            };
            return Ok(Some(format!("the work is on {branch}{take}")));
        }
        match clash {
            Some(Obstacle::Conflict(files)) => {
                return Err(self.not_merged(&format!("your newer commits conflict in {files}"), None)?);
            }
            Some(Obstacle::Rewritten) => {
                let start = text::head(&base.commit, 12);
                let reason =
                    format!("{} no longer has {start}, the commit that the team started from", target(&base));
                return Err(self.not_merged(
                    &reason,
                    Some(format!("git cherry-pick --grep=Omghc-Task: {start}..{branch}")),
                )?);
            }
            None => {}
        }
        let mover = repo.lock_landing()?;
        let from = repo.landing_place(&base)?.unwrap_or_else(|| base.commit.clone());
        let mut landing = Landing { from, to: tip, state: LandingState::Unconfirmed };
        if !self.check_and_move(repo, &mover, &base, &landing, contract)? {
            return Ok(None);
        }
        self.name_new_dependencies(repo, &landing.from)?;
        let has_landed = landing.to != base.commit;
        let place = if has_landed {
            format!("the work is on {}", target(&base))
        } else {
            format!("{} is as it was", target(&base))
        };
        base.landed = Some(landing.to.clone());
        landing.state = LandingState::Confirmed;
        self.update(|manifest| {
            manifest.base = Some(base);
            manifest.landings.retain(|landing| landing.state != LandingState::Unconfirmed);
            manifest.landings.extend((landing.from != landing.to).then_some(landing));
        })?;
        Ok(Some(place))
    }

    /// False when the user's branch has moved on.
    fn check_and_move(
        &self,
        repo: &Repo,
        mover: &Mover,
        base: &Base,
        landing: &Landing,
        contract: &Contract,
    ) -> Result<bool, Stop> {
        let checkout = match repo.checkout_of(base)? {
            _ if contract.checks.is_empty() => return self.advance(repo, mover, base, landing),
            Some(checkout) if !repo.has_edits(&checkout)? => checkout,
            other => {
                let why = if other.is_some() {
                    "you have uncommitted edits"
                } else {
                    "your branch is not checked out"
                };
                self.check_fresh_copy(repo, contract, why)?;
                return self.advance(repo, mover, base, landing);
            }
        };
        let (untracked, began) = (repo.untracked(&checkout)?, SystemTime::now());
        if !self.advance(repo, mover, base, landing)? {
            return Ok(false);
        }
        let Some(complaint) = self
            .fault_in(&checkout, contract)
            .or_else(|stop| self.take_back_unconfirmed(repo, mover).and(Err(stop)))?
        else {
            if repo.has_edits(&checkout)? {
                self.run.notice(
                    "the checks have edited files in your checkout, perhaps to format them: see `git diff`",
                );
            }
            return Ok(true);
        };
        if !self.take_back_unconfirmed(repo, mover)? {
            let detail = format!(
                "you committed on top of the team's work while it was checked, and in your checkout {complaint}"
            );
            return Err(Stop::new(StopReason::ChecksFailed, detail)
                .with_hint("`omghc undo` takes the team's work back"));
        }
        let has_built = !workspace::ignored_since(&repo.git.inside(&checkout), &[], began..)?.is_empty()
            || self.install_command(repo, &landing.from)?.is_some();
        if has_built {
            self.run
                .notice("the checks run once more without the work, to renew what they build and install");
        }
        let fails_anyway =
            (has_built || !untracked.is_empty()) && self.fault_in(&checkout, contract)?.is_some();
        // An unfinished test of the user's, say, fails with or without the team's work.
        let is_clouded = fails_anyway && !untracked.is_empty() && self.manifest().started_green == Some(true);
        if !is_clouded {
            return Err(self.refused(repo, "your checkout", &complaint)?);
        }
        let why = format!(
            "they fail in your checkout with or without the work, perhaps for {}",
            text::one_line(&untracked.join(", "), 200)
        );
        self.check_fresh_copy(repo, contract, &why)?;
        self.advance(repo, mover, base, landing)
    }

    /// False when the user's branch has moved on.
    fn advance(&self, repo: &Repo, mover: &Mover, base: &Base, landing: &Landing) -> Result<bool, Stop> {
        self.run.cancel.check()?;
        if base.branch.is_some() && repo.users_commit(base)?.is_some_and(|now| now != landing.from)
            || !repo.contains(&landing.to, &landing.from)?
        {
            return if base.branch.is_some() {
                Ok(false)
            } else {
                Err(self.not_merged("you have moved HEAD", None)?)
            };
        }
        self.update(|manifest| manifest.landings.push(landing.clone()))?;
        let outcome = repo
            .land(mover, base, &landing.to)?
            .and_then(|()| repo.follow_submodules(base, landing).map_err(|error| error.to_string()));
        if let Err(reason) = outcome {
            self.take_back_unconfirmed(repo, mover)?;
            return Err(self.not_merged(&reason, None)?);
        }
        Ok(true)
    }

    /// Takes back a landing that the checks have not confirmed, also after a kill. False when that is too late.
    pub(super) fn take_back_unconfirmed(&self, repo: &Repo, mover: &Mover) -> Result<bool, Stop> {
        let last = self
            .manifest()
            .landings
            .last()
            .filter(|landing| landing.state == LandingState::Unconfirmed)
            .cloned();
        let Some(mut landing) = last else { return Ok(true) };
        let base = self.base()?;
        let notices = repo.take_back(mover, &base, &landing)?;
        let stands = notices.is_none()
            && repo.contains(&repo.landing_place(&base)?.unwrap_or_default(), &landing.to)?;
        notices.into_iter().flatten().for_each(|notice| self.run.notice(notice));
        landing.state = LandingState::Confirmed;
        self.update(|manifest| {
            manifest.landings.pop();
            manifest.landings.extend(stands.then_some(landing));
        })?;
        Ok(!stands)
    }

    fn fault_in(&self, checkout: &Path, contract: &Contract) -> Result<Option<String>, Stop> {
        let mut there = self.run.context.clone();
        checkout.clone_into(&mut there.project.checkout);
        Ok(contract.fault(&self.run.check_target_with(Checkout::new(&there, &self.judge_store())))?)
    }

    fn check_fresh_copy(&self, repo: &Repo, contract: &Contract, why: &str) -> Result<(), Stop> {
        if contract.checks.is_empty() {
            return Ok(());
        }
        self.run.notice(format!("the last check runs in {FRESH_COPY}, because {why}"));
        let (check_copy, fresh) = (repo.worker_copy(CHECK_COPY), repo.worker_copy(FRESH));
        fresh.remove()?;
        self.prepare(&fresh)?;
        // A branch that moves must work with what the user has installed. Whoever merges one later installs first.
        if self.options.no_merge && check_copy.installed_for()?.is_some() {
            fresh.copy.borrow_installations(&check_copy.copy)?;
        }
        match contract.fault(&self.check_target_at(repo, FRESH, &self.tip()))? {
            Some(complaint) => Err(self.refused(repo, FRESH_COPY, &complaint)?),
            None => Ok(()),
        }
    }

    /// The command that installs what the work needs and `before` did not.
    fn install_command(&self, repo: &Repo, before: &str) -> Result<Option<(String, String)>> {
        let files = dependencies::changed(&repo.git, before, &self.tip())?;
        let command = dependencies::install_command(&self.run.context.project.checkout, &files);
        Ok((!files.is_empty()).then(|| (text::one_line(&files.join(", "), 200), command)))
    }

    fn name_new_dependencies(&self, repo: &Repo, before: &str) -> Result<()> {
        if let Some((files, command)) = self.install_command(repo, before)? {
            self.run.notice(format!("the work changes {files}: `{command}` installs any new dependency"));
        }
        Ok(())
    }

    fn refused(&self, repo: &Repo, place: &str, complaint: &str) -> Result<Stop> {
        let (base, branch) = (self.base()?, self.team.branch());
        let mut detail =
            format!("{} is as it was, and the work is on {branch}: in {place}, {complaint}", target(&base));
        let before = repo.landing_place(&base)?.unwrap_or_else(|| base.commit.clone());
        let hint = match self.install_command(repo, &before)? {
            Some((files, command)) => {
                detail = format!(
                    "{detail}\nThe work changes {files}, so it may need dependencies that you have not installed."
                );
                format!("take it and install them with `git merge {branch} && {command}`")
            }
            None => format!(
                "see `omghc team diff {0}`, and mend your checkout or add a task with `omghc team add {0} TEXT`",
                self.team.name
            ),
        };
        Ok(Stop::new(StopReason::ChecksFailed, detail).with_hint(hint))
    }

    /// `take` is the command that takes the work, if that is not a merge.
    pub(super) fn not_merged(&self, reason: &str, take: Option<String>) -> Result<Stop> {
        let (base, branch) = (self.base()?, self.team.branch());
        let (target, take) = (target(&base), take.unwrap_or_else(|| format!("git merge {branch}")));
        Ok(Stop::new(
            StopReason::NotMerged,
            format!("{target} was not moved, and the work is on {branch}: {reason}"),
        )
        .with_hint(format!("when you are ready, take it with `{take}` on {target}")))
    }
}

fn target(base: &Base) -> &str {
    base.branch.as_deref().unwrap_or("HEAD")
}
