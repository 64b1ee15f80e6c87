//! The checks before any work. They show what fails already, and whether a copy behaves as the user's checkout does.

use super::crew::{Crew, locked};
use super::merge::failing;
use crate::run::{Report, Stop, StopReason};
use crate::sys::{ErrorKind, Result, text};
use crate::team::git::{Repo, Worktree};
use crate::workspace::dependencies;

const MAX_FILES_OFFERED: usize = 12;

impl Crew<'_> {
    /// Comes before any model call, so that checks which can't work cost nothing.
    pub(super) fn check_baseline(&self) -> Result<(), Stop> {
        let checks = &self.options.checks;
        if self.manifest().started_green.is_some() || checks.is_empty() {
            return Ok(());
        }
        // Copies are made for the checks that they will run, and these are new.
        self.retire_worktrees()?;
        let (Some(repo), Some(bench)) = (&self.repo, self.bench()?) else {
            let report = self.run.check(checks, &self.run.context.project.checkout)?;
            return Ok(self.record_baseline(&report)?);
        };
        let left_out = bench.copy.left_out()?;
        if !left_out.is_empty() {
            let names = text::one_line(&left_out.join(", "), 300);
            self.run.notice(format!(
                "the copies lack {names}: ignored files beyond 1 GB are copied only if team.copy names them"
            ));
        }
        let in_copy = self.check_in(&bench, checks);
        let is_comparable = !self.manifest().on_runner && repo.git.resolve("HEAD")? == Some(self.tip());
        match fault(in_copy.clone())? {
            None => *locked(&self.passed) = Some(self.tip()),
            Some(complaint) if is_comparable => {
                let passes_here = self.run.check(checks, &self.run.context.project.checkout)?.passed();
                if passes_here || in_copy.is_err() {
                    return Err(self.untrue_copy(repo, &bench, &complaint, passes_here)?);
                }
            }
            Some(_) => {}
        }
        Ok(self.record_baseline(&in_copy?)?)
    }

    fn record_baseline(&self, report: &Report) -> Result<()> {
        if !report.passed() {
            self.run.notice("the checks fail before the work, so they are run again only on the final tree");
        }
        self.update(|manifest| {
            manifest.started_green = Some(report.passed());
            manifest.first_failure = report.feedback();
        })
    }

    /// Names what the user's checkout has and a copy lacks, and the setting that gives it to the copies.
    fn untrue_copy(&self, repo: &Repo, bench: &Worktree, complaint: &str, passes_here: bool) -> Result<Stop> {
        let checkout = &self.run.context.project.checkout;
        let mut lacking = [bench.copy.left_out()?, repo.untracked(checkout)?].concat();
        lacking.retain(|path| !bench.dir.join(path).exists());
        let heard = format!("{complaint} {}", self.options.checks.commands.join(" "));
        let is_named = |path: &String| {
            std::path::Path::new(path)
                .file_stem()
                .is_some_and(|stem| has_word(&heard, &stem.to_string_lossy()))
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
        let (cause, remedy) = if !has_suspect && repo.has_edits(checkout)? {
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
                self.options.copy.iter().cloned().chain(lacking.iter().map(|path| globset::escape(path)));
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

/// The end of the first failure's output, for a person.
fn ending(report: &Report) -> &str {
    report.failed().next().map_or("", |result| text::tail(&result.output, 1500))
}

/// What went wrong with the checks, for a person. That they can't start counts too.
pub(super) fn fault(checked: Result<Report>) -> Result<Option<String>, Stop> {
    match checked {
        Ok(report) => Ok((!report.passed()).then(|| format!("{}:\n{}", failing(&report), ending(&report)))),
        Err(error) if error.kind() == ErrorKind::Io => Ok(Some(error.to_string())),
        Err(error) => Err(error.into()),
    }
}
