//! The repository's template for pull requests.

use pulldown_cmark::{Event, Parser, Tag};

use super::inert;
use crate::sys::{Git, Result, text};

const MOST_BYTES: usize = 15_000;
/// In the order in which GitHub looks.
const FOLDERS: [&str; 3] = [".github/", "", "docs/"];

#[derive(Default)]
pub(super) struct Template {
    pub(super) sections: Vec<Section>,
}

pub(super) struct Section {
    /// In lower case. It is empty for the text before the first heading.
    pub(super) heading: String,
    /// With its heading.
    pub(super) text: String,
}

impl Template {
    /// `commit` is from before the work, so no agent has written the template.
    pub(super) fn in_commit(git: &Git, commit: &str) -> Result<Self> {
        let paths =
            git.fields(&["ls-tree", "-z", "--full-tree", "--name-only", commit, ".", ".github/", "docs/"])?;
        let find = |folder: &&str| {
            let names = [".md", ".txt", ""].map(|ending| format!("{folder}pull_request_template{ending}"));
            paths.iter().find(|path| names.contains(&path.to_lowercase()))
        };
        // A folder of that name holds templates to choose from, and none is the default.
        let saved = FOLDERS
            .iter()
            .find_map(find)
            .and_then(|path| git.run(&["cat-file", "blob", &format!("{commit}:{path}")]).ok());
        Ok(saved.map(|saved| Self::parse(&saved)).unwrap_or_default())
    }

    fn parse(saved: &str) -> Self {
        // An example such as "Fixes #123" must not close that issue.
        let own = inert::without_closing(&text::normalize(saved));
        let whole = format!("{own}\n\n# End");
        let mut starts: Vec<_> = Parser::new(&whole)
            .into_offset_iter()
            .filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })))
            .map(|(_, range)| range)
            .filter(|range| range.start == 0 || whole[..range.start].ends_with('\n'))
            .collect();
        // A code block that the template leaves open would let the text out of the next one.
        if own.len() > MOST_BYTES || starts.last().is_none_or(|last| last.start < own.len()) {
            return Self::default();
        }
        starts.insert(0, 0..0);
        let sections = starts.windows(2).map(|pair| Section {
            heading: whole[pair[0].clone()].to_lowercase(),
            text: whole[pair[0].start..pair[1].start].trim_end().to_owned(),
        });
        Self { sections: sections.collect() }
    }
}
