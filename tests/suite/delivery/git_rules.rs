//! Cases of the table: the repository's hooks and branches, and checks that a copy can't run.

use super::ways::{Way, project};
use crate::support::{Call, Sandbox, assert_has, assert_lacks, tools};

const FIX: &str = "echo 42 >answer.txt";

fn run(sandbox: &Sandbox, script: &str) {
    sandbox.sh(script).run().success();
}

fn has_called_a_model(sandbox: &Sandbox) -> bool {
    sandbox.home.join("prompts").exists()
}

pub(super) fn hooks_in_gits_settings_run_and_plumbing_fires_none(way: Way) {
    let mut sandbox = project(FIX);
    let path = format!("{}:{}", tools().join("git-2.54.0/bin").display(), sandbox.vars["PATH"].display());
    sandbox.set("PATH", path);
    let log = r#"echo "$PWD $(cut -d' ' -f3)" >>~/fired"#;
    for (event, script) in [
        ("pre-commit", "echo formatted >>answer.txt; git add answer.txt"),
        ("prepare-commit-msg", r#"echo "Source: $2" >>"$1""#),
        ("commit-msg", r#"grep -q Source "$1" && echo 'Change-Id: 1' >>"$1""#),
        ("pre-push", r#"echo "$1 $(cut -d' ' -f3)" >~/pushed"#),
        ("reference-transaction", log),
        ("post-checkout", log),
        ("post-commit", log),
        ("post-merge", "touch ~/merged"),
    ] {
        let program = sandbox.program(&format!("on-{event}"), script);
        sandbox.git(&["config", &format!("hook.on.{event}.command"), program.to_str().unwrap()]);
        sandbox.git(&["config", &format!("hook.on.{event}.event"), event]);
    }
    run(&sandbox, "touch ~/fired ~/pushed");
    way.start(&sandbox, &[]).success();

    // Only the merge into the user's branch fires any, as it would if they had typed it.
    let project = sandbox.project.to_str().unwrap();
    let fired = sandbox.read(sandbox.home.join("fired"));
    let is_of_merge =
        |word: &str| [project, "ORIG_HEAD", "AUTO_MERGE", "HEAD", "refs/heads/main"].contains(&word);
    assert!(fired.split_whitespace().all(is_of_merge), "{fired}");
    assert_eq!([!fired.is_empty(), sandbox.home.join("merged").exists()], [way.moves_users_branch(); 2]);
    let pushed = if way == Way::PullRequest { "origin refs/heads/fix\n" } else { "" };
    assert_eq!(sandbox.read(sandbox.home.join("pushed")), pushed);
    let commit = way.clone_result(&sandbox).sh("git show");
    for sign in ["+formatted", "Source: message", "Change-Id"] {
        assert_has(&commit, sign);
    }
}

pub(super) fn the_users_branches_are_not_taken_for_side_work(way: Way) {
    // The user drops a branch while the agent works.
    let sandbox = project(&format!(r#"{FIX}; git -C "$box/project" branch -qD dropped"#));
    run(&sandbox, "git branch dropped $(git commit-tree -m Dropped -p HEAD HEAD^{tree})");
    let ended = way.start(&sandbox, &["--verify=git rev-parse main && grep -x 42 answer.txt"]).success();
    assert_lacks(&ended.stderr, "is kept as");
    assert_eq!(sandbox.git(&["for-each-ref", "refs/omghc/kept", "refs/heads/dropped"]), "");
}

pub(super) fn checks_that_work_only_in_the_checkout_are_refused(way: Way) {
    let sandbox = project(FIX);
    sandbox.write("local.cfg", "");
    let checks = ["--verify=cat local.cfg generated"];
    sandbox.settings("[team]\nsetup = 'touch generated'\n");
    run(&sandbox, "echo generated >.git/info/exclude; touch generated");
    let ended = way.start(&sandbox, &checks).exits(1).stderr_has("A copy lacks local.cfg.");
    assert!(!has_called_a_model(&sandbox));

    let paste = ended.stderr.split('`').find(|part| part.starts_with("omghc config set --project")).unwrap();
    run(&sandbox, paste);
    sandbox.run(&["continue"]).success().stderr_has("each new copy is set up with `touch generated`");
    assert!(!way.clone_result(&sandbox).has("local.cfg"));
}

pub(super) fn a_committed_path_to_the_checkout_is_refused(way: Way) {
    for (file, write) in [
        ("Makefile", r#"printf 'ROOT = %s\ntest:\n\tgrep 4 $(ROOT)/answer.txt\n' "$PWD" >Makefile"#),
        (
            "inner.sh",
            r#"printf 'test:\n\tsh outer.sh\n' >Makefile; echo 'sh inner.sh' >outer.sh; echo "cd $PWD" >inner.sh"#,
        ),
        ("pytest.ini", r#"printf '[pytest]\npythonpath = %s/src\n' "$PWD" >pytest.ini"#),
    ] {
        let sandbox = project(FIX);
        run(&sandbox, &format!("{write}; git add .; git commit -qm Checks; git push -q origin main"));
        way.start(&sandbox, &["--verify=make test"])
            .exits(1)
            .stderr_has("would test your checkout")
            .stderr_has(&format!("{file} names its path"));
        assert!(!has_called_a_model(&sandbox), "{file}");
    }
}

pub(super) fn a_mere_mention_of_the_checkout_is_not_refused(way: Way) {
    let sandbox = project(FIX);
    let path = sandbox.project.display();
    sandbox.write("README.md", format!("cd {path}\n"));
    sandbox.write("package-lock.json", format!(r#"{{"resolved": "file:{path}/lib"}}"#));
    sandbox
        .write("package.json", format!("{{\"scripts\": {{\n\"deploy\": \"cp -r \\\"{path}\\\" /srv\"\n}}}}"));
    sandbox.write(
        "Makefile",
        format!(
            "# Run it in {path}\ntest:\n\tgrep -qx 42 answer.txt # {path}\ndeploy:\n\tcp -r {path} /srv\n"
        ),
    );
    run(&sandbox, "git add .; git commit -qm Mentions; git push -q origin main");
    way.start(&sandbox, &["--verify=make test"]).success();
}

pub(super) fn a_sparse_blobless_clone_downloads_nothing(way: Way) {
    let mut sandbox = project(&format!("{FIX}; echo 'def new(): pass' >in/new.py"));
    let clone = r#"mkdir in out; echo 1 >in/a.py; echo 2 >out/b.py; git add .; git commit -qm More; git push -q origin main
        cd ..; git -C remote config uploadpack.allowFilter true; rm -rf project
        git clone -q --filter=blob:none --sparse "file://$PWD/remote" project; cd project; git sparse-checkout set in"#;
    run(&sandbox, clone);
    // Git fetches a missing file with this flag, in whichever repository it is missed.
    let trace = sandbox.home.join("trace");
    sandbox.set("GIT_TRACE", &trace);
    let has_downloaded = || std::fs::read_to_string(&trace).unwrap().contains("--filter=blob:none --stdin");
    sandbox.hook("pre-commit", "true");
    way.start(&sandbox, &[]).success();

    assert!(!has_downloaded());
    assert!(!sandbox.path("out").exists());
    let branch = if way.moves_users_branch() { "main" } else { "fix" };
    assert_eq!(
        sandbox.git(&["diff-tree", "-r", "--name-only", "origin/main", branch]),
        "answer.txt\nin/new.py"
    );
    assert_eq!(sandbox.git(&["show", &format!("{branch}:out/b.py")]), "2");
    assert!(has_downloaded());
}
