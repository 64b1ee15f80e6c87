use std::path::PathBuf;

use serde_json::json;

use crate::cli::{Exit, context, output};
use crate::config::Context;
use crate::project::live::{self, Board, Member};
use crate::sys::{Env, Result};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Claim {
    /// Files or folders. With none, list the live sessions and their claims
    paths: Vec<PathBuf>,
    /// What the others are told
    #[arg(long, requires = "paths", value_name = "TEXT")]
    reason: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Release {
    /// Files or folders. With none, all of your claims
    paths: Vec<PathBuf>,
    /// Release other sessions' claims too
    #[arg(long)]
    force: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Claim {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = context(env)?;
        if self.paths.is_empty() {
            return list(&context, self.json);
        }
        let holder = caller(&context)?;
        let claimed = live::claim(&context, &holder, &self.paths, self.reason.as_deref())?;
        for missing in claimed.iter().filter(|name| !context.project.checkout.join(name).exists()) {
            output::warning(format!("{missing} does not exist yet"));
        }
        if self.json {
            output::json(&json!({ "ok": true, "holder": holder.label, "claimed": claimed }));
        } else {
            output::line(format!("Claimed {} for {}.", claimed.join(", "), holder.label));
        }
        Ok(Exit::Done)
    }
}

impl Release {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let context = context(env)?;
        let released = live::release(&context, &caller(&context)?, &self.paths, self.force)?;
        if self.json {
            output::json(&json!({ "ok": true, "released": released }));
        } else if released.is_empty() {
            output::line("There was no such claim.");
        } else {
            output::line(format!("Released {}.", released.join(", ")));
        }
        Ok(Exit::Done)
    }
}

fn caller(context: &Context) -> Result<Member> {
    let args: Vec<_> = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    live::caller(context, &args)
}

fn list(context: &Context, json: bool) -> Result<Exit> {
    let mut board = Board::read(context)?;
    board.drop_the_dead();
    if json {
        let describe = |member: &Member| {
            let Member { id, label, claims, edited, .. } = member;
            json!({ "id": id, "label": label, "pid": member.process.pid, "claims": claims, "edited": edited })
        };
        output::json(
            &json!({ "ok": true, "sessions": board.members.iter().map(describe).collect::<Vec<_>>() }),
        );
    } else if board.members.is_empty() {
        output::line("No session is live in this checkout.");
    }
    for member in board.members.iter().filter(|_| !json) {
        output::line(&member.label);
        let claims = member.claims.iter().map(|claim| ("claims", &claim.path, claim.reason.as_deref()));
        for (verb, path, reason) in claims.chain(member.edited.iter().map(|path| ("edited", path, None))) {
            output::line(format!(
                "  {verb} {path}{}",
                reason.map(|reason| format!(": {reason}")).unwrap_or_default()
            ));
        }
    }
    Ok(Exit::Done)
}
