//! The first run of the checks in a copy. It refuses checks that test other code, or work only in the user's checkout.

use std::path::Path;

use super::{ActiveRun, Stop, StopReason};
use crate::sys::{ErrorKind, Git, Globs, Result, text};
use crate::verify::{
    CheckResult, CheckRun, CheckTarget, Checkout, Checks, CopySettings, Report, find_checkout_path,
};
use crate::workspace::{self, TrueCopy, dependencies};

const MAX_FILES_OFFERED: usize = 12;
/// The commands that are known to fail in the user's checkout too, so that a race runs them there once.
const FAILING_IN_CHECKOUT: &str = "failing_in_checkout";

/// A new copy, and the checkout that it should behave like.
pub(crate) struct CopyBaseline<'a> {
    /// The run whose checkout is the user's.
    pub(crate) run: &'a ActiveRun<'a>,
    pub(crate) copy: &'a TrueCopy,
    pub(crate) settings: &'a CopySettings,
    /// As they run in the user's checkout.
    pub(crate) checks: &'a Checks,
    /// Whether the copy was made from what the checkout has now.
    pub(crate) is_comparable: bool,
    /// What the user does after a remedy.
    pub(crate) retry: &'a str,
}

/// What the checks do in the user's checkout.
#[derive(Clone, Copy)]
enum InCheckout {
    Pass,
    Fail,
    /// They can't start or don't end.
    Unusable,
}

impl ActiveRun<'_> {
    /// The command may come from a cloned repository, so this comes before the first copy.
    pub(crate) fn show_copy_setup(&self, settings: &CopySettings) {
        if let Some(setup) = &settings.setup {
            self.notice(format!("each new copy is set up with `{setup}`"));
        }
    }

    pub(crate) fn show_left_out(&self, copy: &TrueCopy) -> Result<()> {
        let left_out = copy.left_out()?;
        if !left_out.is_empty() {
            let names = text::one_line(&left_out.join(", "), 300);
            self.notice(format!(
                "the copies lack {names}: ignored files beyond 1 GB are copied only if team.copy names them"
            ));
        }
        Ok(())
    }
}

impl CopyBaseline<'_> {
    /// `pin_in_copy` runs the checks there. This comes before any model call, so that checks which can't work cost nothing.
    pub(crate) fn pin(&self, pin_in_copy: impl FnOnce() -> Result<CheckRun>) -> Result<CheckRun, Stop> {
        self.refuse_other_code()?;
        let pinned = pin_in_copy();
        let complaint = match &pinned {
            Ok(check_run) if self.would_fail_in_any_clone(&check_run.report)? => return Ok(pinned?),
            Ok(check_run) if !check_run.report.passed() => check_run.report.describe(),
            Err(error) if error.kind() == ErrorKind::CheckUnusable => error.to_string(),
            _ => return Ok(pinned?),
        };
        if !self.is_comparable {
            return Ok(pinned?);
        }
        match self.run_in_checkout()? {
            InCheckout::Pass => Err(self.untrue_copy("pass", &complaint)?),
            InCheckout::Fail if pinned.is_err() => Err(self.untrue_copy("start", &complaint)?),
            InCheckout::Fail | InCheckout::Unusable => Ok(pinned?),
        }
    }

    /// Tests that ran and failed in a copy which lacks nothing are the work's to fix, so the checkout need not run them.
    fn would_fail_in_any_clone(&self, report: &Report) -> Result<bool> {
        if report.passed() || !report.failed().all(CheckResult::has_only_failing_tests) {
            return Ok(false);
        }
        let users = self.users_git()?;
        Ok(self.lacking_files(&users)?.is_empty() && !self.lacks_edits(&users)?)
    }

    fn users_git(&self) -> Result<Git> {
        Checkout::new(self.run.context, &self.run.folder.join("checkout")).git()
    }

    fn refuse_other_code(&self) -> Result<(), Stop> {
        let Some(found) = find_checkout_path(self.run.context, self.copy, self.checks)? else {
            return Ok(());
        };
        let detail = format!(
            "the checks would test your checkout and not the work, which is done in a copy. {} names its path: {}",
            found.file,
            text::one_line(&found.line, 200)
        );
        Err(Stop::new(StopReason::Error, detail)
            .with_hint(format!("make that path relative and commit it, then {}", self.retry)))
    }

    fn run_in_checkout(&self) -> Result<InCheckout> {
        let run = self.run;
        // Held until the result is stored, for the other attempts of a race.
        let _turn = run.root_run().commons.checks.lock();
        if run.load::<Vec<String>>(FAILING_IN_CHECKOUT)?.as_ref() == Some(&self.checks.commands) {
            return Ok(InCheckout::Fail);
        }
        let mut checkout = run.check_target_with(Checkout::new(run.context, &run.folder));
        checkout.queue = None;
        match checkout.run(&self.checks.only(|command| !self.checks.is_optional(command))) {
            Ok(report) if report.passed() => Ok(InCheckout::Pass),
            Ok(report) if report.0.iter().any(|result| result.timed_out) => Ok(InCheckout::Unusable),
            Ok(_) => run.save(FAILING_IN_CHECKOUT, &self.checks.commands).map(|()| InCheckout::Fail),
            Err(error) if error.kind() == ErrorKind::CheckUnusable => Ok(InCheckout::Unusable),
            Err(error) => Err(error),
        }
    }

    /// Names what the user's checkout has and a copy lacks, and the setting that gives it to the copies.
    fn untrue_copy(&self, verb: &str, complaint: &str) -> Result<Stop> {
        let context = self.run.context;
        let checkout = &context.project.checkout;
        let users = self.users_git()?;
        let lacking = self.lacking_files(&users)?;
        let said = format!("{complaint} {}", self.checks.commands.join(" "));
        let suspects: Vec<_> = lacking.iter().filter(|path| is_named_in(&said, path)).cloned().collect();

        let install = dependencies::install_command(checkout, &dependencies::at_root(checkout));
        let setup = set_command("team.setup", if install.is_empty() { "COMMAND" } else { &install });
        let (cause, remedy) = if suspects.is_empty() && self.lacks_edits(&users)? {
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
            let mut offered = if suspects.is_empty() { lacking } else { suspects };
            offered.truncate(MAX_FILES_OFFERED);
            let mut globs = self.settings.files.clone();
            globs.extend(offered.iter().map(|path| Globs::literal(path)));
            let set_files = set_command("team.copy", &toml::Value::from(globs).to_string());
            (
                format!("A copy lacks {}", offered.join(", ")),
                format!("give the copies what they lack with {set_files}"),
            )
        };
        let detail = format!(
            "the checks {verb} in your checkout and not in a copy of it. {cause}. There, {complaint}"
        );
        Ok(Stop::new(StopReason::Error, detail).with_hint(format!("{remedy}, then {}", self.retry)))
    }

    fn lacking_files(&self, users: &Git) -> Result<Vec<String>> {
        let mut lacking = [self.copy.left_out()?, workspace::untracked(users)?].concat();
        lacking.retain(|path| !self.copy.dir.join(path).exists());
        Ok(lacking)
    }

    /// A race that commits nothing starts from a commit of its own, which has them.
    fn lacks_edits(&self, users: &Git) -> Result<bool> {
        let is_at_users_commit = users.inside(&self.copy.dir).head()? == users.head()?;
        Ok(is_at_users_commit && workspace::has_edits(users)?)
    }
}

fn set_command(key: &str, value: &str) -> String {
    format!("`omghc config set --project {key} {}`", shell_words::quote(value))
}

/// Whether `text` has the file's name, without its ending, as a word.
fn is_named_in(text: &str, path: &str) -> bool {
    let Some(word) = Path::new(path).file_stem().and_then(|stem| stem.to_str()) else { return false };
    let is_edge = |next: Option<char>| next.is_none_or(|c| !c.is_alphanumeric());
    text.match_indices(word).any(|(at, _)| {
        is_edge(text[..at].chars().next_back()) && is_edge(text[at + word.len()..].chars().next())
    })
}
