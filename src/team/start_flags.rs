//! The flags that start a team, on the command line and in Copilot.

use std::path::{Path, PathBuf};

use super::flags::RunFlags;
use super::request::{Engine, Request, TaskSource};
use super::staffing::Staffing;
use crate::sys::{Error, Result};

#[derive(Debug, clap::Args)]
pub(crate) struct StartFlags {
    /// Skip the planner and take the tasks from this Markdown, text, JSON, TOML or YAML file; `-` is stdin
    #[arg(long, value_name = "FILE")]
    tasks: Option<PathBuf>,
    /// Add this text file to the task; repeatable
    #[arg(short, long, value_name = "FILE")]
    pub(crate) file: Vec<PathBuf>,
    /// Let the workers share this directory, with no copies and no commits
    #[arg(long, conflicts_with_all = ["no_merge", "worktree_per_worker"])]
    in_place: bool,
    /// Where the workers run
    #[arg(long, value_enum, default_value_t)]
    engine: Engine,
    /// Leave your branch alone, and put the work on this new one
    #[arg(long, value_name = "NAME", conflicts_with = "in_place")]
    branch: Option<String>,
    /// Leave your branch alone, push the work and open a pull request
    #[arg(long, conflicts_with = "in_place")]
    pr: bool,
    /// Take the task from this GitHub issue
    #[arg(long, value_name = "NUMBER|URL")]
    issue: Option<String>,
    /// The role of three workers, in place of N:ROLE
    #[arg(long, value_name = "NAME")]
    pub(crate) role: Option<String>,
    /// The named session that the planner starts from, and that hears how the team ended
    #[arg(short, long, value_name = "NAME")]
    pub(crate) session: Option<String>,
    /// Use this project's session for that
    #[arg(long, conflicts_with = "session")]
    pub(crate) here: bool,
    #[command(flatten)]
    pub(crate) run: RunFlags,
}

impl StartFlags {
    pub(crate) fn has_tasks(&self) -> bool {
        self.tasks.is_some()
    }

    pub(crate) fn has_tasks_on_stdin(&self) -> bool {
        self.tasks.as_deref() == Some(Path::new("-"))
    }

    pub(crate) fn into_request(
        self,
        staffing: Option<Staffing>,
        goal: String,
        stdin: String,
    ) -> Result<Request> {
        let staffing = match (&self.role, staffing) {
            (Some(_), Some(_)) => {
                return Err(Error::usage("the workers' role is named twice: leave `--role` out"));
            }
            (Some(role), None) => Some(format!("3:{role}").parse()?),
            (None, staffing) => staffing,
        };
        let (tasks, piped) = if self.has_tasks_on_stdin() {
            (Some(TaskSource::Text { origin: "stdin", text: stdin }), String::new())
        } else {
            (self.tasks.map(TaskSource::File), stdin)
        };
        Ok(Request {
            name: None,
            staffing,
            goal,
            files: self.file,
            piped,
            tasks,
            in_place: self.in_place,
            engine: self.engine,
            branch: self.branch,
            pr: self.pr,
            issue: self.issue,
            session: self.session,
            here: self.here,
            is_new: false,
            flags: self.run,
        })
    }
}
