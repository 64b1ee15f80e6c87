//! Has a read-only role review a file, for two minutes at most: `cargo run --example review -- src/lib.rs`.

use std::time::Duration;

use omghc::{Context, ErrorKind, Permissions, Question, Session};

fn main() -> omghc::Result<()> {
    let context = Context::current()?;
    let cancel = context.cancel();
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_mins(2));
        cancel.cancel();
    });

    let file = std::env::args().nth(1).unwrap_or_else(|| "README.md".to_owned());
    let question =
        Question::new("review this").role("code-reviewer").file(file).permissions(Permissions::ReadOnly);
    match Session::throwaway(&context).ask(question, drop) {
        Ok(outcome) => println!("{}", outcome.answer),
        Err(error) if error.kind() == ErrorKind::Interrupted => eprintln!("the review took too long"),
        Err(error) => return Err(error),
    }
    Ok(())
}
