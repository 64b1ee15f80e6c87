//! Looks at each part of an installation, and says how to repair what is broken.

mod check;
mod copies;
mod installed;
mod probe;
mod project;
mod sandbox;
mod user;

pub(crate) use check::{Check, Status};
use serde::Serialize;

use crate::config::Context;
use crate::sys::{Env, Result};

#[derive(Debug, Serialize)]
pub(crate) struct Diagnosis {
    pub(crate) checks: Vec<Check>,
    pub(crate) summary: Summary,
    #[serde(rename = "hookWiringProbe", skip_serializing_if = "Option::is_none")]
    probe: Option<Check>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Summary {
    pub(crate) passed: usize,
    pub(crate) warnings: usize,
    pub(crate) failed: usize,
}

pub(crate) struct Doctor {
    pub(crate) context: Context,
    settings: Check,
}

impl Doctor {
    /// Broken settings are a finding, and the other checks then go by the defaults.
    pub(crate) fn new(env: Env) -> Self {
        let loaded = Context::new(env.clone());
        let settings = user::settings(loaded.as_ref());
        Self { context: loaded.unwrap_or_else(|_| Context::with_default_settings(env)), settings }
    }

    /// Fails only when it is interrupted.
    pub(crate) fn examine(self, with_probe: bool) -> Result<Diagnosis> {
        let Self { context, settings } = self;
        let mut login = user::login(&context.env);
        // The probe needs no login, so the lack of one must not hide its result in the exit code.
        if with_probe && login.status == Status::Fail {
            login.status = Status::Warn;
        }
        let mut checks = vec![user::copilot(&context), login, settings, user::catalog(&context)];
        checks.push(installed::program(&context.env));
        checks.extend(installed::shells(&context.env));
        checks.push(installed::plugin(&context));
        checks.push(sandbox::check(&context, with_probe));
        checks.extend([project::files(&context), project::stored(&context), project::runs(&context)]);
        checks.push(copies::check(&context));
        let probe = with_probe.then(|| {
            let proofs = probe::run(&context);
            let verdict = probe::verdict(&proofs);
            checks.extend(proofs);
            verdict
        });
        context.cancel.check()?;
        let count = |status| checks.iter().filter(|check| check.status == status).count();
        let summary =
            Summary { passed: count(Status::Ok), warnings: count(Status::Warn), failed: count(Status::Fail) };
        Ok(Diagnosis { checks, summary, probe })
    }
}
