//! Plan mode, vibe mode and read-only roles: states in which the agent changes nothing itself.

use std::path::PathBuf;

use super::read_only;
use crate::catalog::prompt;
use crate::hooks::Hook;
use crate::hooks::tool::{Kind, Tool};
use crate::project::live::real_path;
use crate::project::session_mode::{self, Mode};
use crate::sys::text;

pub(super) fn denial(hook: &Hook, tool: &Tool, changed: &[PathBuf]) -> Option<String> {
    if tool.command().is_none() && tool.kind != Kind::Edit {
        return None;
    }
    let first_change = |allowed: &dyn Fn(&PathBuf) -> bool, directs| {
        let change = match tool.command() {
            Some((line, dialect)) => read_only::first_doubt(line, dialect, directs)?,
            None if changed.is_empty() => tool.name.clone(),
            None => format!("{} {}", tool.name, changed.iter().find(|path| !allowed(path))?.display()),
        };
        Some(text::one_line(&change, 200))
    };
    if let Some(role) = &hook.state.read_only_role {
        return first_change(&|_| false, false)
            .map(|what| prompt!("hooks/deny-role", what = what, role = role));
    }
    match session_mode::read(&hook.context.env, &hook.session.to_string()) {
        Mode::Plan => {
            let project = &hook.context.project;
            let folders = [&project.root, &project.checkout].map(|root| root.join(".omghc/plans"));
            let is_plan = |path: &PathBuf| folders.iter().any(|folder| real_path(path).starts_with(folder));
            first_change(&is_plan, false).map(|what| prompt!("hooks/deny-plan", what = what))
        }
        Mode::Vibe if !hook.payload.is_subagent() => {
            first_change(&|_| false, true).map(|what| prompt!("hooks/deny-vibe", what = what))
        }
        _ => None,
    }
}
