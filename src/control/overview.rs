//! What `status` shows.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt::{self, Display};
use std::path::PathBuf;

use serde_json::{Value, json};

use super::listing;
use super::status_row::Row;
use crate::config::Context;
use crate::project::modes;
use crate::run::{Record, projects};
use crate::sys::{Git, Project, Result, fs, in_shares, text};

#[derive(Default)]
pub(crate) struct Overview {
    going: Vec<Row>,
    /// The one last worked on comes first.
    stopped: Vec<Row>,
    /// The run that ended last.
    latest: Option<Row>,
    modes: Vec<Value>,
}

impl Overview {
    pub(crate) fn of(context: &Context, shows_all: bool, warn: &mut dyn FnMut(String)) -> Result<Self> {
        Self::of_project(context, shows_all, false, warn)
    }

    /// Of the context's project, or of every project where the context is in none.
    pub(crate) fn from_here(
        context: &Context,
        shows_all: bool,
        warn: &mut dyn FnMut(String),
    ) -> Result<Self> {
        let project = &context.project;
        // The home folder may have runs of its own, or be a repository of settings.
        if dunce::canonicalize(context.env.home()).is_ok_and(|home| home == project.root) {
            return Self::of_every_project(context, shows_all, warn);
        }
        let own = Self::of(context, shows_all, warn)?;
        if project.is_git || own.latest.is_some() || !own.going.is_empty() {
            return Ok(own);
        }
        Self::of_every_project(context, shows_all, warn)
    }

    /// A project that can't be read is a warning.
    pub(crate) fn of_every_project(
        context: &Context,
        shows_all: bool,
        warn: &mut dyn FnMut(String),
    ) -> Result<Self> {
        let mut roots = projects::list(&context.env)?;
        roots.push(context.project.root.clone());
        let mut projects: Vec<_> = roots.iter().map(|root| Project::find(root)).collect();
        let mut seen = HashSet::<PathBuf>::new();
        projects.retain(|project| seen.insert(project.root.clone()));
        let parts = in_shares(&projects, |project| {
            let (mut there, mut warnings) = (context.clone(), Vec::new());
            there.env = there.env.with_dir(&project.root);
            there.project = project.clone();
            let part = Self::of_project(&there, shows_all, true, &mut |warning| warnings.push(warning));
            let part = part.unwrap_or_else(|error| {
                warnings.push(format!("{} is left out: {error}", project.root.display()));
                Self::default()
            });
            (part, warnings)
        });
        let mut all = Self::default();
        for (part, warnings) in parts {
            warnings.into_iter().for_each(&mut *warn);
            all.going.extend(part.going);
            all.stopped.extend(part.stopped);
            all.modes.extend(part.modes);
        }
        all.going.sort_by_key(|row| Reverse(row.run.updated_at));
        all.stopped.sort_by_key(|row| Reverse(row.run.updated_at));
        all.latest = all.stopped.first().cloned();
        Ok(all)
    }

    fn of_project(
        context: &Context,
        shows_all: bool,
        is_global: bool,
        warn: &mut dyn FnMut(String),
    ) -> Result<Self> {
        let runs = listing::recent(context, usize::MAX, warn)?;
        let has_finished_branch =
            |run: &Record| run.is_done() && !run.is_live() && run.delivered.branch.is_some();
        let mut unmerged = HashSet::new();
        if runs.iter().any(has_finished_branch) {
            match unmerged_branches(context) {
                Ok(branches) => unmerged = branches,
                Err(error) => warn(format!("{}: {error}", context.project.root.display())),
            }
        }
        let rows = runs.into_iter().map(|run| {
            // Of the runs that have had a branch of this name, the latest has it now.
            let is_open = run.delivered.branch.as_ref().is_some_and(|branch| unmerged.remove(branch));
            let is_unmerged = is_open && has_finished_branch(&run);
            Row { run, project: context.project.root.clone(), is_unmerged, is_global }
        });
        let (going, stopped): (Vec<_>, Vec<_>) = rows.partition(|row| row.run.is_live());
        let latest = stopped.first().cloned();
        let is_shown = |(at, row): &(usize, Row)| shows_all || row.need().is_some() || is_global && *at == 0;
        let stopped = stopped.into_iter().enumerate().filter(is_shown).map(|(_, row)| row).collect();
        let modes = modes::list_active(&context.project)
            .0
            .into_iter()
            .map(|state| json!({ "mode": state.mode(), "phase": state.phase() }));
        Ok(Self { going, stopped, latest, modes: modes.collect() })
    }

    pub(crate) fn json(&self) -> Value {
        let runs: Vec<_> = self.going.iter().chain(&self.stopped).map(Row::json).collect();
        json!({ "runs": runs, "modes": self.modes, "latest": self.latest.as_ref().map(Row::json) })
    }
}

/// Those that the current branch lacks, and the current one, which may be checked out only to be read.
fn unmerged_branches(context: &Context) -> Result<HashSet<String>> {
    let checkout = &context.project.checkout;
    let list = ["for-each-ref", "--format=%(refname:lstrip=2)", "--no-merged=HEAD", "refs/heads/"];
    let listed = Git::new(&context.env, checkout).run(&list)?;
    let head = Project::git_dir(checkout).map(|dir| fs::read_text(&dir.join("HEAD"))).transpose()?.flatten();
    let current = head.as_deref().and_then(|head| head.trim().strip_prefix("ref: refs/heads/"));
    Ok(listed.lines().chain(current).map(str::to_owned).collect())
}

impl Display for Overview {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut waiting, earlier): (Vec<_>, Vec<_>) =
            self.stopped.iter().partition(|row| row.need().is_some());
        waiting.sort_by_key(|row| row.need());
        if !waiting.is_empty() {
            writeln!(out, "Waiting for you:{}", waiting.into_iter().map(Row::lines).collect::<String>())?;
        }
        out.write_str(if self.going.is_empty() { "Nothing is running." } else { "Running:" })?;
        out.write_str(&self.going.iter().map(Row::lines).collect::<String>())?;
        if !earlier.is_empty() {
            write!(out, "\nEarlier runs:{}", earlier.into_iter().map(Row::lines).collect::<String>())?;
        }
        let latest = self.latest.as_ref().filter(|latest| !latest.is_global);
        if let Some(Row { run, .. }) = latest {
            let detail = run.stop.as_ref().and_then(|stop| stop.detail.lines().next());
            let detail =
                run.strength.as_deref().or(detail).map(|line| format!(": {}", text::one_line(line, 120)));
            let rest = if run.is_undone { ", and was undone".to_owned() } else { detail.unwrap_or_default() };
            write!(out, "\nLatest: {} ended as {}{rest}", run.title(), run.status())?;
        }
        let unlisted = latest.filter(|latest| self.stopped.iter().all(|row| row.run.id != latest.run.id));
        if let Some(row) = unlisted {
            write!(out, "\n    {}{}", row.run.details(), row.notes())?;
        }
        for row in self.going.iter().chain(&self.stopped).chain(unlisted) {
            let place = if row.is_global { format!("in {}: ", row.project.display()) } else { String::new() };
            for warning in row.run.overwrite_warnings() {
                write!(out, "\nwarning: {place}{warning}")?;
            }
        }
        Ok(())
    }
}
