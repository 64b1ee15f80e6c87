//! Starts a team on a task list, cancels it after its first task and resumes it: `cargo run --example team -- TODO.md`.

use omghc::{Context, Run, RunEvent, StopReason, Team, Terms};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let list = std::fs::read_to_string(std::env::args().nth(1).ok_or("name a task list")?)?;
    let (context, terms) = (Context::current()?, Terms::default());
    let mut running = Team::with_tasks("2:executor", list).start(&context, &terms)?;
    running.find(|event| matches!(event, RunEvent::TaskCompleted { .. }));
    running.cancel()?;

    let mut summary = running.wait()?;
    println!("{} is {}", summary.run, summary.stop_reason);
    if summary.stop_reason == StopReason::Cancelled {
        summary = Run::find(&context, &summary.run)?.resume(&terms)?.wait()?;
    }
    let evidence = summary.evidence.ok_or(summary.detail)?;
    println!("{:?} passed on {:?}", evidence.checks, evidence.files_changed);
    Ok(())
}
