//! Dangerous commands are only ever described to the hook here. Nothing runs them.

use serde_json::json;

use super::Session;
use crate::support::{Sandbox, assert_has};

#[test]
fn wiping_the_root_or_the_home_is_denied_however_it_is_spelt() {
    let sandbox = Sandbox::new();
    let session = Session::new(&sandbox);
    for command in [
        "rm -rf /",
        "rm -fr /*",
        "sudo -u root /bin/rm --recursive --force -- //",
        "true && rm -R ~",
        "rm -r \"$HOME\"/",
        "X=1 timeout 5 rm -rf ${HOME}/*",
        "cd && rm -rf *",
        "cd / ; rm -rf .",
        "rm -rf ../home/x/..",
        "bash -lc 'rm -rf ~'",
        "echo \"$(rm -rf ~)\"",
        "if true; then rm -rf ~; fi",
        "sh <<EOF\nrm -rf /\nEOF",
        "find ~ -delete",
        "find / -exec rm -rf {} +",
    ] {
        assert_has(&session.before_shell(command).denial(), "delete everything in");
    }
    let powershell = json!({ "command": "Remove-Item -Recurse -Force $env:USERPROFILE" });
    assert_has(&session.before("powershell", &powershell).denial(), "delete everything in");
}

#[test]
fn everything_else_gets_no_decision() {
    let sandbox = Sandbox::repository(&[]);
    let session = Session::new(&sandbox);
    for command in [
        "echo rm -rf /",
        "echo 'a; rm -rf ~' # rm -rf /",
        "git commit -m \"never git push --force origin main\"",
        "cat > notes <<'EOF'\nrm -rf /\n$(rm -rf ~)\nEOF",
        "rm -rf ~/.cache/x target '~' \"$DIR\"/build",
        "(cd / && ls); rm -rf *",
        "cd \"$BUILD\" && rm -rf *",
        "find ~ -name '*.pyc' -delete",
        "find ~ -name '*.pyc' -exec rm {} +",
        "git push origin main",
        "git push -f origin main:feature",
        "git push --force --dry-run",
        "git switch -c topic && git push -f",
        "echo 'unclosed",
    ] {
        assert_eq!(session.before_shell(command).reply, json!({}), "{command}");
    }
}

#[test]
fn a_forced_push_to_the_default_branch_is_denied() {
    let sandbox = Sandbox::repository(&[]);
    let session = Session::new(&sandbox);
    for command in [
        "git push -f",
        "git push origin main --force-with-lease",
        "git -c a=b push -uf origin HEAD",
        "git push origin +topic:refs/heads/master",
        "git push origin :main",
        "git push --mirror",
    ] {
        assert_has(&session.before_shell(command).denial(), "default branch");
    }
    sandbox.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk"]);
    assert_has(&session.before_shell("git push -f origin trunk").denial(), "trunk");
    session.before_shell("git push -f origin main").assert_silent();
}

#[test]
fn protected_paths_hold_for_every_way_of_editing() {
    let sandbox = Sandbox::repository(&[("app/.env", ""), ("db/migrations/1.sql", "")]);
    sandbox.write(".omghc/config.toml", "[plugin]\nprotected_paths = ['.env', 'db/migrations/']");
    std::os::unix::fs::symlink("app/.env", sandbox.path("link")).unwrap();
    let session = Session::new(&sandbox);
    let patch = "*** Begin Patch\n*** Update File: db/migrations/1.sql\n@@\n*** End Patch";
    let mut heard = vec![
        session.before_edit("db/../app/.env"),
        session.before_edit("link"),
        session.before("create", &json!(json!({ "path": "db/migrations/2.sql" }).to_string())),
        session.before("apply_patch", &json!(patch)),
        session.before("multi_replace_string_in_file", &json!({ "replacements": [{ "filePath": ".env" }] })),
    ];
    let commands = [
        "echo x >>app/.env",
        "cd app && sed -i s/a/b/ .env",
        "rm -r db",
        "rm app/.e*",
        "sed -i s/a/b/ d*/*/*.sql",
        "cp x/.env app",
        "git rm app/.env",
    ];
    heard.extend(commands.map(|command| session.before_shell(command)));
    for heard in heard {
        assert_has(&heard.denial(), "is protected by");
    }
    for command in ["cat app/.env > copy", "cp app/.env copy", "cp copy db", "echo '> .env'", "rm app/*"] {
        assert_eq!(session.before_shell(command).reply, json!({}), "{command}");
    }
}

#[test]
fn a_project_adds_to_the_users_protected_paths() {
    let sandbox = Sandbox::new();
    sandbox.settings("plugin.protected_paths = ['~/.ssh']");
    sandbox.write(".omghc/config.toml", "plugin.protected_paths = []");
    assert_has(&Session::new(&sandbox).before_shell("echo key >> ~/.ssh/authorized_keys").denial(), "~/.ssh");
}

#[test]
fn broken_settings_leave_the_guard_on_and_are_reported() {
    let sandbox = Sandbox::new();
    sandbox.settings("model = ");
    let session = Session::new(&sandbox);
    assert_has(&session.before_shell("rm -rf ~").denial(), "delete everything");
    session.before_shell("ls").assert_silent();
    assert_has(&session.prompt("hello").notices, "config.toml: line 1");
}
