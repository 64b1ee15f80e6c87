//! Mail and dispatch records.

use serde_json::json;

use super::Input;
use super::answer::{Answer, Failure};
use crate::team::store::{Dispatch, DispatchStatus, Message, Team};

pub(super) fn send(team: &Team, input: &Input) -> Answer {
    let message =
        team.mail().send(&input.worker("from_worker")?, &input.worker("to_worker")?, &input.text("body")?)?;
    Ok(json!({ "message": message }))
}

pub(super) fn broadcast(team: &Team, input: &Input) -> Answer {
    let messages = team.mail().broadcast(&input.worker("from_worker")?, &input.text("body")?)?;
    Ok(json!({ "count": messages.len(), "messages": messages }))
}

pub(super) fn list(team: &Team, input: &Input) -> Answer {
    let worker = input.worker("worker")?;
    let messages = team.mail().mailbox(&worker, input.optional("include_delivered")?.unwrap_or(false))?;
    Ok(json!({ "worker": worker, "count": messages.len(), "messages": messages }))
}

pub(super) fn mark_notified(team: &Team, input: &Input) -> Answer {
    stamp(team, input, |message| &mut message.notified_at)
}

pub(super) fn mark_delivered(team: &Team, input: &Input) -> Answer {
    stamp(team, input, |message| &mut message.delivered_at)
}

fn stamp(team: &Team, input: &Input, time: fn(&mut Message) -> &mut Option<String>) -> Answer {
    let (worker, id) = (input.worker("worker")?, input.text("message_id")?);
    let message = team.mail().stamp_message(&worker, &id, time)?;
    let message = message
        .ok_or_else(|| Failure::new("message_not_found", format!("message not found: {worker}/{id}")))?;
    Ok(json!({ "worker": worker, "message_id": id, "message": message }))
}

pub(super) fn create_dispatch(team: &Team, input: &Input) -> Answer {
    Ok(json!({ "dispatch": team.dispatches().create(&input.text("task_id")?, &input.worker("worker")?)? }))
}

pub(super) fn read_dispatch(team: &Team, input: &Input) -> Answer {
    let id = input.text("dispatch_id")?;
    found(team.dispatches().find(&id)?, &id)
}

pub(super) fn list_dispatches(team: &Team, input: &Input) -> Answer {
    let worker: Option<String> = input.optional("worker")?;
    let status: Option<DispatchStatus> = input.optional("status")?;
    let mut dispatches = team.dispatches().all()?;
    dispatches.retain(|dispatch| {
        worker.as_ref().is_none_or(|worker| *worker == dispatch.worker)
            && status.is_none_or(|status| status == dispatch.status)
    });
    Ok(json!({ "count": dispatches.len(), "dispatches": dispatches }))
}

pub(super) fn dispatch_delivered(team: &Team, input: &Input) -> Answer {
    mark(team, input, DispatchStatus::Delivered, None)
}

pub(super) fn dispatch_acked(team: &Team, input: &Input) -> Answer {
    mark(team, input, DispatchStatus::Acked, None)
}

pub(super) fn dispatch_failed(team: &Team, input: &Input) -> Answer {
    mark(team, input, DispatchStatus::Failed, Some(input.text("reason")?))
}

fn mark(team: &Team, input: &Input, status: DispatchStatus, reason: Option<String>) -> Answer {
    let id = input.text("dispatch_id")?;
    found(team.dispatches().mark(&id, status, reason)?, &id)
}

fn found(dispatch: Option<Dispatch>, id: &str) -> Answer {
    let dispatch =
        dispatch.ok_or_else(|| Failure::new("dispatch_not_found", format!("dispatch not found: {id}")))?;
    Ok(json!({ "dispatch": dispatch }))
}
