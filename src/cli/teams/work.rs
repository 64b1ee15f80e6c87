//! Where a new team's work comes from.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use crate::cli::{asking, output};
use crate::config::Context;
use crate::sys::{Error, Result, fs, text};
use crate::team::{TaskList, Work};

/// What the planner can be given, and each worker after it.
const MAX_GOAL_BYTES: usize = 100 << 10;

#[derive(Debug, clap::Args)]
pub(super) struct Source {
    /// Skip the planner and take the tasks from this Markdown, text, JSON or TOML file; `-` is stdin
    #[arg(long, value_name = "FILE")]
    tasks: Option<PathBuf>,
    /// Add this text file to the task; repeatable
    #[arg(short, long, value_name = "FILE")]
    file: Vec<PathBuf>,
    /// Do not read piped input
    #[arg(long)]
    no_stdin: bool,
}

impl Source {
    /// `None` when neither words, files nor piped input say what to do.
    pub(super) fn read(&self, context: &Context, words: &str) -> Result<Option<Work>> {
        let mut goal = vec![words.to_owned()];
        for file in &self.file {
            goal.push(format!("{}:\n{}", file.display(), text::fenced(&read(context, file)?)));
        }
        let reads_stdin = !self.no_stdin && self.tasks.is_none() && !io::stdin().is_terminal();
        let piped = if reads_stdin { text::normalize(&asking::piped_text(context)?) } else { String::new() };
        let list = match &self.tasks {
            Some(file) if file == Path::new("-") => {
                Some(TaskList::parse(&asking::piped_text(context)?, Path::new("stdin"))?)
            }
            Some(file) => Some(TaskList::parse(&read(context, file)?, file)?),
            None if words.trim().is_empty() && TaskList::is_list(&piped) => {
                Some(TaskList::parse(&piped, Path::new("stdin"))?)
            }
            None => None,
        };
        goal.push(list.as_ref().map_or(piped, |list| list.goal.clone()));
        goal.retain(|part| !part.trim().is_empty());
        let goal = goal.join("\n\n").trim().to_owned();
        if goal.len() > MAX_GOAL_BYTES {
            return Err(Error::usage(format!("the task's text is longer than {} KB", MAX_GOAL_BYTES >> 10))
                .with_hint("commit it as a file, and name that file in the task"));
        }
        let Some(list) = list else { return Ok((!goal.is_empty()).then_some(Work::Goal(goal))) };
        list.warnings.iter().for_each(output::warning);
        if list.skipped > 0 {
            output::note(format!("skipping {}", text::count(list.skipped, "ticked task")));
        }
        Ok(Some(Work::List(TaskList { goal, ..list })))
    }
}

pub(super) fn ask_at_terminal() -> Result<Work> {
    let typed = output::read_line("What should the team do? ").filter(|typed| !typed.trim().is_empty());
    typed.map(Work::Goal).ok_or_else(|| {
        Error::usage("the team has nothing to do").with_hint(
            "give it a task, as in `omghc team 3:executor \"add a --quiet flag\"`, or `--tasks FILE`",
        )
    })
}

fn read(context: &Context, file: &Path) -> Result<String> {
    match fs::read_text(&context.env.cwd().join(file)) {
        Ok(text) => text.ok_or_else(|| Error::usage(format!("there is no file {}", file.display()))),
        Err(error) => Err(error.hint().into_iter().fold(Error::usage(&error), Error::with_hint)),
    }
}
