//! The command line's flags, typed in prose after a `$keyword`.

use super::team::StartFlags;
use super::terms::{BudgetFlags, CheckFlags};
use crate::catalog::prose::{Flag, Prose};
use crate::hooks::{KeywordParser, LoopRequest};
use crate::sys::{Error, Result};
use crate::team::{self, Staffing};

pub(in crate::cli) struct ProseParser;

#[derive(clap::Args)]
struct LoopFlags {
    #[command(flatten)]
    checks: CheckFlags,
    #[command(flatten)]
    budget: BudgetFlags,
}

#[derive(clap::Args)]
struct TeamFlags {
    #[arg(long)]
    team: Option<String>,
    /// It is implied.
    #[arg(long, hide = true)]
    detach: bool,
    #[command(flatten)]
    start: StartFlags,
}

impl KeywordParser for ProseParser {
    fn loop_request(&self, words: &str) -> Result<LoopRequest> {
        let (LoopFlags { checks, budget }, task) = parse(words)?;
        Ok(LoopRequest { task, checks: checks.into(), budget: budget.into() })
    }

    fn team_request(&self, staffing: Staffing, words: &str) -> Result<team::Request> {
        let (TeamFlags { team, start, .. }, goal) = parse(words)?;
        let request = start.into_request(Some(staffing), goal, String::new())?;
        Ok(team::Request { name: team, ..request })
    }
}

pub(in crate::cli) fn flags_of(command: &clap::Command) -> Vec<Flag> {
    let describe = |argument: &clap::Arg| {
        Some(Flag {
            long: argument.get_long()?.to_owned(),
            short: argument.get_short(),
            takes_value: argument.get_action().takes_values(),
            is_hidden: argument.is_hide_set(),
        })
    };
    command.get_arguments().filter_map(describe).collect()
}

/// The flags as an `F`, and the text.
fn parse<F: clap::Args>(words: &str) -> Result<(F, String)> {
    let command = F::augment_args(clap::Command::new("omghc").no_binary_name(true));
    let Prose { flags, text } = Prose::read(&flags_of(&command), words)?;
    let parsed = command.try_get_matches_from(flags).and_then(|matches| F::from_arg_matches(&matches));
    let reason =
        |error: clap::Error| error.to_string().lines().next().unwrap_or_default().replace("error: ", "");
    Ok((parsed.map_err(|error| Error::usage(reason(error)))?, text))
}
