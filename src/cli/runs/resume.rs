//! `omghc continue`.

use serde_json::json;

use crate::cli::flags::{TermFlags, ask_if_there_is_no_sandbox};
use crate::cli::follow::follow;
use crate::cli::render::Format;
use crate::cli::{Exit, output};
use crate::config::Context;
use crate::control::{self, Launch, Run, Unfinished};
use crate::run::RunOptions;
use crate::sys::{Result, text};
use crate::verify;
use crate::workflow::Sequel;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The run [default: the one that is unfinished]
    run: Option<String>,
    /// What to change in its finished work, or the answer to its question
    #[arg(conflicts_with_all = ["list", "clear"])]
    words: Vec<String>,
    /// Wait for the pull request's checks, and fix their failures and reviewers' comments until they pass
    #[arg(long, conflicts_with_all = ["list", "clear"])]
    follow: bool,
    /// Consider only runs of this workflow, such as ralph
    #[arg(long, conflicts_with = "run")]
    mode: Option<String>,
    /// List what can be resumed
    #[arg(long, conflicts_with = "clear")]
    list: bool,
    /// Stop offering to resume these runs; their files and checkpoints stay
    #[arg(long)]
    clear: bool,
    /// Show what would be resumed or cleared
    #[arg(long)]
    dry_run: bool,
    /// Show each tool call, and how each model was chosen
    #[arg(long)]
    verbose: bool,
    /// Run in the background
    #[arg(long)]
    detach: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    terms: TermFlags,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let options = RunOptions::from(self.terms);
        let words = (!self.words.is_empty()).then(|| self.words.join(" "));
        let sequel = Sequel { words, follow: self.follow };
        let mut unfinished = match &self.run {
            Some(name) => Unfinished { runs: vec![Run::find(context, name)?.record], hints: Vec::new() },
            None => Unfinished::of(context, self.mode.as_deref(), &mut output::warning)?,
        };
        if !self.list && !self.clear {
            unfinished.leave_tasks_to_their_lists();
            control::refuse_several(&unfinished.runs, "continue", "")?;
            unfinished.keep_latest();
        }
        let only_shows =
            self.list || self.dry_run || unfinished.runs.is_empty() && unfinished.hints.is_empty();
        if !self.clear && !only_shows {
            ask_if_there_is_no_sandbox(context, options.model.sandbox)?;
        }
        if self.clear && !only_shows {
            unfinished.dismiss(context)?;
            output::note("No longer offered:");
        } else if !only_shows && let Some(launch) = unfinished.launch(context, &options, &sequel)? {
            // A team has these among its own warnings.
            if !matches!(launch, Launch::Team(_)) {
                verify::unmatched_globs(launch.context(), &options.checks.protect)?
                    .iter()
                    .for_each(output::warning);
            }
            return follow(&launch, Format { json: self.json, verbose: self.verbose }, self.detach);
        }
        show(&unfinished, self.json);
        Ok(Exit::Done)
    }
}

fn show(Unfinished { runs, hints }: &Unfinished, json: bool) {
    if json {
        let hints = hints.iter().map(|hint| json!({ "mode": hint.mode, "next_action": hint.next_action, "captured_at": hint.captured_at }));
        return output::json(
            &json!({ "runs": runs.iter().map(control::as_json).collect::<Vec<_>>(), "hints": hints.collect::<Vec<_>>() }),
        );
    }
    if runs.is_empty() && hints.is_empty() {
        output::line("Nothing to continue.");
    }
    for run in runs {
        output::line(format!("{}: {}", run.status(), run.details()));
    }
    for hint in hints {
        output::line(format!("hint: {} · {}", hint.mode, text::one_line(&hint.next_action, 80)));
    }
}
