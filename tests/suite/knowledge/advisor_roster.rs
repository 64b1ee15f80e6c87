use serde_json::json;

use super::{all_at_once, each, words};
use crate::support::{Sandbox, assert_has};

const ROSTER: &str = ".omghc/advisors.toml";

#[test]
fn upsert_makes_the_default_real_and_remove_restores_it() {
    let sandbox = Sandbox::new();
    let scopes = |args: &[&str]| each(&sandbox.op(args)["advisors"], "scope").join(" ");
    assert_eq!(scopes(&["advisor", "list"]), "implicit");
    assert_eq!(scopes(&["advisor", "upsert", "default", "--model=opus"]), "project");
    assert_eq!(sandbox.op(&["advisor", "get", "default"])["advisor"]["model"], "opus");
    assert_eq!(scopes(&["advisor", "remove", "default"]), "implicit");
    sandbox.run(&["advisor", "remove", "default"]).exits(2);
}

#[test]
fn edits_keep_comments_unknown_keys_and_line_ends() {
    let sandbox = Sandbox::new();
    sandbox.write(ROSTER, "# ours\r\n[[advisors]]\r\nname = 'a'\r\n\r\n[[advisors]]\r\nName = 'b'\r\nModel = 'x' # cheap\r\nmine = 1\r\n");
    sandbox.op(&["advisor", "upsert", "B", "--model=y"]);
    sandbox.op(&["advisor", "remove", "a"]);
    sandbox.op(&["advisor", "set_shared", "Be", "brief"]);
    assert_eq!(
        sandbox.read(ROSTER),
        "shared = \"Be brief\"\r\n# ours\r\n\r\n[[advisors]]\r\nName = 'b'\r\nModel = \"y\" # cheap\r\nmine = 1\r\n"
    );
}

#[test]
fn a_roster_is_warned_of_and_cannot_enable_itself() {
    let sandbox = Sandbox::new();
    sandbox.op(&["advisor", "upsert", "a", "--scope=user"]);
    sandbox.write(".omghc/config.toml", "agent.advisors_enabled = true");
    sandbox.write(ROSTER, "enabled = true\n[[advisors]]\nname = 'a'\n[[advisors]]\nname = 'a'\nenabled = true\ntools = ['read', 'bash', 'laser', 'web_fetch']");
    let listed = sandbox.op(&["advisor", "list"]);
    for warning in [
        "`enabled` is ignored",
        "duplicate",
        "shadowed",
        "only your own roster",
        "`bash`: it can write",
        "`laser`: it is unknown",
    ] {
        assert_has(&listed["warnings"].to_string(), warning);
    }
    assert_eq!((&listed["enabled"], each(&listed["advisors"], "scope")), (&json!(false), vec!["project"]));
}

#[test]
fn a_roster_that_cannot_be_parsed_is_never_overwritten() {
    let sandbox = Sandbox::new();
    for broken in ["[[advisors]\n", "[advisors]\nname = 'a'\n", "[[advisors]]\nname = 'a'\ntools = 3\n"] {
        sandbox.write(ROSTER, broken);
        sandbox.run(&["advisor", "upsert", "b", "--scope=project"]).exits(1).stdout_has("advisors.toml");
        sandbox.run(&["advisor", "apply"]).exits(1);
        assert_eq!(sandbox.read(ROSTER), broken);
    }
}

#[test]
fn concurrent_edits_lose_no_advisor() {
    let sandbox = Sandbox::new();
    all_at_once(&sandbox, (0..16).map(|n| words(&format!("advisor upsert a{n}"))));
    assert_eq!(each(&sandbox.op(&["advisor", "list", "--scope=project"])["advisors"], "name").len(), 16);
}
