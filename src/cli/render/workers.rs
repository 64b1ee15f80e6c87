//! A team: a live row for each worker, and the team's name and phase on every JSON line.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::layout::Layout;
use super::team_tables;
use crate::cli::output;
use crate::run::{RunEvent, StopReason, Summary};
use crate::sys::{Project, text};
use crate::team::{Phase, Prepared, Snapshot, Team};

pub(super) struct Workers {
    team: Team,
    project: Project,
    names: Vec<String>,
    /// The fields of the first JSON line.
    opening: Value,
    phase: Mutex<String>,
    rows: MultiProgress,
    /// Made at the first event, and only at a terminal.
    screen: OnceLock<Screen>,
}

struct Screen {
    total: ProgressBar,
    rows: HashMap<String, ProgressBar>,
    /// For a worker's name and task, which leaves the rest of its row to the tool.
    task_width: usize,
    /// By worker, the task on its row, and by task, its subject. A worker's earlier task may still be in the queue.
    shown: Mutex<[HashMap<String, String>; 2]>,
}

impl Workers {
    pub(super) fn new(Prepared { context, team, manifest, .. }: &Prepared, rows: MultiProgress) -> Self {
        let cwd = manifest.working_directory.to_string_lossy();
        let phase = team.phase().map_or(Phase::Plan, |state| state.current_phase);
        Self {
            team: team.clone(),
            project: context.project.clone(),
            names: manifest.workers.iter().map(|member| member.name.clone()).collect(),
            opening: json!({ "role": manifest.role, "worker_count": manifest.workers.len(), "cli": manifest.cli, "cwd": cwd }),
            phase: Mutex::new(phase.name().to_owned()),
            rows,
            screen: OnceLock::new(),
        }
    }

    fn clear(&self) {
        if let Some(screen) = self.screen.get() {
            screen.rows.values().chain([&screen.total]).for_each(ProgressBar::finish_and_clear);
        }
    }
}

impl Layout for Workers {
    fn json(&self, event: &RunEvent) -> Option<Value> {
        let mut phase = self.phase.lock().unwrap_or_else(PoisonError::into_inner);
        let mut fields = match event {
            RunEvent::End(_) => return None,
            RunEvent::Phase { name } => {
                phase.clone_from(name);
                json!({ "type": "team_phase" })
            }
            RunEvent::Start { run, resumed, budget, .. } => {
                let mut opening = self.opening.clone();
                opening["type"] = if *resumed { "team_resume" } else { "team_start" }.into();
                opening["run"] = json!(run);
                opening["budget"] = json!(budget);
                opening
            }
            _ => json!(event),
        };
        fields["phase"] = json!(*phase);
        fields["team_name"] = json!(self.team.name);
        Some(fields)
    }

    fn line(&self, event: &RunEvent, verbose: bool) -> Option<String> {
        match event {
            // It comes after the table of results.
            RunEvent::End(_) => None,
            RunEvent::Phase { name } => Some(format!("» {name}")),
            RunEvent::Start { resumed, .. } => {
                let verb = if *resumed { "resumes" } else { "starts" };
                Some(format!(
                    "team {} {verb} with {}",
                    self.team.name,
                    text::count(self.names.len(), "worker")
                ))
            }
            _ => event.line(verbose),
        }
    }

    fn animate(&self, event: &RunEvent) {
        if io::stderr().is_terminal() {
            self.screen.get_or_init(|| Screen::new(&self.rows, &self.names)).follow(event);
        }
    }

    /// The table of results, and how the team ended.
    fn close(&self, summary: Summary, json: bool) {
        // A team whose files are gone still says why.
        let snapshot = Snapshot::of(&self.team, &self.project).unwrap_or_default();
        if !json {
            self.clear();
            team_tables::results(&snapshot);
            return RunEvent::End(summary.into()).line(false).iter().for_each(output::milestone);
        }
        let kind = match summary.stop_reason {
            StopReason::Done => "team_done",
            StopReason::Error | StopReason::Login | StopReason::Quota => "team_error",
            _ => "team_failed",
        };
        output::json(&json!({
            "type": kind, "phase": snapshot.phase, "team_name": self.team.name,
            "iterations": summary.spent.iterations, "tasksCompleted": snapshot.tasks.completed, "tasksFailed": snapshot.tasks.failed,
            "durationMs": summary.spent.time().as_millis(), "message": summary.detail, "hint": summary.hint,
            "stop_reason": summary.stop_reason, "run": summary.run, "usage": summary.spent.usage, "results": snapshot.results,
            "evidence": summary.evidence, "warnings": summary.warnings,
        }));
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

impl Screen {
    const IDLE: &str = "{prefix:.dim}";

    fn new(all: &MultiProgress, workers: &[String]) -> Self {
        let columns = usize::from(console::Term::stderr().size().1);
        let bar = format!("{{bar:{}.cyan}}", columns.saturating_sub(34).clamp(4, 24));
        let total = style(&(bar + " {pos}/{len} tasks{prefix} {elapsed:.dim} {wide_msg:.dim}"));
        let total = all.add(ProgressBar::new(0).with_style(total));
        let row = |name: &String| {
            (
                name.clone(),
                all.add(
                    ProgressBar::new_spinner()
                        .with_style(style(Self::IDLE))
                        .with_prefix(format!("{name} idle")),
                ),
            )
        };
        let rows: HashMap<_, _> = workers.iter().map(row).collect();
        rows.values().for_each(ProgressBar::tick);
        // Slow, because a leader that only waits should cost next to nothing.
        total.enable_steady_tick(Duration::from_secs(1));
        Self { total, rows, task_width: (columns / 2).min(48), shown: Mutex::default() }
    }

    fn begin_row(&self, worker: &str, task_id: &str, subject: &str) {
        let row = &self.rows[worker];
        row.reset_elapsed();
        let task = text::one_line(&format!("{worker} {task_id}: {subject}"), self.task_width);
        row.set_prefix(format!("{task:0$}", self.task_width));
        row.set_style(style("{prefix} {elapsed:>4.dim} {wide_msg:.dim}"));
        row.enable_steady_tick(Duration::from_secs(1));
    }

    fn follow(&self, event: &RunEvent) {
        let [on_row, subjects] = &mut *self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        match event {
            RunEvent::Progress { tasks, credits } => {
                self.total.set_length((tasks.total - tasks.cancelled) as u64);
                self.total.set_position(tasks.completed as u64);
                let failed =
                    if tasks.failed > 0 { format!(" · {} failed", tasks.failed) } else { String::new() };
                self.total.set_prefix(format!("{failed} · {credits:.1} credits"));
            }
            RunEvent::TaskStart { worker, task_id, subject } => {
                subjects.insert(task_id.clone(), subject.clone());
                on_row.insert(worker.clone(), task_id.clone());
                self.begin_row(worker, task_id, subject);
            }
            RunEvent::Activity { worker, task_id, activity } => {
                if on_row.insert(worker.clone(), task_id.clone()).as_ref() != Some(task_id) {
                    self.begin_row(worker, task_id, subjects.get(task_id).map_or("", String::as_str));
                }
                self.rows[worker].set_message(activity.clone());
            }
            RunEvent::TaskCompleted { worker, task_id, .. }
            | RunEvent::TaskFailed { worker, task_id, .. }
            | RunEvent::TaskReleased { worker, task_id }
                if on_row.get(worker) == Some(task_id) =>
            {
                on_row.remove(worker);
                let row = &self.rows[worker];
                row.disable_steady_tick();
                row.set_style(style(Self::IDLE));
                row.set_message("");
                row.set_prefix(format!("{worker} idle"));
            }
            RunEvent::Waiting { seconds_left: 1, .. } | RunEvent::Phase { .. } => self.total.set_message(""),
            _ => event
                .activity()
                .into_iter()
                .for_each(|doing| self.total.set_message(text::one_line(&doing, 200))),
        }
    }
}
