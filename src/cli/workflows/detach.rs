use crate::cli::{Exit, output};
use crate::run::{Record, Run};
use crate::sys::{Cancel, Error, ErrorKind, IoContext, Result, fs, process};

/// Hands a run that has only been recorded to `omghc continue` in the background.
pub(in crate::cli) fn detach(run: Run<'_>, json: bool) -> Result<Exit> {
    let (context, record) = (run.context, run.record());
    drop(run);
    let log = record.folder.join("output.log");
    let mut command = process::omghc(&context.env)?;
    command.args(["continue", &record.id]);
    let mut child = process::detach(command, &log)?;
    // The next command must find it running.
    while Record::find(&context.project, &record.id)?.pid != child.id() {
        if child.try_wait().or_cannot("wait for", &record.id)?.is_some()
            && Record::find(&context.project, &record.id)?.pid != child.id()
        {
            return Err(Error::new(
                ErrorKind::Io,
                format!("{} did not start: {}", record.id, fs::read_tail(&log, 2000)?.trim()),
            ));
        }
        context.cancel.sleep(Cancel::POLL / 10)?;
    }
    if json {
        output::json(&serde_json::json!({ "type": "detached", "run": record.id, "pid": child.id() }));
    } else {
        output::line(&record.id);
        output::note(format!(
            "It runs as process {}. Follow it with `omghc logs -f`, or stop it with `omghc cancel`.",
            child.id()
        ));
    }
    Ok(Exit::Done)
}
