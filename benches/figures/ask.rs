//! A `__` call: omghc's own share, and the whole beside Copilot CLI alone.

use std::time::{Duration, Instant};

use crate::figure::Figure;
use crate::measure::{MANY, medians};
use crate::support::{Call, Reply, Sandbox, Terminal};

const QUESTION: &str = "what is six times seven";
const ANSWER: &str = "It is 42.";
const WHOLE_CALLS: usize = 13;
const TYPING: Duration = Duration::from_secs(3);

pub(crate) fn figures() -> Vec<Figure> {
    [own_share()].into_iter().chain(whole_call()).collect()
}

fn own_share() -> Figure {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in(&format!("case $prompt in *'{QUESTION}'*) answer '{ANSWER}' ;; esac"));
    let [ours, alone] = medians(
        MANY,
        [&|_| sandbox.time("__", &[QUESTION]).printing(ANSWER), &|_| {
            sandbox.time_with_input("copilot", &[], QUESTION).printing(ANSWER)
        }],
    );
    Figure::added("omghc's own share of a `__` call", ours, ("the stand-in Copilot alone", alone), 10.0)
}

/// Ours has the plugin, as after `install.sh`. Copilot alone has none.
fn whole_call() -> [Figure; 3] {
    let [ours, theirs] = [(); 2].map(|()| {
        let mut sandbox = Sandbox::repository(&[]);
        sandbox
            .model(|request| Reply::text(if request.prompt().contains(QUESTION) { ANSWER } else { "What?" }));
        sandbox
    });
    ours.run(&["setup"]).success();
    let session = format!("--session-id={}", uuid::Uuid::new_v4());
    let [typed, call, floor] = medians(
        WHOLE_CALLS,
        [&|_| after_typing(&ours), &|_| ours.time("__", &[QUESTION]).printing(ANSWER), &|_| {
            theirs.time("copilot", &[&session, "--allow-all", "-p", QUESTION]).printing(ANSWER)
        }],
    );
    let (memory, finished) = ours.command("__").arg(QUESTION).start().finish_with_peak_memory();
    finished.stdout_has(ANSWER);
    [
        Figure::plain_memory("omghc's own memory in a `__` call", memory),
        Figure::ratio(
            "From Enter at the raw prompt to the answer",
            typed,
            ("npm's `copilot -p`", floor),
            0.4,
        ),
        Figure::ratio("A whole `__` call", call, ("npm's `copilot -p`", floor), 1.0),
    ]
}

fn after_typing(sandbox: &Sandbox) -> Duration {
    let mut terminal = Terminal::open(&sandbox.located("__"), 80);
    terminal.wait_for("__>");
    terminal.press(QUESTION);
    std::thread::sleep(TYPING);
    let start = Instant::now();
    terminal.press("\r");
    terminal.wait_for(ANSWER);
    let time = start.elapsed();
    assert_eq!(terminal.finish(), 0);
    time
}
