//! What omghc does with Copilot, from one question to a whole autopilot run.

pub(crate) mod advisor;
pub(crate) mod ask;
