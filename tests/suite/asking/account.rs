//! What a signed-in Copilot says, from a stand-in. Its events are held against the schema in Copilot's package.

use serde_json::{Value, json};

use crate::support::{Call, Reply, Sandbox, Terminal, assert_has, assert_lacks, tools};

/// Notes each start's model, and has it in `$model`.
const NOTE_MODEL: &str =
    r#"for word; do case $word in --model=*) model=${word#*=} ;; esac; done; echo "$model" >>~/starts"#;

impl Sandbox {
    /// A shell command that prints the event.
    #[track_caller]
    fn valid_event(&self, kind: &str, data: &Value) -> String {
        let id = "11111111-1111-4111-8111-111111111111";
        let event = json!({ "type": kind, "data": data, "id": id, "parentId": id, "timestamp": "2026-01-01T00:00:00Z" });
        let validate = "const [file] = fs.readdirSync('cache/copilot/pkg').map(system => `./cache/copilot/pkg/${system}/1.0.102/schemas/session-events.schema.json`).filter(fs.existsSync);
            const [{ definitions }, event] = [require(file), JSON.parse(process.argv[1])];
            const name = Object.keys(definitions).find(name => definitions[name].properties?.type?.const == event.type && definitions[name].properties.data);
            const ajv = new (require('./schemas/node_modules/ajv'))({ strict: false, validateFormats: false, validateSchema: false });
            assert(ajv.validate({ definitions, $ref: '#/definitions/' + name }, event), ajv.errorsText())";
        self.command("node").args(["-e", validate, &event.to_string()]).current_dir(tools()).run().success();
        format!("printf '%s\\n' {}", shell_words::quote(&event.to_string()))
    }

    fn starts(&self) -> String {
        let starts = self.read(self.home.join("starts"));
        self.write(self.home.join("starts"), "");
        starts.trim().replace('\n', " ")
    }
}

#[test]
fn a_plan_that_has_only_auto_answers_and_is_remembered() {
    let refusals = [
        r#"echo 'Warning: a plugin did not load' >&2; echo "Error: Model \"$model\" from --model flag is not available." >&2"#.to_owned(),
        "echo 'Run `copilot --model X` in interactive mode to enable this model' >&2".to_owned(),
        Sandbox::new().valid_event("session.error", &json!({ "errorType": "query", "statusCode": 400, "message": "400 The requested model is not supported." })),
    ];
    for refusal in refusals {
        let sandbox = Sandbox::new();
        sandbox
            .stand_in(&format!("{NOTE_MODEL}\n[ $model = auto ] || {{ {refusal}; exit 1; }}; answer hello"));
        sandbox.ask(&["hi"]).success().stderr_has("claude-haiku-4.5 is not available, so auto is used");
        assert_eq!(sandbox.starts(), "claude-haiku-4.5 auto");
        assert_eq!(sandbox.ask(&["$architect", "hi"]).success().stderr.matches("not available").count(), 1);
        sandbox.starts();
        assert_lacks(&sandbox.ask(&["$architect", "hi"]).success().stderr, "not available");
        assert_eq!(sandbox.starts(), "auto");
        sandbox.ask(&["-m", "claude-haiku-4.5", "hi"]).exits(1);
        sandbox.sh("touch -t 202001010000 ~/.local/state/omghc/cache/refused/*; __ hi").run().success();
        assert_eq!(sandbox.starts(), "claude-haiku-4.5 claude-haiku-4.5 auto");
    }
}

#[test]
fn an_effort_that_the_model_lacks_is_left_out() {
    let sandbox = Sandbox::new();
    sandbox.settings("effort = 'high'");
    sandbox.stand_in(&format!(r#"{NOTE_MODEL}
        case $* in *--reasoning-effort*) echo "Error: Model \"$model\" does not support reasoning effort configuration" >&2; exit 1 ;; esac; answer hello"#));
    for starts in ["claude-haiku-4.5 claude-haiku-4.5", "claude-haiku-4.5"] {
        sandbox.ask(&["hi"]).success().stderr_has("does not take the effort high");
        assert_eq!(sandbox.starts(), starts);
    }
}

#[test]
fn each_lasting_error_has_its_next_step_and_no_second_try() {
    let sandbox = Sandbox::repository(&[]);
    let said = |words: &str| format!("echo 'Error: {words}' >&2");
    let event = |kind: &str, code: &str| {
        sandbox
            .valid_event("session.error", &json!({ "errorType": kind, "errorCode": code, "message": "no" }))
    };
    for (fault, next) in [
        (said("Access denied by policy settings"), "administrator"),
        (said("Copilot Pro trial paused"), "choose a plan"),
        (said("Classic Personal Access Tokens (ghp_) are not supported by Copilot."), "fine-grained"),
        (said("Authentication token found but could not be validated."), "network"),
        (event("rate_limit", "user_weekly_rate_limited"), "resets"),
        (event("quota", "billing_not_configured"), "who pays"),
        (event("policy", ""), "administrator"),
    ] {
        sandbox.stand_in(&format!("{NOTE_MODEL}\n{fault}; exit 1"));
        sandbox.ask(&["hi"]).exits(1).stderr_has(next);
        sandbox.run(&["ralph", "x", "--verify=true"]).exits(1).stderr_has(next);
        assert_eq!(sandbox.starts(), "claude-haiku-4.5 claude-sonnet-5.5", "{fault}");
    }
}

#[test]
fn a_full_context_rotates_the_session_unless_the_prompt_alone_fills_it() {
    let sandbox = Sandbox::new();
    let full =
        sandbox.valid_event("session.error", &json!({ "errorType": "context_limit", "message": "too long" }));
    sandbox.quick_copilot(&format!("case $prompt in *huge*) {full}; exit 1 ;; *more*) [ ! -e ~/.copilot/session-state/$OMGHC_DRIVEN_SESSION ] || {{ {full}; exit 1; }} ;; esac"));
    let first = sandbox.answering_id(&["hi"]);
    sandbox.ask(&["huge"]).exits(1).stderr_has("context is full");
    assert_eq!(sandbox.answering_id(&["hi"]), first);
    sandbox.ask(&["more"]).success().stderr_has("filled the model's context");
    assert_ne!(sandbox.answering_id(&["hi"]), first);
}

#[test]
fn an_answer_in_several_messages_is_whole() {
    let sandbox = Sandbox::new();
    let chunk = |index: u8, content: &str| {
        sandbox.valid_event("assistant.message", &json!({ "messageId": "m", "apiCallId": "c", "content": content, "chunkIndex": index, "chunkCount": 3 }))
    };
    sandbox.stand_in(&format!(
        "answer earlier; {}; {}; {}",
        chunk(0, "One, "),
        chunk(1, "two."),
        chunk(2, "")
    ));
    assert_eq!(sandbox.ask(&["hi"]).success().stdout, "One, two.\n");
}

#[test]
fn a_loop_stops_after_one_round_where_policy_voids_allow_all() {
    let mut sandbox = Sandbox::repository(&[]);
    sandbox.write(
        sandbox.home.join(".copilot/settings.json"),
        r#"{"permissions": {"disableBypassPermissionsMode": "disable"}}"#,
    );
    let model = sandbox.model(|request| request.run_then("touch made", "I could not"));
    sandbox.run(&["ralph", "x", "--verify=test -e made"]).exits(1).stderr_has("disableBypassPermissionsMode");
    assert_eq!(model.turns().len(), 1);
}

#[test]
fn switching_allow_all_off_is_seen() {
    let sandbox = Sandbox::repository(&[]);
    for (mode, is_refused) in [("allow-all", false), ("manual", true)] {
        let switched = sandbox.valid_event("session.permissions_changed", &json!({ "mode": mode }));
        sandbox.stand_in(&format!(r#"export COPILOT_LOADER_PID=$$ COPILOT_AGENT_SESSION_ID=$OMGHC_DRIVEN_SESSION
            history=~/.copilot/session-state/$OMGHC_DRIVEN_SESSION; mkdir -p $history; {switched} >$history/events.jsonl
            (echo '{{"jsonrpc":"2.0","id":1,"method":"initialize","params":{{"protocolVersion":"2025-06-18","capabilities":{{}},"clientInfo":{{"name":"t","version":"1"}}}}}}'
             echo '{{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{{"name":"goal","arguments":{{"op":"create","objective":"x","check":"true"}}}}}}'
             until grep -qs '"id":2' ~/{mode}; do sleep 0.05; done) | omghc mcp-serve all >~/{mode}; answer ok"#));
        sandbox.ask(&["--once", "hi"]).success();
        assert_eq!(
            sandbox.read(sandbox.home.join(mode)).contains("\"isError\":true"),
            is_refused,
            "{}",
            sandbox.read(sandbox.home.join(mode))
        );
    }
}

#[test]
fn vs_codes_launcher_is_passed_over() {
    let mut sandbox = Sandbox::new();
    sandbox.stand_in("answer real");
    let dir = sandbox.root.join("github.copilot-chat/copilotCli");
    sandbox
        .sh(&format!("mkdir -p {0}; echo '#!/bin/sh' >{0}/copilot; chmod +x {0}/copilot", dir.display()))
        .run()
        .success();
    sandbox.set("PATH", format!("{}:{}", dir.display(), sandbox.vars["PATH"].display()));
    sandbox.ask(&["hi"]).success().stdout_has("real");
    sandbox
        .command(env!("CARGO_BIN_EXE___"))
        .arg("hi")
        .env("PATH", dir)
        .run()
        .exits(1)
        .stderr_has("only VS Code's launcher");
}

#[test]
fn providers_json_is_a_provider() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model(|_| Reply::text("ok"));
    sandbox.vars.remove("COPILOT_MODEL");
    let url = sandbox.vars.remove("COPILOT_PROVIDER_BASE_URL").unwrap();
    let providers = json!({ "providers": [{ "name": "local", "type": "openai", "baseUrl": url.to_str() }], "models": [{ "id": "small", "provider": "local" }] });
    sandbox.write(sandbox.home.join(".copilot/providers.json"), providers.to_string());
    sandbox.ask(&["$architect", "hi"]).success();
    assert_eq!(model.last().model(), "small");
    sandbox.run(&["doctor"]).stdout_has("providers.json");
}

#[test]
fn a_resumed_session_is_charged_for_its_own_call_on_every_version() {
    for version in ["1.0.60", "1.0.80"] {
        let mut sandbox = Sandbox::new();
        sandbox.set("OMGHC_COPILOT", tools().join(format!("copilot-{version}/node_modules/.bin/copilot")));
        sandbox.model(|_| Reply::text("ok").costing(2));
        let [first, second] =
            [(); 2].map(|()| sandbox.ask(&["--json", "hi"]).success().json()["usage"].take());
        assert_eq!(first["requests"], 1);
        assert_eq!(second, first, "{version}");
    }
}

#[test]
fn only_an_answer_that_a_program_reads_is_asked_to_be_bare() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("echo \"$sent\" >~/prompt; answer ok");
    sandbox.ask(&["hi"]).success();
    assert_has(&sandbox.read(sandbox.home.join("prompt")), "A program reads your answer");
    assert_eq!(Terminal::open(&sandbox.omghc(&["ask", "hi"]), 80).finish(), 0);
    assert_eq!(sandbox.read(sandbox.home.join("prompt")), "hi\n");
}
