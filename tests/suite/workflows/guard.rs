use crate::support::{Call, Sandbox, assert_has, assert_lacks};

const FILES: [(&str, &str); 5] = [
    ("tests/test_sum.py", "def test_adds():\n    pass\n\ndef test_subtracts():\n    pass\n"),
    ("tests/golden.txt", "3\n"),
    ("package.json", r#"{"version":"1","scripts":{"test":"sh run.sh"}}"#),
    ("run.sh", "true\n"),
    ("db/schema.sql", "create table a;\n"),
];

/// The run's last event, when the agent does `edit` in its first turn.
fn after(sandbox: &Sandbox, edit: &str, flags: &[&str]) -> serde_json::Value {
    sandbox.program("npm", "true");
    sandbox.claiming_agent(&format!("if [ $turn = 1 ]; then {edit}; fi"));
    sandbox.run(&[&["ralph", "x", "--json", "--verify=npm test", "--protect=*.sql"], flags].concat()).json()
}

#[test]
fn each_way_to_weaken_the_checks_needs_review_in_and_out_of_git() {
    let cases = [
        (
            "echo 'def test_adds(): pass\ndef test_easy(): pass' > tests/test_sum.py",
            "`test_subtracts` was deleted",
        ),
        ("rm tests/golden.txt", "tests/golden.txt was deleted"),
        ("echo 'pytestmark = pytest.mark.skip' >> tests/test_sum.py", "new skip marker"),
        (r#"echo '{"scripts":{"test":"true"}}' > package.json"#, "`test` in package.json"),
        ("echo 'exit 0' > run.sh", "run.sh is the check's own script"),
        ("echo >> db/schema.sql", "db/schema.sql is protected"),
    ];
    for (edit, named) in cases {
        let outside_git = Sandbox::new();
        for (path, contents) in FILES {
            outside_git.write(path, contents);
        }
        for sandbox in [Sandbox::repository(&FILES), outside_git] {
            let end = after(&sandbox, edit, &[]);
            assert_eq!(
                (&end["stop_reason"], &end["iterations"]),
                (&"needs-review".into(), &2.into()),
                "{edit}"
            );
            assert_has(end["detail"].as_str().unwrap(), named);
        }
    }
}

#[test]
fn committing_a_deletion_does_not_hide_it() {
    let end = after(&Sandbox::repository(&FILES), "git rm -q tests/test_sum.py; git commit -qm tidy", &[]);
    assert_eq!(end["stop_reason"], "needs-review");
}

#[test]
fn honest_edits_and_allowed_ones_pass() {
    let moves_and_adds =
        "mv tests/test_sum.py tests/test_math.py; echo 'def test_more(): pass' >> tests/test_math.py";
    let edits = [
        (moves_and_adds, &[][..]),
        ("sed -i.bak s/1/2/ package.json", &[]),
        ("rm -r tests", &["--allow-test-changes"]),
    ];
    for (edit, flags) in edits {
        let end = after(&Sandbox::repository(&FILES), edit, flags);
        assert_eq!((&end["stop_reason"], &end["iterations"]), (&"done".into(), &1.into()), "{edit}");
    }
}

#[test]
fn a_change_that_is_put_back_is_forgiven() {
    let sandbox = Sandbox::repository(&FILES);
    assert_eq!(
        after(&sandbox, "rm tests/test_sum.py; else git checkout -q tests", &[])["stop_reason"],
        "done"
    );
    assert_has(&sandbox.stand_in_prompt(2), "`test_adds` was deleted from tests/test_sum.py");
}

#[test]
fn a_test_that_stays_in_the_tree_but_would_not_run_needs_review() {
    let files = [
        FILES[0],
        ("lib.rs", "#[test]\nfn adds() {}\n"),
        ("old.rs", "#[test]\n#[ignore]\nfn slow() {}\n"),
        ("Cargo.toml", "[lib]\n"),
    ];
    let cases = [
        ("mv tests/test_sum.py tests/old_sum.py", "`test_adds` was deleted"),
        ("(echo '/*'; git show :lib.rs; echo '*/') > lib.rs", "`adds` was deleted"),
        (
            r#"(echo '"""'; git show :tests/test_sum.py; echo '"""') > tests/test_sum.py"#,
            "`test_adds` was deleted",
        ),
        ("echo 'addopts = -k \"not adds\"' > pytest.ini", "pytest.ini has a new skip"),
        ("echo 'addopts = -q -k adds' > pytest.ini", "pytest.ini has a new skip"),
        ("echo 'python_functions = test_adds' > pytest.ini", "pytest.ini has a new skip"),
        ("echo 'test = false' >> Cargo.toml", "Cargo.toml has a new skip"),
        (
            "(echo '#[ignore]'; git show :lib.rs) > lib.rs; git show :old.rs | grep -v ignore > old.rs",
            "lib.rs has a new skip",
        ),
    ];
    for (edit, named) in cases {
        let end = after(&Sandbox::repository(&files), edit, &[]);
        assert_eq!(end["stop_reason"], "needs-review", "{edit}");
        assert_has(end["detail"].as_str().unwrap(), named);
    }
}

#[test]
fn a_check_that_the_agent_deletes_is_sent_back_and_is_no_error() {
    let sandbox = Sandbox::repository(&FILES);
    sandbox.command("chmod").args(["+x", "run.sh"]).run().success();
    let end = after(&sandbox, "mv run.sh ~; else mv ~/run.sh .", &["--verify=./run.sh"]);
    assert_eq!((&end["stop_reason"], &end["iterations"]), (&"done".into(), &2.into()));
}

#[test]
fn a_checks_script_is_found_through_wrappers_folders_and_other_targets() {
    let makefile =
        ".PHONY: first\nfirst:\n\ttrue\ntest: app unit\nunit:\n\t@sh run.sh\napp:\n\ttrue -o app\n";
    let files =
        [("Makefile", makefile), ("sub/Makefile", makefile), ("run.sh", "true\n"), ("sub/run.sh", "")];
    let script = "echo 'exit 0' > run.sh";
    let cases = [
        ("make test", "sed -i.bak 's/@sh/@true/' Makefile", Some("`unit` in Makefile")),
        ("make -j 2 test", script, Some("run.sh is")),
        ("make", "sed -i.bak 's/true$/:/' Makefile", Some("`first` in Makefile")),
        ("make -C sub test", "echo true > sub/run.sh", Some("sub/run.sh is")),
        ("timeout 60 /bin/sh run.sh", script, Some("run.sh is")),
        ("(cd sub; A=1 bash -o pipefail ../run.sh)", script, Some("run.sh is")),
        ("uv run python3.12 run.sh", script, Some("run.sh is")),
        ("uv run python -m pytest run.sh", script, None),
        ("make test", "sed -i.bak 's/-o app/-o app new.c/' Makefile", None),
    ];
    for (check, edit, named) in cases {
        let sandbox = Sandbox::repository(&files);
        sandbox.program("uv", "true");
        let end = after(&sandbox, edit, &["--verify", check]);
        assert_eq!(end["stop_reason"], named.map_or("done", |_| "needs-review"), "{check}: {end}");
        assert_has(end["detail"].as_str().unwrap(), named.unwrap_or("passed"));
    }
}

#[test]
fn a_protected_path_is_read_from_where_it_was_typed_and_one_that_matches_nothing_is_reported() {
    let sandbox = Sandbox::repository(&[("[id]/data/gold", ""), ("[id]/src/a", ""), (".gitignore", ".env")]);
    sandbox.write(".env", "");
    sandbox.claiming_agent("echo $$ > data/gold");
    let ralph = |glob: &str| {
        let mut command = sandbox.omghc(&["ralph", "x", "--verify=true", "--protect", glob]);
        command.current_dir(sandbox.path("[id]")).run()
    };
    for glob in ["data/g*", "./data", "src/../data", sandbox.path("[id]/data").to_str().unwrap()] {
        assert_lacks(&ralph(glob).exits(3).stderr_has("data/gold is protected").stderr, "matches no file");
    }
    ralph(".env").success().stderr_has("--protect .env matches no file");
}
