//! Interactive shells on a terminal, timed by what is on the screen.

use std::time::{Duration, Instant};

use crate::figure::Figure;
use crate::measure::medians;
use crate::support::{Sandbox, Terminal, tools};

const PROMPT: &str = "ready>";
const TABS: usize = 21;

struct Shell {
    name: &'static str,
    rc_file: &'static str,
    /// A fixed prompt, and no suggestions that could be taken for a completion.
    rc: &'static str,
    starts: usize,
}

const SHELLS: [Shell; 4] = [
    Shell { name: "bash", rc_file: ".bashrc", rc: "PS1='ready> '", starts: 51 },
    Shell { name: "zsh", rc_file: ".zshrc", rc: "PS1='ready> '", starts: 51 },
    Shell {
        name: "fish",
        rc_file: ".config/fish/config.fish",
        rc: "function fish_prompt; echo 'ready> '; end; set -g fish_autosuggestion_enabled 0",
        starts: 51,
    },
    Shell {
        name: "pwsh",
        rc_file: ".config/powershell/Microsoft.PowerShell_profile.ps1",
        rc: "function prompt { 'ready> ' }; Set-PSReadLineOption -PredictionSource None",
        starts: 11,
    },
];

pub(crate) fn figures() -> Vec<Figure> {
    // Without it, fish starts by parsing every manual page.
    std::fs::create_dir_all(tools().join("cache/fish/generated_completions")).unwrap();
    SHELLS.iter().flat_map(Shell::figures).collect()
}

impl Shell {
    fn figures(&self) -> [Figure; 2] {
        let [ours, plain] = [(); 2].map(|()| self.home());
        ours.run(&["setup", "--shell", self.name]).success();
        let [start, plain_start] = medians(self.starts, [&|_| self.open(&ours).1, &|_| self.open(&plain).1]);

        // These completions also prove that the snippet was loaded.
        let [ours, plain] = [&ours, &plain].map(|home| self.open(home).0);
        let [keyword, flag, file] = medians(
            TABS,
            [
                &|_| tab(&ours, "__ $ultraq", "$ultraqa"),
                &|_| tab(&ours, "omghc ralph --max-it", "--max-iterations"),
                &|_| tab(&plain, "cat not", "notes.txt"),
            ],
        );
        [
            Figure::added(&format!("Starting {}", self.name), start, ("no snippet", plain_start), 3.0),
            Figure::time(&format!("A Tab in {}", self.name), keyword.max(flag), 15.0)
                .beside(("a file name, no snippet", file)),
        ]
    }

    fn home(&self) -> Sandbox {
        let mut sandbox = Sandbox::repository(&[("notes.txt", "")]);
        sandbox.set("POWERSHELL_TELEMETRY_OPTOUT", "1").set("POWERSHELL_UPDATECHECK", "Off");
        sandbox.write(sandbox.home.join(self.rc_file), format!("{}\n", self.rc));
        sandbox
    }

    /// The shell at its first prompt, and how long that took.
    fn open(&self, home: &Sandbox) -> (Terminal, Duration) {
        let (command, start) = (home.located(self.name), Instant::now());
        let terminal = Terminal::open(&command, 80);
        let time = watch(&terminal, |line| line == PROMPT) - start;
        (terminal, time)
    }
}

fn tab(terminal: &Terminal, typed: &str, completed: &str) -> Duration {
    terminal.press(typed);
    watch(terminal, |line| line.ends_with(typed));
    // A line editor may treat keys that come in a rush as pasted text.
    std::thread::sleep(Duration::from_millis(20));
    let start = Instant::now();
    terminal.press("\t");
    let time = watch(terminal, |line| line.ends_with(completed)) - start;
    terminal.press("\x15");
    watch(terminal, |line| line == PROMPT);
    time
}

/// When the screen's last line became as `wanted`. It looks far more often than the tests do.
#[track_caller]
fn watch(terminal: &Terminal, wanted: impl Fn(&str) -> bool) -> Instant {
    let start = Instant::now();
    while !terminal.screen().trim_end().lines().last().is_some_and(&wanted) {
        assert!(start.elapsed() < Duration::from_secs(30), "the screen stays at:\n{}", terminal.screen());
        std::thread::sleep(Duration::from_micros(100));
    }
    Instant::now()
}
