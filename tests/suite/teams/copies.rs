//! A worker's copy behaves as the user's checkout does, and runs its own code.

use super::WRITE;
use crate::support::{Call, Sandbox, assert_has, assert_lacks};

const PYTHON: [(&str, &str); 4] = [
    ("cases.py", ""),
    ("src/calc/__init__.py", "def add(a, b):\n    return a + b\n"),
    ("pyproject.toml", "[project]\nname = 'calc'\n"),
    ("check.py", "import calc, cases\nassert calc.add(1, 2) == 3\n"),
];
/// Task 1 is right, and passes only where its own code runs. Task 2 breaks the package.
const PYTHON_WORK: &str = r"
case $id in
1) echo 'ONE = 1' >>src/calc/__init__.py; echo 'from calc import ONE' >cases.py
   python3 -c 'import calc; calc.ONE' 2>/dev/null && raise own-code ;;
2) echo 'def (' >>src/calc/__init__.py ;;
esac";
/// The two ways in which an installer leads to a project's sources. They have `$packages` and `$src`.
const PTH: &str = r#"echo "$src" >"$packages/calc.pth""#;
const FINDER: &str = r#"
echo 'import _calc_finder' >"$packages/calc.pth"
cat >"$packages/_calc_finder.py" <<END
import importlib.util, sys
class Finder:
    def find_spec(name, *_):
        return importlib.util.spec_from_file_location(name, '$src/calc/__init__.py') if name == 'calc' else None
sys.meta_path.append(Finder)
END"#;

impl Sandbox {
    /// Installs the project as editable for `python`.
    fn install_editable(&self, python: &str, packages: &str, how: &str) {
        let script = format!(
            r#"packages=$({python} -c 'import site; print({packages})'); src=$PWD/src; mkdir -p "$packages"; {how}"#
        );
        self.sh(&script).run().success();
    }

    fn with_venv(venv: &str, how: &str) -> Self {
        let sandbox = Self::with_workers(&PYTHON, PYTHON_WORK);
        sandbox.sh(&format!("python3 -m venv --without-pip {venv}")).run().success();
        sandbox.install_editable(&format!("{venv}/bin/python"), "site.getsitepackages()[0]", how);
        sandbox
    }

    fn activate(&mut self, venv: &std::path::Path) {
        let path = format!("{}/bin:{}", venv.display(), self.vars["PATH"].display());
        self.set("PATH", path).set("VIRTUAL_ENV", venv);
    }

    #[track_caller]
    fn lands_only_task_1(&self, flags: &[&str]) {
        self.team("1", "- right\n- breaking", flags).exits(3).stderr_has("failed: task 2");
        assert_eq!(self.merged_tasks("main"), ["1"]);
        let check = flags.last().map_or_else(
            || {
                self.run(&["team", "1", "x", "--dry-run", "--json"]).json()["checks"][0]
                    .as_str()
                    .unwrap()
                    .to_owned()
            },
            ToString::to_string,
        );
        self.sh(&check).run().success();
    }
}

#[test]
fn an_editable_install_in_the_project_runs_the_copys_code_however_the_check_names_it() {
    for (how, python) in
        [(PTH, ".venv/bin/python"), (FINDER, "@/project/.venv/bin/python"), (PTH, "@/link/.venv/bin/python")]
    {
        let sandbox = Sandbox::with_venv(".venv", how);
        std::os::unix::fs::symlink("project", sandbox.root.join("link")).unwrap();
        sandbox.lands_only_task_1(&[
            "--verify",
            &format!("{} check.py", python.replace('@', sandbox.root.to_str().unwrap())),
        ]);
    }
}

#[test]
fn an_active_environment_leads_into_the_copy_from_inside_or_outside_the_project() {
    for (venv, how) in [("project/.venv", PTH), ("home/envs/calc", FINDER)] {
        let mut sandbox = Sandbox::with_venv(&format!("../{venv}"), how);
        sandbox.activate(&sandbox.root.join(venv));
        sandbox.lands_only_task_1(&["--verify", "python check.py"]);
        assert!(sandbox.root.join("flag-own-code").exists());
    }
}

#[test]
fn an_outside_environment_is_found_from_the_check_or_from_poetry() {
    for python in ["~/envs/calc/bin/python", "../home/envs/calc/bin/python"] {
        Sandbox::with_venv("../home/envs/calc", PTH)
            .lands_only_task_1(&["--verify", &format!("{python} check.py")]);
    }
    let sandbox = Sandbox::with_venv("../home/envs/calc", PTH);
    sandbox.sh("touch poetry.lock && git add poetry.lock && git commit -qm Lock").run().success();
    let poetry = r#"venv=${VIRTUAL_ENV:-$HOME/envs/calc}; case $1 in env) echo "$venv" ;; run) exec "$venv/bin/python" "$3" ;; esac"#;
    sandbox.program("poetry", poetry);
    sandbox.lands_only_task_1(&["--verify", "poetry run python check.py"]);
}

#[test]
fn an_editable_install_with_no_virtual_environment_leads_into_the_copy() {
    for how in [PTH, FINDER] {
        let sandbox = Sandbox::with_workers(&PYTHON, PYTHON_WORK);
        sandbox.install_editable("python3", "site.getusersitepackages()", how);
        sandbox.lands_only_task_1(&["--verify", "python3 check.py"]);
        assert!(sandbox.root.join("flag-own-code").exists());
    }
}

fn npm_workspaces(work: &str) -> Sandbox {
    let sandbox = Sandbox::with_workers(
        &[
            (".gitignore", "node_modules\npackage-lock.json\n"),
            ("package.json", r#"{"workspaces": ["packages/*"], "scripts": {"test": "node test.js"}}"#),
            ("packages/core/package.json", r#"{"name": "@x/core", "version": "1.0.0"}"#),
            ("packages/core/index.js", "exports.two = 2\n"),
            ("test.js", "require('./cases')\n"),
            ("cases.js", "const core = require('@x/core')\nrequire('assert').equal(core.two, 2)\n"),
        ],
        work,
    );
    sandbox.sh("npm install --offline --no-audit").run().success();
    sandbox
}

#[test]
fn a_workspaces_package_is_the_copys_own() {
    let work =
        "case $id in 1) echo 'exports.f = () => {}' >>packages/core/index.js; echo 'core.f()' >>cases.js ;;
        2) echo 'exports.two = 3' >>packages/core/index.js ;; esac";
    npm_workspaces(work).lands_only_task_1(&[]);
}

#[test]
fn a_new_dependency_reaches_the_teammates_and_the_user_is_told_how_to_install_it() {
    let work = r#"case $id in
        1) npm install --offline --no-audit --no-save --install-links ../pad >&2; npm pkg set dependencies.pad=file:../pad
           echo "require('pad')" >>cases.js; raise installed ;;
        2) await installed; ls node_modules >"$box/seen-by-2" ;;
        *) node test.js && echo ok >"file-$id" ;;
    esac"#;
    let sandbox = npm_workspaces(work);
    sandbox.write("../pad/package.json", r#"{"name": "pad", "version": "1.0.0"}"#);
    sandbox.write("../pad/index.js", "");
    let ended = sandbox.team("2", "- a\n- b\n- c (after 1, 2)\n- d (after 1, 2)", &[]).exits(3);
    ended.stderr_has("`git merge omghc-team/t/merged && npm install`");
    assert_eq!(sandbox.merged_tasks("omghc-team/t/merged"), ["1", "3", "4"]);
    assert_eq!(sandbox.merged_tasks("main"), [""; 0]);
    assert_lacks(&sandbox.read("../seen-by-2"), "pad");
    assert!(!sandbox.path("node_modules/pad").exists());

    sandbox.sh("git merge omghc-team/t/merged && npm install --offline --no-audit").run().success();
    sandbox.run(&["team", "resume"]).success();
}

#[test]
fn cargo_finds_a_neighbouring_crate_and_shares_no_target_folder() {
    let package = |name: &str| format!("[package]\nname = '{name}'\nversion = '0.1.0'\nedition = '2021'\n");
    let files = [
        (".gitignore", "Cargo.lock\n"),
        (
            "Cargo.toml",
            &format!(
                "{}[lib]\ndoctest = false\n[dependencies]\nnear = {{ path = '../near' }}\n",
                package("calc")
            ),
        ),
        ("src/lib.rs", "#[test]\nfn two() { assert_eq!(near::TWO, 2); }\n"),
    ];
    let work = r#"echo "$CARGO_TARGET_DIR" >"$box/target-$id"
        case $id in 1) echo '// right' >>src/lib.rs ;; 2) sed -i 's/, 2)/, 3)/' src/lib.rs ;; esac"#;
    let mut sandbox = Sandbox::with_workers(&files, work);
    sandbox.write("../near/Cargo.toml", package("near"));
    sandbox.write("../near/src/lib.rs", "pub const TWO: u8 = 2;\n");
    let (shared, toolchain) =
        (sandbox.home.join("target"), std::path::Path::new(env!("CARGO")).parent().unwrap());
    let path = format!("{}:{}", toolchain.display(), sandbox.vars["PATH"].display());
    sandbox.set("CARGO_TARGET_DIR", &shared).set("PATH", path);
    sandbox.lands_only_task_1(&[]);
    assert_has(&sandbox.read("../target-1"), "/worker-1/");
}

#[test]
fn a_copy_has_the_ignored_files_and_every_way_back_leads_into_it() {
    let sandbox = Sandbox::repository(&[(".gitignore", ".env\ngenerated/\n"), ("data", "old\n")]);
    let links = r#"mkdir generated; ln -s "$PWD/data" generated/link; echo "DATA=$PWD/data" >.env
        ln -s "$PWD/data" committed; git add committed; git commit -qm Link; git tag v1"#;
    sandbox.sh(links).run().success();
    sandbox.workers(r#"echo new >data; . ./.env; { cat generated/link committed "$DATA" "$FROM_VARIABLE"; git describe --tags; } >seen"#);
    let check = format!("test ! -e seen || grep new {}/data", sandbox.project.display());
    sandbox
        .team_command("1", "- a", &["--verify", &check])
        .env("FROM_VARIABLE", sandbox.path("data"))
        .run()
        .success();
    assert_eq!(sandbox.read("seen"), "new\nnew\nnew\nnew\nv1\n");
    assert_eq!(sandbox.git(&["diff", "--name-only", "v1"]), "data\nseen");
}

#[test]
fn each_worker_has_a_place_a_port_and_a_temporary_folder_of_its_own_and_knows_the_checks() {
    let work = r#"echo "$PWD $PORT $TMPDIR" >"$box/has-$id"; touch "$TMPDIR/x" "file-$id"; omghc memory fact "from $id" >&2; raise $id; await 1; await 2"#;
    let sandbox = Sandbox::with_workers(&[], work);
    sandbox.team("2", "- a\n- b", &["--verify", "cat file-1"]).success();
    let [one, two] = [1, 2].map(|id| sandbox.read(format!("../has-{id}")));
    let pairs: Vec<_> = one.split_whitespace().zip(two.split_whitespace()).collect();
    assert!(pairs.len() == 3 && pairs.iter().all(|(one, two)| one != two), "{pairs:?}");
    assert_lacks(&one, sandbox.project.to_str().unwrap());
    assert!([0, 2].iter().all(|at| !std::path::Path::new(pairs[*at].0).exists()));
    assert_has(&sandbox.task_prompt("2", 1), "```\ncat file-1\n```");
    assert_has(&sandbox.task_prompt("2", 1), "file-1: No such file");
    sandbox.run(&["memory", "show"]).stdout_has("from 2");
}

#[test]
fn the_planner_is_told_the_checks_and_what_fails() {
    let sandbox = Sandbox::with_workers(
        &[],
        &format!(r#"[ $id = planner ] && {{ answer '[{{\"subject\":\"a\"}}]'; exit; }}; {WRITE}"#),
    );
    sandbox.run(&["team", "1", "make the file", "--verify", "cat file-1"]).success();
    assert_has(&sandbox.task_prompt("planner", 1), "file-1: No such file");
}

#[test]
fn checks_that_pass_only_in_the_checkout_stop_the_team_with_the_setting_to_paste() {
    let sandbox = Sandbox::with_workers(&[], WRITE);
    sandbox.write("local [1].cfg", "");
    sandbox.write("notes", "");
    let ended = sandbox
        .team("1", "- a", &["--verify", "cat 'local [1].cfg'"])
        .exits(1)
        .stderr_has("A copy lacks local [1].cfg.");
    assert_eq!(sandbox.task_turns("1"), 0);
    let paste = ended.stderr.split('`').find(|part| part.starts_with("omghc config set --project")).unwrap();
    sandbox.sh(paste).run().success();
    sandbox.run(&["team", "resume"]).success();
}

#[test]
fn checks_that_pass_only_with_uncommitted_edits_stop_the_team() {
    let sandbox = Sandbox::with_workers(&[("state", "broken")], WRITE);
    sandbox.write("state", "mended");
    sandbox
        .team("1", "- a", &["--verify", "grep mended state"])
        .exits(1)
        .stderr_has("lacks your uncommitted edits");
    assert_eq!(sandbox.task_turns("1"), 0);
}

#[test]
fn a_file_that_only_a_worker_has_never_counts_and_is_kept() {
    let work = "case $id in 1) mkdir -p lib; echo precious >lib/data.json; echo 'cat lib/data.json' >uses ;; 2) rm -f uses; touch file ;; esac";
    let sandbox = Sandbox::with_workers(&[(".gitignore", "lib/\n"), ("uses", "")], work);
    sandbox.write("lib/other.json", "");
    sandbox.team("1", "- a", &["--verify", "cat uses | sh"]).exits(3);
    assert_has(&sandbox.task_prompt("1", 2), "git ignores them: lib/data.json.");
    assert_eq!(sandbox.merged_tasks("main"), [""; 0]);
    let cleaned = sandbox.run(&["team", "clean", "--force", "--json"]).success().json();
    assert_eq!(sandbox.read(cleaned["kept"][0].as_str().unwrap()), "precious\n");
}

#[test]
fn a_workers_stash_and_branches_are_its_own_and_are_kept() {
    let work =
        "echo new >new; git stash -q; git stash pop -q; git checkout -q wip; echo draft >notes; git stash -q";
    let sandbox = Sandbox::with_workers(&[("notes", "")], work);
    sandbox.sh("git switch -qc wip && touch wip && git add wip && git commit -qm Wip && git switch -q main && echo mine >notes && git stash").run().success();
    let ended = sandbox.team("1", "- a", &[]).success();
    assert_eq!((sandbox.git(&["ls-files"]), sandbox.read("notes")), ("new\nnotes".into(), String::new()));
    assert_eq!(sandbox.git(&["show", "stash:notes"]), "mine");
    let kept = ended.stderr.split_whitespace().find(|word| word.starts_with("refs/omghc/kept/")).unwrap();
    assert_eq!(sandbox.git(&["show", &format!("{kept}:notes")]), "draft");
}

#[test]
fn a_workers_commits_on_a_branch_of_its_own_or_the_users_are_kept_and_the_users_is_put_back() {
    let work = r"commit() { git commit-tree -m $1 -p HEAD HEAD^{tree}; }
        case $id in 1) git branch own $(commit Own); git branch -f release $(commit Moved); git branch -D old ;; esac
        git log --no-walk --format=%s release old >seen-$id";
    let sandbox = Sandbox::with_workers(&[], work);
    sandbox.sh("git branch release; git branch old").run().success();
    sandbox.team("1", "- a\n- b (after 1)", &[]).success();
    assert_eq!(
        sandbox.git(&["for-each-ref", "--sort=subject", "--format=%(subject)", "refs/omghc/kept"]),
        "Moved\nOwn"
    );
    assert_eq!(sandbox.read("seen-2"), "Start\n");
}

#[test]
fn tests_inside_a_package_and_an_environment_of_any_name_are_detected() {
    let sandbox = Sandbox::with_workers(
        &[("setup.py", ""), ("pkg/tests/test_a.py", "")],
        r#"command -v python >"$box/python""#,
    );
    sandbox.sh("python3 -m venv --without-pip env").run().success();
    assert_eq!(
        sandbox.run(&["team", "1", "x", "--dry-run", "--json"]).json()["checks"][0],
        "env/bin/python -m pytest"
    );
    sandbox.write(".git/info/exclude", "env\n");
    sandbox.team("1", "- a", &["--verify", "true"]).success();
    assert_has(&sandbox.read("../python"), "/worker-1/_/project/env/bin/python");
}

#[test]
fn a_workspace_that_imports_its_build_output_is_built_before_its_tests() {
    let sandbox = npm_workspaces(
        "case $id in 1) touch file ;; 2) echo 'exports.two = 3' >>packages/core/index.js ;; esac",
    );
    let built = "npm pkg set scripts.build='cp packages/core/index.js packages/core/out.js' && npm pkg set -w @x/core main=out.js
        echo out.js >>.gitignore && git commit -qam Build && npm run build";
    sandbox.sh(built).run().success();
    sandbox.lands_only_task_1(&[]);
}

#[test]
fn detected_checks_that_run_an_old_extension_or_a_frozen_install_prove_nothing() {
    let frozen = "d=.venv/lib/python3/site-packages; mkdir -p $d; cp src/a.py $d";
    for (file, set_up, cause) in [
        ("src/a.c", "touch src/a.cpython-311.so", "as it was compiled"),
        ("src/a.py", frozen, "not editable"),
    ] {
        let sandbox = Sandbox::with_workers(
            &[("pytest.ini", ""), (".gitignore", "*.so\n"), (file, "")],
            &format!("echo broken >{file}"),
        );
        sandbox
            .sh(&format!("mkdir -p .venv/bin; ln -s /bin/true .venv/bin/python; {set_up}"))
            .run()
            .success();
        sandbox
            .team("1", "- a", &[])
            .exits(3)
            .stderr_has(cause)
            .stderr_has("--verify '.venv/bin/python -m pip install -e . &&");
        assert_eq!(sandbox.merged_tasks("main"), [""; 0]);
    }
}

#[test]
fn with_no_merge_the_fresh_copy_has_the_new_dependency() {
    let sandbox = npm_workspaces(
        r#"mkdir node_modules/pad; touch node_modules/pad/index.js; npm pkg set dependencies.pad=1; echo "require('pad')" >>cases.js"#,
    );
    sandbox.team("1", "- a", &["--no-merge"]).success().stderr_has("`npm install` installs");
}
