//! Tries teams and loops on published projects, with the real Copilot CLI, and prints a Markdown table.
//!
//! Start it with `benches/run.sh trial`.

mod change;
mod checkout;
mod ecosystem;
mod fixing;
mod java;
mod markers;
mod overnight;
mod projects;
mod registries;
mod row;
#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../../tests/suite/support/mod.rs"]
mod support;
mod team;
mod workspace;

use std::process::ExitCode;
use std::time::Instant;

use checkout::Checkout;
use projects::{PROJECTS, Project};
use row::Row;

fn main() -> ExitCode {
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg.starts_with('-'));
    // `cargo test --all-targets` starts this program too, without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let known: Vec<_> = PROJECTS.iter().map(|project| project.name).collect();
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        eprintln!("there is no project {unknown:?}: the names are {}", known.join(", "));
        return ExitCode::from(2);
    }

    let (mut rows, mut faults) = (Vec::new(), Vec::new());
    for project in PROJECTS {
        if names.is_empty() || names.iter().any(|wanted| wanted == project.name) {
            eprint!("trying {}… ", project.name);
            let start = Instant::now();
            match std::panic::catch_unwind(|| try_project(project)) {
                Ok(row) => rows.push(row),
                Err(_) => faults.push(format!("{project}: could not be tried")),
            }
            eprintln!("{} s", start.elapsed().as_secs());
        }
    }
    println!("{}", row::table(&rows));
    faults.extend(rows.iter().flat_map(Row::faults));
    for fault in &faults {
        eprintln!("\n{fault}");
    }
    if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn try_project(project: &'static Project) -> Row {
    let mut checkout = Checkout::of(project);
    let right = team::right_change(&mut checkout, project);
    let breaking = team::breaking_change(&mut checkout, project);
    Row {
        project,
        landed: right.verdict,
        refused: breaking.verdict,
        copy: right.copy.or(breaking.copy),
        install: checkout.install_time,
        fixes: fixing::try_fixes(&mut checkout, project),
        confined: markers::stay_out_of_reach(&mut checkout, project),
        raced: overnight::race(&mut checkout, project),
    }
}
