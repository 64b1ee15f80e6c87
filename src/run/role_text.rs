//! A role's instructions, fitted to a request that says itself what the answer must be.

use crate::catalog::{Entry, Source, prompt};
use crate::sys::text;

const ANSWER_HEADING: &str = "## What to hand back";

/// For a request with a format of its own. A bundled role loses its section on the answer; a user's is never cut.
pub(crate) fn for_fixed_format(role: &Entry) -> String {
    let whole = role.render("");
    if role.source != Source::Bundle {
        return text::paragraphs(&[&whole, &prompt!("run/format-wins")]);
    }
    let Some((before, section)) = whole.split_once(ANSWER_HEADING) else { return whole };
    let after = section.find("\n## ").map_or("", |next| &section[next..]);
    text::paragraphs(&[before, after])
}
