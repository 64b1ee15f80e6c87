//! A command for each row of the table of workflows.

use std::path::PathBuf;

use clap::{ArgMatches, Args as _, FromArgMatches};

use crate::cli::ask_flags::{AskFlags, move_switch, move_value, refuse_both};
use crate::cli::flags::{
    BudgetFlags, CheckFlags, DeliveryFlags, ListFlags, ModelFlags, OwnFlags, RaceFlags, RoundFlags,
    ask_if_there_is_no_sandbox,
};
use crate::cli::follow::follow;
use crate::cli::render::Format;
use crate::cli::{Exit, output, permissions, stdin};
use crate::config::Context;
use crate::control::{Launch, ListOptions, PreparedList};
use crate::sys::Result;
use crate::tasks::TaskList;
use crate::workflow::{Prepared, Request, WORKFLOWS, WorkflowSpec};
use crate::{sandbox, verify};

#[derive(Debug)]
pub(in crate::cli) struct Command {
    spec: &'static WorkflowSpec,
    args: Args,
    /// From the flags that are not in `args`.
    request: Request,
    list: ListOptions,
}

#[derive(Debug, clap::Args)]
struct Args {
    /// What to do. Put `--` before words that start with a dash
    task: Vec<String>,
    /// Give the agent this text or image too; repeatable
    #[arg(short, long, value_name = "FILE")]
    file: Vec<PathBuf>,
    /// Do not read piped input
    #[arg(long)]
    no_stdin: bool,
    /// The session whose recent conversation the agent gets, and which is told the result
    #[arg(short, long, value_name = "NAME")]
    session: Option<String>,
    /// Use this project's own session as `--session`
    #[arg(long, conflicts_with = "session")]
    here: bool,
    /// The role that does the main work
    #[arg(long, value_name = "NAME")]
    role: Option<String>,
    /// Use models one tier cheaper
    #[arg(long)]
    eco: bool,
    /// Run in the background
    #[arg(long)]
    detach: bool,
    /// Show the task, the checks and the budget, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Print events as JSON lines; the last has the stop reason
    #[arg(long)]
    json: bool,
    /// Show each tool call, and how each model was chosen
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    model: ModelFlags,
}

impl clap::Subcommand for Command {
    fn augment_subcommands(omghc: clap::Command) -> clap::Command {
        omghc.subcommands(WORKFLOWS.iter().map(|spec| {
            let mut command = clap::Command::new(spec.name);
            if let Some(own) = OwnFlags::of(spec.name) {
                command = (own.add_to)(command);
            }
            command = BudgetFlags::augment_args(Args::augment_args(command));
            if spec.edits {
                command = CheckFlags::augment_args(RoundFlags::augment_args(command));
                command = RaceFlags::augment_args(DeliveryFlags::augment_args(command));
                command = ListFlags::augment_args(command);
            }
            command.about(spec.about)
        }))
    }

    fn augment_subcommands_for_update(omghc: clap::Command) -> clap::Command {
        Self::augment_subcommands(omghc)
    }

    fn has_subcommand(name: &str) -> bool {
        WorkflowSpec::find(name).is_some()
    }
}

impl FromArgMatches for Command {
    fn from_arg_matches(omghc: &ArgMatches) -> Result<Self, clap::Error> {
        let typed = omghc.subcommand().and_then(|(name, typed)| Some((WorkflowSpec::find(name)?, typed)));
        let (spec, typed) =
            typed.ok_or_else(|| clap::Error::new(clap::error::ErrorKind::MissingSubcommand))?;
        let args = Args::from_arg_matches(typed)?;
        let options = OwnFlags::of(spec.name).map(|own| (own.read)(typed)).transpose()?;
        let mut request = Request { options, ..Request::default() };
        request.terms.budget = BudgetFlags::from_arg_matches(typed)?.into();
        let mut list = ListOptions::default();
        if spec.edits {
            list = ListFlags::from_arg_matches(typed)?.into();
            request.rounds = RoundFlags::from_arg_matches(typed)?.into();
            request.delivery = DeliveryFlags::from_arg_matches(typed)?.into();
            request.race = RaceFlags::from_arg_matches(typed)?.into();
            request.terms.checks = CheckFlags::from_arg_matches(typed)?.into();
        }
        Ok(Self { spec, args, request, list })
    }

    fn update_from_arg_matches(&mut self, omghc: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(omghc).map(|updated| *self = updated)
    }
}

impl Command {
    pub(super) fn take_flags(&mut self, flags: &mut AskFlags) -> Result<()> {
        let Self { args, request, .. } = self;
        flags.move_session(&mut args.session, &mut args.here)?;
        flags.move_model(&mut args.model)?;
        flags.move_files(&mut args.file);
        move_value("--role", &mut flags.role, &mut args.role)?;
        move_switch(&mut flags.eco, &mut args.eco);
        move_switch(&mut flags.ultrawork, &mut request.rounds.ultrawork);
        move_switch(&mut flags.no_stdin, &mut args.no_stdin);
        move_switch(&mut flags.detach, &mut args.detach);
        move_switch(&mut flags.dry_run, &mut args.dry_run);
        move_switch(&mut flags.verbose, &mut args.verbose);
        move_switch(&mut flags.json, &mut args.json);
        refuse_both(("--models", !request.race.models.is_empty()), ("--model", args.model.model.is_some()))
    }

    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let Self { spec, args, mut request, list } = self;
        let choice = args.model.sandbox.choice();
        if !args.dry_run {
            ask_if_there_is_no_sandbox(context, choice)?;
        }
        let context = &sandbox::unattended(context, choice);
        verify::unmatched_globs(context, &request.terms.checks.protect)?.iter().for_each(output::warning);
        request.terms.model = args.model.into();
        let mut request = Request {
            task: args.task.join(" "),
            role: args.role,
            eco: args.eco,
            session: args.session,
            here: args.here,
            attached: stdin::piped(context, &args.file, args.no_stdin, &mut || {})?,
            ..request
        };
        let format = Format { json: args.json, verbose: args.verbose };
        if let Some(list) = list.prepare(context, spec, &mut request)? {
            if args.dry_run {
                show_list(&list, args.json);
                return Ok(Exit::Done);
            }
            permissions::explain_permissions_once(context, context.settings.permissions);
            return follow(&Launch::List(context.clone(), list.into()), format, args.detach);
        }
        let prepared = request.prepare(context, spec)?;
        if args.dry_run {
            show(&prepared, prepared.job.task_list()?.as_ref(), args.json);
            if context.is_sandboxed() {
                output::note("the agent and the checks would run in the sandbox");
            }
            return Ok(Exit::Done);
        }
        if spec.edits {
            permissions::explain_permissions_once(context, prepared.job.permissions);
        }

        follow(&Launch::New(context.clone(), prepared.into(), None), format, args.detach)
    }
}

fn show(Prepared { job, run: new }: &Prepared, list: Option<&TaskList>, json: bool) {
    let checks = job.contract.checks.only(|_| new.edits || job.works_in_copies());
    if json {
        return output::json(
            &serde_json::json!({ "mode": new.mode, "task": new.task, "checks": checks.commands, "check_sources": checks.sources(), "left_out": checks.left_out, "budget": new.budget, "delivery": job.delivery, "race": job.race, "list": list.map(TaskList::outline) }),
        );
    }
    output::line(format!("{}: {}\nbudget: {}", new.mode, new.task, new.budget));
    if new.edits || job.works_in_copies() {
        checks.describe().into_iter().for_each(output::line);
    }
    if let attempts @ 2.. = job.race.attempts() {
        output::line(format!("race: {attempts} attempts {}", job.race.models.join(", ")).trim_end());
    }
    job.delivery.describe().into_iter().for_each(output::line);
    if let Some(list) = list {
        list.notices().iter().for_each(output::warning);
        output::line(format!("form: {}", list.form));
        output::table(list.rows());
    }
}

fn show_list(list: &PreparedList, json: bool) {
    if json {
        return output::json(&list.outline());
    }
    list.notices.iter().for_each(output::warning);
    list.lines().into_iter().for_each(output::line);
    output::table(list.rows());
}
