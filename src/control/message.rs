//! What a person may say to a run.

use crate::sys::{Error, Result};

const MAX_MESSAGE_BYTES: usize = 8 << 10;

pub(super) fn check_message(message: &str) -> Result<()> {
    if message.trim().is_empty() || message.len() > MAX_MESSAGE_BYTES {
        return Err(Error::usage(format!(
            "a message needs between 1 byte and {} KB",
            MAX_MESSAGE_BYTES >> 10
        )));
    }
    Ok(())
}
