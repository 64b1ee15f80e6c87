//! Checks of what the user brings: Copilot, a login, settings, skills and roles.

use super::Check;
use crate::catalog::{Catalog, Kind};
use crate::config::Context;
use crate::copilot::Copilot;
use crate::setup::login::Login;
use crate::sys::{Env, Error, text};

pub(super) fn copilot(context: &Context) -> Check {
    Check::of("Copilot CLI", |name| {
        let copilot = Copilot::find(context)?;
        let place = copilot.program.display();
        Ok(match copilot.version()? {
            Some([major, minor, patch]) => Check::ok(name, format!("{major}.{minor}.{patch}, at {place}")),
            None => {
                Check::fail(name, format!("{place} tells no version"), "run `npm install -g @github/copilot`")
            }
        })
    })
}

pub(super) fn login(env: &Env) -> Check {
    let name = "Auth";
    match Login::find(env) {
        Login::Provider(source) => Check::ok(name, format!("a custom provider, from {source}")),
        Login::Token(variable) => Check::ok(name, format!("the token in {variable}")),
        Login::Stored => Check::ok(name, "Copilot's stored login"),
        Login::GitHubCli => Check::ok(name, "the GitHub CLI's login"),
        Login::ClassicToken(variable) => Check::warn(
            name,
            format!("{variable} holds a classic token, which Copilot does not take"),
            format!("unset {variable} and run `copilot login`, or use a fine-grained token"),
        ),
        Login::None => Check::fail(
            name,
            "no login was found",
            "run `copilot login`, or set COPILOT_PROVIDER_BASE_URL to use a model of your own",
        ),
    }
}

pub(super) fn settings(loaded: Result<&Context, &Error>) -> Check {
    let name = "Settings";
    match loaded {
        Err(error) => Check::from_error(name, error),
        Ok(context) if !context.warnings().is_empty() => {
            Check::warn(name, context.warnings().join("; "), "correct or remove those lines")
        }
        Ok(context) => {
            let disabled = &context.settings.disabled_hooks;
            let off = if disabled.is_empty() {
                String::new()
            } else {
                format!("; hooks off: {}", disabled.join(", "))
            };
            Check::ok(name, format!("permissions: {}{off}", context.settings.permissions.name()))
        }
    }
}

pub(super) fn catalog(context: &Context) -> Check {
    let name = "Agents";
    let (entries, broken) = Catalog::open(context).entries();
    if !broken.is_empty() {
        return Check::warn(name, broken.join("; "), "correct or remove those files");
    }
    let count = |kind, noun| text::count(entries.iter().filter(|entry| entry.kind == kind).count(), noun);
    Check::ok(name, format!("{} and {}", count(Kind::Role, "role"), count(Kind::Skill, "skill")))
}
