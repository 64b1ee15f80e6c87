//! Flags among the words after a `$keyword`, where no shell has split them.

use clap::{Arg, Command};

use crate::sys::{Error, Result, text};

/// Sent on as text, one of these would leave work without the limit, the check or the delivery that the user asked for.
const BUDGET_AND_CHECK_FLAGS: [&str; 17] = [
    "sandbox",
    "escalate",
    "commit",
    "branch",
    "pr",
    "issue",
    "race",
    "verify",
    "protect",
    "check-timeout",
    "allow-test-changes",
    "allow-old-failures",
    "max-iterations",
    "max-rounds",
    "max-credits",
    "timeout",
    "task-timeout",
];
const AS_TEXT: &str = "if it is part of the task, put `--` before the task";

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Prose {
    /// Each with its value after `=`.
    pub(crate) flags: Vec<String>,
    /// The rest as it was typed, but for quotes around the whole of it.
    pub(crate) text: String,
}

impl Prose {
    /// Takes out the flags of `command`. A value in quotes follows the shell's rules.
    pub(crate) fn read(command: &Command, words: &str) -> Result<Self> {
        let (mut prose, mut rest, mut in_sentence) = (Self::default(), words.trim_start(), false);
        while let Some(word) = rest.split_whitespace().next() {
            let after = rest[word.len()..].trim_start();
            let name = word.split('=').next().unwrap_or(word);
            let flag = command.get_arguments().find(|flag| is_spelt(flag, name, in_sentence));
            // As in "add a --json flag".
            let is_mid_sentence = in_sentence && !after.is_empty() && !after.starts_with('-');
            match flag {
                _ if word == "--" && !in_sentence => {
                    prose.text += after;
                    break;
                }
                Some(flag) if flag.get_action().takes_values() => {
                    let typed = rest[name.len()..].strip_prefix('=').unwrap_or(after);
                    let missing =
                        || Error::usage(format!("{name} needs a value, in quotes if it has spaces"));
                    let (value, after) = value(typed).ok_or_else(missing)?;
                    prose.flags.push(format!("{name}={value}"));
                    (rest, in_sentence) = (after.trim_start(), false);
                }
                Some(_) if !is_mid_sentence => {
                    prose.flags.push(word.to_owned());
                    (rest, in_sentence) = (after, false);
                }
                _ => {
                    let piece = rest.strip_suffix(
                        value(rest)
                            .filter(|_| rest.starts_with(['"', '\'']))
                            .map_or(after, |(_, after)| after.trim_start()),
                    );
                    let piece = piece.unwrap_or(rest);
                    for word in piece.split_whitespace().map(|word| word.trim_matches(['"', '\''])) {
                        refuse_as_text(command, word, prose.text.is_empty() && piece.starts_with("--"))?;
                    }
                    prose.text += piece;
                    (rest, in_sentence) = (&rest[piece.len()..], true);
                }
            }
        }
        prose.text = Self::unquoted(&prose.text).to_owned();
        Ok(prose)
    }

    /// Without the quotes around the whole of it, which people type from habit.
    pub(crate) fn unquoted(text: &str) -> &str {
        let inner = |quote| {
            text.trim().strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote))
        };
        inner('"').or_else(|| inner('\'')).unwrap_or(text.trim())
    }

    /// The flags as an `F`, and the text.
    pub(crate) fn parse<F: clap::Args>(words: &str) -> Result<(F, String)> {
        let command = F::augment_args(clap::Command::new("omghc").no_binary_name(true));
        let Self { flags, text } = Self::read(&command, words)?;
        let parsed = command.try_get_matches_from(flags).and_then(|matches| F::from_arg_matches(&matches));
        let reason =
            |error: clap::Error| error.to_string().lines().next().unwrap_or_default().replace("error: ", "");
        Ok((parsed.map_err(|error| Error::usage(reason(error)))?, text))
    }

    /// For words that go to the model whole.
    pub(crate) fn refuse_budget_and_check_flags(words: &str) -> Result<()> {
        let before_text = words.split_whitespace().take_while(|word| *word != "--");
        before_text.into_iter().try_for_each(|word| refuse_as_text(&clap::Command::new("omghc"), word, false))
    }
}

/// Within a sentence, `-f` is more likely another program's.
fn is_spelt(flag: &Arg, typed: &str, in_sentence: bool) -> bool {
    flag.get_long()
        .is_some_and(|long| typed.strip_prefix("--").is_some_and(|name| name.replace('_', "-") == long))
        || !in_sentence && flag.get_short().is_some_and(|short| typed == format!("-{short}"))
}

/// The first word, and what follows it.
fn value(text: &str) -> Option<(String, &str)> {
    let mut ends = text.match_indices(char::is_whitespace).map(|(at, _)| at).chain([text.len()]);
    if !text.starts_with(['"', '\'']) {
        let (word, after) = text.split_at(ends.next()?);
        return (!word.is_empty() && !word.starts_with("--")).then(|| (word.to_owned(), after));
    }
    ends.find_map(|end| Some((shell_words::split(&text[..end]).ok()?.pop()?, &text[end..])))
}

fn refuse_as_text(command: &Command, word: &str, starts_the_task: bool) -> Result<()> {
    let Some(name) = word.strip_prefix("--").and_then(|flag| flag.split('=').next()) else { return Ok(()) };
    let own = || command.get_arguments().filter(|flag| !flag.is_hide_set()).filter_map(Arg::get_long);
    let valued =
        command.get_arguments().filter(|flag| flag.get_action().takes_values()).filter_map(Arg::get_long);
    let near = text::nearest(
        name,
        valued.chain(BUDGET_AND_CHECK_FLAGS).filter(|known| known.len() > 4 && !name.is_empty()),
    );
    let (problem, hint) = match near {
        None if !starts_the_task => return Ok(()),
        Some(near) if near == name && own().any(|own| own == name) => {
            ("stands inside the task", "move it to the start or the end".to_owned())
        }
        Some(near) if own().any(|own| own == near) => {
            ("is not known here", format!("did you mean `--{near}`"))
        }
        _ if own().next().is_none() => ("is not known here", "it works in your shell, after `__`".to_owned()),
        _ => ("is not known here", format!("the flags are --{}", own().collect::<Vec<_>>().join(", --"))),
    };
    Err(Error::usage(format!("--{} {problem}", text::head(name, 40))).with_hint(format!("{hint}; {AS_TEXT}")))
}

#[cfg(test)]
mod tests {
    use clap::{Arg, ArgAction};

    use super::Prose;

    fn read(words: &str) -> Result<String, String> {
        let switches =
            ["json", "allow-test-changes"].map(|name| Arg::new(name).long(name).action(ArgAction::SetTrue));
        let valued = [Arg::new("verify").long("verify"), Arg::new("file").short('f').long("file")];
        let prose = Prose::read(&clap::Command::new("x").args(switches).args(valued), words)
            .map_err(|error| error.to_string())?;
        Ok(format!("{} | {}", prose.flags.join(","), prose.text))
    }

    #[test]
    fn flags_are_taken_out_and_the_rest_stays_as_typed() {
        for (words, wanted) in [
            (r#"fix it --verify "grep -q \"a b\" f""#, r#"--verify=grep -q "a b" f | fix it"#),
            ("--verify='a b' don't\n  stop #1 --json", "--verify=a b,--json | don't\n  stop #1"),
            (r"-f a\b add a --json flag to rm -f x", r"-f=a\b | add a --json flag to rm -f x"),
            ("\"fix the --quiet flag\"", " | fix the --quiet flag"),
            ("--json -- --timeout is broken", "--json | --timeout is broken"),
            ("run cargo fmt --check", " | run cargo fmt --check"),
        ] {
            assert_eq!(read(words).as_deref(), Ok(wanted));
        }
    }

    #[test]
    fn a_budget_or_check_flag_never_becomes_text() {
        for (words, fault) in [
            ("fix it --max-credits 3", "--max-credits is not known here"),
            ("fix it --max-credit=3", "--max-credit is not known here"),
            ("fix it --verfy make", "--verfy is not known here"),
            ("--fast fix it", "--fast is not known here"),
            ("\"fix it --verify make\"", "--verify stands inside the task"),
            ("explain the --allow-test-changes flag", "--allow-test-changes stands inside the task"),
            ("fix it --verify", "--verify needs a value, in quotes if it has spaces"),
            ("fix it --verify 'make", "--verify needs a value, in quotes if it has spaces"),
        ] {
            assert_eq!(read(words), Err(fault.to_owned()));
        }
    }
}
