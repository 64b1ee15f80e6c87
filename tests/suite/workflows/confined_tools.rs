//! What a confined check has of the user's tools, and what it can't reach.

use super::DONE;
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

fn project(files: &[(&str, &str)]) -> Sandbox {
    let mut sandbox = Sandbox::repository(files);
    sandbox.sh("mkdir ../temp").run().success();
    let temp = sandbox.root.join("temp");
    sandbox.set("TMPDIR", temp);
    sandbox
}

/// What `script` prints as a confined check.
fn check(sandbox: &Sandbox, script: &str) -> String {
    sandbox.write(sandbox.root.join("check"), format!("exec >\"$TMPDIR/seen\" 2>&1\n{script}\ntrue"));
    sandbox.stand_in("answer '<promise>DONE</promise>'");
    let verify = format!("--verify=sh {}/check", sandbox.root.display());
    sandbox.run(&["ralph", "--sandbox", &verify, "--max-iterations=1", "do it"]).success();
    sandbox.read(sandbox.root.join("temp/seen"))
}

#[test]
fn programs_behind_links_and_scripts_run_and_show_nothing_else() {
    let mut sandbox = project(&[]);
    let layout = r#"set -e; mkdir tools; project=$PWD; cd
        install() { mkdir -p "$1/bin" "$1/lib"; echo "$2 works" >"$1/lib/text"
            printf '#!/bin/sh\ncat "%s/lib/text"\n' "$PWD/$1" >"$1/bin/$2"; chmod +x "$1/bin/$2"; }
        mkdir -p .local/bin .local/state/shells notes
        install versions/22 linked-folder; ln -s ~/versions/22 .local/state/shells/1
        install apps/one linked; ln -s ../../apps/one/bin/linked .local/bin/linked
        install 'apps/t wo' wrapped
        printf '#!/bin/sh\n# ~/notes/marker\nexec "$HOME/apps/t wo/bin/wrapped"\n' >.local/bin/wrapper
        chmod +x .local/bin/wrapper
        install other private; ln -s ~/other/bin/private "$project/tools/planted"
        echo private | tee notes/marker apps/one/.env >.local/state/marker
        ln -s ~/notes/marker .local/bin/notes"#;
    sandbox.sh(layout).run().success();
    let first = ["home/.local/state/shells/1/bin", "home/.local/bin", "project/tools"];
    let rest = std::env::split_paths(&sandbox.vars["PATH"]);
    let path = std::env::join_paths(first.map(|dir| sandbox.root.join(dir)).into_iter().chain(rest)).unwrap();
    sandbox.set("PATH", path);
    let script = "linked-folder; linked; wrapper; cd; cat notes/marker apps/one/.env .local/state/marker other/lib/text";
    let seen = check(&sandbox, script);
    assert_has(&seen, "linked-folder works\nlinked works\nwrapped works\n");
    assert_lacks(&seen, "private");
}

#[test]
fn tools_have_their_browsers_and_settings_without_logins() {
    let mut sandbox = project(&[]);
    let cache = sandbox.home.join(".cache");
    sandbox.set("XDG_CACHE_HOME", cache);
    let maven = "<settings><offline>shown</offline><servers><server><password>private</password></server></servers></settings>";
    let files = [
        (".cache/ms-playwright/chromium/chrome", "shown"),
        (".config/pypoetry/config.toml", "shown"),
        (".config/pypoetry/auth.toml", "private"),
        (".gradle/gradle.properties", "org.gradle.java.home=shown\n"),
        (".local/share/gem/credentials", "private"),
        (
            ".nuget/NuGet/NuGet.Config",
            "<configuration><apikeys><add value='private'/></apikeys></configuration>",
        ),
        (".yarnrc.yml", "npmAuthIdent: private"),
        (".m2/settings.xml", maven),
        (".bundle/config", "BUNDLE_PATH: shown\nBUNDLE_GEMS__EXAMPLE__COM: private\n"),
    ];
    for (file, text) in files {
        sandbox.write(sandbox.home.join(file), text);
    }
    let names = files.map(|(file, _)| file).join(" ");
    let seen = check(&sandbox, &format!("cd; cat {names} \"$BUNDLE_USER_CONFIG\" ${{MAVEN_ARGS#* }}"));
    assert_eq!(seen.matches("shown").count(), 5, "{seen}");
    assert_lacks(&seen, "private");
}

#[test]
fn a_committed_manifest_shows_the_dependencies_beside_the_project() {
    let mut sandbox = project(&[]);
    sandbox.project = sandbox.home.join("app");
    let manifest = |name| format!(r#"{{"dependencies": {{"it": "file:../{name}"}}}}"#);
    sandbox.write("package.json", manifest("lib"));
    let sandbox = sandbox.with_repository(&[]);
    sandbox.write("../lib/package.json", manifest("base"));
    sandbox.write("../lib/.env", "private");
    sandbox.write("../base/package.json", "shown");
    sandbox.write("../other/package.json", "private");
    sandbox.write("package.json", manifest("other"));
    let seen = check(&sandbox, "cat ../*/package.json ../lib/.env; touch ../lib/new");
    assert_has(&seen, "file:../base");
    assert_has(&seen, "shown");
    assert_lacks(&seen, "private");
    assert!(!sandbox.path("../lib/new").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_check_reaches_no_abstract_socket_and_no_host_once_the_user_limits_the_network() {
    use std::os::linux::net::SocketAddrExt;
    use std::os::unix::net::{SocketAddr, UnixListener};

    let sandbox = project(&[]);
    let name = uuid::Uuid::new_v4().to_string();
    let _socket = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let script = format!(
        r#"python3 -c 'from socket import *
own = create_server(("127.0.0.1", 0))
tries = (AF_INET, own.getsockname()), (AF_INET, ("127.0.0.1", {port})), (AF_UNIX, "\x00{name}")
print([socket(kind).connect_ex(address) == 0 for kind, address in tries])'"#
    );
    sandbox.sh(&script).run().stdout_has("[True, True, True]");
    assert_has(&check(&sandbox, &script), "[True, True, False]");
    let limit = r#"{"sandbox": {"userPolicy": {"network": {"allowedHosts": ["example.com"]}}}}"#;
    sandbox.write("../home/.copilot/settings.json", limit);
    assert_has(&check(&sandbox, &script), "[True, False, False]");
}

#[test]
fn a_variable_that_the_user_masks_is_masked_for_the_agent_and_kept_from_checks() {
    let mut sandbox = project(&[]);
    let masks = r#"{"sandbox": {"credentials": {"envVars": {"SHOP": {"injectHosts": ["example.com"]}}}}}"#;
    sandbox.write("../home/.copilot/settings.json", masks);
    sandbox.set("SHOP", "private");
    let _model = sandbox.model(|request| request.run_then("echo \"${SHOP:+set} $SHOP\" >agent", DONE));
    sandbox
        .run(&["ralph", "--sandbox", "--verify=test -z \"$SHOP\"", "--max-iterations=1", "do it"])
        .success();
    assert_has(&sandbox.read("agent"), "set ");
    assert_lacks(&sandbox.read("agent"), "private");
}
