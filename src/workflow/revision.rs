//! A change to work that was accepted, in the conversation that made it.

use super::flow::Flow;
use super::job::{Choice, Job, Revision};
use super::objective::{Objective, Until};
use super::race_options::Race;
use super::rounds::converge;
use crate::catalog::prompt;
use crate::copilot::{SessionId, transcript};
use crate::run::{Record, Stop};
use crate::sys::{Env, Result, text};

const KEY: &str = "revision";

impl Revision {
    /// `author` is the run or the attempt whose conversation goes on.
    pub(super) fn new(env: &Env, earlier_task: String, request: String, author: Option<&Record>) -> Self {
        Self {
            title: request.trim().lines().next().unwrap_or_default().to_owned(),
            earlier_task,
            request,
            session: author.and_then(|author| last_session(env, author)),
            only_if_failing: false,
            rounds_before: 0,
        }
    }

    /// One plain loop, with the contract, the model and the delivery of `job`.
    pub(super) fn into_job(self, job: &Job) -> Job {
        let mut job = Job {
            workflow: Choice { name: "ralph".to_owned(), own: serde_json::Map::new() },
            race: Race::default(),
            revision: Some(self),
            ..job.clone()
        };
        job.contract.baseline = None;
        job
    }

    pub(super) fn work(&self, flow: &Flow) -> Result<String, Stop> {
        if let Some(session) = self.session {
            flow.run.step(&format!("{KEY}.session"), || Ok(session))?;
        }
        let earlier = text::paragraphs(&[&self.earlier_task, flow.job.background.trim()]);
        let brief = prompt!("workflow/revise", task = text::fenced(&earlier), request = self.request);
        let until = if self.only_if_failing { Until::Green } else { Until::Promised };
        let objective = Objective { inherits_session: true, ..Objective::new(flow, KEY, brief, until) };
        flow.answer(converge(flow, &objective)?);
        Ok(flow.proof.evidence()?.verdict())
    }
}

/// Of the sessions that the run has kept, the one that was last written to.
fn last_session(env: &Env, author: &Record) -> Option<SessionId> {
    let keys = author.state.keys().filter(|key| key.ends_with(".session"));
    let sessions = keys.filter_map(|key| author.load::<SessionId>(key).ok().flatten());
    sessions.max_by_key(|session| {
        transcript::path(env, *session).metadata().and_then(|file| file.modified()).ok()
    })
}

/// The task with every message that the user has sent since.
pub(super) fn whole_task(record: &Record) -> Result<String> {
    let job = record.load::<Job>(Job::KEY)?;
    let earlier = job.and_then(|job| job.revision).map(|revision| revision.earlier_task).unwrap_or_default();
    Ok(text::paragraphs(&[&earlier, &record.task, &record.told()?.join("\n\n")]))
}
