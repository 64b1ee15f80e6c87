//! The message that an agent writes along with its work.

use super::flow::Flow;
use crate::delivery::message;
use crate::sys::Result;

pub(super) const MESSAGE: &str = "commit.message";

/// For the agent's prompt. It costs no call of its own.
pub(super) fn request(flow: &Flow) -> Result<String> {
    if flow.job.delivery.commits {
        message::request(flow.timeline.checkpoints.git()?)
    } else {
        Ok(String::new())
    }
}

pub(super) fn note(flow: &Flow, answer: &str) -> Result<()> {
    message::in_answer(answer)
        .filter(|_| flow.job.delivery.commits)
        .map_or(Ok(()), |message| flow.run.save(MESSAGE, &message))
}
