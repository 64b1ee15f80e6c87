//! The whole diff of a piece of work, in parts that each fit one prompt.

use std::collections::HashSet;

use crate::sys::{Result, text};
use crate::workspace::{Snapshots, dependencies, outline};

/// About half of the smallest context that Copilot gives a model, so that there is room to read files.
const PART_BYTES: usize = 100 << 10;
pub(super) const MOST_BYTES: usize = 12 * PART_BYTES;

/// At least one part. `None` where the diff is longer than [`MOST_BYTES`]. `work` are the files that the work changed.
pub(super) fn parts(
    snapshots: &Snapshots,
    from: &str,
    to: &str,
    work: &[String],
) -> Result<Option<Vec<String>>> {
    let work: HashSet<_> = work.iter().collect();
    let mut shown = snapshots.changed(from, to)?;
    // What else differs was written by the checks or by omghc.
    shown.retain(|path| work.contains(path) || outline::is_source(path));
    let locks: Vec<_> = shown.extract_if(.., |path| dependencies::is_lock_file(path)).collect();
    let Some(mut diff) = snapshots.whole_diff(from, to, &shown, PART_BYTES, MOST_BYTES)? else {
        return Ok(None);
    };
    diff.extend(locks.iter().map(|path| format!("Lock file {path} differs\n")));
    Ok(Some(split(&diff)))
}

/// Between files where that leaves a part at least half full, else between lines.
fn split(diff: &str) -> Vec<String> {
    let (mut parts, mut rest, mut title) = (Vec::new(), diff, String::new());
    while rest.len() > PART_BYTES {
        let start = text::head(rest, PART_BYTES);
        let is_late = |at: &usize| *at > PART_BYTES / 2;
        let end = start.rfind("\ndiff --git ").filter(is_late).or(start.rfind('\n').filter(is_late));
        let (part, after) = rest.split_at(end.map_or(start.len(), |at| at + 1));
        parts.push(format!("{title}{part}"));
        if let Some(header) = part.lines().rfind(|line| line.starts_with("diff --git ")) {
            title = format!("{} (continued)\n", text::head(header, 1000));
        }
        if after.starts_with("diff --git ") {
            title.clear();
        }
        rest = after;
    }
    parts.push(format!("{title}{rest}"));
    parts
}

#[cfg(test)]
mod tests {
    use super::{PART_BYTES, split};

    #[test]
    fn parts_lose_nothing_and_name_the_file_that_they_continue() {
        let header = "diff --git a/long b/long";
        let diff = format!("{header}\n{}+{}\n", "+line\n".repeat(PART_BYTES / 4), "é".repeat(PART_BYTES));
        let parts = split(&diff);
        assert!(parts.iter().all(|part| part.starts_with(header) && part.len() < PART_BYTES + 100));
        assert_eq!(parts.concat().replace(&format!("{header} (continued)\n"), ""), diff);
    }
}
