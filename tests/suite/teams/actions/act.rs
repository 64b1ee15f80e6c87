//! The workflow file itself, under actionlint and act.

use super::WORKFLOW;
use crate::support::{Call, Sandbox, assert_has, assert_lacks};
use crate::teams::whole::{CHECK, work};

#[test]
fn a_task_file_runs_as_a_matrix_and_gives_one_checked_branch() {
    let mut sandbox = Sandbox::on_github(&[("list.txt", "fruit: apple\n")], "3");
    let model = sandbox.model(work);
    let main = sandbox.remote_git(&["rev-parse", "main"]);
    let tasks = "- [ ] pear\n- [ ] plum\n- [ ] $(touch injected) ${{ github.token }} (after 1, 2)\n";
    sandbox.team("2:executor", tasks, &["--engine", "actions", "--pr", "--verify", CHECK]).success();
    assert_has(&sandbox.gh_calls(), "workflow run omghc-team.yml --ref main --raw-field team=t");
    assert_eq!(model.turns().len(), 0);

    let for_act = sandbox.root.join("for-act.yml");
    sandbox.write(&for_act, sandbox.read(WORKFLOW).replace("      copilot-requests: write\n", ""));
    let mut act = sandbox.command("act");
    act.current_dir(sandbox.runner())
        .args(["workflow_dispatch", "--input", "team=t", "-P", "ubuntu-latest=-self-hosted", "-W"])
        .arg(for_act);
    act.args(["--no-cache-server", "--action-offline-mode", "--container-daemon-socket=-"])
        .env("ACT_DISABLE_VERSION_CHECK", "1");
    act.arg("--action-cache-path")
        .arg(sandbox.root.join("act"))
        .env("ARTIFACTS", sandbox.root.join("artifacts"));
    for (action, version) in [("upload-artifact", 7), ("download-artifact", 8)] {
        act.arg(format!(
            "--local-repository=actions/{action}@v{version}={}/tests/suite/teams/actions/{action}",
            env!("CARGO_MANIFEST_DIR")
        ));
    }
    let log = act.run().success().stdout;

    assert_eq!(sandbox.delivered(), ["1", "2", "3"], "{log}");
    assert_eq!(sandbox.remote_git(&["show", "omghc-team/t/merged:list.txt"]), "fruit: apple pear plum");
    assert_eq!(sandbox.remote_git(&["rev-parse", "main"]), main);
    assert_has(model.prompts().last().unwrap(), "$(touch injected) ${{ github.token }}");
    assert_has(model.prompts().last().unwrap(), "handoff of 2");
    assert_has(
        &sandbox.gh_calls(),
        "pr create --head omghc-team/t/merged --title=Work of team t --body-file - --base=main",
    );
    sandbox.run(&["team", "status"]).success().stdout_has("3 tasks completed; the checks pass");
    sandbox.run(&["team", "diff"]).success().stdout_has("+fruit: apple pear plum");
}

#[test]
fn the_workflow_passes_actionlint_and_is_written_once() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.run(&["team", "workflow", "--install", "pipx install 'a: b' # c"]).success();
    sandbox
        .command("actionlint")
        .args(["-ignore", "unknown permission scope \"copilot-requests\"", WORKFLOW])
        .run()
        .success();
    sandbox.write(WORKFLOW, "edited");
    sandbox.run(&["team", "workflow"]).success().stderr_has("left as it is");
    assert_eq!(sandbox.read(WORKFLOW), "edited");
}

#[test]
fn no_script_holds_an_expression_and_no_agent_a_token_that_can_push() {
    let sandbox = Sandbox::repository(&[]);
    sandbox.run(&["team", "workflow"]).success();
    let workflow: serde_json::Value =
        serde_saphyr::from_str(&sandbox.read(WORKFLOW).replace("\non:", "\ntriggers:")).unwrap();
    assert_eq!(workflow["triggers"].as_object().unwrap().keys().collect::<Vec<_>>(), ["workflow_dispatch"]);
    for (name, job) in workflow["jobs"].as_object().unwrap() {
        let scripts: String =
            job["steps"].as_array().unwrap().iter().filter_map(|step| step["run"].as_str()).collect();
        assert_lacks(&scripts, "${{");
        let runs_agent = scripts.contains("job work") || scripts.contains("job gather");
        assert_eq!(job["permissions"]["copilot-requests"] == "write", runs_agent, "{name}");
        assert!(!runs_agent || job["permissions"]["contents"] == "read", "{name}");
    }
}
