//! What `status` shows.

use std::fmt::{self, Display};

use serde_json::{Value, json};

use super::listing;
use crate::config::Context;
use crate::project::modes;
use crate::run::{Origin, Record};
use crate::sys::{Result, text, time};

pub(crate) struct Overview {
    going: Vec<Record>,
    stopped: Vec<Record>,
    /// The run that ended last.
    latest: Option<Record>,
    modes: Vec<Value>,
    shows_all: bool,
}

impl Overview {
    pub(crate) fn of(context: &Context, shows_all: bool, warn: &mut dyn FnMut(String)) -> Result<Self> {
        let recent = listing::recent(context, if shows_all { usize::MAX } else { listing::RECENT }, warn)?;
        let (going, mut stopped): (Vec<_>, Vec<_>) = recent.into_iter().partition(Record::is_live);
        let latest = stopped.first().cloned();
        // Tasks are many and small, and whoever started one has heard of its end.
        stopped.retain(|run| shows_all || run.is_resumable() && !matches!(run.origin, Origin::Task(_)));
        let modes = modes::list_active(&context.project)
            .0
            .into_iter()
            .map(|state| json!({ "mode": state.mode(), "phase": state.phase() }));
        Ok(Self { going, stopped, latest, modes: modes.collect(), shows_all })
    }

    pub(crate) fn json(&self) -> Value {
        let runs: Vec<_> = self.going.iter().chain(&self.stopped).map(as_json).collect();
        json!({ "runs": runs, "modes": self.modes, "latest": self.latest.as_ref().map(as_json) })
    }
}

impl Display for Overview {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.going.is_empty() { "No active modes." } else { "Active modes:" })?;
        for run in &self.going {
            let phase = if run.phase.is_empty() {
                String::new()
            } else {
                format!(" [{}]", text::one_line(&run.phase, 80))
            };
            write!(out, "\n  {}{phase}\n    {}", run.mode, run.details())?;
        }
        if !self.stopped.is_empty() {
            write!(
                out,
                "\n{}",
                if self.shows_all { "Earlier runs:" } else { "Unfinished, for `omghc continue`:" }
            )?;
        }
        for run in &self.stopped {
            let strength = run.strength.as_ref().map(|strength| format!(" · {strength}")).unwrap_or_default();
            write!(out, "\n  {}: {}{strength}", run.status(), run.details())?;
        }
        if let Some(run) = &self.latest {
            let detail = run.stop.as_ref().and_then(|stop| stop.detail.lines().next());
            let detail =
                run.strength.as_deref().or(detail).map(|line| format!(": {}", text::one_line(line, 120)));
            write!(out, "\nLatest: {} ended as {}{}", run.title(), run.status(), detail.unwrap_or_default())?;
        }
        let latest = self.latest.iter().filter(|latest| self.stopped.iter().all(|run| run.id != latest.id));
        for run in self.going.iter().chain(&self.stopped).chain(latest) {
            for warning in run.overwrite_warnings() {
                write!(out, "\nwarning: {warning}")?;
            }
        }
        Ok(())
    }
}

pub(crate) fn as_json(run: &Record) -> Value {
    json!({
        "run": run.id,
        "kind": run.kind(),
        "mode": run.mode,
        "name": run.name,
        "status": run.status().to_string(),
        "phase": run.phase,
        "task": run.task,
        "detail": run.stop.as_ref().map(|stop| &stop.detail),
        "strength": run.strength,
        "warnings": run.overwrite_warnings(),
        "pid": (run.is_live() && matches!(run.origin, Origin::Project | Origin::Task(_))).then_some(run.pid),
        "dir": run.dir.to_string_lossy(),
        "started_at": time::iso(run.started_at),
        "budget": run.budget,
        "spent": run.spent,
    })
}
