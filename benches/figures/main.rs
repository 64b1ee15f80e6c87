//! Measures the release build beside its peers, on Linux, and prints a Markdown table.
//!
//! Start it with `benches/run.sh`, which installs the peers. docs/performance.md has the method.

mod ask;
mod commands;
mod confining;
mod copies;
mod figure;
mod growth;
mod hooks;
mod install;
mod knowledge;
mod loops;
mod measure;
mod samples;
mod shells;
#[allow(dead_code, unused_imports, reason = "the tests use more of it")]
#[path = "../../tests/suite/support/mod.rs"]
mod support;
mod team;

use std::process::ExitCode;
use std::time::Instant;

use figure::Figure;

type Area = (&'static str, fn() -> Vec<Figure>);

const AREAS: [Area; 15] = [
    ("ask", ask::figures),
    ("loop", loops::figures),
    ("sandbox", confining::figures),
    ("branch", copies::figures),
    ("team", team::beside_ralphy),
    ("queue", team::queue),
    ("large", team::large),
    ("install", install::figures),
    ("leader", team::leader),
    ("commands", commands::figures),
    ("hooks", hooks::figures),
    ("wiki", knowledge::wiki),
    ("mcp", knowledge::server),
    ("shells", shells::figures),
    ("growth", growth::figures),
];

/// A missed target is a result. Only a command that did not do its job fails the run.
fn main() -> ExitCode {
    let (flags, names): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|arg| arg.starts_with('-'));
    // `cargo test --all-targets` starts this program too, without the flag.
    if !flags.iter().any(|flag| flag == "--bench") {
        return ExitCode::SUCCESS;
    }
    let known = AREAS.map(|(name, _)| name);
    if let Some(unknown) = names.iter().find(|name| !known.contains(&name.as_str())) {
        eprintln!("there is no benchmark {unknown:?}: the names are {}", known.join(", "));
        return ExitCode::from(2);
    }

    let (mut figures, mut failed) = (Vec::new(), Vec::new());
    for (name, measure) in AREAS {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            eprint!("measuring {name}… ");
            let start = Instant::now();
            match std::panic::catch_unwind(measure) {
                Ok(measured) => figures.extend(measured),
                Err(_) => failed.push(name),
            }
            eprintln!("{} s", start.elapsed().as_secs());
        }
    }
    println!("{}", figure::table(&figures));
    if failed.is_empty() {
        return ExitCode::SUCCESS;
    }
    eprintln!("could not be measured: {}", failed.join(", "));
    ExitCode::FAILURE
}
