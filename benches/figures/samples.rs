//! Stored data in bulk, in the documented formats.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::support::Sandbox;

pub(crate) const TRACE: &str = ".omghc/state/trace.jsonl";
const MOMENT: &str = "2026-01-31T09:00:00.000Z";
const VOCABULARY: &str = "the a of to and in request retries retry policy cache queue worker timeout deploy \
    database index migration token session backoff limit service client server error log build release test";

/// Prose that differs with `seed` and is the same in every run.
pub(crate) fn prose(seed: usize, words: usize) -> String {
    let vocabulary: Vec<_> = VOCABULARY.split(' ').collect();
    let steps = std::iter::successors(Some(seed), |last| Some((last * 48_271 + 11) % 2_147_483_647));
    let chosen = steps.skip(1).map(|step| vocabulary[step % vocabulary.len()]);
    let spaces = (1..=words).map(|place| if place % 14 == 0 { ".\n" } else { " " });
    chosen.zip(spaces).flat_map(<[_; 2]>::from).collect()
}

impl Sandbox {
    /// Pages of about 3 KB. Only `page-7` is about the circuit breaker.
    pub(crate) fn with_wiki(self, pages: usize) -> Self {
        for page in 1..=pages {
            let title = if page == 7 { "Circuit breaker".to_owned() } else { prose(page, 3) };
            let head = format!("title: {title:?}\nslug: page-{page}\ntags: [\"ops\"]\nupdated_at: {MOMENT}");
            self.write(
                format!(".omghc/wiki/page-{page}.md"),
                format!("---\n{head}\n---\n{}", prose(page, 500)),
            );
        }
        self
    }

    /// Pending tasks of the team `alpha`, numbered from 1.
    pub(crate) fn with_tasks(self, tasks: usize) -> Self {
        for id in 1..=tasks {
            let task = json!({
                "id": id.to_string(), "team_name": "alpha", "subject": prose(id, 6), "description": prose(id, 40),
                "owner": "", "status": "pending", "version": 1,
            });
            self.write(format!(".omghc/state/team-alpha/tasks/{id}.json"), format!("{task:#}\n"));
        }
        self
    }

    /// Named sessions, from `topic-1` on.
    pub(crate) fn with_sessions(self, sessions: usize) -> Self {
        for number in 1..=sessions {
            let now = jiff::Timestamp::now();
            let record =
                json!({ "current": { "id": uuid::Uuid::new_v4(), "started_at": now, "used_at": now } });
            let path = self.home.join(format!(".local/state/omghc/sessions/topic-{number}.json"));
            self.write(path, format!("{record:#}\n"));
        }
        self
    }

    /// Returns the number of events.
    pub(crate) fn write_trace(&self, bytes: usize) -> usize {
        let event = json!({
            "timestamp": MOMENT, "event": "tool", "tool": "bash", "ok": true, "exit_code": 0,
            "subject": prose(1, 8), "session": uuid::Uuid::new_v4(),
        });
        fill(&self.path(TRACE), &event, bytes)
    }
}

/// Writes `event` on line after line until the file has `bytes`, and returns the number of lines.
pub(crate) fn fill(path: &Path, event: &Value, bytes: usize) -> usize {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let (mut file, line) = (BufWriter::new(File::create(path).unwrap()), format!("{event}\n"));
    let lines = bytes.div_ceil(line.len());
    for _ in 0..lines {
        file.write_all(line.as_bytes()).unwrap();
    }
    // Otherwise the disk would still be busy with it while the clock runs.
    file.into_inner().unwrap().sync_all().unwrap();
    lines
}
