//! Installing and updating from release archives on a loopback server.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use super::source;
use crate::support::{Call, Sandbox, assert_has};

/// The project is a clone of omghc, whose origin serves `site/`. Its cargo only notes that it was called.
fn clone() -> Sandbox {
    let scripts =
        ["install.sh", "install.ps1"].map(|name| (name, std::fs::read_to_string(source(name)).unwrap()));
    let sandbox = Sandbox::repository(&[
        (scripts[0].0, &scripts[0].1),
        (scripts[1].0, &scripts[1].1),
        ("Cargo.toml", "[package]\nversion = \"7.0.0\"\n"),
    ]);
    sandbox.stand_in("");
    sandbox.program("cargo", "touch ~/built; exit 101");
    let (listener, site) = (TcpListener::bind("127.0.0.1:0").unwrap(), sandbox.root.join("site"));
    sandbox.git(&[
        "remote",
        "add",
        "origin",
        &format!("http://{}/omghc.git", listener.local_addr().unwrap()),
    ]);
    std::thread::spawn(move || {
        for mut connection in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&connection)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let file = std::fs::read(site.join(&head[0].split(' ').nth(1).unwrap()[1..]));
            let (status, body) = file.map_or((404, Vec::new()), |body| (200, body));
            let _ = write!(
                connection,
                "HTTP/1.1 {status} X\r\ncontent-length: {}\r\nconnection: close\r\n\r\n",
                body.len()
            )
            .and_then(|()| connection.write_all(&body));
        }
    });
    sandbox
}

/// Its omghc is a script that knows its version.
fn release(sandbox: &Sandbox, version: &str, afterwards: &str) {
    let pack = format!(
        r"name=omghc-$(uname -m)-unknown-linux-gnu; mkdir -p $name/bin ../site/omghc/releases/download/v{version}
        printf '#!/bin/sh\necho {version}' | tee $name/bin/__ >$name/bin/omghc; chmod +x $name/bin/*
        tar -czf ../site/omghc/releases/download/v{version}/$name.tar.gz $name; rm -r $name
        cd ../site/omghc/releases/download/v{version}; sha256sum omghc-* >SHA256SUMS; {afterwards}"
    );
    sandbox.sh(&pack).run().success();
}

#[test]
fn a_good_archive_needs_no_rust_and_a_wrong_checksum_installs_nothing() {
    for script in ["sh install.sh", "pwsh install.ps1"] {
        let sandbox = clone();
        let install = |flags: &str| sandbox.sh(&format!("{script} {flags}")).run();
        release(&sandbox, "7.0.0", "echo more >>$name.tar.gz");
        install("").exits(1).stderr_has("checksum");
        assert_eq!(sandbox.sh("find ~/.cargo ~/built -type f").run().stdout, "");
        release(&sandbox, "7.0.0", "");
        install("").success();
        sandbox.sh("test ! -e ~/built && ~/.cargo/bin/__").run().success().stdout_has("7.0.0");
        install("--build").exits(101);
        sandbox.write("Cargo.toml", "[package]\nversion = \"7.0.1\"\n");
        install("").exits(101);
    }
}

#[test]
fn update_takes_the_new_versions_archive() {
    let sandbox = clone();
    let root = sandbox.cargo_installed("registry+none");
    sandbox.write(root.join(".omghc-release"), format!("0000\n{}\n", sandbox.project.display()));
    let update = |flags: &[&str]| sandbox.command(root.join("bin/omghc")).arg("update").args(flags).run();
    release(&sandbox, "7.0.0", "echo more >>$name.tar.gz");
    update(&[]).exits(1).stderr_has("checksum");
    release(&sandbox, "7.0.0", "");
    update(&["--build"]).exits(1).stderr_has("`cargo install` failed");
    update(&[]).success().stdout_has("7.0.0");
    assert_has(&sandbox.read(root.join(".omghc-release")), &sandbox.git(&["rev-parse", "HEAD"]));
}
