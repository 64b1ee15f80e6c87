//! Reads a list in whichever form it has, and writes one.

use std::path::Path;

use super::syntax::Syntax;
use super::{TaskList, beads, markdown, pasted, structured};
use crate::sys::{Error, Result, text};

impl TaskList {
    /// The ending of `file` names the syntax. With an unknown one, the text itself does.
    pub(crate) fn parse(saved: &str, file: &Path) -> Result<Self> {
        Self::parse_tagged(saved, file, None)
    }

    pub(super) fn parse_tagged(saved: &str, file: &Path, tag: Option<&str>) -> Result<Self> {
        let text = pasted::cleaned(&text::normalize(saved), file);
        let list = match Syntax::of(&text, file) {
            _ if beads::recognizes(&text, file) => beads::parse(&text),
            Some(syntax) => structured::parse(syntax, &text, tag),
            None => markdown::parse(&text, file),
        };
        list.and_then(Self::settle).map_err(|cause| {
            let error = Error::usage(format!("{}: {cause}", file.display()));
            cause.hint().into_iter().fold(error, Error::with_hint)
        })
    }

    /// Whether text that came without a file's name is a list, and not a request for the planner.
    pub(crate) fn is_list(saved: &str) -> bool {
        let text = pasted::cleaned(&text::normalize(saved), Path::new(""));
        Syntax::of(&text, Path::new("")).is_some() || markdown::is_list(&text)
    }

    /// TOML that [`Self::parse`] reads back.
    pub(crate) fn to_toml(&self) -> String {
        structured::write(self)
    }
}
