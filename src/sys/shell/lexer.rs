//! Splits a command line into simple commands and their words.
//!
//! `shell_words` knows neither operators nor substitutions, and a full parser would refuse the broken
//! lines that a shell still runs in part.

use std::iter::Peekable;
use std::str::Chars;

use super::Dialect;

/// Stands in a word for the value of a variable or substitution.
pub(crate) const UNKNOWN: char = '\u{fffc}';
const MAX_NESTING: usize = 32;

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Simple {
    pub(crate) words: Vec<String>,
    /// The files after `>` and its like.
    pub(crate) outputs: Vec<String>,
    /// The text of its here-documents.
    pub(crate) input: String,
    /// How many subshells it is in.
    pub(crate) depth: usize,
}

pub(crate) struct Lexer<'a> {
    rest: Peekable<Chars<'a>>,
    dialect: Dialect,
    home: &'a str,
    depth: usize,
    commands: Vec<Simple>,
}

struct HereDocument {
    end: String,
    expands: bool,
    /// Its command's index, once that has ended.
    owner: Option<usize>,
}

impl<'a> Lexer<'a> {
    /// Commands inside a substitution come before the command that holds it.
    pub(crate) fn split(line: &'a str, dialect: Dialect, home: &'a str) -> Vec<Simple> {
        let mut lexer = Self { rest: line.chars().peekable(), dialect, home, depth: 0, commands: Vec::new() };
        lexer.list(None);
        lexer.commands
    }

    fn list(&mut self, closer: Option<char>) {
        let (mut command, mut documents) = (Simple::default(), Vec::new());
        while let Some(&next) = self.rest.peek() {
            match next {
                _ if Some(next) == closer => {
                    self.rest.next();
                    break;
                }
                '#' => while self.rest.next_if(|&c| c != '\n').is_some() {},
                '<' | '>' => self.redirection(&mut command, &mut documents, closer),
                _ if self.separates(next) => {
                    self.rest.next();
                    if next == '&' && self.rest.peek() == Some(&'>') {
                        continue;
                    }
                    self.finish(&mut command, &mut documents);
                    match next {
                        '\n' => documents.drain(..).for_each(|document| self.here_document(&document)),
                        '(' => self.subshell(')'),
                        _ => {}
                    }
                }
                _ if next.is_whitespace() => drop(self.rest.next()),
                _ => {
                    let (word, quoted) = self.word(closer);
                    let is_descriptor = matches!(self.rest.peek(), Some('<' | '>'))
                        && word.chars().all(|c| c.is_ascii_digit());
                    if quoted || !(is_descriptor || word.is_empty()) {
                        command.words.push(word);
                    }
                }
            }
        }
        self.finish(&mut command, &mut documents);
    }

    fn separates(&self, c: char) -> bool {
        ";&|\n()".contains(c) || (self.dialect == Dialect::PowerShell && "{}".contains(c))
    }

    fn finish(&mut self, command: &mut Simple, documents: &mut [HereDocument]) {
        if !command.words.is_empty() || !command.outputs.is_empty() {
            for document in documents {
                document.owner.get_or_insert(self.commands.len());
            }
            self.commands.push(Simple { depth: self.depth, ..std::mem::take(command) });
        }
    }

    fn subshell(&mut self, closer: char) {
        if self.depth < MAX_NESTING {
            self.depth += 1;
            self.list(Some(closer));
            self.depth -= 1;
        }
    }

    fn redirection(&mut self, command: &mut Simple, documents: &mut Vec<HereDocument>, closer: Option<char>) {
        let mut operator: String = std::iter::from_fn(|| self.rest.next_if(|c| "<>".contains(*c))).collect();
        if self.rest.next_if_eq(&'(').is_some() {
            self.subshell(')');
            command.words.push(UNKNOWN.into());
            return;
        }
        let is_document = operator == "<<";
        operator.extend(self.rest.next_if(|&c| "&|".contains(c) || (is_document && c == '-')));
        while self.rest.next_if(|c| " \t".contains(*c)).is_some() {}
        let (target, quoted) = self.word(closer);
        let is_descriptor = operator.ends_with('&') && target.chars().all(|c| c.is_ascii_digit() || c == '-');
        if is_document {
            documents.push(HereDocument { end: target, expands: !quoted, owner: None });
        } else if operator == "<<<" {
            command.input = target;
        } else if operator.contains('>') && !is_descriptor && !target.is_empty() {
            command.outputs.push(target);
        }
    }

    fn here_document(&mut self, document: &HereDocument) {
        let mut body = String::new();
        while self.rest.peek().is_some() {
            let line: String = self.rest.by_ref().take_while(|&c| c != '\n').collect();
            if line.trim() == document.end {
                break;
            }
            body.extend([&line, "\n"]);
        }
        if document.expands {
            let (rest, commands) = (body.chars().peekable(), Vec::new());
            let mut inner =
                Lexer { rest, commands, dialect: self.dialect, home: self.home, depth: self.depth };
            inner.expanding(&mut String::new(), None);
            self.commands.append(&mut inner.commands);
        }
        if let Some(owner) = document.owner {
            self.commands[owner].input += &body;
        }
    }

    /// The word's value, and whether any of it was quoted.
    fn word(&mut self, closer: Option<char>) -> (String, bool) {
        let (mut word, mut quoted) = (String::new(), false);
        while let Some(&next) = self.rest.peek() {
            if next.is_whitespace() || self.separates(next) || "<>".contains(next) || Some(next) == closer {
                break;
            }
            self.rest.next();
            quoted |= "'\"".contains(next);
            match next {
                '\'' => word.extend(self.rest.by_ref().take_while(|&c| c != '\'')),
                '"' => self.expanding(&mut word, Some('"')),
                '~' if word.is_empty() && !quoted && self.ends_folder_name() => word += self.home,
                _ if next == self.escape() => {
                    let escaped = self.rest.next().filter(|&c| c != '\n');
                    quoted |= escaped.is_some();
                    word.extend(escaped);
                }
                _ => self.plain(next, &mut word),
            }
        }
        (word, quoted)
    }

    fn ends_folder_name(&mut self) -> bool {
        self.rest.peek().is_none_or(|&c| c.is_whitespace() || "/\\;&|)`".contains(c))
    }

    fn escape(&self) -> char {
        if self.dialect == Dialect::Posix { '\\' } else { '`' }
    }

    /// Text in which substitutions work but operators don't.
    fn expanding(&mut self, word: &mut String, closer: Option<char>) {
        while let Some(next) = self.rest.next().filter(|&c| Some(c) != closer) {
            if next == self.escape() {
                word.push(self.rest.next_if(|&c| c == next || "$`\"".contains(c)).unwrap_or(next));
            } else {
                self.plain(next, word);
            }
        }
    }

    fn plain(&mut self, character: char, word: &mut String) {
        match character {
            '`' => self.subshell('`'),
            '$' if self.rest.next_if_eq(&'(').is_some() => self.subshell(')'),
            '$' => return self.variable(word),
            _ => return word.push(character),
        }
        word.push(UNKNOWN);
    }

    fn variable(&mut self, word: &mut String) {
        let braced = self.rest.next_if_eq(&'{').is_some();
        let has_scopes = self.dialect == Dialect::PowerShell;
        let in_name = |&c: &char| c.is_ascii_alphanumeric() || c == '_' || (has_scopes && c == ':');
        let name: String = std::iter::from_fn(|| self.rest.next_if(in_name)).collect();
        if braced && self.depth < MAX_NESTING {
            self.depth += 1;
            self.expanding(&mut String::new(), Some('}'));
            self.depth -= 1;
        }
        let name = if has_scopes { name.to_uppercase() } else { name };
        match name.as_str() {
            "HOME" | "ENV:HOME" | "ENV:USERPROFILE" => *word += self.home,
            "PWD" => word.push('.'),
            "NULL" if has_scopes => *word += "/dev/null",
            "" if !braced => word.push('$'),
            _ => word.push(UNKNOWN),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn words(line: &str) -> Vec<Vec<String>> {
        Lexer::split(line, Dialect::Posix, "/home/me").into_iter().map(|command| command.words).collect()
    }

    #[test]
    fn operators_split_and_quotes_join() {
        assert_eq!(
            words("a 'b; c' && d \"$HOME\" 2>&1 | e ~ '~' # f"),
            [vec!["a", "b; c"], vec!["d", "/home/me"], vec!["e", "/home/me", "~"]]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn quoted_words_come_back_as_one_command(given in prop::collection::vec("[ -~\n\t世]{0,12}", 1..6)) {
            let quoted: Vec<_> = given.iter().map(|word| format!("'{}'", word.replace('\'', r"'\''"))).collect();
            prop_assert_eq!(words(&quoted.join(" ")), [given]);
        }

        #[test]
        fn any_line_is_read_to_its_end(line in r#"[a-c0-2 \n\r'"`$(){}<>|&;#~\\-]{0,80}"#) {
            Lexer::split(&line, Dialect::PowerShell, "/home/me");
            words(&line);
        }
    }
}
