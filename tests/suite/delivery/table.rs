//! Every promise of delivery, through every way to deliver.

use super::git_rules::{
    a_committed_path_to_the_checkout_is_refused, a_mere_mention_of_the_checkout_is_not_refused,
    a_sparse_blobless_clone_downloads_nothing, checks_that_work_only_in_the_checkout_are_refused,
    hooks_in_gits_settings_run_and_plumbing_fires_none, the_users_branches_are_not_taken_for_side_work,
};
use super::ways::{Way, project};
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

const FIX: &str = "echo 42 >answer.txt";
const TOKEN: &str = concat!("ghp_", "0123456789abcdefghijABCDEFGHIJ012345");
const PASSWORD: &str = "correct-horse-battery-9";

fn run(sandbox: &Sandbox, script: &str) {
    sandbox.sh(script).run().success();
}

fn the_users_edits_stay_theirs(way: Way) {
    let sandbox = project(&format!(
        "{FIX}; sed -i s/9/agent/ shared; (cd \"$box/project\"; echo saved meanwhile >draft); git add -A; git commit -qm Mine"
    ));
    run(&sandbox, "sed -i s/1/staged/ shared; git add shared; sed -i s/5/unstaged/ shared; echo mine >notes");
    way.start(&sandbox, &[]).success();

    let delivered = way.clone_result(&sandbox);
    assert_eq!(delivered.read("shared"), "1\n2\n3\n4\n5\n6\n7\n8\nagent\n");
    assert!(!delivered.has("notes") && !delivered.has("draft"));
    let last = if way.moves_users_branch() { "agent" } else { "9" };
    assert_eq!(sandbox.read("shared"), format!("staged\n2\n3\n4\nunstaged\n6\n7\n8\n{last}\n"));
    assert_eq!(sandbox.git(&["show", ":shared"]), format!("staged\n2\n3\n4\n5\n6\n7\n8\n{last}"));
    assert_eq!(sandbox.git(&["status", "--porcelain"]), "MM shared\n?? draft\n?? notes");

    if way.moves_users_branch() {
        sandbox.run(&["undo"]).success();
        assert_eq!(sandbox.git(&["log", "--format=%s"]), "Start");
        assert_eq!(sandbox.read("shared"), "staged\n2\n3\n4\nunstaged\n6\n7\n8\n9\n");
        assert_eq!(sandbox.git(&["status", "--porcelain"]), "MM shared\n?? draft\n?? notes");
    }
}

fn what_was_ignored_is_never_committed(way: Way) {
    for edit in ["echo build >.gitignore", "git add -f .env; git commit -qm Env"] {
        let sandbox = project(&format!("{FIX}; {edit}"));
        sandbox.write(".env", format!("DB_PASSWORD={PASSWORD}\n"));
        let ended = way.start(&sandbox, &[]).success();
        let is_exposed = way.moves_users_branch() && edit.contains(".gitignore");
        assert_eq!(
            ended.stderr.contains("warning: git no longer ignores .env"),
            is_exposed,
            "{}",
            ended.stderr
        );
        assert!(!way.clone_result(&sandbox).has(".env"), "{edit}");
        assert_lacks(&sandbox.git(&["log", "--patch", "--branches"]), PASSWORD);
        assert_lacks(&sandbox.reviews().concat(), PASSWORD);
        assert_has(&sandbox.read(".env"), PASSWORD);
    }
}

fn files_in_odd_places_are_delivered(way: Way) {
    let sandbox = project(&format!(
        "{FIX}; git init -q app; echo 1 >app/main.js; mkdir -p venv; echo 2 >venv/create.py
        git update-index --skip-worktree shared; echo 3 >shared; head -c 6000000 /dev/zero >large
        echo 4 >\"$(printf 'caf\\351.txt')\""
    ));
    way.start(&sandbox, &[]).success();
    let delivered = way.clone_result(&sandbox);
    assert_eq!(
        ["app/main.js", "venv/create.py", "shared"].map(|file| delivered.read(file)),
        ["1\n", "2\n", "3\n"]
    );
    assert_eq!(delivered.read("large").len(), 6_000_000);
    assert_eq!(delivered.sh(r#"cat "$(printf 'caf\351.txt')""#), "4\n");
    if way.moves_users_branch() {
        assert_lacks(&sandbox.run(&["undo"]).success().stderr_has("branch is back").stderr, "warning");
        assert_eq!(
            (sandbox.read("answer.txt"), sandbox.git(&["status", "--porcelain"])),
            ("41\n".into(), String::new())
        );
    }
}

fn a_pass_that_no_commit_holds_is_not_done(way: Way) {
    for edit in ["echo 42 >local.txt", "mkdir -p node_modules/fix; echo 42 >node_modules/fix/answer"] {
        let sandbox = project(edit);
        way.start(&sandbox, &["--verify=cat answer.txt local.txt node_modules/fix/answer | grep -x 42"])
            .exits(3);
        assert_eq!(sandbox.git(&["log", "--format=%s", "main"]), "Start", "{edit}");
    }
}

fn what_only_the_copy_had_is_kept_and_named(way: Way) {
    let sandbox = project(&format!("{FIX}; echo notes >local.txt"));
    let ended = way.start(&sandbox, &[]).success();
    let kept = ended.stderr.split("are kept: ").nth(1).unwrap().lines().next().unwrap();
    assert_eq!(sandbox.read(kept), "notes\n");
}

fn no_secret_leaves_and_ordinary_words_stay(way: Way) {
    let message = format!("token: reject expired ones\\n\\nTried with {TOKEN} and {PASSWORD}.");
    let mut sandbox =
        project(&format!("{FIX}; answer '<commit>{message}</commit><promise>DONE</promise>'; exit"));
    sandbox.write(".env", format!("DB_PASSWORD={PASSWORD}\n"));
    sandbox.set("GH_TOKEN", "made-up-login-4711");
    way.start(&sandbox, &["--verify=cat .env; echo $GH_TOKEN; grep -x 42 answer.txt"]).success();

    let log = way.clone_result(&sandbox).sh("git log");
    assert_has(&log, "token: reject expired ones");
    let left = sandbox
        .sh("cat ~/prompts ~/reviews ~/body ~/gh-calls; find .omghc -type f -exec cat {} +")
        .run()
        .stdout;
    for secret in [TOKEN, PASSWORD, "made-up-login-4711"] {
        assert_lacks(&log, secret);
        assert_lacks(&left, secret);
    }
}

fn every_commit_hook_runs_unless_a_flag_says_no(way: Way) {
    for (flags, runs) in [(&[][..], true), (&["--no-commit-hooks"], false)] {
        let sandbox = project(FIX);
        sandbox.hook("pre-commit", "echo formatted >>answer.txt; git add answer.txt");
        sandbox.hook("prepare-commit-msg", "echo 'Signed-off-by: Test' >>\"$1\"");
        sandbox.hook("commit-msg", "echo 'Change-Id: 1' >>\"$1\"");
        way.start(&sandbox, flags).success();
        let commit = way.clone_result(&sandbox).sh("git show");
        assert_eq!(["+formatted", "Signed-off-by", "Change-Id"].map(|sign| commit.contains(sign)), [runs; 3]);
    }
}

fn a_signer_that_fails_leaves_no_unsigned_commit(way: Way) {
    let sandbox = project(&format!("{FIX}; [ -e ~/unlocked ] || touch ~/locked"));
    let signs = r"[ ! -e ~/locked ] || exit 2; cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\nx\n-----END PGP SIGNATURE-----\n'";
    sandbox.git(&["config", "gpg.program", sandbox.program("signer", signs).to_str().unwrap()]);
    run(&sandbox, "git config commit.gpgSign true; touch ~/locked");
    way.start(&sandbox, &[]).exits(2).stderr_has("set to sign");
    assert!(!sandbox.home.join("prompts").exists());

    run(&sandbox, "rm ~/locked");
    way.start(&sandbox, &[]).exits(3).stderr_has("not-merged").stderr_has("set to sign");
    run(&sandbox, "mv ~/locked ~/unlocked");
    sandbox.run(&["continue"]).success();
    assert_has(&way.clone_result(&sandbox).sh("git cat-file commit HEAD"), "gpgsig");
}

fn a_check_can_read_the_users_branches(way: Way) {
    let sandbox =
        project(&format!("{FIX}; git branch -f release HEAD; git update-ref -d refs/heads/release"));
    run(&sandbox, "git branch release; git branch base");
    way.start(&sandbox, &["--verify=git rev-parse main base && grep -x 42 answer.txt"]).success();
    assert_eq!(sandbox.git(&["log", "--format=%s", "release"]), "Start");
}

fn a_moved_project_finds_its_work_and_a_duplicate_leaves_the_original_alone(way: Way) {
    let sandbox = project(
        "if [ -e half ]; then echo 42 >answer.txt; else [ ! -e ~/go ] || exit 1; touch half; kill -9 $PPID; fi",
    );
    run(&sandbox, r#"git remote set-url origin "$OMGHC_TEST_SANDBOX/remote""#);
    way.start(&sandbox, &[]);
    run(&sandbox, "touch ~/go; cd ..; mv project moved; cd moved; omghc continue; cd ..; mv moved project");
    assert!(way.clone_result(&sandbox).has("half"));

    let state = "git for-each-ref; git status --porcelain; cat answer.txt";
    let before = sandbox.sh(state).run().stdout;
    run(&sandbox, "cp -a . ../second; cd ../second; omghc undo; omghc prune --keep=0");
    assert_eq!(sandbox.sh(state).run().stdout, before);
}

fn a_landing_that_fills_the_disk_is_taken_back_whole(way: Way) {
    let sandbox = project(&format!("{FIX}; sed -i s/9/agent/ shared; echo new >z.late"));
    // A filter that fails in the checkout stands in for the disk, which fills after the first files.
    let full = r#"[ "$PWD" != "$OMGHC_TEST_SANDBOX/project" ] || [ -e ~/freed ] || exit 1; cat"#;
    sandbox.git(&["config", "filter.disk.smudge", sandbox.program("disk", full).to_str().unwrap()]);
    run(&sandbox, "git config filter.disk.clean cat; git config filter.disk.required true");
    run(&sandbox, "echo '*.late filter=disk' >.git/info/attributes; sed -i s/1/mine/ shared");
    let ended = way.start(&sandbox, &[]);
    assert_eq!(ended.code == Some(0), !way.moves_users_branch(), "{}", ended.stderr);
    assert_eq!(sandbox.read("shared"), "mine\n2\n3\n4\n5\n6\n7\n8\n9\n");
    assert_eq!(sandbox.git(&["status", "--porcelain"]), " M shared");
    if way.moves_users_branch() {
        run(&sandbox, "touch ~/freed; omghc continue");
        assert_eq!(sandbox.read("shared"), "mine\n2\n3\n4\n5\n6\n7\n8\nagent\n");
    }
}

macro_rules! for_each_way {
    ($($case:ident),*) => {$(
        mod $case {
            use super::Way;

            #[test]
            fn commit() {
                super::$case(Way::Commit);
            }

            #[test]
            fn branch() {
                super::$case(Way::Branch);
            }

            #[test]
            fn race() {
                super::$case(Way::Race);
            }

            #[test]
            fn pull_request() {
                super::$case(Way::PullRequest);
            }

            #[test]
            fn team() {
                super::$case(Way::Team);
            }

            #[test]
            fn team_on_a_branch() {
                super::$case(Way::TeamOnBranch);
            }
        }
    )*};
}

for_each_way!(
    the_users_edits_stay_theirs,
    what_was_ignored_is_never_committed,
    files_in_odd_places_are_delivered,
    a_pass_that_no_commit_holds_is_not_done,
    what_only_the_copy_had_is_kept_and_named,
    no_secret_leaves_and_ordinary_words_stay,
    every_commit_hook_runs_unless_a_flag_says_no,
    a_signer_that_fails_leaves_no_unsigned_commit,
    a_check_can_read_the_users_branches,
    the_users_branches_are_not_taken_for_side_work,
    hooks_in_gits_settings_run_and_plumbing_fires_none,
    checks_that_work_only_in_the_checkout_are_refused,
    a_committed_path_to_the_checkout_is_refused,
    a_mere_mention_of_the_checkout_is_not_refused,
    a_sparse_blobless_clone_downloads_nothing,
    a_moved_project_finds_its_work_and_a_duplicate_leaves_the_original_alone,
    a_landing_that_fills_the_disk_is_taken_back_whole
);
