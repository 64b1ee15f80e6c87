//! Files that git would not carry out of a copy by itself. Loops in a copy share one way, and teams have the other.

use super::ways::{Way, project};
use crate::support::{Call, assert_lacks};

const WAYS: [Way; 2] = [Way::Branch, Way::Team];

#[test]
fn a_nested_repositorys_files_are_delivered_and_its_commits_are_kept() {
    for way in WAYS {
        let sandbox = project(
            "echo 42 >answer.txt; git init -q app; echo 1 >app/main.js
            git -C app add .; git -C app commit -qm Scaffold; git add -A; git commit -qm All",
        );
        let ended = way.start(&sandbox, &[]).success();
        assert_eq!(way.clone_result(&sandbox).read("app/main.js"), "1\n");
        let kept = ended.stderr.split_whitespace().find(|word| word.ends_with("/app/.git")).unwrap();
        assert_eq!(sandbox.git(&["--git-dir", kept, "log", "--format=%s"]), "Scaffold");
    }
}

#[test]
fn a_real_virtual_environment_stays_out_and_source_in_build_output_is_kept() {
    for way in WAYS {
        let sandbox = project(
            "echo 42 >answer.txt; mkdir -p tools/.venv target/doc; touch tools/.venv/pyvenv.cfg tools/.venv/site.py
            echo 1 >target/doc/make.py; touch target/doc/index.bin",
        );
        let ended = way.start(&sandbox, &[]).success().stderr_has("target/doc/make.py");
        assert_lacks(&ended.stderr, "index.bin");
        assert_lacks(&ended.stderr, "site.py");
        assert!(!way.clone_result(&sandbox).has("tools"));
    }
}

#[test]
fn an_ignored_file_is_in_no_ref_even_if_a_later_commit_drops_it() {
    for way in WAYS {
        let sandbox = project(
            "echo '!.env' >.gitignore; git add -A; git commit -qm Env; git branch side
            git rm -q --cached .env; git commit -qm Drop; echo 42 >answer.txt; git stash -q -u; git stash apply -q",
        );
        sandbox.write(".env", "KEY=made-up-4711\n");
        way.start(&sandbox, &[]).success();
        let objects =
            sandbox.sh("git cat-file --batch-all-objects --batch | tr -cd '[:print:]'").run().stdout;
        assert_lacks(&objects, "made-up-4711");
    }
}

#[test]
fn a_sparse_checkout_loses_no_file_and_hides_no_edit() {
    for way in WAYS {
        let sandbox = project(
            "git update-index --assume-unchanged answer.txt; echo 42 >answer.txt; mkdir -p far; echo 2 >far/new",
        );
        let sparse =
            "mkdir far; echo 1 >far/old; git add far; git commit -qm Far; git sparse-checkout set near";
        sandbox.sh(sparse).run().success();
        way.start(&sandbox, &[]).success();
        let delivered = way.clone_result(&sandbox);
        assert_eq!(["far/old", "far/new"].map(|file| delivered.read(file)), ["1\n", "2\n"]);
    }
}

#[test]
fn a_folder_that_git_cannot_read_stops_the_run_and_is_named() {
    let deep = "const fs = require('fs');
        for (let level = 0; level < 30; level++) { fs.mkdirSync('d'.repeat(200)); process.chdir('d'.repeat(200)); }
        fs.writeFileSync('deep.txt', 'work')";
    let sandbox = project(&format!("echo 42 >answer.txt; node -e \"{deep}\""));
    let ended = Way::Commit.start(&sandbox, &[]);
    assert_ne!(ended.code, Some(0));
    ended.stderr_has("git can't read the folder");
    assert_eq!(sandbox.read("answer.txt"), "41\n");
}
