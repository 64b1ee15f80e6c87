//! A run by its branch or its pull request, and what happens when a command could mean several.

use crate::run::Record;
use crate::sys::{Error, ErrorKind, Project, Result, text};

const CANDIDATES_SHOWN: usize = 8;

/// By id, number, team name, branch or pull request.
pub(super) fn find(project: &Project, name: &str) -> Result<Record> {
    let newest = |is_wanted: &dyn Fn(&Record) -> bool| -> Result<Option<Record>> {
        Ok(Record::list(project)?.flatten().find(is_wanted))
    };
    let missing = || {
        Error::not_found(format!("no run in this project has the pull request {}", text::one_line(name, 200)))
            .with_hint("`omghc status --all` lists them")
    };
    let has_number = |run: &Record, number: &str| pull_request(run).is_some_and(|(_, its)| its == number);
    if let Some(number) = name.strip_prefix('#') {
        return newest(&|run| has_number(run, number))?.ok_or_else(missing);
    }
    if name.contains("://") {
        let wanted = split_url(name).ok_or_else(missing)?;
        return newest(&|run| pull_request(run).as_ref() == Some(&wanted))?.ok_or_else(missing);
    }
    let has_branch = |run: &Record| run.branch() == Some(name);
    let by_id = Record::find(project, name);
    if name.parse::<u64>().is_err() {
        return match by_id {
            Err(error) if error.kind() == ErrorKind::NotFound => newest(&has_branch)?.ok_or(error),
            found => found,
        };
    }
    match (by_id, newest(&|run| has_number(run, name) || has_branch(run))?) {
        (Ok(numbered), Some(other)) if numbered.id != other.id => {
            let what = if has_branch(&other) { "branch" } else { "pull request" };
            let (one, other) = (numbered.id, other.id);
            Err(Error::usage(format!("{name} is the number of {one}, and the {what} of {other}"))
                .with_hint(format!("name {one} or {other}")))
        }
        (Err(error), Some(other)) if error.kind() == ErrorKind::NotFound => Ok(other),
        (found, _) => found,
    }
}

fn pull_request(run: &Record) -> Option<(String, &str)> {
    split_url(run.delivered.pull_request.as_deref()?)
}

/// The repository and the number. A browser's address may go on with a tab or a comment.
fn split_url(url: &str) -> Option<(String, &str)> {
    let (repository, rest) = url.split_once("://")?.1.rsplit_once("/pull/")?;
    Some((repository.to_lowercase(), rest.split(['/', '#', '?']).next()?))
}

/// For a command that names no run. `rest` follows the id in the hint.
pub(crate) fn refuse_several(candidates: &[Record], command: &str, rest: &str) -> Result<()> {
    if candidates.len() < 2 {
        return Ok(());
    }
    let described: Vec<_> = candidates
        .iter()
        .map(|run| format!("{} ({}: {})", run.id, run.status(), text::one_line(&run.task, 40)))
        .collect();
    Err(Error::usage(format!("several runs could be meant: {}", text::listed(&described, CANDIDATES_SHOWN)))
        .with_hint(format!("name one, as in `omghc {command} {}{rest}`", candidates[0].id)))
}
