//! Hands the team's checked branch to `delivery`.

use super::crew::Crew;
use super::finish::Verified;
use super::start::Obstacle;
use crate::delivery::{Base, Candidate, Landing, LandingLog, Owner, UsersBranch};
use crate::run::Stop;
use crate::sys::{Result, text};
use crate::team::git::{CHECK_COPY, Repo};
use crate::verify::Contract;

impl Crew<'_> {
    pub(super) fn lock_users_branch(&self) -> Result<UsersBranch> {
        let owner = Owner {
            name: &self.team.name,
            store: &self.team.dir,
            reflog_mark: Some(self.run.record().mark()),
        };
        UsersBranch::lock(self.run.context, &self.base()?, &owner)
    }

    pub(super) fn candidate<'c>(&'c self, base: &'c Base, contract: &'c Contract) -> Candidate<'c> {
        let name = &self.team.name;
        Candidate {
            run: self.run,
            base,
            tip: self.tip(),
            kept_as: self.team.branch(),
            contract,
            store: self.judge_store(),
            installed_in: None,
            fix_hint: format!(
                "see `omghc team diff {name}`, and fix your checkout or add a task with `omghc team add {name} TEXT`"
            ),
        }
    }

    /// Says where the work is now. `None` when the user's branch has commits that the team's lacks.
    pub(super) fn land(&self, repo: &Repo, verified: &Verified) -> Result<Option<String>, Stop> {
        let base = self.base()?;
        let candidate = self.candidate(&base, &verified.contract);
        let (title, branch) = (base.title(), self.team.branch());
        let users = repo.users_commit(&base)?.filter(|_| !self.options.no_merge && verified.clash.is_none());
        let start = users.filter(|users| *users != candidate.tip).unwrap_or_else(|| base.commit.clone());
        self.run.store_diff_size(&repo.git, &start, &candidate.tip)?;
        if self.options.no_merge {
            // Whoever merges the branch later installs first.
            let check_copy = repo.worker_copy(CHECK_COPY);
            let installed_in = check_copy.installed_for()?.map(|_| &check_copy.copy);
            Candidate { installed_in, ..candidate }.check()?;
            return Ok(Some(match self.manifest().new_branch() {
                Some(name) => format!("the work is on {name}"),
                None => format!("the work is on {branch}, and `git merge {branch}` merges it"),
            }));
        }
        match &verified.clash {
            Some(Obstacle::Conflict(files)) => {
                return Err(candidate.not_merged(&format!("your newer commits conflict in {files}")));
            }
            Some(Obstacle::Rewritten) => {
                let start = text::head(&base.commit, 12);
                let reason = format!("{title} no longer has {start}, the commit that the team started from");
                let command = format!("git cherry-pick --grep=Omghc-Task: {start}..{branch}");
                return Err(candidate.not_merged_until(&reason, &command));
            }
            None => {}
        }

        if candidate.land(&self.lock_users_branch()?, self)?.is_none() {
            return Ok(None);
        }
        self.update(|manifest| manifest.base = Some(Base { landed: Some(self.tip()), ..base.clone() }))?;
        Ok(Some(if candidate.tip == base.commit {
            format!("{title} is as it was")
        } else {
            format!("the work is on {title}")
        }))
    }
}

impl LandingLog for Crew<'_> {
    fn landings(&self) -> Result<Vec<Landing>> {
        Ok(self.manifest().landings.clone())
    }

    fn save_landings(&self, landings: Vec<Landing>) -> Result<()> {
        self.update(|manifest| manifest.landings = landings)
    }
}
