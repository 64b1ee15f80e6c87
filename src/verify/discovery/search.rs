//! The order of the search: CI first, and the usual places if CI names no check.

use std::cell::Cell;
use std::path::Path;

use super::found::Discovery;
use super::selection::Selection;
use super::step::{Scope, Step};
use super::{follow, github, gitlab, usual};
use crate::ecosystems::CheckKind;
use crate::sys::Env;

/// The checks to run in `dir` beside the `tests`. It only reads files.
pub(crate) fn discover(env: &Env, checkout: &Path, dir: &Path, tests: &[String]) -> Discovery {
    let followed = Cell::new(0);
    let root = Scope::new(env, checkout, &followed, follow::script);
    let here = root.in_dir(dir);
    let test_steps: Vec<Step> = tests.iter().flat_map(|line| here.follow(line)).collect();
    let mut selection = Selection::new(checkout, dir, &test_steps);
    for job in github::jobs(&root).into_iter().chain(gitlab::jobs(&root)) {
        selection.add(&job);
    }
    if !selection.has_met_a_check() {
        followed.set(0);
        for job in usual::named_by_project(&here) {
            selection.add(&job);
        }
        for job in usual::tools_with_settings(&here) {
            selection.add_if_tool_is_new(&job);
        }
    }
    selection.finish()
}

/// Whether `line`, followed through scripts, reaches a test runner.
pub(crate) fn runs_tests(env: &Env, checkout: &Path, line: &str) -> bool {
    let followed = Cell::new(0);
    let scope = Scope::new(env, checkout, &followed, follow::script).in_dir(env.cwd());
    let steps = scope.follow(line);
    steps.iter().flat_map(Step::checks).any(|(_, check)| check.tool.kind == CheckKind::Tests)
}
