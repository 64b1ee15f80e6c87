//! Copilot hides its provider from the agent's shell, and an omghc that runs there must still use it.

use crate::support::{Call, Reply, Sandbox, assert_has, wait_until};

#[test]
fn a_workflow_that_the_agent_of_a_plain_copilot_detaches_uses_the_same_provider() {
    for version in ["1.0.102", "1.0.60"] {
        let mut sandbox = Sandbox::repository(&[]);
        let model = sandbox.model(|request| match request.prompt() {
            prompt if prompt.contains("<plan>") => Reply::text("<plan>\n1. Go\n</plan>"),
            _ => request.run_then("omghc plan --direct --detach nested", "Started."),
        });
        let copilot = crate::support::tools().join(format!("copilot-{version}/node_modules/.bin/copilot"));
        // Should the provider be lost, the test fails without going online.
        let offline_only = format!("[ \"$COPILOT_OFFLINE\" = true ] && exec '{}' \"$@\"", copilot.display());
        let offline_only = sandbox.program("offline-copilot", &offline_only);
        sandbox.set("OMGHC_COPILOT", offline_only);
        sandbox.command(copilot).args(["--allow-all", "-p", "plan it"]).run().success();
        let answered = model.requests().into_iter().flat_map(|request| request.results()).collect::<String>();
        assert_has(&answered, "plan-1");
        wait_until("the plan is written", || {
            sandbox.run(&["status"]).stdout.starts_with("Nothing is running")
        });
        assert_eq!(sandbox.read(".omghc/plans/nested.md"), "1. Go\n", "{version}");
    }
}

#[test]
fn where_the_enclosing_copilot_cannot_be_found_nothing_is_started() {
    let mut sandbox = Sandbox::new();
    sandbox.stand_in("touch ~/started");
    sandbox.set("COPILOT_OFFLINE", "").set("COPILOT_LOADER_PID", "0");
    sandbox.ask(&["hello"]).exits(1).stderr_has("can't tell which provider");
    sandbox.run(&["ralph", "x"]).exits(1).stderr_has("a terminal of your own");
    assert!(!sandbox.home.join("started").exists());
}
