//! The commands that decide whether work is done.

mod excerpt;
mod report;
mod running;
mod unstarted;

use std::path::{Path, PathBuf};

pub use report::CheckResult;
pub(crate) use report::Report;
use serde::{Deserialize, Serialize};

use crate::config::Context;
use crate::ecosystems::{self, Purpose};
use crate::sys::{Cancel, Env, Result};
use crate::workspace::{Scratch, TrueCopy};

/// Fixed when a run starts, so that the agent can't change them by editing the settings.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Checks {
    pub(crate) commands: Vec<String>,
    /// `--verify`, `settings`, `detected` or `none`.
    pub(crate) source: String,
    /// Where they run, from the checkout's root.
    pub(crate) subdir: PathBuf,
    pub(crate) timeout_seconds: f64,
    /// Globs of the reports that they write.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) junit: Vec<String>,
}

/// How commands are run, wherever that is.
#[derive(Clone, Copy)]
pub(crate) struct Runner<'a> {
    pub(crate) env: &'a Env,
    /// A recorded tag by which their processes are found after a kill.
    pub(crate) owner: Option<&'a str>,
    pub(crate) cancel: &'a Cancel,
    /// Hears each command as it starts, and then with its latest line.
    pub(crate) on_progress: &'a dyn Fn(&str, Option<&str>),
}

impl Checks {
    /// The given commands, else the settings' (for tests only), else the detected ones.
    pub(crate) fn resolve(context: &Context, given: &[String], purpose: Purpose) -> Self {
        let checkout = &context.project.checkout;
        let here = dunce::canonicalize(context.env.cwd()).unwrap_or_else(|_| checkout.clone());
        let configured = &context.settings.run.verify;
        let detected = || {
            let mut folders = here.ancestors().take_while(|dir| dir.starts_with(checkout));
            folders.find_map(|dir| {
                Some((ecosystems::commands(&context.env, dir, purpose), "detected", dir))
                    .filter(|found| !found.0.is_empty())
            })
        };
        let from_settings =
            || (!configured.is_empty()).then(|| (configured.clone(), "settings", checkout.as_path()));
        let (commands, source, dir) = match purpose {
            _ if !given.is_empty() => Some((given.to_vec(), "--verify", here.as_path())),
            Purpose::Test => from_settings().or_else(detected),
            Purpose::Build => detected().or_else(from_settings),
        }
        .unwrap_or((Vec::new(), "none", checkout));
        Self {
            commands: commands.into_iter().filter(|command| !command.trim().is_empty()).collect(),
            source: source.to_owned(),
            subdir: dir.strip_prefix(checkout).unwrap_or(Path::new("")).to_owned(),
            timeout_seconds: context.settings.run.check_timeout.as_secs_f64(),
            junit: context.settings.run.junit.clone(),
        }
    }

    /// One other command, for the checkout's root, with the time that a check has.
    pub(crate) fn at_root(&self, command: &str) -> Self {
        Self { commands: vec![command.to_owned()], subdir: PathBuf::new(), ..self.clone() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Runs every command in `checkout`. One that can't start is an error, and one that takes too long has failed.
    pub(crate) fn run(&self, runner: Runner, checkout: &Path) -> Result<Report> {
        self.run_as(runner, checkout, &self.commands)
    }

    /// So that they use the copy's own code. The report names them as the user wrote them.
    pub(crate) fn run_in_copy(&self, runner: Runner, copy: &TrueCopy) -> Result<Report> {
        let scratch = Scratch::new(runner.env, &copy.dir.join("checks"))?;
        // They keep the user's port, as they do in the user's checkout.
        let env = scratch
            .temp_vars()
            .into_iter()
            .fold(copy.env(runner.env)?, |env, (name, value)| env.with_var(name, value));
        let lines: Vec<_> =
            self.commands.iter().map(|command| copy.redirect(command)).collect::<Result<_>>()?;
        let mut report = self.run_as(Runner { env: &env, ..runner }, &copy.dir, &lines)?;
        for result in &mut report.0 {
            // Paths from the project's root hold wherever the agent works.
            result.output =
                result.output.replace(&format!("{}{}", copy.dir.display(), std::path::MAIN_SEPARATOR), "");
        }
        Ok(report)
    }

    fn run_as(&self, runner: Runner, checkout: &Path, lines: &[String]) -> Result<Report> {
        let env = runner.env.clone().with_dir(checkout.join(&self.subdir));
        let results = self.commands.iter().zip(lines).map(|(command, line)| {
            (runner.on_progress)(command, None);
            self.run_one(Runner { env: &env, ..runner }, checkout, command, line)
        });
        Ok(Report(results.collect::<Result<_>>()?))
    }
}
