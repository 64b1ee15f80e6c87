use std::io::{self, BufRead, BufReader, IsTerminal};
use std::process::Stdio;

use console::Style;
use serde_json::json;

use crate::cli::{Exit, output};
use crate::config::Context;
use crate::control::{Changes, DiffFormat};
use crate::run::Record;
use crate::sys::process::Supervised;
use crate::sys::{IoContext, Result, text};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The run [default: the latest that edits]
    run: Option<String>,
    /// Show what this round alone changed
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    round: Option<u32>,
    /// Show only how much each file changed
    #[arg(long)]
    stat: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let record = super::pick_run(context, self.run.as_deref(), Record::has_changes)?.record;
        show_diff(context, Changes::Run { record: record.into(), round: self.round }, self.stat, false)
    }
}

pub(in crate::cli) fn show_diff(context: &Context, changes: Changes, stat: bool, json: bool) -> Result<Exit> {
    let format = if stat {
        DiffFormat::Stat
    } else if io::stdout().is_terminal() && !json {
        DiffFormat::Text
    } else {
        DiffFormat::Patch
    };
    let mut command = changes.command(context, format)?;
    command.stdin(Stdio::null()).stdout(Stdio::piped());
    let mut git = Supervised::start(command, None)?;
    let mut is_cut_short = false;
    if let Some(diff) = git.child.stdout.take() {
        match print(BufReader::new(diff), format, json) {
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => is_cut_short = true,
            printed => printed.or_cannot("print", "the diff")?,
        }
    }
    let status = git.wait(&context.cancel)?;
    Ok(if status.success() || is_cut_short { Exit::Done } else { Exit::Failed })
}

fn print(mut diff: impl BufRead, format: DiffFormat, json: bool) -> io::Result<()> {
    if json {
        let mut whole = Vec::new();
        diff.read_to_end(&mut whole)?;
        output::json(&json!({ "ok": true, "diff": String::from_utf8_lossy(&whole) }));
        return Ok(());
    }
    if format == DiffFormat::Patch {
        // Byte for byte, so that `git apply` takes it.
        return io::copy(&mut diff, &mut io::stdout()).map(drop);
    }
    for line in diff.split(b'\n') {
        let line = line?;
        let style = match line.first() {
            Some(b'+') => Style::new().green(),
            Some(b'-') => Style::new().red(),
            Some(b'@') => Style::new().cyan(),
            _ => Style::new(),
        };
        output::raw(&format!("{}\n", style.apply_to(text::printable(&String::from_utf8_lossy(&line)))));
    }
    Ok(())
}
