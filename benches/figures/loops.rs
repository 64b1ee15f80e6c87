//! What `ralph` itself costs.

use std::time::Duration;

use crate::figure::Figure;
use crate::measure::median;
use crate::samples::prose;
use crate::support::{Call, Sandbox};

const FILES: usize = 10_000;
const ROUNDS: usize = 22;
const CLAIM: &str = "answer '<promise>DONE</promise>'";

pub(crate) fn figures() -> Vec<Figure> {
    vec![
        Figure::time("A round of `ralph`, checkpoint included, with 10,000 files", round(), 150.0),
        Figure::memory("`ralph`'s memory under a check that prints 1 GB", memory_under_a_flood(), 30.0),
    ]
}

/// From the start of one turn to the start of the next, by the stand-in's clock.
fn round() -> Duration {
    let sandbox = Sandbox::repository(&[]);
    for file in 0..FILES {
        sandbox.write(format!("src/part{}/file{file}.rs", file / 20), prose(file, 200));
    }
    sandbox.git(&["add", "--all"]);
    // Packed now, or git would start doing so in the background.
    sandbox.git(&["-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "--quiet", "--message=Grow"]);
    sandbox.git(&["gc", "--quiet"]);
    sandbox.write("turns", "");
    sandbox.stand_in(&format!("date +%s%N >> turns; echo more >> src/part0/file0.rs; {CLAIM}"));

    let check = format!("test $(wc -l < turns) = {ROUNDS}");
    let end = sandbox.run(&["ralph", "grow", "--verify", &check, "--json"]).success().json();
    assert_eq!(end["iterations"], ROUNDS, "{end}");
    assert!(
        sandbox.git(&["for-each-ref", "refs/omghc"]).lines().count() >= ROUNDS,
        "checkpoints are missing"
    );
    let starts: Vec<u64> = sandbox.read("turns").lines().map(|line| line.parse().unwrap()).collect();
    median(starts.windows(2).map(|pair| Duration::from_nanos(pair[1] - pair[0])).collect())
}

/// The check floods and fails in the first round, and its last line must reach the second.
fn memory_under_a_flood() -> f64 {
    let check = "test -e fixed && exit\n\
        yes 'test parser::reads_a_long_line ... FAILED with an error' | head -c 1000000000 &&\n\
        printf '\\nthe flood is over\\n'\nexit 1\n";
    let sandbox = Sandbox::repository(&[("check.sh", check)]);
    sandbox.stand_in(&format!("case $prompt in *'the flood is over'*) touch fixed ;; esac; {CLAIM}"));
    let running =
        sandbox.omghc(&["ralph", "fix it", "--verify", "sh check.sh", "--max-iterations=2"]).start();
    let (memory, _) = running.finish_with_peak_memory();
    assert!(sandbox.path("fixed").exists());
    memory
}
