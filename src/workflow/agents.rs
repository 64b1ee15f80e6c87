//! The agents of a job, each one role in one Copilot session.

use std::cell::Cell;

use super::job::Job;
use crate::catalog::{Catalog, Entry, Source, prompt};
use crate::config::Permissions;
use crate::copilot::{Copilot, Driver, SessionId, Started, Turn, transcript};
use crate::run::{ActiveRun, RunEvent, Stop, role_text};
use crate::sys::Result;
use crate::sys::text::paragraphs;
use crate::verify::review::{self, Verdict};

pub(super) struct Agent<'a> {
    run: &'a ActiveRun<'a>,
    role: Entry,
    instructions: String,
    turn: Turn,
    early: Option<Started<'a>>,
}

pub(super) struct Agents<'a> {
    pub(super) run: &'a ActiveRun<'a>,
    pub(super) job: &'a Job,
    pub(super) catalog: Catalog,
}

impl<'a> Agents<'a> {
    /// The role that the user chose, else the workflow's own.
    pub(super) fn main_role(&self, default: &'a str) -> &'a str {
        self.job.role.as_deref().unwrap_or(default)
    }

    pub(super) fn ask_reviewer(&self, role: &str, prompt: &str) -> Result<Verdict, Stop> {
        Ok(self.run.show_review(role, self.reader(role)?.ask_for(prompt, Verdict::parse)?))
    }

    /// The judge's reviewer.
    pub(super) fn review(&self, prompt: &str) -> Result<Verdict, Stop> {
        let role = self.catalog.role(review::ROLE, &mut drop)?;
        self.review_as(review::ROLE, review::instructions(&role), prompt)
    }

    /// A workflow's own reviewer, in the place of the judge's.
    pub(super) fn review_in_role(&self, role: &str, prompt: &str) -> Result<Verdict, Stop> {
        let own = self.catalog.role(role, &mut drop)?.entry.render("");
        self.review_as(role, paragraphs(&[&own, &prompt!("review/with-role")]), prompt)
    }

    fn review_as(&self, role: &str, instructions: String, prompt: &str) -> Result<Verdict, Stop> {
        let mut agent = Agent { instructions, ..self.agent(role)? };
        review::restrict(&mut agent.turn);
        // The diff names files from there.
        agent.turn.dir.clone_from(&self.run.context.project.checkout);
        Ok(self.run.show_review(role, agent.ask_for(prompt, Verdict::parse)?))
    }

    /// In a session of its own, with no more permissions than the role, the job and today's settings allow.
    pub(super) fn agent(&self, role: &str) -> Result<Agent<'a>> {
        self.agent_on_rung(role, None)
    }

    /// With a `rung`, `--escalate` chooses its tier.
    pub(super) fn agent_on_rung(&self, role: &str, rung: Option<usize>) -> Result<Agent<'a>> {
        let role = self.catalog.role(role, &mut |warning| self.run.notice(warning))?;
        let allowed = self.job.permissions.min(self.run.context.settings.permissions);
        let model = rung
            .into_iter()
            .fold(role.model(&self.job.model), |model, rung| self.run.context.on_rung(model, rung));
        let turn = Turn {
            permissions: role.permissions(allowed),
            attachments: self.job.attachments.clone(),
            readable: [self.job.readable.as_slice(), std::slice::from_ref(&self.run.folder)].concat(),
            ..self.run.new_turn(Driver::Loop, &model)
        };
        Ok(Agent { run: self.run, instructions: role.entry.render(""), role: role.entry, turn, early: None })
    }

    /// An agent that can only read, whatever its role's file says.
    pub(super) fn reader(&self, role: &str) -> Result<Agent<'a>> {
        let mut agent = self.agent(role)?;
        agent.turn.permissions = Permissions::ReadOnly;
        Ok(agent)
    }
}

impl Agent<'_> {
    /// Goes on in the session that is stored under `key`, also after a resume.
    pub(super) fn remembered(mut self, key: &str) -> Result<Self, Stop> {
        self.turn.session = self.run.step(&format!("{key}.session"), || Ok(SessionId::fresh()))?;
        Ok(self)
    }

    /// For a question that needs only its role's model.
    pub(super) fn without_role(self) -> Self {
        Self { instructions: String::new(), ..self }
    }

    /// For a prompt that gives the answer's format, which the role's own would contradict.
    pub(super) fn for_fixed_format(self) -> Self {
        Self { instructions: role_text::for_fixed_format(&self.role), ..self }
    }

    /// For a prompt that replaces the bundled role's way of working. A user's own version is still sent.
    pub(super) fn without_bundled_role(self) -> Self {
        if self.role.source == Source::Bundle { self.without_role() } else { self.for_fixed_format() }
    }

    /// Has Copilot start up while omghc does something else.
    pub(super) fn started_early(mut self) -> Self {
        self.early = Copilot::start_early(self.run.context, &self.turn);
        self
    }

    pub(super) fn transcript(&self) -> std::path::PathBuf {
        transcript::path(&self.run.context.env, self.turn.session)
    }

    /// The answer to a prompt that makes sense without the session's history.
    pub(super) fn say(&mut self, prompt: &str) -> Result<String, Stop> {
        self.with_second_try(prompt, |run, turn, prompt| answer(run, None, turn, prompt))
    }

    /// As [`Agent::say`], but a session that has had the `whole` prompt's lasting parts only gets the `rest`.
    pub(super) fn go_on(&mut self, whole: &str, rest: &str) -> Result<String, Stop> {
        let env = &self.run.context.env;
        let (first, has_history) = (self.turn.session, !self.is_new());
        let early = Cell::new(self.early.take());
        self.with_second_try(whole, |run, turn, prompt| {
            // A compaction keeps only a summary of the task.
            let remembers =
                has_history && turn.session == first && !transcript::was_compacted(env, turn.session, 0);
            answer(run, early.take(), turn, if remembers { rest } else { prompt })
        })
    }

    /// As [`Agent::say`], for an answer that must parse.
    pub(super) fn ask_for<T>(
        &mut self,
        prompt: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Stop> {
        self.with_second_try(prompt, |run, turn, prompt| run.turn_for(turn, prompt, &parse))
    }

    /// A crash, a corrupt session or an overfull context should not end a run that nobody is watching.
    fn with_second_try<T>(
        &mut self,
        prompt: &str,
        call: impl Fn(&ActiveRun, &Turn, &str) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        match call(self.run, &self.turn, &self.introduce(prompt)) {
            Err(stop) if stop.is_transient() => {
                self.run.notice(format!("trying once more in a fresh session, after: {}", stop.detail));
                let broken = serde_json::json!(std::mem::replace(&mut self.turn.session, SessionId::fresh()));
                let fresh = serde_json::json!(self.turn.session);
                self.run.update(|record| {
                    record
                        .state
                        .values_mut()
                        .filter(|stored| **stored == broken)
                        .for_each(|stored| stored.clone_from(&fresh));
                })?;
                call(self.run, &self.turn, &self.introduce(prompt))
            }
            result => result,
        }
    }

    /// The role's instructions go before a session's first prompt alone.
    fn introduce(&self, prompt: &str) -> String {
        let model = &self.turn.model;
        self.run.emit(&RunEvent::Turn {
            role: self.role.name.clone(),
            model: model.model.clone(),
            model_reason: model.reason.clone(),
        });
        paragraphs(&[if self.is_new() { &self.instructions } else { "" }, prompt])
    }

    fn is_new(&self) -> bool {
        transcript::recent(&self.transcript(), 1).unwrap_or_default().is_empty()
    }
}

fn answer(run: &ActiveRun, early: Option<Started>, turn: &Turn, prompt: &str) -> Result<String, Stop> {
    let ask = || Ok(run.turn_in(early, turn, prompt)?.answer);
    if turn.permissions == Permissions::ReadOnly { ask() } else { run.as_own_work(ask) }
}
