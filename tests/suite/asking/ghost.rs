use std::time::{Duration, SystemTime};

use crate::support::{Sandbox, assert_lacks};

const ID: &str = "3f0e7c1a-5b2d-4e8f-9a6c-0d1e2f3a4b5c";
const CONF: &str =
    "# mine\r\nexport DEFAULT_MODEL=\"gpt-5.5\" # fast\r\nSESSION_LIFETIME_DAYS=3\r\n$(touch ran)\r\n";

fn haunted(conf: &str, id: &str, days_old: u64) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.quick_copilot("");
    let dir = sandbox.home.join(".copilot/.copilotghost");
    sandbox.write(dir.join("copilot-ghost.conf"), conf);
    sandbox.write(dir.join("copilot-ghost-sessionid"), id);
    let born = SystemTime::now() - Duration::from_hours(24 * days_old);
    std::fs::File::open(dir.join("copilot-ghost-sessionid")).unwrap().set_modified(born).unwrap();
    sandbox
}

#[test]
fn its_settings_and_live_session_are_adopted_once_and_its_files_left() {
    let sandbox = haunted(CONF, &format!("{}\n", ID.to_uppercase()), 2);
    let first = sandbox.ask(&["--json", "hi"]).success().stderr_has("adopted from copilot-ghost").json();
    assert_eq!((first["session_id"].as_str(), first["model"].as_str()), (Some(ID), Some("gpt-5.5")));
    sandbox.run(&["config", "unset", "model"]).success();
    assert_eq!(sandbox.rehearse(&["hi"])["model"], "claude-haiku-4.5");
    assert_eq!(sandbox.read(sandbox.home.join(".copilot/.copilotghost/copilot-ghost.conf")), CONF);
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn its_session_keeps_its_age_and_the_users_own_settings_win() {
    let sandbox = haunted(CONF, ID, 4);
    sandbox.settings("model = 'mine-1'");
    assert_eq!(
        sandbox.ask(&["--json", "hi"]).stderr_has("rotated at the age of 4d").json()["model"],
        "mine-1"
    );
    sandbox.run(&["session", "show"]).stdout_has(ID);
}

#[test]
fn what_cannot_be_adopted_is_named_and_skipped() {
    let sandbox = haunted("SESSION_LIFETIME_DAYS=soon", "nonsense", 0);
    sandbox.ask(&["hi"]).success().stderr_has("\"soon\" is not a duration").stderr_has("not a session id");
    assert_lacks(&sandbox.ask(&["hi"]).stderr, "ghost");
}
