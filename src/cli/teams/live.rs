//! A running team as its own terminal shows it: a row a worker, else plain lines, else JSON lines.

use std::collections::HashMap;
use std::io::{self, IsTerminal};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::report;
use crate::cli::output;
use crate::run::{RunEvent, StopReason, Summary};
use crate::sys::text;
use crate::team::{Phase, Prepared, Snapshot};

pub(super) struct Live {
    name: String,
    workers: Vec<String>,
    /// The fields of the first JSON line.
    opening: Value,
    json: bool,
    verbose: bool,
    phase: Mutex<String>,
    /// Made at the first event, and only at a terminal.
    screen: OnceLock<Option<Screen>>,
}

struct Screen {
    all: MultiProgress,
    total: ProgressBar,
    rows: HashMap<String, ProgressBar>,
    /// For a worker's name and task, which leaves the rest of its row to the tool.
    task_width: usize,
    /// By worker, the task on its row, and by task, its subject. A worker's earlier task may still be in the queue.
    shown: Mutex<[HashMap<String, String>; 2]>,
}

impl Live {
    pub(super) fn new(Prepared { team, manifest, .. }: &Prepared, json: bool, verbose: bool) -> Self {
        let cwd = manifest.working_directory.to_string_lossy();
        Self {
            name: team.name.clone(),
            workers: manifest.workers.iter().map(|member| member.name.clone()).collect(),
            opening: json!({ "role": manifest.role, "worker_count": manifest.workers.len(), "cli": manifest.cli, "cwd": cwd }),
            json,
            verbose,
            phase: Mutex::new(
                team.phase().map_or(Phase::Plan, |state| state.current_phase).name().to_owned(),
            ),
            screen: OnceLock::new(),
        }
    }

    pub(super) fn show(&self, event: &RunEvent) {
        match event {
            RunEvent::End(_) => {}
            RunEvent::Phase { name } => {
                name.clone_into(&mut self.phase.lock().unwrap_or_else(PoisonError::into_inner));
                self.print(json!({ "type": "team_phase" }), Some(format!("» {name}")));
            }
            RunEvent::Start { run, resumed, budget, .. } => {
                let mut opening = self.opening.clone();
                opening["type"] = if *resumed { "team_resume" } else { "team_start" }.into();
                (opening["run"], opening["budget"]) = (json!(run), json!(budget));
                let verb = if *resumed { "resumes" } else { "starts" };
                self.print(
                    opening,
                    Some(format!(
                        "team {} {verb} with {}",
                        self.name,
                        text::count(self.workers.len(), "worker")
                    )),
                );
            }
            _ => self.print(json!(event), event.line(self.verbose)),
        }
        if let Some(screen) = self.screen() {
            screen.follow(event);
        }
    }

    /// The table of results, and how the team ended.
    pub(super) fn close(&self, snapshot: &Snapshot, summary: Summary) {
        if !self.json {
            self.clear();
            report::results(snapshot);
            return RunEvent::End(summary.into()).line(false).iter().for_each(output::note);
        }
        let kind = match summary.stop_reason {
            StopReason::Done => "team_done",
            StopReason::Error | StopReason::Login | StopReason::Quota => "team_error",
            _ => "team_failed",
        };
        output::json(&json!({
            "type": kind, "phase": snapshot.phase, "team_name": self.name,
            "iterations": summary.spent.iterations, "tasksCompleted": snapshot.tasks.completed, "tasksFailed": snapshot.tasks.failed,
            "durationMs": summary.spent.time().as_millis(), "message": summary.detail, "hint": summary.hint,
            "stop_reason": summary.stop_reason, "run": summary.run, "usage": summary.spent.usage, "results": snapshot.results,
            "evidence": summary.evidence,
        }));
    }

    fn print(&self, mut fields: Value, line: Option<String>) {
        if self.json {
            fields["phase"] = json!(*self.phase.lock().unwrap_or_else(PoisonError::into_inner));
            fields["team_name"] = json!(self.name);
            return output::json(&fields);
        }
        match (line, self.screen()) {
            (Some(line), Some(screen)) => screen.all.suspend(|| output::note(line)),
            (Some(line), None) => output::note(line),
            (None, _) => {}
        }
    }

    fn screen(&self) -> Option<&Screen> {
        self.screen
            .get_or_init(|| (!self.json && io::stderr().is_terminal()).then(|| Screen::new(&self.workers)))
            .as_ref()
    }

    fn clear(&self) {
        if let Some(Some(screen)) = self.screen.get() {
            screen.rows.values().chain([&screen.total]).for_each(ProgressBar::finish_and_clear);
        }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.clear();
    }
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the template is valid")
}

impl Screen {
    const IDLE: &str = "{prefix:.dim}";

    fn new(workers: &[String]) -> Self {
        let all = MultiProgress::new();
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
        Self { all, total, rows, task_width: (columns / 2).min(48), shown: Mutex::default() }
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
