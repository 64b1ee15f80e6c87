//! Asks in a named session and streams the answer: `cargo run --example ask -- what is in this folder`.

use omghc::{Context, Event, Session};

fn main() -> omghc::Result<()> {
    let prompt = std::env::args().skip(1).collect::<Vec<_>>().join(" ");
    let session = Session::open(&Context::current()?, "example")?;
    let outcome = session.ask(prompt, |event| match event {
        Event::Delta(text) => print!("{text}"),
        Event::Notice(notice) => eprintln!("{notice}"),
        _ => {}
    })?;
    println!("\n{} changed {} files", outcome.model, outcome.changed_files.len());
    Ok(())
}
