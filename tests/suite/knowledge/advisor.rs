use serde_json::json;

use super::each;
use crate::support::{Reply, Sandbox, assert_has, assert_lacks};

/// Ends a turn in which the agent claimed success.
fn stop(sandbox: &Sandbox) -> String {
    let events = [
        ("user.message", "add the feature"),
        ("assistant.message", "all tests pass"),
        ("assistant.turn_end", ""),
    ];
    let transcript = sandbox.home.join("events.jsonl");
    sandbox.write(
        &transcript,
        events
            .map(|(kind, content)| format!("{}\n", json!({ "type": kind, "data": { "content": content } })))
            .concat(),
    );
    sandbox.session_hook("agentStop", json!({ "transcriptPath": transcript }))
}

#[test]
fn an_advisor_reads_the_turn_and_its_concern_reaches_the_agent() {
    let mut sandbox = Sandbox::repository(&[]);
    let model = sandbox.model(|_| Reply::text("<concern>no test ran</concern>").costing(2));
    sandbox.op(&[
        "advisor",
        "upsert",
        "qa",
        "--model=second-model",
        "--tools=view,bash",
        "--instructions=Doubt claims",
    ]);
    sandbox.write("feature.rs", "fn untracked() {}\n");
    assert_lacks(&stop(&sandbox), "block");
    sandbox.op(&["advisor", "enable"]);
    assert_has(&stop(&sandbox), "qa: no test ran");

    let [request] = &model.requests()[..] else { panic!("it should be asked once") };
    assert_eq!(
        (request.model(), request.tools()),
        ("second-model", vec!["view", "grep", "glob", "omghc_history-git"])
    );
    for part in ["Doubt claims", "[agent] all tests pass", "+fn untracked"] {
        assert_has(&request.prompt(), part);
    }
    let status = sandbox.op(&["advisor", "status"])["advisors"][0].take();
    assert_eq!(
        [&status["input_tokens"], &status["credits"], &status["messages"]],
        [&json!(100), &json!(2.0), &json!(2)]
    );
    assert_eq!(each(&sandbox.op(&["advisor", "dump", "qa"])["messages"], "from"), ["omghc", "advisor"]);
}

#[test]
fn concerns_go_back_a_bounded_number_of_times() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("echo >>\"$HOME/reviews\"; answer '<concern>never content</concern>'");
    sandbox.settings("[agent]\nadvisors_enabled = true\nadvisor_rounds = 2");
    assert_eq!([(); 3].map(|()| stop(&sandbox).contains("never content")), [true, true, false]);
    assert_eq!(sandbox.read(sandbox.home.join("reviews")), "\n\n");
}

#[test]
fn an_advisor_that_fails_holds_nothing_up() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("echo out of order >&2; exit 1");
    sandbox.op(&["advisor", "enable", "--scope=user"]);
    assert_lacks(&stop(&sandbox), "block");
    sandbox.run(&["advisor", "status", "--text"]).stdout_has("out of order");
}

#[test]
fn an_advisor_is_shown_what_changed_since_the_prompt_committed_or_not() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in("printf %s \"$prompt\" >~/shown; answer 'No concern.'");
    sandbox.op(&["advisor", "enable"]);
    sandbox.write("mine", "my draft");
    sandbox.session_hook("userPromptSubmitted", json!({ "prompt": "add the feature" }));
    sandbox.write("feature", "its work");
    sandbox.git(&["add", "feature"]);
    sandbox.git(&["commit", "--quiet", "--message=Add it"]);
    stop(&sandbox);
    assert_has(&sandbox.read("../home/shown"), "+its work");
    assert_lacks(&sandbox.read("../home/shown"), "my draft");
}
