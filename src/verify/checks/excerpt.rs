use crate::ecosystems::results::Line;
use crate::sys::text;

/// Output of up to this size is kept whole. Of more, this much of the end is kept.
const TAIL_BYTES: usize = 6 << 10;
const FAILURE_BYTES: usize = 6 << 10;
/// Beyond this, a flood costs no more than reading it.
const SEARCHED_BYTES: usize = 2 << 20;
const LATEST_BYTES: usize = 400;
const LINES_AFTER_FAILURE: usize = 5;
const FAILURE_WORDS: [&str; 7] = ["error", "fail", "panic", "assert", "exception", "traceback", "not ok"];

/// What matters in a check's output, in bounded memory: the first failures and the end.
#[derive(Debug, Default)]
pub(super) struct Excerpt {
    start: Vec<u8>,
    end: Vec<u8>,
    /// The last line, even if it is not kept.
    latest: Vec<u8>,
    pub(super) total: usize,
}

impl Excerpt {
    pub(super) fn add(&mut self, line: Line) {
        if !line.text.trim_ascii().is_empty() {
            self.latest.clear();
            self.latest.extend_from_slice(last_bytes(line.text));
        }
        if !line.is_noise {
            self.push(line.text);
        }
    }

    fn push(&mut self, bytes: &[u8]) {
        self.total += bytes.len();
        self.start.extend_from_slice(&bytes[..bytes.len().min(SEARCHED_BYTES - self.start.len())]);
        self.end.extend_from_slice(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
        // Not for each line, which would move the whole tail each time.
        if self.end.len() > 2 * TAIL_BYTES {
            self.end.drain(..self.end.len() - TAIL_BYTES);
        }
    }

    /// `unfinished` is what has come since the last whole line.
    pub(super) fn latest_line(&self, unfinished: &[u8]) -> String {
        let latest = if unfinished.trim_ascii().is_empty() { &self.latest } else { last_bytes(unfinished) };
        let latest = String::from_utf8_lossy(latest);
        text::one_line(latest.trim_end().rsplit(['\n', '\r']).next().unwrap_or_default(), 200)
    }

    pub(super) fn text(&self) -> String {
        let readable = |bytes: &[u8]| text::printable(&String::from_utf8_lossy(bytes)).trim_end().to_owned();
        let end = &self.end[self.end.len().saturating_sub(TAIL_BYTES)..];
        let before_end = self.total - end.len();
        if before_end == 0 {
            return readable(end);
        }
        let failures = failures(&String::from_utf8_lossy(&self.start[..before_end.min(self.start.len())]));
        format!(
            "{}\n[… trimmed from {} bytes; the end follows …]\n{}",
            readable(failures.as_bytes()),
            self.total,
            readable(end)
        )
    }
}

fn last_bytes(line: &[u8]) -> &[u8] {
    &line[line.len().saturating_sub(LATEST_BYTES)..]
}

fn failures(output: &str) -> String {
    let mut kept = String::new();
    let mut to_keep: usize = 0;
    for line in output.lines().map(|line| text::head(line, 300)) {
        let lower = line.to_ascii_lowercase();
        // Passing tests have names such as `reports_an_error` too.
        let passes = lower.ends_with(" ok")
            || lower.starts_with("ok ")
            || lower.contains(" passed")
            || lower.contains('✓');
        if !passes && FAILURE_WORDS.iter().any(|word| lower.contains(word)) {
            to_keep = LINES_AFTER_FAILURE + 1;
        }
        if to_keep > 0 {
            kept.extend([line, "\n"]);
            to_keep -= 1;
        }
        if kept.len() > FAILURE_BYTES {
            break;
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_in_the_middle_and_the_end_survive_a_flood() {
        let mut excerpt = Excerpt::default();
        let noise = "test reports_an_error ... ok\n".repeat(20_000);
        for part in [&noise, "panicked at lib.rs:3\nleft: 1\n", &noise.repeat(10), "1 failed\n"] {
            part.as_bytes().chunks(4096).for_each(|chunk| excerpt.push(chunk));
        }
        let text = excerpt.text();
        assert!(text.starts_with("panicked at lib.rs:3\nleft: 1\n") && text.ends_with("1 failed"), "{text}");
        assert!(
            text.len() < 2 * TAIL_BYTES
                && excerpt.start.len() + excerpt.end.len() <= SEARCHED_BYTES + 2 * TAIL_BYTES
        );
    }
}
