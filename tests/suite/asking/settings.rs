use crate::support::{Sandbox, assert_lacks};

fn saved(sandbox: &Sandbox) -> String {
    sandbox.read(sandbox.run(&["config", "path"]).success().stdout.trim())
}

#[test]
fn set_and_unset_keep_comments_line_ends_and_unknown_keys() {
    let sandbox = Sandbox::new();
    sandbox.settings("# mine\r\nModel = 'a' # why\r\nfuture = 1\r\n");
    sandbox.run(&["config", "set", "model", "gpt-5.5"]).success();
    assert_eq!(saved(&sandbox), "# mine\r\nModel = \"gpt-5.5\" # why\r\nfuture = 1\r\n");
    assert_eq!(
        sandbox.run(&["config", "get", "model"]).stderr_has("unknown setting `future`").stdout,
        "gpt-5.5\n"
    );
    sandbox.run(&["config", "unset", "model"]).success();
    assert_eq!(saved(&sandbox), "future = 1\r\n# mine\r\n");
    sandbox.run(&["config", "get", "model"]).exits(1);
}

#[test]
fn a_bad_key_or_value_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.settings("");
    sandbox.run(&["config", "set", "permisions", "all"]).exits(2).stderr_has("did you mean `permissions`");
    sandbox.run(&["config", "set", "permissions", "some"]).exits(2).stderr_has("read-only");
    sandbox.run(&["config", "set", "--project", "copilot", "x"]).exits(2).stderr_has("project's file");
    sandbox.ask(&["--set-ttl", "-1"]).exits(2).stderr_has("not a duration");
    assert_eq!(saved(&sandbox), "");
}

#[test]
fn a_broken_file_is_never_overwritten_and_edit_repairs_it() {
    let mut sandbox = Sandbox::new();
    sandbox.settings("\nmodel = oops");
    sandbox.ask(&["hi"]).exits(1).stderr_has("config.toml: line 2");
    sandbox.run(&["config", "set", "model", "x"]).exits(1);
    assert_eq!(saved(&sandbox), "\nmodel = oops");
    sandbox.program("editor", "[ \"$1\" = --wait ] && echo \"model = 'fixed'\" >\"$2\"");
    sandbox.set("EDITOR", "editor --wait").run(&["config", "edit"]).success();
    sandbox.run(&["config", "get"]).stdout_has("model = \"fixed\"");
}

#[test]
fn the_shortcuts_set_and_show_what_holds() {
    let sandbox = Sandbox::new();
    sandbox.ask(&["--set-ttl", "12h", "--set-model", "gpt-5.5"]).success();
    sandbox.ask(&["--config"]).stdout_has("gpt-5.5").stdout_has("12h").stdout_has("config.toml");
    assert_eq!(sandbox.ask(&["--set-ttl", "2", "--json"]).json()["ttl_seconds"], 172_800);
}

#[test]
fn a_webhook_is_never_printed() {
    let sandbox = Sandbox::new();
    sandbox.run(&["config", "set", "notify.slack_webhook", "http://127.0.0.1/T0KEN"]).success();
    for args in [&["config"][..], &["config", "get", "--json"], &["config", "get", "notify.slack_webhook"]] {
        assert_lacks(&sandbox.run(args).success().stdout_has("secret").stdout, "T0KEN");
    }
}

#[test]
fn letter_case_a_bom_and_old_line_ends_make_no_difference() {
    let sandbox = Sandbox::new();
    sandbox.settings("\u{feff}Permissions = 'Read-Only'\r[Roles.Critic]\rTier = 'Haiku'\r");
    sandbox.ask(&["--dry-run", "$critic"]).stdout_has("claude-haiku-4.5");
    sandbox.ask(&["--dry-run", "hi"]).stdout_has("--deny-tool=shell");
}
