//! A copy that starts from an earlier one's files is as good as a new one.

use super::ways::{Way, project};
use crate::support::{Call, Sandbox, assert_lacks};

const IDLE: &str = "~/.local/state/omghc/copies-pool/idle";
/// All that a check could see of the files and the repository.
const SURVEY: &str = r"find . -path ./.git -prune -o -printf '%p %y %m %l\n' | sort
find . -path ./.git -prune -o -type f -exec cksum {} + | sort
git ls-files -v; git stash list; git tag; git config --get agent.was; ls .git/hooks | grep -v sample; git status --short";

fn output(sandbox: &Sandbox, script: &str) -> String {
    sandbox.sh(script).run().success().stdout
}

/// Its agent runs `~/first` before anything else, and then `~/then`.
fn scripted_project() -> Sandbox {
    let sandbox = project("sh ~/first >~/seen 2>/dev/null; sh ~/then >&2; echo 42 >answer.txt");
    output(
        &sandbox,
        "touch ~/first ~/then; mkdir a b c; for f in a/1 a/2 a/3 b/1 c/1 still; do echo $f >$f; done",
    );
    output(&sandbox, "git add .; git commit -qm More");
    sandbox
}

/// Gives what `~/first` printed.
fn run_on_branch(sandbox: &Sandbox, branch: &str) -> String {
    sandbox.run(&["ralph", "Fix it", &format!("--branch={branch}")]).success();
    sandbox.read(sandbox.home.join("seen"))
}

/// The next run then has no choice but the attempt's.
fn keep_only_the_latest_idle_copy(sandbox: &Sandbox) {
    output(sandbox, &format!("cd {IDLE}; ls -t | tail -n +2 | xargs rm -rf"));
}

#[test]
fn a_reused_copy_has_nothing_of_the_earlier_run() {
    let sandbox = scripted_project();
    sandbox.write(sandbox.home.join("first"), format!("{SURVEY}; stat -c '%i %z' still >~/stamp"));
    let mischief = "echo old >>shared; git stash -q; git tag old; git config agent.was here
        mkdir -p .git/hooks .git/refs/old empty; touch .git/hooks/post-merge local.txt
        git update-index --assume-unchanged a/1; cp -p a/1 ~/times; echo b/9 >a/1; touch -r ~/times a/1
        git update-index --skip-worktree a/2; rm a/2; chmod +x a/3; chmod 700 b; mv c ~/c; ln -s ~/c c";
    sandbox.write(sandbox.home.join("then"), mischief);
    let new = run_on_branch(&sandbox, "one");
    let stamp = output(&sandbox, "cat ~/stamp; : >~/then");
    keep_only_the_latest_idle_copy(&sandbox);
    output(&sandbox, &format!("cd {IDLE}/*/files; echo late >late"));

    assert_eq!(run_on_branch(&sandbox, "two"), new);
    assert_eq!(output(&sandbox, "cat ~/stamp"), stamp, "the untouched file was written again");
    assert_eq!(output(&sandbox, "cat ~/c/1"), "c/1\n");
}

#[test]
fn a_reused_copy_follows_the_users_commits_attributes_and_settings() {
    let sandbox = scripted_project();
    sandbox.write(sandbox.home.join("first"), SURVEY);
    run_on_branch(&sandbox, "start");
    let changes = [
        "git rm -qr a; echo file >a; echo new >>b/1; git add .; git commit -qm Change",
        "echo 'still eol=crlf' >.gitattributes; git add .gitattributes; git commit -qm Attributes",
        "mkdir -p .git/info; echo 'shared eol=crlf' >.git/info/attributes",
        "git sparse-checkout set b",
    ];
    for (number, change) in changes.into_iter().enumerate() {
        output(&sandbox, change);
        let reused = run_on_branch(&sandbox, &format!("reused-{number}"));
        output(&sandbox, &format!("rm -r {IDLE}"));
        assert_eq!(reused, run_on_branch(&sandbox, &format!("new-{number}")), "{change}");
    }
}

#[test]
fn what_the_user_has_built_is_older_than_a_reused_copys_sources() {
    let sandbox = scripted_project();
    run_on_branch(&sandbox, "one");
    output(&sandbox, "echo built from an uncommitted edit >local.txt");
    sandbox.write(sandbox.home.join("first"), "find still -newer local.txt");
    assert_eq!(run_on_branch(&sandbox, "two"), "still\n");
}

#[test]
fn an_idle_copy_holds_no_secret_and_prune_removes_it() {
    for way in [Way::Branch, Way::Team] {
        let sandbox = project("echo 42 >answer.txt; cat .env >>shared");
        let encrypt = "git config filter.crypt.clean 'tr a-z n-za-m'; git config filter.crypt.smudge 'tr a-z n-za-m'
            echo 'vault filter=crypt' >.gitattributes; echo swordfish >vault; git add .; git commit -qm Vault";
        output(&sandbox, encrypt);
        sandbox.write(".env", "swordfish\n");
        way.start(&sandbox, &[]).success();
        let idle = output(&sandbox, &format!("grep -ra '' {IDLE}/*/files"));
        assert!(idle.contains("Makefile"), "{idle}");
        assert_lacks(&idle, "swordfish");
        sandbox.run(&["prune"]).success();
        assert_eq!(output(&sandbox, &format!("ls {IDLE}")), "");
    }
}

#[test]
fn a_reused_copy_has_the_users_packages_as_they_are_now() {
    let sandbox = scripted_project();
    let install = "mkdir -p node_modules/.cache; echo swordfish >node_modules/.cache/built
        for name in same patched updated removed; do mkdir node_modules/$name; echo $name >node_modules/$name/index.js; done
        echo swordfish >node_modules/same/.env";
    output(&sandbox, install);
    // It is cloned last, and takes longer than a tick of the file system's clock.
    sandbox.write("local.txt", "filler\n".repeat(6 << 20));
    let stamp = "stat -c '%i %z' node_modules/same/index.js >~/stamp";
    sandbox.write(
        sandbox.home.join("first"),
        format!("diff -r node_modules '{}/node_modules' && echo same; {stamp}", sandbox.project.display()),
    );
    sandbox.write(
        sandbox.home.join("then"),
        "cd node_modules; mkdir added; for f in added/index.js patched/index.js added/package.json patched/package.json .package-lock.json; do echo swordfish >$f; done",
    );
    run_on_branch(&sandbox, "one");
    let before = output(&sandbox, "cat ~/stamp; : >~/then");
    assert_eq!(output(&sandbox, &format!("grep -rl swordfish {IDLE} | wc -l")).trim(), "0");
    keep_only_the_latest_idle_copy(&sandbox);
    output(
        &sandbox,
        "cd node_modules; cp -p updated/index.js ~/times; echo UPDATED >updated/index.js; touch -r ~/times updated/index.js; rm -r removed",
    );

    assert_eq!(run_on_branch(&sandbox, "two"), "same\n");
    assert_eq!(output(&sandbox, "cat ~/stamp"), before, "the untouched package was cloned again");
}

#[test]
fn a_package_edit_that_is_taken_back_in_a_copy_is_no_objection() {
    let sandbox = project(
        "echo 42 >answer.txt; echo other >node_modules/a/index.js; echo own >node_modules/a/index.js",
    );
    sandbox.write("node_modules/a/index.js", "own\n");
    Way::Branch.start(&sandbox, &[]).success();
}
