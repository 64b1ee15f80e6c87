use serde_json::json;

use crate::support::{Reply, Request, Sandbox};

#[track_caller]
fn assert_model(sandbox: &Sandbox, args: &[&str], model: &str) {
    assert_eq!(sandbox.rehearse(args)["model"], model, "{args:?}");
}

#[test]
fn a_model_word_holds_for_one_call() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model(|_| Reply::text("ok"));
    sandbox.ask(&["--effort", "high", "claude-opus-9", "hello"]).success().stderr_has("model claude-opus-9");
    sandbox.ask(&["claude", "or", "gpt?"]).success();
    assert_eq!(model.requests().iter().map(Request::model).collect::<Vec<_>>(), ["claude-opus-9", "gpt-4.1"]);
    assert_eq!(model.requests()[0].0["reasoning_effort"], "high");
    assert!(model.prompts()[0].ends_with("\nhello") && model.prompts()[1].ends_with("claude or gpt?"));
}

#[test]
fn the_installed_copilots_list_tells_ids_from_words() {
    let sandbox = Sandbox::new();
    assert_model(&sandbox, &["kimi-k3", "hi"], "kimi-k3");
    assert_model(&sandbox, &["grok-12", "hi"], "grok-12");
    assert_eq!(sandbox.prompt_for(&["utf-8", "or", "not"]), "utf-8 or not");
    assert_eq!(sandbox.prompt_for(&["-m", "mine", "gpt-5", "is", "what"]), "gpt-5 is what");
}

#[test]
fn a_usual_call_starts_copilot_once_and_nothing_else() {
    let sandbox = Sandbox::new();
    sandbox.program(
        "copilot",
        &format!("echo \"$1\" >>calls\n{}\nanswer ok", include_str!("../support/stand_in.sh")),
    );
    sandbox.program("git", "echo git >>calls");
    sandbox.ask(&["hello"]).success();
    sandbox.ask(&["gpt-5", "$analyze", "hello"]).success();
    assert_eq!(sandbox.read("calls"), "--version\n-C\n-C\n");
}

#[test]
fn the_default_is_the_setting_then_the_variable_then_haiku() {
    let mut sandbox = Sandbox::new();
    assert_model(&sandbox, &["hi"], "claude-haiku-4.5");
    sandbox.set("COPILOT_MODEL", "qwen3:8b");
    assert_model(&sandbox, &["hi"], "qwen3:8b");
    sandbox.ask(&["--set-model", "gpt-5.5"]).success();
    assert_model(&sandbox, &["hi"], "gpt-5.5");
    assert_model(&sandbox, &["qwen3:8b", "hi"], "qwen3:8b");
}

#[test]
fn roles_take_their_tier_from_suffix_settings_and_ecomode() {
    let sandbox = Sandbox::new();
    sandbox.settings("tiers = { haiku = 'h', sonnet = 's', opus = 'o' }\nroles.writer.tier = 'opus'\nroles.critic = { model = 'c', effort = 'max' }");
    for (typed, model) in [
        ("$architect", "o"),
        ("$oracle-low", "h"),
        ("$explore-high", "o"),
        ("$ecomode $architect", "s"),
        ("$ecomode $explore", "h"),
        ("$writer", "o"),
        ("$momus", "c"),
        ("$critic-medium", "s"),
    ] {
        assert_model(&sandbox, &[typed, "hi"], model);
    }
    sandbox
        .ask(&["--dry-run", "--verbose", "$critic"])
        .stderr_has("at effort max: the setting roles.critic.model");
}

#[test]
fn with_a_custom_provider_unmapped_tiers_use_its_model() {
    let mut sandbox = Sandbox::new();
    sandbox.model(|_| Reply::text("ok"));
    sandbox.settings("tiers.haiku = 'small'");
    assert_model(&sandbox, &["$architect", "hi"], "gpt-4.1");
    assert_model(&sandbox, &["$architect-low", "hi"], "small");
}

#[test]
fn a_tiers_missing_model_falls_back_but_a_named_one_does_not() {
    let mut sandbox = Sandbox::new();
    let lacking = Reply { message: json!({ "message": "model not found" }), ..Reply::error(404) };
    sandbox.model(move |request| if request.model() == "big" { lacking.clone() } else { Reply::text("ok") });
    sandbox.settings("tiers = { opus = 'big', sonnet = 'middle' }");
    let answered = sandbox.ask(&["--json", "$architect", "hi"]).success().stderr_has("big is not available");
    assert_eq!(answered.json()["model"], "middle");
    sandbox.ask(&["-m", "big", "$architect", "hi"]).exits(1).stderr_has("--set-model");
}
