//! Lets a hook recognise the values of variables that Copilot hides from it, without being given them.
//!
//! A fingerprint is a value's length and a 32-bit hash, which is too little to rebuild a token from.

use std::ops::Range;

use crate::sys::Env;

pub(crate) const VARIABLE: &str = "OMGHC_FINGERPRINTS";
const BASE: u32 = 0x0100_0193;

pub(super) fn of(value: &str) -> String {
    format!("{}:{}", value.len(), hash(value.as_bytes()))
}

pub(super) fn inherited(env: &Env) -> impl Iterator<Item = &str> {
    env.var(VARIABLE).unwrap_or_default().split_whitespace()
}

/// Where a text in lower case has the value.
pub(super) fn spans(fingerprint: &str, text: &str) -> Vec<Range<usize>> {
    let parsed = fingerprint.split_once(':').map(|(length, hash)| (length.parse(), hash.parse::<u32>()));
    let Some((Ok(length @ 1..), Ok(wanted))) = parsed else { return Vec::new() };
    let (bytes, weight) = (text.as_bytes(), BASE.wrapping_pow(length));
    let length = length as usize;
    let mut found = Vec::new();
    let mut rolling = 0;
    for (at, byte) in bytes.iter().enumerate() {
        rolling = step(rolling, *byte);
        if at >= length {
            rolling = rolling.wrapping_sub(weight.wrapping_mul(bytes[at - length].into()));
        }
        if rolling == wanted
            && let Some(start) = (at + 1).checked_sub(length)
            && text.get(start..=at).is_some()
        {
            found.push(start..at + 1);
        }
    }
    found
}

fn hash(bytes: &[u8]) -> u32 {
    bytes.iter().copied().fold(0, step)
}

fn step(hash: u32, byte: u8) -> u32 {
    hash.wrapping_mul(BASE).wrapping_add(byte.into())
}
