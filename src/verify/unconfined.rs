//! Tells a first run of the checks that fails because of the sandbox from one that fails anyway.

use super::{CheckResult, Checks, Report};
use crate::config::Context;
use crate::sandbox::Denials;
use crate::sys::{Error, ErrorKind, Result, text};

impl Checks {
    /// The run before any work. What fails is run again outside the sandbox, which is safe for the user's own code alone.
    pub(crate) fn run_first(
        &self,
        context: &Context,
        run: impl Fn(&Self) -> Result<Report>,
    ) -> Result<Report> {
        let first = run(self);
        if !context.is_sandboxed() {
            return first;
        }
        let confined = match &first {
            Ok(report) => report.clone(),
            Err(error) if error.kind() == ErrorKind::CheckUnusable => Report::unstarted(self, error),
            Err(_) => return first,
        };
        let failing =
            self.only(|command| confined.get(command).is_some_and(|check| !check.passed && !check.timed_out));
        if failing.is_empty() {
            return first;
        }
        let unconfined = match run(&Self { is_unconfined: true, ..failing }) {
            Err(error) if error.kind() == ErrorKind::CheckUnusable => return first,
            report => report?,
        };
        if hindered(&confined, &unconfined).is_none() {
            return first;
        }
        // The difference may be chance, or a download that is in a cache now.
        let second = match run(self) {
            Err(error) if error.kind() == ErrorKind::CheckUnusable => Report::unstarted(self, &error),
            report => report?,
        };
        match hindered(&second, &unconfined) {
            Some(check) => Err(refusal(context, check)?),
            None => Ok(second),
        }
    }
}

/// A check that does better outside the sandbox.
fn hindered<'r>(confined: &'r Report, unconfined: &Report) -> Option<&'r CheckResult> {
    confined.0.iter().filter(|check| !check.passed).find(|check| {
        unconfined.get(&check.command).is_some_and(|outside| {
            let starts_only_there = check.exit_code.is_none() && outside.exit_code.is_some();
            outside.passed
                || starts_only_there
                || outside.results.tally().passed > check.results.tally().passed
        })
    })
}

fn refusal(context: &Context, check: &CheckResult) -> Result<Error> {
    let (env, checkout) = (&context.env, &context.project.checkout);
    let messages = check.results.failing().map(|(_, test)| test.message.as_str());
    let said = messages.chain([check.output.as_str()]).collect::<Vec<_>>().join("\n");
    let denials = Denials::in_output(env, checkout, &said)?.with_vars(env, checkout, &said);
    let fails = format!("the check `{}` fails because of the sandbox", check.command);
    let ending = text::tail(check.output.trim(), 600);
    Ok(if denials.is_empty() {
        Error::new(ErrorKind::Policy, format!("{fails}:\n{ending}"))
            .with_hint("name what it needs in the setting sandbox_read, sandbox_write or sandbox_vars, or use `--no-sandbox`")
    } else {
        Error::new(ErrorKind::Policy, format!("{fails}, which denies {denials}:\n{ending}"))
            .with_hint(format!("allow that with `{}`, or use `--no-sandbox`", denials.remedy(env)))
    })
}
