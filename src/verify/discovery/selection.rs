//! Chooses the steps to run: each check once, and none that the tests run anyway.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files;
use super::found::{Discovery, LeftOut, Origin};
use super::script::quote;
use super::step::{Check, ELSEWHERE, Job, Role, Step};
use crate::ecosystems::CheckKind;

const THRESHOLD_FLAGS: [&str; 5] = ["fail-under", "check-coverage", "threshold", "--min=", "--100"];
const STRICTER_BUILD_FLAGS: [&str; 5] = ["feature", "warnaserror", "--all-targets", "--benches", "-tags"];

pub(super) struct Selection<'a> {
    checkout: &'a Path,
    dir: &'a Path,
    /// The checks behind the test commands.
    in_tests: BTreeSet<String>,
    /// The other commands behind them, with their folders.
    others_in_tests: BTreeSet<(PathBuf, String)>,
    taken: BTreeSet<String>,
    tools: BTreeSet<&'static str>,
    /// Each test runner that runs, with its folder.
    runners: Vec<(&'static str, PathBuf)>,
    has_met_a_check: bool,
    found: Discovery,
}

impl<'a> Selection<'a> {
    pub(super) fn new(checkout: &'a Path, dir: &'a Path, tests: &[Step]) -> Self {
        let checks: Vec<_> = tests.iter().flat_map(Step::checks).collect();
        let runners = checks.iter().filter(|(_, check)| check.tool.kind == CheckKind::Tests);
        Self {
            checkout,
            dir,
            in_tests: checks.iter().map(|(step, check)| identity(step, check)).collect(),
            others_in_tests: tests
                .iter()
                .flat_map(Step::left_out_lines)
                .map(|step| (step.dir.clone(), step.line.clone()))
                .collect(),
            taken: BTreeSet::new(),
            tools: checks.iter().map(|(_, check)| check.tool.command).collect(),
            runners: runners.map(|(step, check)| (runner(check), step.dir.clone())).collect(),
            has_met_a_check: false,
            found: Discovery::default(),
        }
    }

    /// Whether the jobs had a format, lint or type check for this folder, and none is defined elsewhere.
    pub(super) fn knows_the_checks(&self) -> bool {
        self.has_met_a_check && self.found.left_out.iter().all(|left_out| left_out.reason != ELSEWHERE)
    }

    pub(super) fn add(&mut self, job: &Job) {
        for step in &job.steps {
            self.add_step(job, step);
        }
    }

    pub(super) fn add_if_tool_is_new(&mut self, job: &Job) {
        if job.steps.iter().flat_map(Step::checks).all(|(_, check)| !self.tools.contains(check.tool.command))
        {
            self.add(job);
        }
    }

    pub(super) fn finish(mut self) -> Discovery {
        let mut seen: BTreeSet<String> = self.found.checks.iter().map(|(line, _)| line.clone()).collect();
        self.found.left_out.retain(|left_out| seen.insert(left_out.command.clone()));
        self.found.checks.sort_by_key(|(_, origin)| origin.kind);
        self.found
    }

    fn add_step(&mut self, job: &Job, step: &Step) {
        match &step.role {
            Role::Named(_) if self.can_take_by_name(step) => self.take(job, step),
            Role::Named(steps) => steps.iter().for_each(|step| self.add_step(job, step)),
            _ if self.is_for_another_package(step) => {}
            Role::LeftOut { .. } if self.others_in_tests.contains(&(step.dir.clone(), step.line.clone())) => {
                self.leave_out(job, step, "the tests run it already", false);
            }
            Role::LeftOut { reason, is_unchecked } => self.leave_out(job, step, reason, *is_unchecked),
            Role::Check(check) => {
                self.has_met_a_check |= check.tool.kind < CheckKind::Build && step.dir.starts_with(self.dir);
                match self.objection(step, check) {
                    _ if self.taken.contains(&identity(step, check)) => {}
                    Some((reason, is_unchecked)) => self.leave_out(job, step, reason, is_unchecked),
                    None => self.take(job, step),
                }
            }
        }
    }

    fn is_for_another_package(&self, step: &Step) -> bool {
        step.dir.starts_with(self.checkout)
            && !step.dir.starts_with(self.dir)
            && !self.dir.starts_with(&step.dir)
    }

    fn can_take_by_name(&self, step: &Step) -> bool {
        let checks = step.checks();
        let is_new = |(step, check): &(&Step, &Check)| {
            !self.taken.contains(&identity(step, check)) && self.objection(step, check).is_none()
        };
        step.is_whole() && step.dir.starts_with(self.dir) && !checks.is_empty() && checks.iter().all(is_new)
    }

    /// Why a check is not to run, and whether that leaves something unchecked.
    fn objection(&self, step: &Step, check: &Check) -> Option<(&'static str, bool)> {
        let has_flag =
            |flags: &[&str]| check.args.iter().any(|arg| flags.iter().any(|flag| arg.contains(flag)));
        let same_runner = || self.runners.iter().filter(|(name, _)| *name == runner(check));
        let is_run_here = same_runner().any(|(_, dir)| *dir == step.dir);
        let is_run_above = same_runner().any(|(_, dir)| step.dir.starts_with(dir));
        let is_plain_build = check.tool.command != "cargo doc" && !has_flag(&STRICTER_BUILD_FLAGS);
        match check.tool.kind {
            _ if !step.dir.starts_with(self.checkout) || !step.dir.is_dir() => {
                Some(("its folder is not in the checkout", true))
            }
            _ if !step.dir.starts_with(self.dir) => Some(("it checks more than this package", true)),
            _ if self.in_tests.contains(&identity(step, check)) => Some(("the tests run it already", false)),
            CheckKind::Tests if has_flag(&THRESHOLD_FLAGS) => None,
            CheckKind::Tests if is_run_here => Some(("the tests use the same runner", false)),
            CheckKind::Tests if is_run_above => {
                Some(("the tests use the same runner, from another folder", true))
            }
            CheckKind::Build if is_run_here && is_plain_build => Some(("the tests build the code", false)),
            _ => None,
        }
    }

    fn take(&mut self, job: &Job, step: &Step) {
        let checks = step.checks();
        for (step, check) in &checks {
            self.taken.insert(identity(step, check));
            self.tools.insert(check.tool.command);
            self.has_met_a_check |= check.tool.kind < CheckKind::Build;
            if check.tool.kind == CheckKind::Tests {
                self.runners.push((runner(check), step.dir.clone()));
            }
        }
        let origin = Origin {
            kind: checks.iter().map(|(_, check)| check.tool.kind).max().unwrap_or(CheckKind::Lint),
            file: job.file.clone(),
            place: job.place.clone(),
            writes_files: checks.iter().any(|(_, check)| check.writes_files),
        };
        let set = |(name, value): (&String, &String)| format!("{name}={} ", quote(value));
        let vars: String = step.vars.iter().map(set).collect();
        let line = format!("{}{vars}{}", self.change_of_dir(step), step.line);
        if !self.found.checks.iter().any(|(taken, _)| *taken == line) {
            self.found.checks.push((line, origin));
        }
    }

    fn leave_out(&mut self, job: &Job, step: &Step, reason: &str, is_unchecked: bool) {
        let command = format!("{}{}", self.change_of_dir(step), step.line);
        self.found.left_out.push(LeftOut {
            command,
            file: job.file.clone(),
            reason: reason.to_owned(),
            is_unchecked,
        });
    }

    fn change_of_dir(&self, step: &Step) -> String {
        if step.dir == self.dir || !step.dir.starts_with(self.dir) {
            return String::new();
        }
        format!("cd {} && ", quote(&files::relative(self.dir, &step.dir)))
    }
}

/// The same for two steps that check the same.
fn identity(step: &Step, check: &Check) -> String {
    let flags = step.vars.iter().filter(|(name, _)| name.ends_with("FLAGS") || *name == "GOOS");
    let flags: Vec<_> = flags.filter(|_| ["cargo", "go"].contains(&runner(check))).collect();
    format!("{} {} {:?} {flags:?}", step.dir.display(), check.tool.command, check.args)
}

/// One name for the programs that run the same suite.
fn runner(check: &Check) -> &'static str {
    match check.tool.command.split(' ').next().unwrap_or_default() {
        "coverage" | "unittest" => "pytest",
        "rspec" => "rake",
        "pest" => "phpunit",
        "gotestsum" => "go",
        "cmake" => "ctest",
        program => program,
    }
}
