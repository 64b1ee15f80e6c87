//! Every workflow. Its command, its `$keyword`, its line in the help and its name in the library all come from here.

use super::flow::Flow;
use super::options::{NoOptions, Options, defaults};
use super::progress_file::{NoProgressFile, ProgressFile};
use super::{autopilot, autoresearch, interview, loops, pipeline, planning, ralplan, stories, story_list};
use crate::run::Stop;
use crate::sys::Result;
use crate::verify::Purpose;

#[derive(Debug)]
pub(crate) struct WorkflowSpec {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    /// Whether it changes the code, and so has checks.
    pub(crate) edits: bool,
    /// Which checks are detected for it.
    pub(crate) purpose: Purpose,
    pub(super) needs_check: bool,
    /// Whether `--role` may name a role that can't write.
    pub(super) takes_readers: bool,
    /// In place of the setting `run.max_iterations`.
    pub(crate) rounds: Option<u32>,
    pub(crate) default_task: Option<&'static str>,
    /// Those that only this workflow has, for a request that names none.
    pub(super) default_options: fn() -> Box<dyn Options>,
    pub(super) progress_file: &'static dyn ProgressFile,
    /// Says what was achieved.
    pub(super) body: fn(&Flow) -> Result<String, Stop>,
}

const fn looping(
    name: &'static str,
    about: &'static str,
    body: fn(&Flow) -> Result<String, Stop>,
) -> WorkflowSpec {
    WorkflowSpec {
        name,
        about,
        edits: true,
        purpose: Purpose::Test,
        needs_check: false,
        takes_readers: false,
        rounds: None,
        default_task: None,
        default_options: defaults::<NoOptions>,
        progress_file: &NoProgressFile,
        body,
    }
}

const fn reading(
    name: &'static str,
    about: &'static str,
    body: fn(&Flow) -> Result<String, Stop>,
) -> WorkflowSpec {
    WorkflowSpec { edits: false, takes_readers: true, ..looping(name, about, body) }
}

pub(crate) static WORKFLOWS: &[WorkflowSpec] = &[
    WorkflowSpec {
        default_options: defaults::<stories::RalphOptions>,
        progress_file: &story_list::StoryList,
        ..looping(
            "ralph",
            "Do any task in rounds, until the agent calls it done and the checks pass",
            stories::ralph,
        )
    },
    WorkflowSpec {
        needs_check: true,
        rounds: Some(5),
        default_task: Some("Make the checks pass."),
        ..looping("ultraqa", "Fix failing checks: diagnose, then fix. It needs no task", loops::ultraqa)
    },
    WorkflowSpec {
        default_options: defaults::<loops::UltraworkOptions>,
        ..looping(
            "ultrawork",
            "Split a wide task among subagents in this folder, then check it",
            loops::ultrawork,
        )
    },
    WorkflowSpec {
        needs_check: true,
        ..looping("tdd", "Write a test, see it fail, then make it pass", loops::tdd)
    },
    WorkflowSpec {
        purpose: Purpose::Build,
        needs_check: true,
        default_task: Some("Make the build pass."),
        ..looping("build-fix", "Repair the build with the smallest change", loops::build_fix)
    },
    WorkflowSpec {
        default_options: defaults::<autopilot::AutopilotOptions>,
        ..looping(
            "autopilot",
            "Specify, plan, build, then review the code and its security",
            autopilot::autopilot,
        )
    },
    WorkflowSpec {
        takes_readers: true,
        default_options: defaults::<pipeline::PipelineOptions>,
        ..looping("pipeline", "Run the stages that the setting run.pipelines names", pipeline::pipeline)
    },
    WorkflowSpec {
        rounds: Some(20),
        default_options: defaults::<autoresearch::ResearchOptions>,
        ..looping(
            "autoresearch",
            "Repeat experiments, keep those that improve a metric and revert the rest",
            autoresearch::autoresearch,
        )
    },
    WorkflowSpec {
        rounds: Some(12),
        default_options: defaults::<planning::PlanOptions>,
        ..reading("plan", "Write a plan to .omghc/plans/, after an interview", planning::plan)
    },
    reading(
        "ralplan",
        "Plan with a planner, an architect and a critic until the critic approves",
        ralplan::ralplan,
    ),
    WorkflowSpec {
        default_options: defaults::<planning::ReviewOptions>,
        ..reading(
            "review",
            "Have the critic review a plan, not code: the file named, else the newest",
            planning::review_plan,
        )
    },
    WorkflowSpec {
        rounds: Some(12),
        ..reading(
            "deep-interview",
            "Ask one question at a time, then write a specification to .omghc/specs/",
            interview::deep_interview,
        )
    },
    reading(
        "ralph-init",
        "Write a list of stories with acceptance criteria, for `ralph --prd`",
        stories::write_stories,
    ),
];

impl WorkflowSpec {
    pub(crate) fn find(name: &str) -> Option<&'static Self> {
        WORKFLOWS.iter().find(|spec| spec.name == name)
    }
}
