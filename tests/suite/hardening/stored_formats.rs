//! Opens what `tests/fixtures/record.sh` kept of each release, also as it looks after the clock has jumped back.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Call, Sandbox, assert_has};

const SESSION: &str = "11111111-2222-4333-8444-555555555555";
const RELEASES: [&str; 3] = ["1.0.0", "1.1.0", "2.0.0"];
const STATE: &str = "../home/.local/state/omghc";

/// The home and project of the fixture, with each file's text passed through `edit`.
fn restore(release: &str, edit: impl Fn(&str) -> String) -> Sandbox {
    let sandbox = Sandbox::new();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(release);
    // Spelt out here, because a change to it would orphan the user's files.
    let digest = uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_OID, sandbox.project.to_str().unwrap().as_bytes());
    let digest = digest.simple().to_string();
    let fill = |text: &str| {
        let text = text.replace("@ROOT@", sandbox.root.to_str().unwrap());
        text.replace("@DIGEST@", &digest[..12]).replace("@SHORT@", &digest[..8])
    };
    let entries = walkdir::WalkDir::new(&fixture).into_iter().map(Result::unwrap);
    for file in entries.filter(|entry| entry.file_type().is_file()) {
        let name =
            fill(&file.path().strip_prefix(&fixture).unwrap().to_str().unwrap().replace("/dot-", "/."));
        let text = fill(&std::fs::read_to_string(file.path()).unwrap());
        // An edit there would change the ids by which the other files name its commits and trees.
        let text = if name.ends_with(".git-export") { text } else { edit(&text) };
        sandbox.write(sandbox.root.join(name), text);
    }
    sandbox.git(&["init", "--quiet", "--initial-branch=main"]);
    let import = "git fast-import <../repository.git-export && git reset && for tree in .omghc/worktrees/*/worker-1; do [ ! -e $tree ] || git -C $tree reset; done";
    sandbox.sh(import).run().success();
    sandbox.stand_in(include_str!("../../fixtures/agent.sh"));
    sandbox
}

/// Runs `test` on the files as they were written, and with every time in them a century ahead of the clock.
fn open(test: impl Fn(&Sandbox)) {
    let time = regex::Regex::new(r"\b20(\d\d-\d\d-\d\dT)").unwrap();
    for release in RELEASES {
        test(&restore(release, str::to_owned));
        test(&restore(release, |text| time.replace_all(text, "21$1").into_owned()));
    }
}

impl Sandbox {
    /// Runs a command that must succeed with no warning, and print each of `parts`.
    #[track_caller]
    fn shows(&self, command: &str, parts: &[&str]) {
        let ran = self.sh(command).run().success();
        assert!(!ran.stderr.contains("warning") && !ran.stdout.contains("\"warnings\": [\n"), "{ran:?}");
        for part in parts {
            assert_has(&ran.stdout, part);
        }
    }

    fn stored(&self, path: impl AsRef<Path>) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    fn only_file_in(&self, dir: &str) -> PathBuf {
        let files = std::fs::read_dir(self.path(dir)).unwrap().map(|entry| entry.unwrap().path());
        files.into_iter().find(|file| file.extension().is_some_and(|extension| extension == "json")).unwrap()
    }

    fn prompts_sent(&self) -> String {
        self.read("../home/.copilot/prompts")
    }
}

#[test]
fn settings_sessions_notes_and_usage_open() {
    open(|sandbox| {
        let record = sandbox.stored(format!("{STATE}/sessions/default.json"));
        let [current, previous] =
            [&record["current"], &record["previous"][0]].map(|of| of["id"].as_str().unwrap());
        sandbox.write(format!("../home/.copilot/session-state/{current}/events.jsonl"), "{}\n");
        sandbox.shows("omghc config get", &["fixture-model", "36500"]);
        sandbox.shows("omghc session list --json", &[current, previous, "project-"]);
        sandbox.shows("omghc usage --since 36500d", &["fixture-model", "ralph-2"]);
        sandbox.shows("__ --json next", &[current, "fixture-model"]);
        assert_has(&sandbox.prompts_sent(), "ralph-2");
        assert_has(&sandbox.prompts_sent(), "crew");
    });
}

#[test]
fn a_new_note_follows_those_from_before_the_clock_jumped_back() {
    let sandbox = restore("1.0.0", str::to_owned);
    for number in 1..=5 {
        sandbox.write(format!("{STATE}/sessions/notes/default/900000000000000000{number}-1.txt"), "older");
    }
    sandbox.run(&["ralph", "the newest work"]).success();
    sandbox.ask(&["--dry-run", "next"]).success().stdout_has("the newest work");
}

#[test]
fn memory_wiki_trace_modes_and_hints_open() {
    open(|sandbox| {
        let notes = ["a working note", "a priority note", "a manual note", "a directive", "a fact"];
        sandbox.shows("omghc memory show", &notes);
        sandbox.shows("omghc wiki read retries", &["Retries", "network", "Back off three times."]);
        sandbox.shows("omghc wiki refresh && cat .omghc/wiki/index.md", &["retries"]);
        let events = sandbox.read(".omghc/state/trace.jsonl").lines().count();
        let timeline = sandbox.run(&["trace", "timeline"]).success().stdout;
        assert_eq!(timeline.matches("\"timestamp\"").count(), events);
        sandbox.shows("omghc state read autoresearch", &["measuring"]);
        sandbox.shows("omghc continue --list", &["ultraqa", "ralph-2"]);
    });
}

#[test]
fn a_sessions_loop_goal_mode_tasks_and_advisors_open() {
    open(|sandbox| {
        sandbox.shows(&format!("omghc goal get --session {SESSION}"), &["an objective", "active"]);
        sandbox.shows(&format!("omghc mode status --session {SESSION}"), &["plan"]);
        sandbox.shows("omghc task output 1", &["an answer", "done"]);
        sandbox.shows("omghc advisor list", &["security", "Look for leaks."]);
        sandbox.shows("omghc advisor dump security --run ralph-2", &["No concern."]);
        sandbox.shows("omghc advisor status --run ralph-2", &["\"input_tokens\": 100"]);
        let stop = json!({ "sessionId": SESSION, "cwd": sandbox.project, "lastAssistantMessage": "Green." });
        let heard = sandbox.omghc(&["hook", "agentStop"]).pipe(stop.to_string()).success();
        assert_has(heard.json()["reason"].as_str().unwrap(), "cat fixed");
        assert_eq!(sandbox.stored(".omghc/state/ultraqa-state.json")["iteration"], 3);
    });
}

#[test]
fn a_claim_holds_while_its_process_lives() {
    open(|sandbox| {
        let file = sandbox.only_file_in(&format!("{STATE}/live"));
        let mut board = sandbox.stored(&file);
        // The recorded holders are long dead, so they are given this test's process.
        sandbox.run(&["claim", "other"]).success();
        let ours = sandbox.stored(&file)["members"][0]["process"].take();
        for member in board["members"].as_array_mut().unwrap() {
            member["process"] = ours.clone();
        }
        sandbox.write(&file, board.to_string());
        sandbox.run(&["claim", "stories.json"]).exits(1).stderr_has("a reason");
    });
}

#[test]
fn a_stopped_loop_is_finished_and_undone() {
    open(|sandbox| {
        sandbox.shows("omghc logs ralph-2", &["first story"]);
        let ended = sandbox.run(&["continue", "ralph-2", "--max-iterations=2", "--json"]).success().json();
        assert_eq!((&ended["stop_reason"], &ended["iterations"]), (&json!("done"), &json!(2)));
        assert_has(&sandbox.prompts_sent(), "a message for the loop");
        assert_eq!(sandbox.stored("stories.json")["stories"][1]["passes"], true);
        assert_eq!(sandbox.read("rounds"), "round\nround\n");
        sandbox.run(&["undo", "ralph-2", "--round=1"]).success();
        assert_eq!(sandbox.read("rounds"), "round\n");
    });
}

#[test]
fn a_stopped_team_is_resumed() {
    open(|sandbox| {
        sandbox.shows("omghc team logs crew", &["the handoff of 1"]);
        sandbox.run(&["team", "resume", "crew", "--max-iterations=5"]).success();
        assert_eq!(["task-1", "task-2"].map(|file| sandbox.read(file)), ["work\n"; 2]);
        assert_has(&sandbox.prompts_sent(), "the handoff of 1");
        assert_has(&sandbox.prompts_sent(), "a letter");
        assert_eq!(sandbox.git(&["worktree", "list"]).lines().count(), 1);
    });
}

#[test]
fn a_setup_is_refreshed_and_undone() {
    for release in RELEASES {
        let sandbox = restore(release, str::to_owned);
        sandbox.shows("omghc setup --refresh", &["marketplace"]);
        sandbox.run(&["uninstall"]).success();
        assert_eq!(sandbox.read("../home/.bashrc"), "# mine\n");
        assert!(!sandbox.home.join(".copilot/settings.json").exists());
    }
}

#[test]
fn a_team_on_actions_is_finished_from_its_refs() {
    for release in RELEASES {
        let mut sandbox = restore(release, str::to_owned);
        sandbox.set("OMGHC_JOB_TEAM", "far").set("OMGHC_JOB_WAVE", "[]").set("GITHUB_OUTPUT", "/dev/null");
        let clone = "cd .. && git init --bare -b main remote && git -C remote fast-import <remote.git-export && git clone remote clone";
        sandbox.sh(clone).run().success();
        sandbox.shows("cd ../clone && omghc team status far", &["a distant task"]);
        let jobs = "cd ../clone && omghc team job gather --from ../none --parcels ../out && omghc team job publish --from ../out";
        sandbox.sh(jobs).run().success();
        assert_eq!(sandbox.git(&["-C", "../remote", "show", "omghc-team/far/merged:task-1"]), "work");
    }
}

#[test]
fn a_stopped_race_is_finished_without_its_copies() {
    for release in &RELEASES[1..] {
        let sandbox = restore(release, str::to_owned);
        sandbox.shows("omghc diff ralph-3-2", &["+round"]);
        let ended = sandbox.run(&["continue", "ralph-3", "--max-iterations=3", "--json"]).success().json();
        assert_eq!((&ended["branch"], &ended["iterations"]), (&json!("raced"), &json!(3)));
        assert_eq!(sandbox.git(&["show", "raced^:rounds", "raced:rounds"]), "round\nround\nround");
    }
}

#[test]
fn a_calls_edits_are_undone_and_a_lists_branch_is_revised() {
    let sandbox = restore("2.0.0", str::to_owned);
    sandbox.shows("omghc undo ask-4", &["asked"]);
    assert!(!sandbox.path("asked").exists());
    sandbox.shows("omghc status --all", &["list-5", "listed two", "omghc merge ralph-7"]);
    let ended = sandbox.run(&["continue", "ralph-7", "once more", "--json"]).success().json();
    let rounds = format!("{}:rounds", ended["branch"].as_str().unwrap());
    assert_eq!(sandbox.git(&["show", &rounds]), "round\nround\nround");
}
