//! The warning that the agent has all permissions.

use super::output;
use crate::config::{Context, Permissions};
use crate::sys::fs;

pub(super) fn explain_permissions_once(context: &Context, permissions: Permissions) {
    let told = context.env.state_dir().join("permissions-explained");
    if permissions == Permissions::All && !context.is_sandboxed() && !told.exists() {
        output::warning(
            "this agent has all permissions; `omghc config set permissions workspace` narrows them",
        );
        // At worst it is said again.
        let _ = fs::write(&told, "");
    }
}
