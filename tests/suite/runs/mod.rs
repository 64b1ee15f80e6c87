//! One kind of run: the commands on every kind, the library, and what was released.

mod kinds;
mod library;
mod morning;
mod released;

use crate::support::Sandbox;

/// The agent keeps its prompts, waits while `~/hold` exists, and then makes the check pass.
fn project() -> Sandbox {
    let sandbox = Sandbox::repository(&[("Makefile", "test:\n\t@echo ok\n"), ("notes", "")]);
    sandbox.stand_in(
        r#"printf '%s\n' "$prompt" >>~/prompts
while [ -e ~/hold ] && [ "$OMGHC_TASK_ID" != 1 ]; do sleep 0.05; done
[ -e ~/limited ] && rm ~/limited && echo '{"type":"session.error","data":{"errorType":"rate_limit"}}' && exit
echo x >"fixed$OMGHC_TASK_ID"; answer '<promise>DONE</promise>'"#,
    );
    sandbox
}
