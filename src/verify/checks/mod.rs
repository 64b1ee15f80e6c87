//! The commands that decide whether work is done.

mod description;
mod excerpt;
mod found;
mod report;
mod running;
mod unstarted;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub use report::CheckResult;
pub(crate) use report::Report;
use serde::{Deserialize, Serialize};

use super::discovery::{self, LeftOut, Origin};
use crate::config::Context;
use crate::ecosystems::{self, CheckKind, Purpose};
use crate::sys::{Cancel, Env, ErrorKind, Result};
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
    /// For the commands that were found beside the detected tests.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) origins: BTreeMap<String, Origin>,
    /// Those that bind only if they pass before the work.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub(crate) optional: BTreeSet<String>,
    /// The steps of the project's CI that are not among them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) left_out: Vec<LeftOut>,
    /// The detected tests, where the user's own commands seem to run none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) omitted_tests: Vec<String>,
    /// They run outside the sandbox, to be compared with a run inside.
    #[serde(skip)]
    pub(crate) is_unconfined: bool,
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
        let mut checks = Self {
            commands: commands.into_iter().filter(|command| !command.trim().is_empty()).collect(),
            source: source.to_owned(),
            subdir: dir.strip_prefix(checkout).unwrap_or(Path::new("")).to_owned(),
            timeout_seconds: context.settings.run.check_timeout.as_secs_f64(),
            junit: context.settings.run.junit.clone(),
            origins: BTreeMap::new(),
            optional: BTreeSet::new(),
            left_out: Vec::new(),
            omitted_tests: Vec::new(),
            is_unconfined: false,
        };
        if ["detected", "none"].contains(&source) {
            checks.add_found(context, dir, purpose);
        } else if purpose == Purpose::Test {
            let env = context.env.clone().with_dir(dir);
            let has_tests = checks.commands.iter().any(|line| discovery::runs_tests(&env, checkout, line));
            if let Some((tests, ..)) = detected().filter(|_| !has_tests) {
                checks.omitted_tests =
                    tests.into_iter().filter(|test| !checks.commands.contains(test)).collect();
            }
        }
        checks
    }

    /// Adds what else the project's CI runs in `dir`: the cheap checks before its own, and other tests after them.
    fn add_found(&mut self, context: &Context, dir: &Path, purpose: Purpose) {
        let mut found = discovery::discover(&context.env, &context.project.checkout, dir, &self.commands);
        found.checks.retain(|(command, origin)| {
            let can_run = context.project.is_git || !origin.writes_files;
            let is_wanted = purpose == Purpose::Test || origin.kind < CheckKind::Build;
            can_run && is_wanted && !self.commands.contains(command)
        });
        let own = std::mem::take(&mut self.commands);
        let mut other_tests = Vec::new();
        for (command, origin) in found.checks {
            let is_tests = origin.kind == CheckKind::Tests;
            // Where none were detected, these are the project's tests.
            if !(is_tests && own.is_empty()) {
                self.optional.insert(command.clone());
            }
            if is_tests { &mut other_tests } else { &mut self.commands }.push(command.clone());
            self.origins.insert(command, origin);
        }
        self.commands.extend(own.into_iter().chain(other_tests));
        self.left_out = found.left_out;
        if !self.commands.is_empty() {
            "detected".clone_into(&mut self.source);
        }
    }

    /// One other command, for the checkout's root, with the time that a check has.
    pub(crate) fn at_root(&self, command: &str) -> Self {
        Self {
            commands: vec![command.to_owned()],
            subdir: PathBuf::new(),
            optional: BTreeSet::new(),
            ..self.clone()
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Runs every command in `checkout`. One that must start and can't is an error, and one that takes too long has failed.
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
            match self.run_one(Runner { env: &env, ..runner }, checkout, command, line) {
                Err(error) if error.kind() == ErrorKind::CheckUnusable && self.is_optional(command) => {
                    let said = error.to_string();
                    let cause = said.split_once("` cannot start: ").map_or(said.as_str(), |(_, cause)| cause);
                    Ok(CheckResult::unstarted(command, cause))
                }
                result => result,
            }
        });
        Ok(Report(results.collect::<Result<_>>()?))
    }
}
