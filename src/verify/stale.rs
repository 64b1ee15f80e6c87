//! Notices checks that ran an installed or compiled copy of the code, and not the work.

use super::Report;
use super::changes::{Changes, is_test};
use super::inspector::Inspector;
use super::ruling::Halt;
use crate::sys::Result;
use crate::workspace;

/// No language can load a file that holds this.
const BROKEN_SOURCE: &str = "this file is broken on purpose ) ( \"\n";

impl Inspector<'_> {
    /// Where such a copy exists, the changed files are broken in a true copy. Checks that still pass don't run them.
    pub(super) fn stale_code(&self, changes: &Changes, on_old_code: Option<&Report>) -> Result<Option<Halt>> {
        let (contract, snapshots) = (self.contract, self.check_target.snapshots());
        // Any other check may have good reason not to run the code.
        if !self.reads_names() && contract.checks.source != "detected" {
            return Ok(None);
        }
        let mut code = self.files.clone();
        code.retain(|path| !is_test(path));
        let Some(stale) = workspace::stale_code(snapshots, &self.check_run.tree, &code)? else {
            return Ok(None);
        };
        let tells_old_code_from_new =
            on_old_code.is_some_and(|report| !contract.accepts(report, self.first.as_ref()));
        if tells_old_code_from_new && changes.code.iter().all(|code| stale.sources.contains(&code.path)) {
            return Ok(None);
        }
        let broken: Vec<_> =
            stale.sources.iter().map(|path| (path.clone(), BROKEN_SOURCE.to_owned())).collect();
        let tree = snapshots.compose(&self.check_run.tree, &self.check_run.tree, &[], &broken)?;
        if !contract.accepts(&self.run_tests_on(&tree, &self.check_run.report)?, self.first.as_ref()) {
            return Ok(None);
        }
        Ok(Some(Halt::StaleCode {
            detail: format!("the checks have not run the changed code: {}", stale.cause),
            check: format!("{} && {}", stale.renewal, contract.checks.commands.join(" && ")),
        }))
    }
}
