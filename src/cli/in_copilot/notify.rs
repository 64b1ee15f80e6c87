use serde_json::json;

use crate::cli::{self, Exit, output};
use crate::notify::{self, Message, Severity, Target};
use crate::project::secrets::Secrets;
use crate::sys::{Env, Error, Result};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// What to say
    #[arg(long, allow_hyphen_values = true)]
    message: String,
    /// Where to send it
    #[arg(long, default_value = "all", value_parser = ["slack", "discord", "all"])]
    target: String,
    /// Words to put before the message
    #[arg(long)]
    title: Option<String>,
    /// Chooses the emoji in front
    #[arg(long, default_value = "info", value_parser = ["info", "warn", "error"])]
    severity: String,
    /// Show what would be sent, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        if self.message.trim().is_empty() {
            return Err(Error::usage("the message is empty"));
        }
        let context = cli::context(env)?;
        let severity = match self.severity.as_str() {
            "error" => Severity::Error,
            "warn" => Severity::Warn,
            _ => Severity::Info,
        };
        let message = Message { title: self.title, text: self.message, severity };
        let chosen =
            Target::ALL.into_iter().filter(|target| ["all", target.name()].contains(&self.target.as_str()));
        let (targets, missing): (Vec<_>, Vec<_>) = chosen.partition(|target| target.is_set_up(&context));
        for name in missing.iter().filter(|_| targets.is_empty()).map(|target| target.name()) {
            let variable = format!("OMGHC_NOTIFY_{}_WEBHOOK", name.to_uppercase());
            output::warning(format!("nothing was sent to {name}: set {variable} or notify.{name}_webhook"));
        }

        let results = if self.dry_run {
            targets.iter().map(|target| (*target, Ok(()))).collect()
        } else {
            notify::send(&context, &targets, &message)
        };
        let ok = results.iter().all(|(_, result)| result.is_ok());
        let mut reports = Vec::new();
        for (target, result) in results {
            let (name, body) = (target.name(), message.body(target, &Secrets::of(&context)));
            match result {
                _ if self.json => {
                    let error = result.err().map(|error| error.to_string());
                    reports.push(json!({ "target": name, "sent": !self.dry_run && error.is_none(), "body": body, "error": error }));
                }
                Ok(()) if self.dry_run => output::line(format!("Would send to {name}: {body}")),
                Ok(()) => output::line(format!("Sent to {name}")),
                Err(error) => drop(output::failure(&error)),
            }
        }
        if self.json {
            output::json(&json!({ "ok": ok, "targets": reports }));
        }
        Ok(if ok { Exit::Done } else { Exit::Failed })
    }
}
