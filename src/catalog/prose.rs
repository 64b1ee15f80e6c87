//! Flags among the words after a `$keyword`, where no shell has split them.

use crate::sys::{Error, Result, text};

/// Sent on as text, one of these would leave work without the limit, the check or the delivery that the user asked for.
const BUDGET_AND_CHECK_FLAGS: [&str; 18] = [
    "sandbox",
    "no-sandbox",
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

/// A flag that the words may hold.
#[derive(Debug, Default)]
pub(crate) struct Flag {
    pub(crate) long: String,
    pub(crate) short: Option<char>,
    pub(crate) takes_value: bool,
    /// No hint offers it.
    pub(crate) is_hidden: bool,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Prose {
    /// Each with its value after `=`.
    pub(crate) flags: Vec<String>,
    /// The rest as it was typed, but for quotes around the whole of it.
    pub(crate) text: String,
}

impl Prose {
    /// Takes out the `known` flags. A value in quotes follows the shell's rules.
    pub(crate) fn read(known: &[Flag], words: &str) -> Result<Self> {
        let (mut prose, mut rest, mut in_sentence) = (Self::default(), words.trim_start(), false);
        while let Some(word) = rest.split_whitespace().next() {
            let after = rest[word.len()..].trim_start();
            let name = word.split('=').next().unwrap_or(word);
            let flag = known.iter().find(|flag| is_spelt(flag, name, in_sentence));
            // As in "add a --json flag".
            let is_mid_sentence = in_sentence && !after.is_empty() && !after.starts_with('-');
            match flag {
                _ if word == "--" && !in_sentence => {
                    prose.text += after;
                    break;
                }
                Some(flag) if flag.takes_value => {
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
                        refuse_as_text(known, word, prose.text.is_empty() && piece.starts_with("--"))?;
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

    /// For words that go to the model whole.
    pub(crate) fn refuse_budget_and_check_flags(words: &str) -> Result<()> {
        let before_text = words.split_whitespace().take_while(|word| *word != "--");
        before_text.into_iter().try_for_each(|word| refuse_as_text(&[], word, false))
    }
}

/// Within a sentence, `-f` is more likely another program's.
fn is_spelt(flag: &Flag, typed: &str, in_sentence: bool) -> bool {
    typed.strip_prefix("--").is_some_and(|name| name.replace('_', "-") == flag.long)
        || !in_sentence && flag.short.is_some_and(|short| typed == format!("-{short}"))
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

fn refuse_as_text(known: &[Flag], word: &str, starts_the_task: bool) -> Result<()> {
    let Some(name) = word.strip_prefix("--").and_then(|flag| flag.split('=').next()) else { return Ok(()) };
    let own = || known.iter().filter(|flag| !flag.is_hidden).map(|flag| flag.long.as_str());
    let valued = known.iter().filter(|flag| flag.takes_value).map(|flag| flag.long.as_str());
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
    use super::{Flag, Prose};

    fn read(words: &str) -> Result<String, String> {
        let flag = |long: &str, takes_value| Flag { long: long.to_owned(), takes_value, ..Flag::default() };
        let known = [
            flag("json", false),
            flag("allow-test-changes", false),
            flag("verify", true),
            Flag { short: Some('f'), ..flag("file", true) },
        ];
        let prose = Prose::read(&known, words).map_err(|error| error.to_string())?;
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
