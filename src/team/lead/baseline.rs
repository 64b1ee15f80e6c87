//! The checks before any work. They show what fails already, and whether a copy behaves as the user's checkout does.

use super::crew::Crew;
use super::start::FIRST_SNAPSHOT;
use crate::run::{Stop, StopReason};
use crate::sys::{ErrorKind, Globs, Result, fs, text};
use crate::team::git::{CHECK_COPY, Repo, WorkerCopy};
use crate::verify::{Baseline, Checkout, Contract, Report};
use crate::workspace::{self, dependencies};

const MAX_FILES_OFFERED: usize = 12;

impl Crew<'_> {
    /// Comes before any model call, so that checks which can't work cost nothing.
    pub(super) fn check_baseline(&self) -> Result<(), Stop> {
        let mut contract = self.options.contract.clone();
        let Some(repo) = &self.repo else { return Ok(self.pin_in_place(contract)?) };
        // The user may have fixed something since the last leader's checks.
        fs::remove_dir(&self.judge_store())?;
        if self.manifest().started_green.is_some() || contract.checks.is_empty() {
            return Ok(());
        }
        // Copies are made for the checks that they will run, and these are new.
        self.retire_copies()?;
        let check_copy = repo.worker_copy(CHECK_COPY);
        self.prepare(&check_copy)?;
        let left_out = check_copy.copy.left_out()?;
        if !left_out.is_empty() {
            let names = text::one_line(&left_out.join(", "), 300);
            self.run.notice(format!(
                "the copies lack {names}: ignored files beyond 1 GB are copied only if team.copy names them"
            ));
        }
        let in_copy = contract
            .pin(&self.check_target_at(repo, CHECK_COPY, &self.tip()))
            .map(|check_run| check_run.report);
        let complaint = match &in_copy {
            Ok(report) => (!report.passed()).then(|| report.describe()),
            Err(error) if error.kind() == ErrorKind::CheckUnusable => Some(error.to_string()),
            Err(error) => return Err(error.clone().into()),
        };
        let is_comparable = !self.manifest().on_runner && repo.git.find_commit("HEAD")? == Some(self.tip());
        if let Some(complaint) = complaint.filter(|_| is_comparable) {
            let here = self
                .run
                .check_target_with(Checkout::new(self.run.context, &self.judge_store().join("checkout")));
            let passes_here = contract.pin(&here)?.report.passed();
            if passes_here || in_copy.is_err() {
                return Err(self.untrue_copy(repo, &check_copy, &complaint, passes_here)?);
            }
        }
        Ok(self.record_baseline(&in_copy?)?)
    }

    /// In a shared directory a change can't be laid at one task's door, so the whole is judged against the start.
    fn pin_in_place(&self, mut contract: Contract) -> Result<()> {
        if contract.baseline.is_some() {
            return Ok(());
        }
        let has_begun = self.team.tasks()?.flatten().any(|task| task.attempts > 0);
        match self.run.load(FIRST_SNAPSHOT)?.filter(|_| has_begun) {
            // Release 1.0.0 stored no other.
            Some(first) => contract.baseline = Some(Baseline::at(first)),
            None => self.record_baseline(&contract.pin(&self.run.check_target())?.report)?,
        }
        self.update(|manifest| {
            manifest
                .options
                .iter_mut()
                .for_each(|options| options.contract.baseline.clone_from(&contract.baseline));
        })
    }

    fn record_baseline(&self, report: &Report) -> Result<()> {
        self.run.show_baseline(report);
        if !report.passed() && self.repo.is_some() {
            self.run.notice("the checks fail before the work, so a task is refused only for new failures");
        }
        self.update(|manifest| {
            manifest.started_green = Some(report.passed());
            manifest.first_failure = report.feedback();
            manifest.first_failing_tests = report.results().failing().map(|(name, _)| name.clone()).collect();
        })
    }

    /// Names what the user's checkout has and a copy lacks, and the setting that gives it to the copies.
    fn untrue_copy(
        &self,
        repo: &Repo,
        check_copy: &WorkerCopy,
        complaint: &str,
        passes_here: bool,
    ) -> Result<Stop> {
        let checkout = &self.run.context.project.checkout;
        let mut lacking = [check_copy.copy.left_out()?, workspace::untracked(&repo.git)?].concat();
        lacking.retain(|path| !check_copy.dir.join(path).exists());
        let said = format!("{complaint} {}", self.options.contract.checks.commands.join(" "));
        let is_named = |path: &String| {
            std::path::Path::new(path)
                .file_stem()
                .is_some_and(|stem| has_word(&said, &stem.to_string_lossy()))
        };
        let has_suspect = lacking.iter().any(is_named);
        lacking.retain(|path| !has_suspect || is_named(path));
        lacking.truncate(MAX_FILES_OFFERED);

        let set = |key: &str, value: &str| {
            format!("`omghc config set --project {key} {}`", shell_words::quote(value))
        };
        let install = Some(dependencies::install_command(checkout, &dependencies::at_root(checkout)))
            .filter(|command| !command.is_empty());
        let setup = set("team.setup", install.as_deref().unwrap_or("COMMAND"));
        let (cause, remedy) = if !has_suspect && workspace::has_edits(&repo.git)? {
            (
                "A copy lacks your uncommitted edits".to_owned(),
                format!("commit them, or have each copy prepared with {setup}"),
            )
        } else if lacking.is_empty() {
            (
                "Something that they need works only in your checkout".to_owned(),
                format!("have each copy prepared with {setup}"),
            )
        } else {
            let globs =
                self.options.copy.iter().cloned().chain(lacking.iter().map(|path| Globs::literal(path)));
            let list = toml::Value::from(globs.collect::<Vec<_>>()).to_string();
            (
                format!("A copy lacks {}", lacking.join(", ")),
                format!("give the copies what they lack with {}", set("team.copy", &list)),
            )
        };
        let here = if passes_here { "pass" } else { "start" };
        let detail = format!(
            "the checks {here} in your checkout and not in a copy of it. {cause}. There, {complaint}"
        );
        Ok(Stop::new(StopReason::Error, detail)
            .with_hint(format!("{remedy}, then `omghc team resume {}`", self.team.name)))
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let is_edge = |next: Option<char>| next.is_none_or(|c| !c.is_alphanumeric());
    text.match_indices(word).any(|(at, _)| {
        is_edge(text[..at].chars().next_back()) && is_edge(text[at + word.len()..].chars().next())
    })
}
