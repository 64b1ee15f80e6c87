//! The jobs' commands, each in a fresh clone, in orders that a re-run or a failure brings about.

use serde_json::{Value, json};

use crate::support::github::{Hub, json_answer};
use crate::support::{Call, Finished, Sandbox};
use crate::teams::WRITE;

fn dispatched(tasks: &str, script: &str, flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::on_github(&[], "2");
    sandbox.workers(script);
    sandbox.team("4", tasks, &[&["--engine=actions"], flags].concat()).success();
    sandbox
}

impl Sandbox {
    fn job(&self, args: &[&str], task: &str, wave: &Value) -> Finished {
        self.write(self.root.join("outputs"), "");
        let mut job = self.omghc(&[&["team", "job"], args].concat());
        job.envs([("OMGHC_JOB_TEAM", "t"), ("OMGHC_JOB_TASK", task), ("OMGHC_JOB_WAVE", &wave.to_string())]);
        job.env("GITHUB_OUTPUT", self.root.join("outputs")).current_dir(self.runner()).run()
    }

    /// `parcels` names the folder that stands for the wave's artifacts.
    fn work_job(&self, task: &str, wave: &Value, parcels: &str) -> Finished {
        self.job(&["work", "--parcels", parcels], task, wave)
    }

    fn gather_and_publish(&self, wave: &Value, parcels: &str) -> Finished {
        self.job(&["gather", "--from", parcels, "--parcels", parcels], "", wave).success();
        self.job(&["publish", "--from", parcels], "", wave)
    }

    fn next_wave(&self) -> Value {
        let outputs = self.read(self.root.join("outputs"));
        outputs.lines().find_map(|line| line.strip_prefix("tasks=")).unwrap().parse().unwrap()
    }
}

#[test]
fn a_rerun_job_neither_repeats_nor_overwrites_a_finished_task() {
    let sandbox = dispatched("- a", "echo $turn >file", &[]);
    let wave = json!(["1"]);
    sandbox.work_job("1", &wave, "../first").success();
    sandbox.work_job("1", &wave, "../rival").success();
    sandbox.gather_and_publish(&wave, "../first").success();
    let refs = sandbox.remote_git(&["for-each-ref"]);

    sandbox.work_job("1", &wave, "../rerun").success().stderr_has("not repeated");
    sandbox.gather_and_publish(&wave, "../rival").success().stderr_has("has a result already");
    sandbox.job(&["publish", "--from", "../first"], "", &wave).success();
    assert_eq!((sandbox.task_turns("1"), sandbox.remote_git(&["for-each-ref"])), (2, refs));
    assert_eq!(sandbox.remote_git(&["show", "omghc-team/t/merged:file"]), "1");
}

#[test]
fn a_failed_job_blocks_only_its_dependants_until_it_is_retried() {
    let script = format!(r"{WRITE}; [ $id$turn = 11 ] && answer '<promise>BLOCKED</promise>' && exit");
    let sandbox = dispatched("- a\n- b\n- c\n- d (after 1)\n- e (after 2)\n- f (after 3)", &script, &[]);
    let wave = json!(["1", "2", "3"]);
    sandbox.work_job("1", &wave, "../one").exits(3);
    // The job of task 2 dies and leaves nothing.
    sandbox.work_job("3", &wave, "../one").success();
    sandbox.gather_and_publish(&wave, "../one").success();
    assert_eq!(sandbox.next_wave(), json!(["6"]));
    sandbox.work_job("6", &json!(["6"]), "../two").success();
    sandbox
        .gather_and_publish(&json!(["6"]), "../two")
        .exits(3)
        .stderr_has("failed: task 1, 2; blocked: task 4, 5");
    assert_eq!(sandbox.delivered(), ["3", "6"]);
    sandbox.run(&["team", "diff", "--task", "1"]).success().stdout_has("file-1");

    sandbox.work_job("2", &wave, "../one").success();
    sandbox.gather_and_publish(&wave, "../one").success();
    assert_eq!(sandbox.next_wave(), json!(["5"]));
    sandbox.run(&["team", "retry"]).success().stdout_has("task 1");
    sandbox.run(&["team", "resume"]).success();
    sandbox.job(&["start"], "", &wave).success();
    assert_eq!(sandbox.next_wave(), json!(["1", "5"]));
    sandbox.work_job("1", &json!(["1", "5"]), "../three").success();
    crate::support::assert_has(&sandbox.task_prompt("1", 2), "An earlier attempt");
}

#[test]
fn results_outlive_a_gather_job_that_died() {
    let sandbox = dispatched("- a", WRITE, &["--verify", "cat file-1 file-fix-1"]);
    sandbox.work_job("1", &json!(["1"]), "../one").success();
    sandbox.job(&["publish", "--from", "../one"], "", &json!([])).exits(1);
    sandbox.run(&["team", "status"]).stdout_has("done, waiting to be merged");
    sandbox.run(&["team", "resume"]).success();
    sandbox.gather_and_publish(&json!([]), "../two").success();
    assert_eq!((sandbox.delivered(), sandbox.task_turns("1")), (vec!["1".into(), "fix-1".into()], 1));
}

#[test]
fn the_jobs_share_the_budget_and_no_unchecked_branch_is_pushed() {
    let sandbox = dispatched("- a\n- b", WRITE, &["--max-iterations=1"]);
    let wave = json!(["1", "2"]);
    sandbox.work_job("1", &wave, "../one").success();
    sandbox.work_job("2", &wave, "../one").exits(3);
    sandbox.gather_and_publish(&wave, "../one").exits(3).stderr_has("max-iterations");
    assert_eq!((sandbox.remote_git(&["branch"]), sandbox.task_turns("2")), ("* main".into(), 0));
    sandbox.run(&["team", "resume", "--max-iterations=2"]).success();
    sandbox.work_job("2", &json!(["2"]), "../two").success();
    sandbox.gather_and_publish(&json!(["2"]), "../two").success();
    assert_eq!(sandbox.delivered(), ["1", "2"]);
}

#[test]
fn a_wave_holds_no_more_jobs_than_a_matrix_can() {
    let sandbox = dispatched(&"- a\n".repeat(257), WRITE, &[]);
    sandbox.job(&["start"], "", &json!([])).success();
    assert_eq!(sandbox.next_wave().as_array().unwrap().len(), 256);
    crate::support::assert_has(&sandbox.read(sandbox.root.join("outputs")), "parallel=4");
}

#[test]
fn a_team_is_not_done_until_its_work_is_delivered_on_top_of_what_others_pushed() {
    let sandbox = dispatched("- a", WRITE, &["--pr"]);
    sandbox.gh("'pr create') echo not permitted >&2; exit 1 ;;");
    sandbox.work_job("1", &json!(["1"]), "../one").success();
    sandbox.gather_and_publish(&json!(["1"]), "../one").exits(1);
    sandbox.run(&["team", "status"]).stdout_has("not-merged").stdout_has("not permitted");

    let reviewer = sandbox.runner();
    let git = |args: &[&str]| sandbox.git(&[&["-C", reviewer.to_str().unwrap()], args].concat());
    git(&["switch", "--quiet", "omghc-team/t/merged"]);
    git(&["commit", "--quiet", "--allow-empty", "--message=Review"]);
    git(&["push", "--quiet"]);
    sandbox.gh("");
    sandbox.run(&["team", "resume"]).success().stdout_has("dispatched");
    sandbox.gather_and_publish(&json!([]), "../two").success();
    sandbox.run(&["team", "status"]).stdout_has("team t: done");
    assert_eq!(sandbox.remote_git(&["log", "-2", "--format=%s", "omghc-team/t/merged"]), "Review\na");
}

#[test]
fn a_task_that_another_clone_has_given_the_same_number_is_kept() {
    let sandbox = dispatched("- a", WRITE, &[]);
    sandbox.run(&["team", "add", "mine"]).success().stderr_has("sends it to Actions");
    let colleague = sandbox.runner();
    for args in [&["team", "add", "--team=t", "theirs"][..], &["team", "resume", "t"]] {
        sandbox.omghc(args).current_dir(&colleague).run().success();
    }
    let snapshot = sandbox.team_snapshot();
    let subjects: Vec<_> =
        snapshot["results"].as_array().unwrap().iter().map(|task| &task["subject"]).collect();
    assert_eq!(subjects, ["a", "theirs", "mine"]);
}

#[test]
fn no_commit_of_a_workers_takes_a_secret_to_the_remote() {
    let secret = "made-up-login-4711";
    let leak = format!("echo {secret} >config; git add config; git commit -qm 'With {secret}'");
    for work in [leak.clone(), format!("{leak}; echo fine >config")] {
        let mut sandbox = dispatched("- a", &work, &[]);
        sandbox.set("DEPLOY_TOKEN", secret);
        let wave = json!(["1"]);
        sandbox.work_job("1", &wave, "../out");
        sandbox.gather_and_publish(&wave, "../out");
        let pushed = sandbox.remote_git(&["log", "--all", "--patch", "--text"]);
        crate::support::assert_lacks(&pushed, secret);
        assert_eq!(pushed.contains("+fine"), work != leak);
    }
}

#[test]
fn the_real_gh_opens_the_pull_request_on_an_enterprise_host_against_the_followed_branch() {
    let mut sandbox = Sandbox::repository(&[]);
    let hub = Hub::start(&mut sandbox);
    hub.state().host = "git.example.com".into();
    hub.route(|_, call| {
        let is_about_runs = call.path.ends_with("/runs") || call.path.ends_with("/dispatches");
        is_about_runs.then(|| json_answer(200, &json!({ "workflow_runs": [] })))
    });
    sandbox.write(
        "../github/hosts.yml",
        "github.com: {oauth_token: made-up}\ngit.example.com: {oauth_token: made-up}\n",
    );
    sandbox.run(&["team", "workflow"]).success();
    sandbox.push_all();
    let setup = "git remote set-url origin git@git.example.com:acme/calc.git
        git push -q origin main:develop && git switch -qc dev --track origin/develop
        touch private && git add private && git commit -qm Private";
    sandbox.sh(setup).run().success();
    sandbox.workers(WRITE);
    sandbox.team("1", "- a", &["--engine=actions", "--pr"]).success().stderr_has("without 1 commit of yours");
    sandbox.work_job("1", &json!(["1"]), "../one").success();
    sandbox.gather_and_publish(&json!(["1"]), "../one").success();

    let state = hub.state();
    assert_eq!(state.pulls[0]["baseRefName"], "develop");
    crate::support::assert_has(state.pulls[0]["body"].as_str().unwrap(), "## Evidence");
    assert_eq!(state.git("acme/calc", &["log", "--format=%s", "develop..omghc-team/t/merged"]), "a");
}
