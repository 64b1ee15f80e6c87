use crate::cli::{Exit, output};
use crate::config::Context;
use crate::control;
use crate::sys::Result;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// A run, team or mode [default: the active one]. Several words are taken as a comment, not a name
    #[arg(value_name = "RUN")]
    words: Vec<String>,
    /// Stop every run in this project
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    pub(super) json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let named = if let [name] = self.words.as_slice() { Some(name.as_str()) } else { None };
        let cancelled = control::cancel(context, named, self.all)?;
        cancelled.going_on.iter().for_each(output::note);
        if self.json {
            output::json(&serde_json::json!({ "cancelled": cancelled.names }));
        } else {
            output::line(cancelled.line(named));
        }
        Ok(Exit::Done)
    }
}
