//! The two keywords that are about the user's shell: `$cmd` and `$why`.

use pulldown_cmark::{Event, Parser, Tag};

use super::Question;
use crate::catalog::prompt;
use crate::config::Permissions;
use crate::sys::{Env, Error, Result, text};

impl Question {
    /// Asks for one command, and lets the agent run none. `shell` is what the snippet said.
    pub(crate) fn for_command(mut self, env: &Env, shell: Option<&str>) -> Result<Self> {
        if self.text.trim().is_empty() && self.attached.is_empty() {
            return Err(
                Error::usage("$cmd needs a description").with_hint("try `__ $cmd find files over 1 GB`")
            );
        }
        self.instructions =
            Some(prompt!("ask/cmd", shell = shell_name(env, shell), os = std::env::consts::OS));
        Ok(self.permissions(Permissions::ReadOnly))
    }

    /// Asks about the previous command, which the snippet tells of for this keyword alone.
    pub(crate) fn about_last_command(mut self, env: &Env, shell: Option<&str>) -> Result<Self> {
        let command = env.var("OMGHC_LAST_COMMAND").filter(|command| !command.trim().is_empty());
        if command.is_none() && self.attached.is_empty() {
            return Err(Error::usage("$why was not told of a previous command")
                .with_hint("it needs the `__` that `omghc setup --shell` installs; or pipe the output in"));
        }
        self.instructions = Some(prompt!(
            "ask/why",
            shell = shell_name(env, shell),
            command = text::fenced(&text::abridge(command.unwrap_or("(not known)"), 8 << 10)),
            status = env.var("OMGHC_LAST_STATUS").unwrap_or("not known"),
        ));
        Ok(self.permissions(Permissions::ReadOnly))
    }
}

fn shell_name<'a>(env: &'a Env, told: Option<&'a str>) -> &'a str {
    let login_shell = || std::path::Path::new(env.var("SHELL")?).file_stem()?.to_str();
    told.or_else(login_shell).unwrap_or(if cfg!(windows) { "pwsh" } else { "sh" })
}

/// The answer's first code block, or the answer itself when it is a single line that is not a sentence.
pub(crate) fn offered_command(answer: &str) -> Option<String> {
    let answer = text::printable(answer);
    let mut events =
        Parser::new(&answer).skip_while(|event| !matches!(event, Event::Start(Tag::CodeBlock(_))));
    let command = if events.next().is_some() {
        events
            .map_while(|event| if let Event::Text(code) = event { Some(code.into_string()) } else { None })
            .collect()
    } else {
        let line = answer.trim();
        let is_sentence =
            line.starts_with(char::is_uppercase) && line.ends_with(['.', '?', '!']) && !line.ends_with(" .");
        let bare = line.strip_prefix('`').and_then(|inner| inner.strip_suffix('`')).unwrap_or(line);
        if is_sentence || line.contains('\n') { String::new() } else { bare.to_owned() }
    };
    let command = command.trim();
    Some(command.strip_prefix("$ ").unwrap_or(command).to_owned()).filter(|command| !command.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_is_found_as_models_write_it() {
        for answer in
            ["ls -S", "`ls -S`", "Try:\n```sh\n$ ls -S\n```\nOr:\n```\ndu\n```", "```\nls\x1b[2K\r -S\n```"]
        {
            assert_eq!(offered_command(answer).as_deref(), Some("ls -S"), "{answer}");
        }
        for answer in ["Which folder do you mean?", "No.\nThat needs a script", "```\n```"] {
            assert_eq!(offered_command(answer), None, "{answer}");
        }
    }
}
