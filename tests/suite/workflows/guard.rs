use crate::support::{Call, Sandbox, assert_has};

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
