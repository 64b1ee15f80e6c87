//! What a run pays for working in copies.

use crate::figure::Figure;
use crate::measure::medians;
use crate::samples::prose;
use crate::support::Sandbox;

const FILES: usize = 30_000;
const RUNS: usize = 5;
const WORKTREE: &str =
    "git worktree add --quiet --detach ../worktree && ls ../worktree && git worktree remove ../worktree";

pub(crate) fn figures() -> Vec<Figure> {
    let sandbox = Sandbox::repository(&[("answer.txt", "41\n")]);
    for file in 0..FILES {
        sandbox.write(format!("src/part{}/file{file}.rs", file / 20), prose(file, 200));
    }
    sandbox.git(&["add", "--all"]);
    // Packed now, or git would start doing so in the background.
    sandbox.git(&["-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "--quiet", "--message=Grow"]);
    sandbox.git(&["gc", "--quiet"]);
    sandbox.stand_in("echo 42 >answer.txt; answer '<promise>DONE</promise>'");

    let on_branch = |branch: &str| {
        sandbox
            .time(
                "omghc",
                &["ralph", "Fix it", "--verify=grep -x 42 answer.txt", &format!("--branch={branch}")],
            )
            .proven_by(|_| sandbox.git(&["show", &format!("{branch}:answer.txt")]) == "42")
    };
    let first = on_branch("first");
    let [later, worktree] = medians(
        RUNS,
        [&|run| on_branch(&format!("later-{run}")), &|_| {
            sandbox.time("sh", &["-c", WORKTREE]).printing("src")
        }],
    );
    let beside = ("`git worktree add` and `remove`", worktree);
    vec![
        Figure::plain_time("The first `--branch` run among 30,000 files", first).beside(beside),
        Figure::ratio("A later `--branch` run among 30,000 files", later, beside, 1.0),
    ]
}
