//! A command with what is behind it, and the folder and variables that it runs with.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::ecosystems::Tool;
use crate::sys::Env;
use crate::sys::shell::resolve;

const MAX_DEPTH: usize = 16;
const MAX_COMMANDS: usize = 20_000;

/// The steps that one place in one file asks for.
pub(super) struct Job {
    pub(super) file: String,
    pub(super) place: String,
    pub(super) steps: Vec<Step>,
}

impl Job {
    pub(super) fn new(file: &str, place: &str, steps: Vec<Step>) -> Self {
        Self { file: file.to_owned(), place: place.to_owned(), steps }
    }
}

pub(super) struct Step {
    pub(super) dir: PathBuf,
    pub(super) vars: BTreeMap<String, String>,
    pub(super) line: String,
    /// `line` does what the project wrote, so the name of the script around it can stand for it.
    pub(super) is_as_written: bool,
    pub(super) role: Role,
}

pub(super) enum Role {
    Check(Check),
    LeftOut {
        reason: String,
        is_unchecked: bool,
    },
    /// A script or a target.
    Named(Vec<Step>),
}

pub(super) struct Check {
    pub(super) tool: &'static Tool,
    /// Those that bear on its result.
    pub(super) args: Vec<String>,
    pub(super) writes_files: bool,
}

impl Step {
    pub(super) fn checks(&self) -> Vec<(&Self, &Check)> {
        match &self.role {
            Role::Check(check) => vec![(self, check)],
            Role::LeftOut { .. } => Vec::new(),
            Role::Named(steps) => steps.iter().flat_map(Self::checks).collect(),
        }
    }

    /// Whether it and all behind it are checks that can run as they are written.
    pub(super) fn is_whole(&self) -> bool {
        self.is_as_written
            && match &self.role {
                Role::Check(_) => true,
                Role::LeftOut { .. } => false,
                Role::Named(steps) => steps.iter().all(Self::is_whole),
            }
    }

    /// Leaves out each check behind it that `applies` picks.
    pub(super) fn leave_out(&mut self, reason: &str, is_unchecked: bool, applies: fn(&Check) -> bool) {
        match &mut self.role {
            Role::Check(check) if applies(check) => {
                self.role = Role::LeftOut { reason: reason.to_owned(), is_unchecked };
            }
            Role::LeftOut { is_unchecked: counts, .. } => *counts &= is_unchecked,
            Role::Named(steps) => {
                for step in steps {
                    step.leave_out(reason, is_unchecked, applies);
                }
            }
            Role::Check(_) => {}
        }
    }
}

pub(super) fn leave_out_all(steps: &mut [Step], reason: &str, is_unchecked: bool) {
    for step in steps {
        step.leave_out(reason, is_unchecked, |_| true);
    }
}

pub(super) const MAY_FAIL: &str = "it is allowed to fail";
pub(super) const NEEDS_SERVICE: &str = "its job needs a service";
pub(super) const NEEDS_SECRET: &str = "it needs a secret";
pub(super) const UNKNOWN_VALUE: &str = "it needs a value that is known only when it runs";

type Follow = fn(&Scope, &str) -> Vec<Step>;

#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub(super) env: &'a Env,
    pub(super) checkout: &'a Path,
    pub(super) dir: PathBuf,
    /// What `$NAME` stands for.
    pub(super) values: BTreeMap<String, String>,
    /// Those that programs are given.
    exported: BTreeMap<String, String>,
    callers: Vec<String>,
    followed: &'a Cell<usize>,
    /// Passed in, since the readers of scripts and the follower of commands call each other.
    follow: Follow,
}

impl<'a> Scope<'a> {
    pub(super) fn new(env: &'a Env, checkout: &'a Path, followed: &'a Cell<usize>, follow: Follow) -> Self {
        let (values, exported) = (BTreeMap::new(), BTreeMap::new());
        let dir = checkout.to_owned();
        Self { env, checkout, dir, values, exported, callers: Vec::new(), followed, follow }
    }

    pub(super) fn follow(&self, script: &str) -> Vec<Step> {
        (self.follow)(self, script)
    }

    pub(super) fn in_dir(&self, dir: impl AsRef<Path>) -> Self {
        Self { dir: resolve(&self.dir, &dir.as_ref().to_string_lossy()), ..self.clone() }
    }

    pub(super) fn export(&mut self, name: &str, value: &str) {
        self.values.insert(name.to_owned(), value.to_owned());
        if bears_on_checks(name, value) {
            self.exported.insert(name.to_owned(), value.to_owned());
        }
    }

    /// The steps that `read` finds behind `name`, unless that leads in a circle or has no end.
    pub(super) fn enter(&self, name: &str, read: impl FnOnce(&Self) -> Vec<Step>) -> Vec<Step> {
        let caller = format!("{} {name}", self.dir.display());
        if self.callers.contains(&caller) {
            return vec![self.unchecked(name, "it calls itself")];
        }
        if self.callers.len() >= MAX_DEPTH || !self.count_command() {
            return vec![self.unchecked(name, "it leads through too many commands")];
        }
        let mut inner = self.clone();
        inner.callers.push(caller);
        read(&inner)
    }

    /// False once the search has gone on for too long.
    pub(super) fn count_command(&self) -> bool {
        self.followed.set(self.followed.get() + 1);
        self.followed.get() < MAX_COMMANDS
    }

    pub(super) fn step(&self, line: &str, is_as_written: bool, role: Role) -> Step {
        let (dir, vars) = (self.dir.clone(), self.exported.clone());
        Step { dir, vars, line: line.to_owned(), is_as_written, role }
    }

    pub(super) fn named(&self, line: &str, can_run: bool, steps: Vec<Step>) -> Vec<Step> {
        vec![self.step(line, can_run, Role::Named(steps))]
    }

    /// A step that may check the code.
    pub(super) fn unchecked(&self, line: &str, reason: &str) -> Step {
        self.step(line, false, Role::LeftOut { reason: reason.to_owned(), is_unchecked: true })
    }

    /// A step that checks nothing.
    pub(super) fn no_check(&self, line: &str, reason: &str) -> Step {
        self.step(line, false, Role::LeftOut { reason: reason.to_owned(), is_unchecked: false })
    }
}

/// Not so for what sets up CI's own machine, or only changes how output looks.
fn bears_on_checks(name: &str, value: &str) -> bool {
    const WORDS: &str = "COLOR COLORS VERSION TOKEN KEY PASSWORD CACHE WRAPPER HOME PATH DIR CI TERM UV PIP \
        CARGO PROXY GIT GITHUB GH TOXENV BACKTRACE TELEMETRY NOLOGO LD DYLD URL IMAGE DOCKER SKIP HUSKY MSRV";
    let is_name = name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let is_for_machine = name.split('_').any(|part| WORDS.split_whitespace().any(|word| word == part));
    is_name
        && !is_for_machine
        && !value.starts_with(['/', '~'])
        && !value.contains(['$', '`', '\n', '"', '%'])
}
