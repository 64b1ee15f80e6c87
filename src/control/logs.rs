//! Reads the log of a run, or those of a team's tasks, while they grow.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::listing;
use crate::config::Context;
use crate::run::{Record, RunKind};
use crate::sys::{Cancel, IoContext, Result, fs};
use crate::team::Team;

pub(crate) enum Logs {
    /// Each line is an event, as JSON.
    Run(Box<Record>),
    /// Of one task, or of all.
    Team { team: Team, task: Option<String> },
}

/// Takes a line, after the id of its task if it has one.
type OnLine<'a> = &'a mut dyn FnMut(Option<&str>, &str);

impl Logs {
    /// With `follow`, it goes on until the work stops.
    pub(crate) fn read(&self, context: &Context, follow: bool, on_line: OnLine) -> Result<()> {
        let mut offsets = HashMap::new();
        loop {
            // Asked first, so that the lines which it writes as it stops are still read.
            let goes_on = follow && self.is_live(context)?;
            for (task, file) in self.files()? {
                let offset = offsets.entry(file.clone()).or_default();
                let unended = read_lines(&file, offset, &mut |line| on_line(task.as_deref(), line))?;
                // Half an event is no event, but half a line of text can be read.
                if !goes_on && task.is_some() && !unended.is_empty() {
                    on_line(task.as_deref(), &unended);
                }
            }
            if !goes_on {
                return Ok(());
            }
            context.cancel.sleep(self.pause())?;
        }
    }

    fn is_live(&self, context: &Context) -> Result<bool> {
        match self {
            Self::Run(record) => Ok(listing::find(context, &record.id)?.is_live()),
            Self::Team { team, .. } => Ok(team.is_running()),
        }
    }

    /// Each with the id of its task.
    fn files(&self) -> Result<Vec<(Option<String>, PathBuf)>> {
        let (team, ids) = match self {
            Self::Run(record) => return Ok(vec![(None, record.log())]),
            Self::Team { team, task: Some(id) } => (team, vec![team.existing_task(id)?.id]),
            Self::Team { team, task: None } => (team, team.task_ids()?),
        };
        Ok(ids.into_iter().map(|id| (Some(id.clone()), team.log_file(&id))).collect())
    }

    fn pause(&self) -> Duration {
        match self {
            // Each look at a team on Actions is a fetch.
            Self::Run(record) if record.kind() == RunKind::Actions => Cancel::POLL * 300,
            _ => Cancel::POLL * 4,
        }
    }
}

/// Moves `offset` past each whole line, and returns what follows the last.
fn read_lines(file: &Path, offset: &mut u64, on_line: &mut dyn FnMut(&str)) -> Result<String> {
    let Some(mut log) = fs::open(file)? else { return Ok(String::new()) };
    log.seek(SeekFrom::Start(*offset)).or_cannot("read", file)?;
    let mut log = BufReader::new(log);
    loop {
        let mut bytes = Vec::new();
        log.read_until(b'\n', &mut bytes).or_cannot("read", file)?;
        let text = String::from_utf8_lossy(&bytes);
        let Some(line) = text.strip_suffix('\n') else { return Ok(text.into_owned()) };
        on_line(line);
        *offset += bytes.len() as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_given_once_and_only_when_it_is_whole() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().join("log");
        let mut offset = 0;
        let mut lines = Vec::new();
        for (text, unended) in [("one\ntw", "tw"), ("one\ntwo\n", "")] {
            std::fs::write(&file, text).unwrap();
            let rest = read_lines(&file, &mut offset, &mut |line| lines.push(line.to_owned())).unwrap();
            assert_eq!(rest, unended);
        }
        assert_eq!(lines, ["one", "two"]);
    }
}
