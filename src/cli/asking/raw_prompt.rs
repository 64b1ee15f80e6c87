//! The prompt that `__` alone reads, where no shell gets at apostrophes and `>`.

use rustyline::error::ReadlineError;
use rustyline::{Behavior, Config, DefaultEditor};

use crate::sys::{Error, ErrorKind, Result};

/// One edited line. Pasted line ends stay in it, and so never reach the shell as commands.
pub(super) fn read() -> Result<String> {
    // Stdout may be a pipe that is meant for the answer alone.
    let config = Config::builder().behavior(Behavior::PreferTerm).build();
    match DefaultEditor::with_config(config).and_then(|mut editor| editor.readline("__> ")) {
        Ok(line) => Ok(line.trim().to_owned()),
        Err(ReadlineError::Eof) => Ok(String::new()),
        Err(ReadlineError::Interrupted) => Err(Error::interrupted()),
        Err(cause) => Err(Error::new(ErrorKind::Io, format!("cannot read the prompt: {cause}"))),
    }
}
