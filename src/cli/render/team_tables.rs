//! A team's state as text.

use std::time::Duration;

use crate::cli::output;
use crate::sys::{text, time};
use crate::team::{Snapshot, Status, TaskRow};

const BAR_WIDTH: usize = 24;

/// The team's line, its progress bar and a row a worker.
pub(in crate::cli) fn overview(snapshot: &Snapshot) {
    let Snapshot { team_name, tasks, credits, .. } = snapshot;
    output::line(format!("team {team_name}: {} ({})", snapshot.status, snapshot.phase.name()));
    let wanted = tasks.total - tasks.cancelled;
    let filled = (BAR_WIDTH * tasks.completed).checked_div(wanted).unwrap_or(0);
    let failed = if tasks.failed > 0 { format!(" · {} failed", tasks.failed) } else { String::new() };
    let bar = "█".repeat(filled) + &"░".repeat(BAR_WIDTH - filled);
    output::line(format!("{bar} {}/{wanted} tasks{failed} · {credits:.1} credits", tasks.completed));
    output::table(snapshot.workers.iter().map(|worker| {
        let task = snapshot.results.iter().find(|task| Some(&task.id) == worker.current_task_id.as_ref());
        let state = match snapshot.status.as_str() {
            _ if !worker.has_ended => worker.state,
            "done" => "finished",
            "killed" => "killed",
            _ => "stopped",
        };
        [
            worker.name.clone(),
            worker.role.clone(),
            state.to_owned(),
            task.map(|task| text::one_line(&format!("{}: {}", task.id, task.subject), 36))
                .unwrap_or_default(),
            worker.task_seconds.map(|seconds| time::brief(Duration::from_secs(seconds))).unwrap_or_default(),
            worker.activity.clone().unwrap_or_default(),
        ]
    }));
    snapshot.detail.iter().for_each(output::line);
    snapshot.unreadable.iter().for_each(output::warning);
}

/// A row a task.
pub(in crate::cli) fn results(snapshot: &Snapshot) {
    let row = |task: &TaskRow| {
        let result = match (&task.commit, &task.failure) {
            (Some(commit), _) => text::head(commit, 7).to_owned(),
            _ if task.status == Status::Completed && snapshot.merges => "no changes".to_owned(),
            _ if task.status == Status::Pending && task.built => "done, waiting to be merged".to_owned(),
            _ if task.status == Status::Pending && !task.waits_for.is_empty() => {
                format!("waits for {}", task.waits_for.join(", "))
            }
            (None, failure) => failure.clone().unwrap_or_default(),
        };
        [
            task.id.clone(),
            text::one_line(&task.subject, 50),
            task.status.name().to_owned(),
            task.attempts.to_string(),
            result,
        ]
    };
    if !snapshot.results.is_empty() {
        let heading = ["TASK", "SUBJECT", "STATUS", "TRIES", "RESULT"].map(str::to_owned);
        output::table([heading].into_iter().chain(snapshot.results.iter().map(row)));
    }
}
