//! The tools that run a task in each package of a repository: turbo, nx and the package managers.

mod prefixes;

pub(super) use prefixes::task_begun;

use super::ecosystem::Ecosystem;

/// Their checks are found with Node's, and `node/report.cjs` adds their flags.
pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    ask_for_reports: |check| {
        // A task that comes from a cache runs no test.
        check.set_var("TURBO_FORCE", "true");
        check.set_var("NX_SKIP_NX_CACHE", "true");
        // nx would hide the output of tasks that pass, and leave a process behind in each copy.
        check.set_var("NX_DEFAULT_OUTPUT_STYLE", "stream");
        check.set_var("NX_DAEMON", "false");
        Ok(())
    },
    runner_settings: &["pnpm-workspace.yaml", "turbo.json", "turbo.jsonc", "nx.json", "project.json"],
    build_output: &[".turbo/", "**/.nx/cache/", "**/.nx/workspace-data/"],
    ..Ecosystem::EMPTY
};
