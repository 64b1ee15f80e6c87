//! Loops on a task until omghc has seen the checks pass: `cargo run --example ralph -- "fix the tests"`.

use omghc::{Context, Terms, Workflow};

fn main() -> omghc::Result<()> {
    let task = std::env::args().skip(1).collect::<Vec<_>>().join(" ");
    let mut running =
        Workflow::new("ralph", task).start(&Context::current()?, &Terms::default().max_iterations(10))?;
    for line in running.by_ref().filter_map(|event| event.line(false)) {
        eprintln!("{}", line.replace(|c: char| c.is_control() && c != '\n', ""));
    }
    let summary = running.wait()?;
    match summary.evidence {
        Some(evidence) => {
            println!("changed {:?}, and now passing {:?}", evidence.files_changed, evidence.now_passing);
        }
        None => println!("{} stopped as {}", summary.run, summary.stop_reason),
    }
    Ok(())
}
