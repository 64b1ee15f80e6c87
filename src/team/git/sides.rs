//! Reads conflict markers, and notices a resolution that keeps only one side.
//!
//! It compares words, so that reformatting neither hides a dropped side nor looks like one.

use std::collections::HashMap;

const NAMES: [&str; 2] = ["this task's change", "the teammates' change"];

/// One conflict, in the `diff3` style.
#[derive(Default)]
struct Hunk {
    /// Ours and theirs.
    sides: [String; 2],
    base: String,
}

/// The text outside the conflicts, and the conflicts.
fn split(marked: &str) -> (String, Vec<Hunk>) {
    let (mut common, mut hunks) = (String::new(), Vec::<Hunk>::new());
    let mut within = None;
    for line in marked.lines() {
        match (within, marker(line)) {
            (None, Some('<')) if line.trim_end().ends_with(" HEAD") || line.contains(" HEAD:") => {
                hunks.push(Hunk::default());
                within = Some('<');
            }
            (Some('<'), Some(next @ '|')) | (Some('|'), Some(next @ '=')) => within = Some(next),
            (Some('='), Some('>')) => within = None,
            _ => match (within, hunks.last_mut()) {
                (Some('<'), Some(hunk)) => &mut hunk.sides[0],
                (Some('|'), Some(hunk)) => &mut hunk.base,
                (Some(_), Some(hunk)) => &mut hunk.sides[1],
                _ => &mut common,
            }
            .extend([line, "\n"]),
        }
    }
    (common, hunks)
}

fn marker(line: &str) -> Option<char> {
    let run = line.split(' ').next()?.trim_end();
    let first = run.chars().next().filter(|first| "<|=>".contains(*first))?;
    (run.len() == 7 && run.chars().all(|c| c == first)).then_some(first)
}

pub(super) fn markers(text: &str) -> usize {
    text.lines().filter_map(marker).count()
}

/// Lines that only look like markers, such as a heading's underline.
pub(super) fn own_markers(marked: &str) -> usize {
    markers(marked).saturating_sub(4 * split(marked).1.len())
}

/// The conflicts alone.
pub(super) fn excerpt(marked: &str) -> String {
    let show = |Hunk { sides: [ours, theirs], base }| {
        format!("<<<<<<< this task\n{ours}||||||| before both\n{base}=======\n{theirs}>>>>>>> teammates\n")
    };
    split(marked).1.into_iter().map(show).collect()
}

struct Words<'a>(HashMap<&'a str, usize>);

impl<'a> Words<'a> {
    fn of(text: &'a str) -> Self {
        let mut counts = HashMap::new();
        for word in text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()) {
            *counts.entry(word).or_default() += 1;
        }
        Self(counts)
    }

    fn count(&self, word: &str) -> usize {
        self.0.get(word).copied().unwrap_or(0)
    }
}

/// The side of which nothing is left in `resolved`, nor in the lines that the resolver has `written` in any file.
pub(super) fn dropped(marked: &str, resolved: &str, written: &str) -> Option<&'static str> {
    let (common, hunks) = split(marked);
    let (outside, resolved, written) = (Words::of(&common), Words::of(resolved), Words::of(written));
    let whole = Words::of(marked);
    let is_rewritten = written.0.keys().any(|word| whole.count(word) == 0);
    hunks.iter().find_map(|hunk| {
        let (sides, base) = (hunk.sides.each_ref().map(|side| Words::of(side)), Words::of(&hunk.base));
        let is_gone = |side: usize| {
            let other = &sides[1 - side];
            let adds = |(word, count): &(&&str, &usize)| **count > other.count(word).max(base.count(word));
            let mut own = sides[side].0.iter().filter(adds).map(|(word, _)| *word).peekable();
            let is_kept = |word| {
                written.count(word) > 0 || resolved.count(word) > outside.count(word) + other.count(word)
            };
            own.peek().is_some() && !own.any(is_kept)
        };
        match [is_gone(0), is_gone(1)] {
            // Something new in place of both, such as a sum or a regenerated hash.
            [true, true] if is_rewritten => None,
            gone => gone.iter().position(|gone| *gone).map(|side| NAMES[side]),
        }
    })
}

/// For a file that the other side deleted: whether none of the words that the edit added is anywhere now.
pub(super) fn edit_is_lost(base: &str, edited: &str, resolved: &str, written: &str) -> bool {
    let [base, edited, resolved, written] = [base, edited, resolved, written].map(Words::of);
    let mut added = edited.0.iter().filter(|(word, count)| **count > base.count(word)).peekable();
    added.peek().is_some() && added.all(|(word, _)| resolved.count(word) + written.count(word) == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conflict(ours: &str, base: &str, theirs: &str) -> String {
        format!(
            "Title\n=======\n<<<<<<< HEAD\n{ours}\n||||||| 1a\n{base}\n=======\n{theirs}\n>>>>>>> 2b\nend\n"
        )
    }

    #[test]
    fn only_a_resolution_without_one_side_is_refused() {
        for (ours, base, theirs, resolved, written, verdict) in [
            ("[a, b]", "[a]", "[a, c]", "[a, b, c]", "[a, b, c]", None),
            ("[a, b]", "[a]", "[a, c]", "[a, b]", "", Some(NAMES[1])),
            ("[a, b]", "[a]", "[a, c]", "[ a,c ] # merged", "[ a,c ] # merged", Some(NAMES[0])),
            ("[a, b]", "[a]", "[a, c]", "[a]", "[a]", Some(NAMES[0])),
            ("[a, b]", "[a]", "[a, b, c]", "[a, b, c]", "", None),
            ("n = 4", "n = 3", "n = 5", "n = 6", "n = 6", None),
            ("f(fast)", "f()", "", "", "f(fast)", None),
            ("end", "", "x", "x", "", Some(NAMES[0])),
        ] {
            let file = format!("Title\n=======\n{resolved}\nend\n");
            assert_eq!(dropped(&conflict(ours, base, theirs), &file, written), verdict, "{resolved}");
        }
    }

    #[test]
    fn an_underline_is_not_a_marker_left_behind() {
        assert_eq!(own_markers(&conflict("a", "b", "c").replace('\n', "\r\n")), 1);
    }
}
