//! A list of stories with acceptance criteria: writing one, and building it story by story.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::documents;
use super::flow::Flow;
use super::job::Job;
use super::objective::{Objective, Until};
use super::options::Options;
use super::rounds::converge;
use super::story_list::{KNOWN, Story, counterparts, done_key, labels, open, set_ticks, titles};
use crate::catalog::prompt;
use crate::config::Context;
use crate::copilot::reply;
use crate::run::Stop;
use crate::sys::text::paragraphs;
use crate::sys::{Result, fs, text};
use crate::tasks::State;

pub(super) fn write_stories(flow: &Flow) -> Result<String, Stop> {
    #[derive(Serialize, Deserialize)]
    struct List {
        stories: Vec<Story>,
    }
    let mut list = flow.agents.reader(flow.agents.main_role("planner"))?.for_fixed_format().ask_for(
        &prompt!("workflow/stories", task = paragraphs(&[&flow.task, &flow.inbox.hear()?])),
        |answer| {
            let complete = |list: &List| {
                !list.stories.is_empty() && list.stories.iter().all(|story| !story.acceptance.is_empty())
            };
            Some(reply::json(answer)?)
                .filter(complete)
                .ok_or_else(|| "it needs stories that each have acceptance criteria".to_owned())
        },
    )?;
    for (story, number) in list.stories.iter_mut().zip(1..) {
        (story.id, story.passes) = (format!("{number}").into(), false);
        (story.verify, story.mark) = (Vec::new(), None);
    }
    let file = documents::unused_file(&flow.run.context.project.dir(), "prd", "json");
    fs::write_json(&file, &list)?;
    flow.answer(documents::shown(flow.run, &file));
    Ok(format!(
        "the stories are written: read them, then run `omghc ralph --prd {}`",
        shell_words::quote(&documents::shown(flow.run, &file))
    ))
}

#[derive(Debug, Default)]
pub(crate) struct RalphOptions {
    /// The list of stories to build.
    pub(crate) prd: Option<PathBuf>,
}

impl Options for RalphOptions {
    fn apply(&self, context: &Context, job: &mut Job, task: &mut String) -> Result<()> {
        let file = self.prd.as_ref().map(|file| context.env.cwd().join(file));
        if let Some(file) = &file {
            open(file)?;
            if task.is_empty() {
                *task = format!("Build the stories in {}.", file.display());
            }
        }
        job.workflow.set("prd", file)
    }
}

pub(super) fn ralph(flow: &Flow) -> Result<String, Stop> {
    if let Some(file) = flow.job.workflow.get::<Option<PathBuf>>("prd")? {
        return build_stories(flow, &file);
    }
    flow.answer(converge(flow, &Objective::new(flow, "build", flow.task.clone(), Until::Promised))?);
    Ok(flow.proof.evidence()?.verdict())
}

fn build_stories(flow: &Flow, file: &Path) -> Result<String, Stop> {
    // The run keeps its own list, so that a story which the agent ticks or drops is still built and checked.
    let mut stories: Vec<Story> = flow.run.load(KNOWN)?.unwrap_or_default();
    let list = open(file)?.list;
    list.notices().into_iter().for_each(|notice| flow.run.notice(notice));
    let task = paragraphs(&[&flow.task, &text::abridge(&list.goal, 16_000)]);
    for at in 0.. {
        // At the start, and again at the end, since stories may have been added.
        if at == stories.len() {
            let list = open(file)?.list;
            let known = counterparts(&labels(&list), &titles(&stories));
            let added = (0..known.len()).filter(|place| known[*place].is_none());
            let added = added
                .map(|place| &list.items[place])
                .filter(|item| matches!(item.state, State::Open | State::Done));
            stories.extend(added.map(Story::from).collect::<Vec<_>>());
            flow.run.save(KNOWN, &stories)?;
        }
        let Some(story) = stories.get(at) else { break };
        if !story.passes {
            let built =
                flow.run.step(&done_key(at), || build_story(flow, &task, story, at + 1, stories.len()));
            // Also on a resume, since an undo may have taken a tick away and left the work.
            let done = flow.run.record().state;
            let is_done: Vec<_> = (0..stories.len()).map(|at| done.contains_key(&done_key(at))).collect();
            let ticked = flow.run.as_own_work(|| Ok(set_ticks(open(file)?, &stories, &is_done)?));
            built.and(ticked)?;
            flow.run.step(&format!("story.{}.committed", at + 1), || {
                super::committing::commit(flow, &story.title, &story.title)
            })?;
        }
    }
    Ok(format!("every story is ticked, and {}", flow.proof.prove()?.verdict()))
}

fn build_story(flow: &Flow, task: &str, story: &Story, number: usize, total: usize) -> Result<(), Stop> {
    flow.run.phase(&format!("story {number} of {total}: {}", text::one_line(&story.title, 60)))?;
    let criteria: Vec<_> = story.acceptance.iter().map(|criterion| format!("- {criterion}")).collect();
    let brief = prompt!(
        "workflow/story",
        task = task,
        title = story.title,
        description = paragraphs(&[&story.description, &criteria.join("\n")])
    );
    let key = format!("story.{number}");
    let mut objective = Objective::new(flow, &key, brief, Until::Promised);
    if !story.verify.is_empty() {
        flow.proof.pin_once()?;
        objective.contract = objective.contract.with_own_checks(flow.run.context, &story.verify);
    }
    converge(flow, &objective).map(drop)
}
