//! The flags that start or resume a team, on the command line and in Copilot.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::terms::TermFlags;
use crate::sys::{Error, Result, time};
use crate::team::{Engine, Request, Staffing, TaskSource, TeamOptions};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct RunFlags {
    /// How many times a task may be added to fix checks that fail after all merges [default: 3]
    #[arg(long, value_name = "N")]
    max_fix_loops: Option<u32>,
    /// The time for one try at a task; 0 is no limit [default: the setting team.task_timeout]
    #[arg(long, value_name = "TIME", value_parser = time::parse_seconds)]
    #[expect(clippy::doc_markdown, reason = "help text is not Markdown")]
    task_timeout: Option<Duration>,
    /// Leave the result on the team's branch
    #[arg(long)]
    no_merge: bool,
    /// Skip the repository's commit hooks
    #[arg(long)]
    no_commit_hooks: bool,
    /// Use models one tier cheaper
    #[arg(long)]
    pub(in crate::cli) eco: bool,
    #[arg(long, hide = true)]
    worktree_per_worker: bool,
    #[command(flatten)]
    pub(in crate::cli) terms: TermFlags,
}

impl From<RunFlags> for TeamOptions {
    fn from(flags: RunFlags) -> Self {
        Self {
            max_fix_loops: flags.max_fix_loops,
            task_timeout: flags.task_timeout,
            no_merge: flags.no_merge,
            no_commit_hooks: flags.no_commit_hooks,
            eco: flags.eco,
            worktree_per_worker: flags.worktree_per_worker,
            terms: flags.terms.into(),
        }
    }
}

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct StartFlags {
    /// Skip the planner and take the tasks from this Markdown, text, JSON, TOML or YAML file; `-` is stdin
    #[arg(long, value_name = "FILE")]
    tasks: Option<PathBuf>,
    /// Add this text file to the task; repeatable
    #[arg(short, long, value_name = "FILE")]
    pub(in crate::cli) file: Vec<PathBuf>,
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
    pub(in crate::cli) role: Option<String>,
    /// The session whose recent conversation the planner gets, and which is told the result
    #[arg(short, long, value_name = "NAME")]
    pub(in crate::cli) session: Option<String>,
    /// Use this project's own session as `--session`
    #[arg(long, conflicts_with = "session")]
    pub(in crate::cli) here: bool,
    #[command(flatten)]
    pub(in crate::cli) run: RunFlags,
}

impl StartFlags {
    pub(in crate::cli) fn has_tasks(&self) -> bool {
        self.tasks.is_some()
    }

    pub(in crate::cli) fn has_tasks_on_stdin(&self) -> bool {
        self.tasks.as_deref() == Some(Path::new("-"))
    }

    pub(in crate::cli) fn into_request(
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
            options: self.run.into(),
        })
    }
}
