use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::json;

use super::flags::Named;
use crate::cli::{Exit, output};
use crate::config::Context;
use crate::sys::process::Supervised;
use crate::sys::{Env, IoContext, Result};
use crate::team::Team;

#[derive(Debug, clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    named: Named,
    /// This task's change, whether or not it is merged
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// Only how much each file changed
    #[arg(long)]
    stat: bool,
}

impl Args {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let (context, team) = self.named.open(env)?;
        show_diff(&context, &team, self.task.as_deref(), self.stat, self.named.common.json)
    }
}

pub(in crate::cli) fn show_diff(
    context: &Context,
    team: &Team,
    task: Option<&str>,
    stat: bool,
    json: bool,
) -> Result<Exit> {
    let mut command =
        team.diff(context, task, if stat { &["--stat"] } else { &["--binary", "--unified=3"] })?;
    command.stdin(Stdio::null()).stdout(Stdio::piped());
    let mut git = Supervised::start(command, None)?;
    if let Some(patch) = git.child.stdout.take() {
        print(json, BufReader::new(patch)).or_cannot("read", "git's output")?;
    }
    Ok(if git.wait(&context.cancel)?.success() { Exit::Done } else { Exit::Failed })
}

fn print(json: bool, mut patch: impl BufRead) -> std::io::Result<()> {
    if json {
        let mut whole = Vec::new();
        patch.read_to_end(&mut whole)?;
        output::json(&json!({ "ok": true, "diff": String::from_utf8_lossy(&whole) }));
    } else if console::Term::stdout().is_term() {
        for line in patch.split(b'\n') {
            output::line(String::from_utf8_lossy(&line?));
        }
    } else {
        // Byte for byte, so that it can be applied.
        match std::io::copy(&mut patch, &mut std::io::stdout()) {
            Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => return Err(cause),
            _ => {}
        }
    }
    Ok(())
}
