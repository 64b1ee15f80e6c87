//! The commands that decide whether work is done.

mod detect;
mod excerpt;
mod report;
mod unstarted;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::Duration;

pub(crate) use detect::Purpose;
use excerpt::Excerpt;
pub(crate) use report::{CheckResult, Report};
use serde::{Deserialize, Serialize};

use super::{Run, RunEvent};
use crate::config::Context;
use crate::sys::process::Supervised;
use crate::sys::{Cancel, Env, Error, ErrorKind, IoContext, Result, time};

/// Fixed when a run starts, so that the agent can't change them by editing the settings.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Checks {
    pub(crate) commands: Vec<String>,
    /// `--verify`, `settings`, `detected` or `none`.
    pub(crate) source: String,
    /// Where they run, from the checkout's root.
    pub(crate) subdir: PathBuf,
    pub(crate) timeout_seconds: f64,
}

impl Checks {
    /// The given commands, else the settings' (for tests only), else the detected ones.
    pub(crate) fn resolve(context: &Context, given: &[String], purpose: Purpose) -> Self {
        let checkout = &context.project.checkout;
        let here = dunce::canonicalize(context.env.cwd()).unwrap_or_else(|_| checkout.clone());
        let configured = &context.settings.run.verify;
        let detected = || {
            let mut folders = here.ancestors().take_while(|dir| dir.starts_with(checkout));
            folders.find_map(|dir| {
                Some((detect::commands(&context.env, dir, purpose), "detected", dir))
                    .filter(|found| !found.0.is_empty())
            })
        };
        let from_settings =
            || (!configured.is_empty()).then(|| (configured.clone(), "settings", checkout.as_path()));
        let (commands, source, dir) = match purpose {
            _ if !given.is_empty() => Some((given.to_vec(), "--verify", here.as_path())),
            Purpose::Test => from_settings().or_else(detected),
            Purpose::Build => detected().or_else(from_settings),
        }
        .unwrap_or((Vec::new(), "none", checkout));
        Self {
            commands: commands.into_iter().filter(|command| !command.trim().is_empty()).collect(),
            source: source.to_owned(),
            subdir: dir.strip_prefix(checkout).unwrap_or(Path::new("")).to_owned(),
            timeout_seconds: context.settings.run.check_timeout.as_secs_f64(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Runs every command in `checkout`. One that can't start is an error, and one that takes too long has failed.
    pub(crate) fn run(
        &self,
        env: &Env,
        checkout: &Path,
        owner: Option<&str>,
        cancel: &Cancel,
        on_start: &dyn Fn(&str),
    ) -> Result<Report> {
        let env = env.clone().with_dir(checkout.join(&self.subdir));
        let results = self.commands.iter().map(|command| {
            on_start(command);
            self.run_one(&env, command, owner, cancel)
        });
        Ok(Report(results.collect::<Result<_>>()?))
    }

    fn run_one(&self, env: &Env, line: &str, owner: Option<&str>, cancel: &Cancel) -> Result<CheckResult> {
        let (mut reader, writer) = std::io::pipe().or_cannot("run", line)?;
        let mut command = env.shell_command(line);
        // `CI` keeps test runners out of their watch mode.
        command.env("CI", env.var("CI").unwrap_or("true")).env("NO_COLOR", "1").stdin(Stdio::null());
        // Python takes old bytecode for a file's own when an edit within the same second keeps its size.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        command.stdout(writer.try_clone().or_cannot("run", line)?).stderr(writer);
        let mut process = Supervised::start(command, owner)?;

        let excerpt = Arc::new(Mutex::new(Excerpt::default()));
        let (filling, (reading, read_to_end)) = (excerpt.clone(), mpsc::channel::<()>());
        std::thread::spawn(move || {
            let mut buffer = vec![0; 64 << 10];
            while let Ok(read @ 1..) = reader.read(&mut buffer) {
                filling.lock().unwrap_or_else(PoisonError::into_inner).push(&buffer[..read]);
            }
            drop(reading);
        });
        let timeout = Duration::try_from_secs_f64(self.timeout_seconds).ok();
        let status = process.wait(&cancel.or_after(timeout));
        // A server that the check left running would hold the pipe, and its port, for ever.
        let pipe_is_held =
            |patience| read_to_end.recv_timeout(patience) == Err(mpsc::RecvTimeoutError::Timeout);
        if status.is_err() || pipe_is_held(Cancel::POLL * 4) {
            process.stop();
            pipe_is_held(time::SECOND);
        }
        cancel.check()?;

        let mut output = excerpt.lock().unwrap_or_else(PoisonError::into_inner).text();
        let exit_code = status.as_ref().ok().and_then(std::process::ExitStatus::code);
        if let Some(complaint) = unstarted::complaint(exit_code, &output) {
            return Err(Error::new(ErrorKind::Io, format!("the check `{line}` cannot start: {complaint}"))
                .with_hint("install what it needs, or name another check with `--verify CMD`"));
        }
        if status.is_err() {
            output = format!(
                "{output}\n[stopped after {}: it did not end by itself]",
                time::brief(timeout.unwrap_or_default())
            );
        }
        Ok(CheckResult {
            command: line.to_owned(),
            passed: exit_code == Some(0),
            exit_code,
            timed_out: status.is_err(),
            output,
        })
    }
}

impl Run<'_> {
    /// Shows the commands. They may come from a cloned repository, so this comes before the first run of them.
    pub(crate) fn show_checks(&self, checks: &Checks) {
        self.emit(&RunEvent::Checks { commands: checks.commands.clone(), source: checks.source.clone() });
    }

    pub(crate) fn check(&self, checks: &Checks, checkout: &Path) -> Result<Report> {
        let on_start = |command: &str| self.emit(&RunEvent::CheckStart { command: command.to_owned() });
        checks.run(&self.context.env, checkout, Some(&self.record().owner()), &self.cancel, &on_start)
    }
}
