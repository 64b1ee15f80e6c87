use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::Input;
use super::answer::Answer;
use crate::sys::{Result, time};
use crate::team::store::{Heartbeat, Identity, Team};

pub(super) fn write_identity(team: &Team, input: &Input) -> Answer {
    let identity = Identity {
        name: input.worker("name")?,
        index: input.required("index")?,
        role: input.text("role")?,
        team_name: team.name.clone(),
        pid: input.optional("pid")?,
        cli: input.optional("cli")?,
        ..Identity::default()
    };
    team.roster().write_identity(&identity)?;
    Ok(json!({ "worker": identity.name }))
}

pub(super) fn read_identity(team: &Team, input: &Input) -> Answer {
    let worker = input.worker("worker")?;
    Ok(json!({ "worker": worker, "identity": team.roster().identity(&worker)? }))
}

pub(super) fn list_identities(team: &Team, _: &Input) -> Answer {
    let identities = team.roster().identities()?;
    Ok(json!({ "count": identities.len(), "identities": identities }))
}

pub(super) fn write_heartbeat(team: &Team, input: &Input) -> Answer {
    let heartbeat = Heartbeat {
        worker_name: input.worker("worker_name")?,
        team_name: team.name.clone(),
        pid: input.optional("pid")?,
        last_beat_at: time::iso(input.optional("last_beat_at")?.unwrap_or_else(Timestamp::now)),
        turn_count: input.optional("turn_count")?,
        alive: input.optional("alive")?.unwrap_or(true),
        state: input.optional("state")?,
        current_task_id: input.optional("current_task_id")?,
        ..Heartbeat::default()
    };
    team.roster().write_heartbeat(&heartbeat)?;
    Ok(json!({ "heartbeat": heartbeat }))
}

pub(super) fn read_heartbeat(team: &Team, input: &Input) -> Answer {
    let (worker, stale) = (input.worker("worker")?, threshold(input)?);
    let heartbeat = team.roster().heartbeat(&worker)?;
    let alive = heartbeat.as_ref().is_some_and(|heartbeat| team.roster().is_alive(heartbeat, stale));
    Ok(json!({ "worker": worker, "heartbeat": heartbeat, "alive": alive }))
}

pub(super) fn list_alive(team: &Team, input: &Input) -> Answer {
    let stale = threshold(input)?;
    let mut identities = Vec::new();
    for identity in team.roster().identities()? {
        if team
            .roster()
            .heartbeat(&identity.name)?
            .is_some_and(|heartbeat| team.roster().is_alive(&heartbeat, stale))
        {
            identities.push(identity);
        }
    }
    Ok(json!({ "count": identities.len(), "identities": identities }))
}

fn threshold(input: &Input) -> Result<Duration> {
    Ok(input.optional("staleThresholdMs")?.map_or(Heartbeat::STALE, Duration::from_millis))
}
