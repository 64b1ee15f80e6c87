//! What a worker's Copilot is told, and how its turn is judged.

use std::cell::Cell;

use super::held::{HeldTask, Setback};
use super::worker::Worker;
use crate::catalog::{Role, prompt};
use crate::copilot::reply::{self, Promise};
use crate::copilot::{Driver, Event, Outcome, Turn};
use crate::run::StopReason;
use crate::sys::{Result, text, time};
use crate::team::store::{Message, Task};

const HANDOFF_BYTES: usize = 4000;
/// For the goal, the handoff notes, the mail and the last failure, each.
const SECTION_BYTES: usize = 32_000;

/// What a worker says of its finished task.
pub(super) struct Handoff {
    note: String,
    commit_message: Option<String>,
}

impl Handoff {
    fn read(answer: &str) -> Self {
        let asked = reply::tagged(answer, "commit").pop();

        Self {
            note: text::abridge(&reply::without_marks(answer), HANDOFF_BYTES),
            commit_message: asked.map(|message| text::head(message, HANDOFF_BYTES).to_owned()),
        }
    }

    pub(super) fn store_in(self, task: &mut Task) {
        task.handoff = Some(self.note).filter(|note| !note.is_empty()).or(task.handoff.take());
        task.approval = None;
        task.commit_message = self.commit_message.or(task.commit_message.take());
    }
}

impl Worker<'_, '_> {
    /// Has the task done. `holds_work`: an earlier attempt's changes are there.
    pub(super) fn build(&self, job: &HeldTask, holds_work: bool) -> Result<Handoff, Setback> {
        self.crew.forward_messages()?;
        let mail = self.crew.team.mail().mailbox(&self.seat.name, false)?;
        let earlier = if holds_work { prompt!("team/earlier-work") } else { String::new() };
        let outcome = self.turn(job, &[self.handoffs(&job.task)?, letters(&mail), earlier])?;
        for message in &mail {
            self.crew
                .team
                .mail()
                .stamp_message(&self.seat.name, &message.id, |message| &mut message.delivered_at)?;
        }
        Ok(Handoff::read(&outcome.answer))
    }

    /// A fresh session in the worker's directory.
    pub(super) fn plan_turn(&self, task: &Task) -> Result<(Role, Turn)> {
        let crew = self.crew;
        let role = crew.catalog.role(task.role.as_ref().unwrap_or(&self.seat.role), &mut drop)?;
        let mut turn = Turn {
            permissions: role.permissions(crew.run.context.settings.permissions),
            ..crew.run.new_turn(
                Driver::Team,
                &crew.run.context.on_rung(role.model(&crew.options.model), task.attempts as usize),
            )
        };
        turn.vars.extend([
            ("OMGHC_TEAM", crew.team.name.clone()),
            ("OMGHC_WORKER", self.seat.name.clone()),
            ("OMGHC_TASK_ID", task.id.clone()),
        ]);
        turn.vars.extend(self.scratch.vars());
        if let Some(worker_copy) = &self.copy {
            turn.env = Some(worker_copy.copy.agent_env(&crew.run.context.env)?);
            turn.dir = Some(worker_copy.dir.join(&crew.manifest().subdir))
                .filter(|dir| dir.is_dir())
                .unwrap_or(worker_copy.dir.clone());
        } else {
            turn.vars.push(("OMGHC_CLAIM_EDITS", format!("{} of team {}", self.seat.name, crew.team.name)));
        }
        Ok((role, turn))
    }

    /// One Copilot process, which is given the role, the task and `sections`.
    pub(super) fn turn(&self, job: &HeldTask, sections: &[String]) -> Result<Outcome, Setback> {
        let (crew, task) = (self.crew, &job.task);
        let (role, turn) = self.plan_turn(task).map_err(|error| Setback::Blocked(error.to_string()))?;
        let place = if self.copy.is_some() { prompt!("team/in-worktree") } else { prompt!("team/in-place") };
        let rules = prompt!("team/worker", worker = self.seat.name, team = crew.team.name, place = place);
        let redirect = |text: String| {
            self.copy.as_ref().map_or(Ok(text.clone()), |worker_copy| worker_copy.copy.redirect(&text))
        };
        let checks = super::planner::checks_for_worker(&crew.manifest());
        let message = if crew.repo.is_some() && crew.committer().hooks.contains(&"commit-msg") {
            prompt!("team/commit-message")
        } else {
            String::new()
        };
        let own = section(&crew.own_checks(task).join("\n"), |commands| {
            prompt!("team/own-checks", commands = text::fenced(commands))
        });
        let goal = section(&crew.manifest().goal, |goal| prompt!("team/goal", goal = goal));
        let failure = section(task.failure.as_deref().unwrap_or_default(), |failure| {
            prompt!("team/failure", failure = failure)
        });
        let parts =
            [&[role.entry.body, rules, message, checks, goal, assignment(task), own], sections, &[failure]]
                .concat();
        let prompt = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
        // The planner, the user and the checks all name files by their place in the user's checkout.
        self.converse(job, &turn, &redirect(prompt)?)
    }

    fn converse(&self, job: &HeldTask, turn: &Turn, prompt: &str) -> Result<Outcome, Setback> {
        let crew = self.crew;
        job.cancel.check()?;
        crew.count_turn()?;
        self.turn_count.set(self.turn_count.get() + 1);
        self.show(job, &format!("asking {}", turn.model.model));
        let has_begun = Cell::new(false);
        let on_event = &mut |event| match event {
            Event::Tool { name, detail } => {
                self.show(job, &format!("{name} {detail}"));
                // Not sooner, when it would compete with this process's own start-up.
                if has_begun.replace(true) { self.prestarted.drop_if_old() } else { self.prestart() }
            }
            Event::Message(message) => job.log(&message),
            Event::Notice(notice) => crew.run.notice(format!("task {}: {notice}", job.task.id)),
            _ => {}
        };
        let mut call = |turn: &Turn, started| {
            job.log(&format!("Copilot session {}", turn.session));
            crew.run.supervise(crew.task_timeout(), turn, started, prompt, &job.cancel, on_event)
        };
        let ended =
            match self.prestarted.take(&job.task).map(|prestarted| {
                call(&Turn { session: prestarted.session(), ..turn.clone() }, Some(prestarted))
            }) {
                // A process that died while it waited is no fault of the task's.
                Some(Err(stop)) if stop.is_transient() && !has_begun.get() => call(turn, None),
                Some(ended) => ended,
                None => call(turn, None),
            };
        let outcome = match ended {
            Ok(outcome) => outcome,
            Err(stop) if stop.reason == StopReason::Timeout && crew.run.cancel.check().is_ok() => {
                return Err(Setback::Failed(format!(
                    "it took longer than {}",
                    time::brief(crew.task_timeout().unwrap_or_default())
                )));
            }
            Err(stop) if stop.is_transient() => return Err(Setback::Failed(stop.detail)),
            Err(stop) => return Err(stop.into()),
        };
        match reply::promise(&outcome.answer) {
            Some(Promise::Blocked(reason)) => Err(Setback::Blocked(format!(
                "the worker is blocked: {}",
                text::abridge(&reason, HANDOFF_BYTES)
            ))),
            _ => Ok(outcome),
        }
    }

    fn prestart(&self) {
        if self.prestarted.is_empty()
            && self.crew.prestarts
            && let Some(task) = (self.earmark)()
            && let Ok((_, turn)) = self.plan_turn(&task)
        {
            self.prestarted.start(self.crew.run.context, task.id, &turn);
        }
    }

    fn handoffs(&self, task: &Task) -> Result<String> {
        let share = SECTION_BYTES / 2 / task.depends_on.len().max(1);
        let mut notes = Vec::new();
        for id in &task.depends_on {
            if let Some(Task { subject, handoff, .. }) = self.crew.team.task(id)? {
                notes.push(format!(
                    "Task {id}, {subject}:\n{}",
                    text::fenced(&text::abridge(&handoff.unwrap_or_default(), share))
                ));
            }
        }
        Ok(section(&notes.join("\n\n"), |notes| prompt!("team/handoffs", notes = notes)))
    }
}

fn assignment(task: &Task) -> String {
    let files = section(&task.files.join(", "), |files| prompt!("team/files", files = files));
    prompt!("team/task", id = task.id, subject = task.subject, description = task.description, files = files)
}

fn letters(mail: &[Message]) -> String {
    let letters: Vec<_> = mail
        .iter()
        .map(|message| format!("From {}:\n{}", message.from_worker, text::fenced(&message.body)))
        .collect();
    section(&letters.join("\n\n"), |mail| prompt!("team/mail", mail = mail))
}

/// Nothing at all when there is nothing to say.
fn section(content: &str, wrap: impl Fn(&str) -> String) -> String {
    if content.trim().is_empty() { String::new() } else { wrap(&text::abridge(content, SECTION_BYTES)) }
}
