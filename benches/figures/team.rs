//! Teams of real Copilot workers.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::figure::Figure;
use crate::install::first_release;
use crate::measure::{medians, peer};
use crate::support::{Call, Gate, Reply, Request, Sandbox, wait_until};

const UNEVEN: [u32; 9] = [6, 1, 1, 6, 1, 1, 6, 1, 1];
const RUNS: usize = 3;
const IDLE_FOR: Duration = Duration::from_secs(4);
/// The peers and release 1.0.0 review nothing.
const NO_REVIEW: &str = "--no-review";
const TEAM: [&str; 4] = ["team", "3:executor", "--tasks", "PRD.md"];

pub(crate) fn beside_ralphy() -> Vec<Figure> {
    let ralphy = peer("ralphy-4.7.2", ".bin/ralphy");
    let unreviewed = [&TEAM[..], &[NO_REVIEW]].concat();
    let [ours, reviewed, theirs] = medians(
        RUNS,
        [
            &|_| uneven_tasks(Path::new("omghc"), &unreviewed),
            &|_| uneven_tasks(Path::new("omghc"), &TEAM),
            &|_| uneven_tasks(&ralphy, &["--copilot", "--parallel"]),
        ],
    );
    vec![
        Figure::ratio("Nine uneven tasks on three workers", ours, ("ralphy", theirs), 0.6),
        Figure::plain_time("The same with reviews", reviewed).beside(("without", ours)),
    ]
}

fn uneven_tasks(program: &Path, args: &[&str]) -> Duration {
    let mut sandbox = project(&UNEVEN);
    let model = sandbox.model(work);
    let time = sandbox.time(program, args).proven_by(|_| are_merged(&sandbox, UNEVEN.len()));
    assert_eq!(model.turns().len(), UNEVEN.len(), "{} did not take one turn a task", program.display());
    time
}

/// The bad task's first attempt breaks the check.
pub(crate) fn queue() -> Vec<Figure> {
    let sixteen = |program: &Path, flags: &[&str], has_bad: bool| {
        let mut sandbox = project(&[0; 16]);
        sandbox.model(move |request| match request.prompt() {
            prompt if has_bad && prompt.contains("Write part7.txt") => request
                .run_then("if [ -e part7.txt ]; then rm broken; else touch part7.txt broken; fi", "Written."),
            _ => work(request),
        });
        let check = if has_bad { "sleep 5; test ! -e broken" } else { "sleep 5" };
        sandbox
            .time(program, &[&["team", "4:executor", "--tasks", "PRD.md", "--verify", check], flags].concat())
            .proven_by(|_| are_merged(&sandbox, 16))
    };
    let release = first_release();
    let mut figures = Vec::new();
    for (work, has_bad, target) in [
        ("Sixteen instant tasks on four workers, with a 5 s check", false, 0.5),
        ("The same with one bad task", true, 0.75),
    ] {
        let ours = sixteen(Path::new("omghc"), &[NO_REVIEW], has_bad);
        figures.push(Figure::ratio(work, ours, ("1.0.0", sixteen(&release, &[], has_bad)), target));
        let reviewed = sixteen(Path::new("omghc"), &[], has_bad);
        figures.push(Figure::plain_time("The same with reviews", reviewed).beside(("without", ours)));
    }
    figures
}

pub(crate) fn large() -> Vec<Figure> {
    let four = |program: &Path, flags: &[&str]| {
        let mut sandbox = project(&[0; 4]);
        for number in 0..100_000 {
            sandbox.write(format!("src/{}/{number}.txt", number / 100), number.to_string());
        }
        sandbox.sh("git add . && git -c gc.auto=0 commit -qm Files && git gc -q").run().success();
        sandbox.model(work);
        sandbox
            .time(
                program,
                &[&["team", "4:executor", "--tasks", "PRD.md", "--verify", "true"], flags].concat(),
            )
            .proven_by(|_| are_merged(&sandbox, 4))
    };
    vec![
        Figure::plain_time("Four tasks among 100,000 files", four(Path::new("omghc"), &[NO_REVIEW]))
            .beside(("1.0.0", four(&first_release(), &[]))),
    ]
}

/// The leader is idle while all its workers wait for the model.
pub(crate) fn leader() -> Vec<Figure> {
    let (mut sandbox, gate) = (project(&[0; 9]), Gate::default());
    let held = gate.clone();
    let model = sandbox.model(move |request| {
        held.pass();
        work(request)
    });
    let leader = sandbox.omghc(&TEAM).start();
    wait_until("three workers wait", || model.requests().len() == 3);
    // Workers that are started ahead of their tasks may still be loading.
    std::thread::sleep(Duration::from_secs(1));
    let (start, spent) = (Instant::now(), leader.cpu_time());
    std::thread::sleep(IDLE_FOR);
    let idle = leader.cpu_time().checked_sub(spent).unwrap().div_duration_f64(start.elapsed());
    gate.open();
    let (memory, _) = leader.finish_with_peak_memory();
    assert!(are_merged(&sandbox, 9));
    vec![
        Figure::memory("The leader's memory, with three workers", memory, 30.0),
        Figure::cpu("The leader's CPU while its workers wait", idle * 100.0, 1.0),
    ]
}

/// A repository whose PRD.md has a task for each of these times.
fn project(seconds: &[u32]) -> Sandbox {
    let task = |(number, seconds)| format!("- [ ] Write part{number}.txt after {seconds} seconds");
    let tasks: Vec<_> = seconds.iter().enumerate().map(task).collect();
    let mut sandbox = Sandbox::repository(&[("PRD.md", &(tasks.join("\n") + "\n"))]);
    let root = sandbox.root.clone();
    sandbox.set("TMPDIR", root);
    sandbox
}

/// The same work for both tools: one shell command that sleeps, writes and commits.
fn work(request: &Request) -> Reply {
    let prompt = request.prompt();
    // ralphy's prompt is the name of a file. Reading it here spares ralphy a tool call.
    let file = prompt.split_whitespace().find(|word| word.contains("/ralphy-copilot/prompt-"));
    let prompt = file.map_or_else(|| prompt.clone(), |file| std::fs::read_to_string(file).unwrap());
    let pattern = regex::Regex::new(r"Write (part\d+\.txt) after (\d) seconds").unwrap();
    let Some(task) = pattern.captures(&prompt) else { return Reply::error(400) };
    let (_, [file, seconds]) = task.extract();
    let command = format!("sleep {seconds} && echo done > {file} && git add {file} && git commit -qm {file}");
    request.run_then(&command, "Written.\n<promise>DONE</promise>")
}

fn are_merged(sandbox: &Sandbox, tasks: usize) -> bool {
    let files = sandbox.git(&["ls-tree", "--name-only", "main"]);
    (0..tasks).all(|number| files.contains(&format!("part{number}.txt")))
}
