//! A list of stories with acceptance criteria: writing one, and building it story by story.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::documents;
use super::flow::Flow;
use super::job::{Job, given};
use super::judgement::verified;
use super::objective::{Objective, Until};
use super::rounds::converge;
use crate::catalog::prompt;
use crate::config::Context;
use crate::copilot::reply;
use crate::run::Stop;
use crate::sys::text::paragraphs;
use crate::sys::{Error, Result, fs, text};
use clap::{Arg, ArgMatches};

const KNOWN: &str = "stories";
const LISTS: [&str; 2] = ["stories", "userStories"];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Story {
    #[serde(default)]
    id: Value,
    title: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    description: String,
    #[serde(default, alias = "acceptanceCriteria", alias = "acceptance_criteria")]
    acceptance: Vec<String>,
    #[serde(default)]
    passes: bool,
}

/// JSON, or a Markdown checklist with each story's criteria indented under it.
struct StoryFile {
    path: PathBuf,
    saved: String,
}

impl StoryFile {
    /// Fails unless the file holds stories.
    fn open(path: &Path) -> Result<Self> {
        let missing = || {
            Error::usage(format!("there is no file {}", path.display()))
                .with_hint("`omghc ralph-init TASK` writes one")
        };
        let file = Self { path: path.to_owned(), saved: fs::read_verbatim(path)?.ok_or_else(missing)? };
        file.stories().map(|_| file)
    }

    fn json(&self) -> Option<Result<Value, serde_json::Error>> {
        let text = text::normalize(&self.saved);
        let is_json = self.path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("json"))
            || text.trim_start().starts_with('{');
        is_json.then(|| serde_json::from_str(&text))
    }

    fn stories(&self) -> Result<Vec<Story>> {
        let stories = match self.json() {
            Some(json) => json
                .and_then(|mut json| Vec::deserialize(list_in(&mut json).take()))
                .map_err(|cause| cause.to_string()),
            None => Ok(self.checklist().into_iter().map(|(_, story)| story).collect()),
        };
        let form = "give JSON with a list `stories` of {title, acceptance}, or Markdown with a `- [ ]` line for each story";
        let refuse = |cause: String| {
            Error::usage(format!("cannot read stories from {}: {cause}", self.path.display())).with_hint(form)
        };
        Some(stories.map_err(refuse)?)
            .filter(|stories| !stories.is_empty())
            .ok_or_else(|| refuse("it has none".to_owned()))
    }

    /// Each story, and where its tick goes.
    fn checklist(&self) -> Vec<(usize, Story)> {
        let item = regex::Regex::new(r"^\x{feff}?([ \t]*)(?:[-*+]|[0-9]+[.)])[ \t]+(?:\[([ xX])\][ \t]+)?")
            .expect("the pattern is valid");
        let mut stories: Vec<(usize, Story)> = Vec::new();
        let (mut offset, mut story_indent) = (0, None);
        for line in self.saved.split_inclusive('\n') {
            let marks = item.captures(line);
            let words = line[marks.as_ref().map_or(0, |marks| marks[0].len())..].trim().to_owned();
            let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
            let is_inside = story_indent.is_some_and(|story| indent > story);
            match (marks.and_then(|marks| marks.get(2)), stories.last_mut()) {
                _ if words.is_empty() => {}
                (_, Some((_, story))) if is_inside => story.acceptance.push(words),
                (Some(tick), _) => {
                    stories.push((
                        offset + tick.start(),
                        Story { title: words, passes: tick.as_str() != " ", ..Story::default() },
                    ));
                    story_indent = Some(indent);
                }
                (None, _) => story_indent = None,
            }
            offset += line.len();
        }
        stories
    }

    /// Makes the ticks of the `known` stories those of `is_done`. The file may have been edited meanwhile.
    fn set_ticks(mut self, known: &[Story], is_done: &[bool]) -> Result<()> {
        let listed = self.stories()?;
        let wrong = (0..known.len()).filter(|at| !known[*at].passes).filter_map(|at| {
            let place = counterpart(known, at, &listed)?;
            (listed[place].passes != is_done[at]).then_some((place, is_done[at]))
        });
        let wrong: Vec<_> = wrong.collect();
        if wrong.is_empty() {
            return Ok(());
        }
        if let Some(Ok(mut json)) = self.json() {
            for (place, passes) in wrong {
                list_in(&mut json)[place]["passes"] = passes.into();
            }
            return fs::write_json(&self.path, &json);
        }
        let checklist = self.checklist();
        for (place, passes) in wrong {
            let tick = checklist[place].0;
            self.saved.replace_range(tick..=tick, if passes { "x" } else { " " });
        }
        fs::write(&self.path, self.saved)
    }
}

/// Where `stories[at]` is among `others`: by its title, and how many of that title come before it.
fn counterpart(stories: &[Story], at: usize, others: &[Story]) -> Option<usize> {
    let is_namesake = |other: &Story| other.title == stories[at].title;
    let namesakes = stories[..at].iter().filter(|other| is_namesake(other)).count();
    (0..others.len()).filter(|place| is_namesake(&others[*place])).nth(namesakes)
}

fn list_in(json: &mut Value) -> &mut Value {
    match LISTS.into_iter().find(|name| json.get(name).is_some()) {
        Some(name) => &mut json[name],
        None => json,
    }
}

pub(super) fn write_stories(flow: &Flow) -> Result<String, Stop> {
    #[derive(Serialize, Deserialize)]
    struct List {
        stories: Vec<Story>,
    }
    let mut list = flow.cast.reader(flow.cast.main_role("planner"))?.ask_for(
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
    }
    let file = documents::unused_file(&flow.run.context.project.dir(), "prd", "json");
    fs::write_json(&file, &list)?;
    flow.answer(documents::shown(flow.run, &file));
    Ok(format!(
        "the stories are written: read them, then run `omghc ralph --prd {}`",
        shell_words::quote(&documents::shown(flow.run, &file))
    ))
}

pub(super) fn flags() -> Vec<Arg> {
    let help = "Build the stories in this JSON file or Markdown checklist, and tick each off";
    vec![Arg::new("prd").long("prd").value_name("FILE").value_parser(clap::value_parser!(PathBuf)).help(help)]
}

pub(super) fn prepare(context: &Context, flags: &ArgMatches, job: &mut Job, task: &mut String) -> Result<()> {
    let file = given::<PathBuf>(flags, "prd").map(|file| context.env.cwd().join(file));
    if let Some(file) = &file {
        StoryFile::open(file)?;
        if task.is_empty() {
            *task = format!("Build the stories in {}.", file.display());
        }
    }
    job.workflow.set("prd", file)
}

pub(super) fn ralph(flow: &Flow) -> Result<String, Stop> {
    if let Some(file) = flow.job.workflow.get::<Option<PathBuf>>("prd")? {
        return build_stories(flow, &file);
    }
    flow.answer(converge(flow, &Objective::new(flow, "build", flow.task.clone(), Until::Promised))?);
    verified(flow)
}

fn build_stories(flow: &Flow, file: &Path) -> Result<String, Stop> {
    // The run keeps its own list, so that a story which the agent ticks or drops is still built and checked.
    let mut stories: Vec<Story> = flow.run.load(KNOWN)?.unwrap_or_default();
    for at in 0.. {
        // At the start, and again at the end, since stories may have been added.
        if at == stories.len() {
            let listed = StoryFile::open(file)?.stories()?;
            let added = (0..listed.len()).filter(|place| counterpart(&listed, *place, &stories).is_none());
            stories.extend(added.map(|place| listed[place].clone()).collect::<Vec<_>>());
            flow.run.save(KNOWN, &stories)?;
        }
        let Some(story) = stories.get(at) else { break };
        if !story.passes {
            let built = flow.run.step(&done_key(at), || build_story(flow, story, at + 1, stories.len()));
            // Also on a resume, since an undo may have taken a tick away and left the work.
            let done = flow.run.record().state;
            let is_done: Vec<_> = (0..stories.len()).map(|at| done.contains_key(&done_key(at))).collect();
            let ticked = flow.run.as_own_work(|| Ok(StoryFile::open(file)?.set_ticks(&stories, &is_done)?));
            built.and(ticked)?;
        }
    }
    let checks = flow.proof.prove()?.verdict();
    let evidence = if stories.iter().all(|story| story.passes) { checks } else { verified(flow)? };
    Ok(format!("every story is ticked, and {evidence}"))
}

fn build_story(flow: &Flow, story: &Story, number: usize, total: usize) -> Result<(), Stop> {
    flow.run.phase(&format!("story {number} of {total}: {}", text::one_line(&story.title, 60)))?;
    let criteria: Vec<_> = story.acceptance.iter().map(|criterion| format!("- {criterion}")).collect();
    let brief = prompt!(
        "workflow/story",
        task = flow.task,
        title = story.title,
        description = story.description,
        criteria = criteria.join("\n")
    );
    converge(flow, &Objective::new(flow, &format!("story.{number}"), brief, Until::Promised)).map(drop)
}

fn done_key(at: usize) -> String {
    format!("story.{}.done", at + 1)
}
