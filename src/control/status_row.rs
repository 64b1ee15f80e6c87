//! One run in `status`.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::run::{Origin, Record, RunStatus, StopReason};
use crate::sys::{shell, text, time};

#[derive(Clone)]
pub(super) struct Row {
    pub(super) run: Record,
    pub(super) project: PathBuf,
    /// It is done, and its branch is not in the current one.
    pub(super) is_unmerged: bool,
    /// It is shown among other projects' runs, so its commands must go to its own.
    pub(super) is_global: bool,
}

/// What a run waits for. The most pressing comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Answer,
    Review,
    Merge,
    Resume,
}

impl Row {
    pub(super) fn need(&self) -> Option<Need> {
        let run = &self.run;
        if self.is_unmerged {
            return Some(Need::Merge);
        }
        // Tasks are many and small, and whoever started one has heard of its end.
        if !run.is_resumable() || matches!(run.origin, Origin::Task(_)) {
            return None;
        }
        Some(match run.status() {
            _ if run.question().is_some() => Need::Answer,
            RunStatus::Stopped(StopReason::NeedsReview) => Need::Review,
            _ => Need::Resume,
        })
    }

    fn next_commands(&self) -> Vec<String> {
        let commands = self.run.next_commands(self.is_unmerged);
        if !self.is_global {
            return commands;
        }
        let project = self.project.to_string_lossy();
        // Windows PowerShell has no `&&`.
        let then = if cfg!(windows) { ";" } else { " &&" };
        commands.iter().map(|command| format!("cd {}{then} {command}", shell::quote(&project))).collect()
    }

    /// Its result and its task, then [`Self::notes`].
    pub(super) fn lines(&self) -> String {
        let run = &self.run;
        let first = if run.is_live() {
            let phase = text::one_line(&run.phase, 80);
            let phase = if phase.is_empty() { phase } else { format!(" [{phase}]") };
            format!("{}{phase}\n    {}", run.mode, run.details())
        } else {
            let strength = run.strength.as_ref().map(|strength| format!(" · {strength}")).unwrap_or_default();
            format!("{}: {}{strength}", run.status(), run.details())
        };
        format!("\n  {first}{}", self.notes())
    }

    /// Where its work is, and what comes next. Each starts a new line.
    pub(super) fn notes(&self) -> String {
        let run = &self.run;
        let places = [
            self.is_global.then(|| format!("in {}", self.project.display())),
            run.branch().map(|branch| format!("branch {branch}")),
            run.delivered.pull_request.clone(),
            run.diff_size.filter(|_| !run.is_live()).map(|size| size.to_string()),
            run.is_undone.then(|| "undone".to_owned()),
        ];
        let places = places.into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let question = run.question().map(|question| format!("asks: {}", text::one_line(question, 400)));
        let labels = ["next", "or"].into_iter();
        let next = labels.zip(self.next_commands()).map(|(label, command)| format!("{label}: {command}"));
        let lines = [places].into_iter().chain(question).chain(next).filter(|line| !line.is_empty());
        lines.flat_map(|line| ["\n    ".to_owned(), line]).collect()
    }

    pub(super) fn json(&self) -> Value {
        let mut row = as_json(&self.run);
        row["project"] = self.project.to_string_lossy().into();
        row["needs_user"] = self.need().is_some().into();
        row["next"] = self.next_commands().into();
        row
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
        "branch": run.branch(),
        "pull_request": run.delivered.pull_request,
        "diff": run.diff_size,
        "undone": run.is_undone,
        "question": run.question(),
        "pid": (run.is_live() && matches!(run.origin, Origin::Project | Origin::Task(_))).then_some(run.pid),
        "dir": run.dir.to_string_lossy(),
        "started_at": time::iso(run.started_at),
        "budget": run.budget,
        "spent": run.spent,
    })
}
