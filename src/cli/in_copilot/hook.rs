use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use serde_json::{Value, json};

use crate::cli::flags::ProseParser;
use crate::cli::{Exit, bug, cancel_on_signal, output};
use crate::copilot::plugin::{HookEvent, SECRETS_ONLY};
use crate::hooks::{self, Hook, statusline};
use crate::sys::{Env, Error, Result, fs};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// Such as `preToolUse` or `PreToolUse`. The default is the one that the payload names
    #[arg(value_name = "EVENT", num_args = 0.., allow_hyphen_values = true)]
    words: Vec<String>,
}

impl Args {
    /// Copilot waits for `omghc hook EVENT` twice for each tool, and a parser would add a tenth to that.
    pub(in crate::cli) fn of_copilot(args: &[OsString]) -> Option<Self> {
        let [command, words @ ..] = args else { return None };
        let plain = |word: &OsString| word.to_str().filter(|word| !word.starts_with('-')).map(str::to_owned);
        let words = (command == "hook" && !words.is_empty())
            .then(|| words.iter().map(plain).collect::<Option<_>>())??;
        Some(Self { words })
    }

    /// It can't fail, because Copilot denies the user's tool when a hook does.
    pub(in crate::cli) fn run(self, env: Result<Env>) -> Exit {
        bug::exit_after(|| {
            print(&json!({}));
            Exit::Done
        });
        let (reply, faults) = self.handle(env).unwrap_or_else(|error| (json!({}), vec![error]));
        print(&reply);
        for fault in &faults {
            output::failure(fault);
        }
        Exit::Done
    }

    fn handle(&self, env: Result<Env>) -> Result<(Value, Vec<Error>)> {
        let input = payload()?;
        // The payload names the directory that counts.
        let env = env.or_else(|_| Env::at_home())?;
        let hook = Hook::new(env, self.words.first().map(String::as_str), &input, &ProseParser, &print)?;
        if self.words.get(1).is_some_and(|word| word == SECRETS_ONLY) {
            return Ok(hooks::run_for_secrets(hook));
        }
        if hook.event == HookEvent::Stop {
            cancel_on_signal(&hook.context);
        }
        Ok(hooks::run(hook))
    }
}

/// `output::json` would exit 1 on a full disk.
fn print(line: &Value) {
    let _ = writeln!(io::stdout(), "{line}");
}

fn payload() -> Result<String> {
    if io::stdin().is_terminal() {
        Ok(String::new())
    } else {
        fs::read_limited(io::stdin(), Path::new("stdin"))
    }
}

/// One line for Copilot's status bar, from the payload on stdin.
pub(in crate::cli) fn statusline(env: Env) -> Result<Exit> {
    output::line(statusline::render(env, &payload()?)?);
    Ok(Exit::Done)
}
