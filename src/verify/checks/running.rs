//! Runs one check to its end, and leaves nothing of it running.

use std::io::{PipeWriter, Read};
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use super::excerpt::Excerpt;
use super::{CheckResult, Checks, Runner, unstarted};
use crate::config::{Allowance, allowance};
use crate::ecosystems::results::{Reading, Results};
use crate::ecosystems::{Reporting, python};
use crate::project::secrets::Secrets;
use crate::sandbox::{self, Denials};
use crate::sys::process::Supervised;
use crate::sys::shell::Part;
use crate::sys::{Error, ErrorKind, IoContext, Result, time};

/// How long a check must be silent before its last words can mean that it waits for changes.
const SILENCE: Duration = Duration::from_secs(3);

/// Each has a new list of the paths to hide.
const MOST_SANDBOX_RETRIES: usize = 4;

#[derive(Clone)]
struct Output(Arc<Mutex<(Reading, Excerpt)>>);

impl Output {
    fn lock(&self) -> MutexGuard<'_, (Reading, Excerpt)> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn latest_line(&self) -> String {
        let (tests, excerpt) = &*self.lock();
        excerpt.latest_line(tests.unfinished_line())
    }

    /// Reads on a thread of its own. The channel closes at the end of the output.
    fn follow(&self, mut pipe: impl Read + Send + 'static) -> mpsc::Receiver<()> {
        let (output, (reading, ended)) = (self.clone(), mpsc::channel());
        std::thread::spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            while let Ok(read @ 1..) = pipe.read(&mut buffer) {
                let (tests, excerpt) = &mut *output.lock();
                tests.push(&buffer[..read], |line| excerpt.add(line));
            }
            drop(reading);
        });
        ended
    }
}

impl Checks {
    /// `command` is its name, and `line` what is run.
    pub(super) fn run_one(
        &self,
        runner: Runner,
        checkout: &Path,
        command: &str,
        line: &str,
    ) -> Result<CheckResult> {
        let mut result = self.run_once(runner, checkout, command, line)?;
        for _ in 0..MOST_SANDBOX_RETRIES {
            if result.passed || !sandbox::has_lost_a_path(&result.output) {
                break;
            }
            result = self.run_once(runner, checkout, command, line)?;
        }
        Ok(result)
    }

    fn run_once(&self, runner: Runner, checkout: &Path, command: &str, line: &str) -> Result<CheckResult> {
        let secrets = Secrets::of_dir(runner.env, checkout);
        let reporting = Reporting::new(runner.env)?;
        let env = python::activated(runner.env, &[runner.env.cwd(), checkout]);
        let env = if self.is_unconfined { allowance::unconfined(&env) } else { env };
        let (env, line) = reporting.ask(&env, line, self.source == "detected")?;
        let parts = sandbox::confine(&env, checkout, &line).map_err(|error| match error.kind() {
            ErrorKind::CheckUnusable => cannot_start(command, &error.to_string()),
            _ => error,
        })?;
        let guard = sandbox::guard_command(&env, checkout)?;
        let output = Output(Arc::new(Mutex::new((Reading::new(checkout), Excerpt::default()))));
        let (reader, writer) = std::io::pipe().or_cannot("run", command)?;
        let ended = output.follow(reader);

        let timeout = Duration::try_from_secs_f64(self.timeout_seconds).ok();
        let limited = Runner { cancel: &runner.cancel.or_after(timeout), ..runner };
        let status = run_parts(parts, writer, limited, &output, command);
        let undone = guard.map(crate::sys::guarded::Guard::finish).transpose()?.flatten();
        let _ = ended.recv_timeout(time::SECOND * 5);
        runner.cancel.check()?;
        let status = status?;

        let (tests, excerpt) = &mut *output.lock();
        tests.flush(|line| excerpt.add(line));
        let mut text = secrets.redact(&excerpt.text());
        let exit_code = status.and_then(|status| status.code());
        let missing_on_windows = || {
            let has_failed = exit_code.is_some_and(|code| code != 0);
            (cfg!(windows) && has_failed).then(|| unstarted::missing_in_script(&env, &text))?
        };
        if let Some(complaint) = missing_on_windows().or_else(|| unstarted::complaint(exit_code, &text)) {
            return Err(cannot_start(command, complaint));
        }
        if status.is_none() {
            text = format!(
                "{text}\n[stopped after {}: it did not end by itself]",
                time::brief(timeout.unwrap_or_default())
            );
        }
        if exit_code != Some(0) && Allowance::of(&env).is_some() {
            let denials = Denials::in_output(&env, checkout, &text)?;
            if !denials.is_empty() {
                text = format!("{text}\n[omghc's sandbox denies {denials}]");
            }
        }
        if let Some(undone) = undone {
            text = format!("{text}\n[{undone}]");
        }
        let results = if self.is_static(command) {
            Results::default()
        } else {
            reporting.read(tests, checkout, &self.junit)?.redacted(&secrets)
        };
        Ok(CheckResult::new(command, exit_code, status.is_none(), text, results))
    }
}

fn cannot_start(command: &str, cause: &str) -> Error {
    Error::new(ErrorKind::CheckUnusable, format!("the check `{command}` cannot start: {cause}"))
        .with_hint("install what it needs, or name another check with `--verify CMD`")
}

/// The status of the first part that fails. `None` when the time ran out.
fn run_parts(
    parts: Vec<Part>,
    pipe: PipeWriter,
    runner: Runner,
    output: &Output,
    name: &str,
) -> Result<Option<ExitStatus>> {
    let mut started = Vec::new();
    let run_all = || {
        let mut outcome = ExitStatus::default();
        let mut has_failed = false;
        for Part { mut command, needs_success } in parts {
            if needs_success && has_failed {
                continue;
            }
            // `CI` keeps test runners out of their watch mode.
            command.env("CI", runner.env.var("CI").unwrap_or("true")).env("NO_COLOR", "1");
            // Python takes old bytecode for a file's own when an edit within the same second keeps its size.
            command.env("PYTHONDONTWRITEBYTECODE", "1");
            let share = || pipe.try_clone().or_cannot("run", name);
            command.stdin(Stdio::null()).stdout(share()?).stderr(share()?);
            let process = Supervised::start_with_watchdog(command, runner.owner).map_err(|error| {
                // Elsewhere it is the shell that starts the check's programs.
                if cfg!(windows) { cannot_start(name, &error.to_string()) } else { error }
            })?;
            let Some(status) = wait(started.push_mut(process), runner, output, name)? else {
                return Ok(None);
            };
            has_failed = !status.success();
            if outcome.success() {
                outcome = status;
            }
        }
        Ok(Some(outcome))
    };
    let outcome = run_all();
    drop(pipe);
    // A server that it left running would answer every later check with the old code.
    started.iter_mut().for_each(Supervised::stop);
    outcome
}

/// `None` when its time ran out.
fn wait(
    process: &mut Supervised,
    runner: Runner,
    output: &Output,
    command: &str,
) -> Result<Option<ExitStatus>> {
    let (limit, mut heard, mut shown) = (runner.cancel, None, String::new());
    loop {
        match process.wait(&limit.or_after(Some(SILENCE))) {
            Ok(status) => return Ok(Some(status)),
            Err(error) if error.kind() != ErrorKind::Timeout => return Err(error),
            Err(_) if limit.check().is_err() => return Ok(None),
            Err(_) => {}
        }
        let latest = output.latest_line();
        if latest != shown {
            (runner.on_progress)(command, Some(&latest));
            shown = latest;
        }
        let excerpt = &output.lock().1;
        if heard.replace(excerpt.total) == Some(excerpt.total) && unstarted::watches(command, &excerpt.text())
        {
            return Err(Error::new(
                ErrorKind::CheckUnusable,
                format!("the check `{command}` waits for files to change, so it never ends"),
            )
            .with_hint("name one that runs once with `--verify CMD`"));
        }
    }
}
