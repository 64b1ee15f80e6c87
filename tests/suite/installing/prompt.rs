//! A real shell on a terminal, set up by `omghc setup --shell`.

use super::OMGHC;
use crate::support::{Sandbox, Terminal, eventually};

/// Stands in for `omghc ask` and notes how it was called.
const RECORDER: &str = r#"
shift
line=
for word; do
    case $word in
    --offer-file=*) printf 'echo "a b" >offered\n' >"${word#*=}" ;;
    --shell=*) ;;
    --once) echo 'echo in place >suggested' ;;
    *) line="$line[$word]" ;;
    esac
done
[ -t 0 ] || line="$line <$(cat)"
[ -z "$OMGHC_LAST_COMMAND" ] || line="$line after $OMGHC_LAST_COMMAND gave $OMGHC_LAST_STATUS"
printf '%s\n' "$line" >>"$OMGHC_TEST_SANDBOX/calls"
case $line in *fail*) exit 3 ;; esac
"#;

pub(super) struct Prompt<'a> {
    sandbox: &'a Sandbox,
    pub(super) terminal: Terminal,
}

impl<'a> Prompt<'a> {
    /// `omghc ask` only records its calls.
    pub(super) fn recording(sandbox: &'a Sandbox, shell: &str, own_rc: &str) -> Self {
        sandbox.program("omghc", &format!("[ \"$1\" = ask ] || exec '{OMGHC}' \"$@\"{RECORDER}"));
        Self::open(sandbox, shell, own_rc)
    }

    /// `own_rc` is in the start-up file before the setup.
    pub(super) fn open(sandbox: &'a Sandbox, shell: &str, own_rc: &str) -> Self {
        let mut command = sandbox.command(shell);
        let shell = shell.trim_end_matches(['3', '4']);
        let (rc, counter) = match shell {
            "bash" => (".bashrc", "PS1='> '; PROMPT_COMMAND='echo >>~/prompts'"),
            "zsh" => (".zshrc", "PS1='> '; function count { echo >>~/prompts }; precmd_functions+=(count)"),
            "fish" => (
                ".config/fish/config.fish",
                "function fish_prompt; echo '> '; end; function count_prompt -e fish_prompt; echo >>~/prompts; end",
            ),
            _ => (
                ".config/powershell/Microsoft.PowerShell_profile.ps1",
                "function prompt { [IO.File]::AppendAllText(\"$HOME/prompts\", \"`n\"); '> ' }\n\
                 Set-PSReadLineOption -PredictionSource None",
            ),
        };
        sandbox.write(sandbox.in_home(rc), format!("{counter}\n{own_rc}\n"));
        sandbox.write(sandbox.in_home("prompts"), "");
        sandbox.write(sandbox.root.join("calls"), "");
        sandbox.run(&["setup", "--shell", shell]).success();
        command.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
        if shell == "fish" {
            // Without it, fish starts by parsing every manual page.
            std::fs::create_dir_all(crate::support::tools().join("cache/fish/generated_completions"))
                .unwrap();
        }
        let prompt = Self { sandbox, terminal: Terminal::open(&command, 160) };
        prompt.wait_for_prompt(0);
        prompt
    }

    /// Types `keys` and Enter, and returns the calls that were recorded before the next prompt.
    #[track_caller]
    pub(super) fn enter(&self, keys: &str) -> String {
        let (calls, shown) = (self.sandbox.root.join("calls"), self.prompts_shown());
        self.sandbox.write(&calls, "");
        self.terminal.press(&format!("{keys}\r"));
        self.wait_for_prompt(shown);
        self.sandbox.read(calls).trim_end().to_owned()
    }

    /// Each line, with the calls that it must make.
    #[track_caller]
    pub(super) fn expect(&self, cases: &[(&str, &str)]) {
        let made = cases.iter().map(|(keys, wanted)| (keys, wanted, self.enter(keys)));
        let wrong: Vec<_> = made.filter(|(_, wanted, calls)| calls != *wanted).collect();
        assert!(wrong.is_empty(), "typed, wanted, got: {wrong:#?}\n{}", self.terminal.screen());
    }

    fn prompts_shown(&self) -> usize {
        self.sandbox.read(self.sandbox.in_home("prompts")).len()
    }

    #[track_caller]
    fn wait_for_prompt(&self, shown: usize) {
        let is_back =
            || self.terminal.screen().trim_end().lines().last().is_some_and(|line| line.starts_with('>'));
        assert!(
            eventually(|| self.prompts_shown() > shown && is_back()),
            "no prompt:\n{}",
            self.terminal.screen()
        );
    }
}
