//! `omghc continue`.

use serde_json::json;

use super::view::View;
use super::{BudgetFlags, CheckFlags, start, status};
use crate::cli::{self, Exit, output};
use crate::config::Context;
use crate::project::modes::{self, hints, hints::Hint};
use crate::run::{Record, Run};
use crate::sys::{Error, Project, Result, text};
use crate::verify::{Checks, Handover, Purpose};
use crate::workflow::Job;

/// The modes that a hint can start. Only these words, never a hint's own command, are run.
const HINTED: [&str; 8] =
    ["ralph", "ultraqa", "ultrawork", "autopilot", "ralplan", "deep-interview", "tdd", "build-fix"];

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The run [default: the latest that is unfinished]
    run: Option<String>,
    /// Take only runs of this workflow
    #[arg(long, conflicts_with = "run")]
    mode: Option<String>,
    /// List what can be resumed
    #[arg(long, conflicts_with = "clear")]
    list: bool,
    /// Stop offering them; their files and checkpoints stay
    #[arg(long)]
    clear: bool,
    /// Show what would be resumed or cleared
    #[arg(long)]
    dry_run: bool,
    /// One model for every role from now on
    #[arg(short, long, value_name = "ID")]
    model: Option<String>,
    /// Reasoning effort from now on
    #[arg(long, value_name = "LEVEL", value_parser = crate::cli::EFFORTS)]
    effort: Option<String>,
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
    checks: CheckFlags,
    #[command(flatten)]
    budget: BudgetFlags,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let wanted = |mode: &str| self.mode.as_ref().is_none_or(|wanted| wanted == mode);
        let (mut runs, mut hinted) = (Vec::new(), Vec::new());
        if let Some(name) = &self.run {
            runs.push(Record::find(&context.project, name)?);
        } else {
            runs.extend(super::readable_runs(context)?.filter(|run| run.is_resumable() && wanted(&run.mode)));
            let (found, warnings) = hints::list(&context.project);
            warnings.iter().for_each(output::warning);
            hinted.extend(found.into_iter().filter(|hint| wanted(&hint.mode)));
        }
        if !self.list && !self.clear {
            hinted.truncate(1);
            let hinted_at = hinted.first().and_then(|hint| hint.captured_at.parse().ok());
            runs = super::latest(runs.into_iter()).into_iter().collect();
            runs.retain(|run| Some(run.updated_at) >= hinted_at);
            hinted.retain(|_| runs.is_empty());
        }
        match (runs.first(), hinted.first()) {
            _ if self.list || self.dry_run => self.show(&runs, &hinted),
            (None, None) => self.show(&[], &[]),
            _ if self.clear => {
                runs.iter().try_for_each(Record::dismiss)?;
                hinted.iter().try_for_each(|hint| hints::clear(&context.project, &hint.mode).map(drop))?;
                output::note("No longer offered:");
                self.show(&runs, &hinted);
            }
            (Some(run), _) => return self.resume(context, run),
            (None, Some(hint)) => return self.start_from(context, hint),
        }
        Ok(Exit::Done)
    }

    fn show(&self, runs: &[Record], hinted: &[Hint]) {
        if self.json {
            let hinted: Vec<_> = hinted.iter().map(|hint| json!({ "mode": hint.mode, "next_action": hint.next_action, "captured_at": hint.captured_at })).collect();
            return output::json(
                &json!({ "runs": runs.iter().map(status::as_json).collect::<Vec<_>>(), "hints": hinted }),
            );
        }
        if runs.is_empty() && hinted.is_empty() {
            output::line("Nothing to continue.");
        }
        for run in runs {
            output::line(format!("{}: {}", run.status(), status::details(run)));
        }
        for hint in hinted {
            output::line(format!("hint: {} · {}", hint.mode, text::one_line(&hint.next_action, 80)));
        }
    }

    fn resume(&self, context: &Context, record: &Record) -> Result<Exit> {
        if record.is_done() {
            return Err(Error::usage(format!("{} is already done", record.id)));
        }
        if let Some(team) = record.name.as_deref().filter(|_| record.mode == "team") {
            return self.dispatch(context, &["team", "resume"], team);
        }
        // The project may have been moved or copied since.
        let is_ours = record.dir.is_dir()
            && (record.dir.starts_with(&context.project.root)
                || Project::find(&record.dir).root == context.project.root);
        let context = &Context::new(context.env.clone().with_dir(if is_ours {
            &record.dir
        } else {
            &context.project.checkout
        }))?;
        let view = View::new(self.json, self.verbose);
        let sink = |event: &_| view.show(event);
        let run = Run::resume(context, record, self.budget.budget(), &sink)?;
        if let Some(mut job) = run.load::<Job>(Job::KEY)? {
            job.contract.amend(context, &self.checks.terms(context)?)?;
            job.contract.allow_old_failures |= context.settings.run.allow_old_failures;
            job.model.model = self.model.clone().or(job.model.model);
            job.model.effort = self.effort.clone().or(job.model.effort);

            run.save(Job::KEY, &job)?;
        }
        if self.detach { super::detach(run, self.json) } else { view.drive(run) }
    }

    /// Starts a run for what a Copilot session, or oh-my-ghcopilot, left unfinished.
    fn start_from(&self, context: &Context, hint: &Hint) -> Result<Exit> {
        let (project, mode) = (&context.project, hint.mode.as_str());
        let mut known = modes::read(project, mode)?.unwrap_or_default().0;
        known.extend(hint.state_snapshot.clone());
        let known = serde_json::Value::Object(known);
        self.require_typed_checks(context, mode, &known["verify"])?;
        let newest_run =
            || Record::list(project).map(|mut runs| runs.next().and_then(Result::ok).map(|run| run.id));
        let before = newest_run()?;
        let start = |task: &str| {
            let parser = <start::Command as clap::Subcommand>::augment_subcommands(
                clap::Command::new("omghc").no_binary_name(true),
            );
            let typed =
                parser.try_get_matches_from(self.words(&[mode, "--no-stdin"], task)).map_err(Error::usage)?;
            let command =
                <start::Command as clap::FromArgMatches>::from_arg_matches(&typed).map_err(Error::usage)?;
            command.run(context, Some(&Handover::of(context, &hint.session_id, mode)))
        };
        let exit = match (known["state"]["team_name"].as_str(), known["task_description"].as_str()) {
            (Some(team), _) if mode == "team" => self.dispatch(context, &["team", "resume"], team),
            (_, Some(task)) if HINTED.contains(&mode) => start(task),
            _ if ["ultraqa", "build-fix"].contains(&mode) => start(""),
            _ => Err(Error::not_found(format!("the hint for {mode} does not say what its task was"))
                .with_hint(format!("start it again with its task, and drop the hint with `omghc continue --clear --mode {mode}`"))),
        };
        if newest_run()? != before {
            hints::clear(project, mode)?;
            modes::write(project, mode, json!({ "active": false }), None)?;
        }
        exit
    }

    /// A hint may come from a cloned repository, so checks that only it names must be typed again.
    fn require_typed_checks(&self, context: &Context, mode: &str, hinted: &serde_json::Value) -> Result<()> {
        let hinted: Vec<&str> =
            hinted.as_array().into_iter().flatten().filter_map(|command| command.as_str()).collect();
        let purpose = if mode == "build-fix" { Purpose::Build } else { Purpose::Test };
        if hinted.is_empty()
            || self.checks.replace_checks()
            || Checks::resolve(context, &[], purpose).commands == hinted
        {
            return Ok(());
        }
        let flags = shell_words::join(hinted.into_iter().flat_map(|command| ["--verify", command]));
        Err(Error::usage(format!("that {mode} had checks of its own, and a hint's commands are never run"))
            .with_hint(format!("if they are yours, run: omghc continue {flags}")))
    }

    fn dispatch(&self, context: &Context, command: &[&str], argument: &str) -> Result<Exit> {
        cli::dispatch(self.words(command, argument), Ok(context.env.clone()))
    }

    fn words(&self, command: &[&str], argument: &str) -> Vec<String> {
        let switches = [("--json", self.json), ("--detach", self.detach), ("--verbose", self.verbose)];
        let mut args: Vec<String> = command.iter().map(|word| (*word).to_owned()).collect();
        args.extend(switches.into_iter().filter(|(_, given)| *given).map(|(flag, _)| flag.to_owned()));
        args.extend(self.checks.args());
        args.extend(self.model.iter().map(|model| format!("--model={model}")));
        args.extend(self.effort.iter().map(|effort| format!("--effort={effort}")));
        args.extend(self.budget.args().into_iter().chain(["--".to_owned(), argument.to_owned()]));
        args
    }
}
