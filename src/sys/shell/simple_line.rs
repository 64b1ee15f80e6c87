//! Reads a command line that is only programs and their arguments, as PowerShell quotes them.

/// One program with its arguments.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Call {
    /// From `NAME=value` words before the program.
    pub(super) vars: Vec<(String, String)>,
    pub(super) words: Vec<String>,
    /// It follows `&&`, so it is left out after a failure.
    pub(super) needs_success: bool,
}

/// `None` for a line with anything else, such as a pipe, a variable or a comment.
pub(super) fn calls(line: &str) -> Option<Vec<Call>> {
    let mut rest = line.chars().peekable();
    let mut calls = vec![Call::default()];
    while let Some(&next) = rest.peek() {
        let call = calls.last_mut()?;
        match next {
            ';' | '\n' | '&' => {
                rest.next();
                let needs_success = next == '&';
                if needs_success && (rest.next() != Some('&') || call.words.is_empty()) {
                    return None;
                }
                if !call.words.is_empty() {
                    calls.push(Call { needs_success, ..Call::default() });
                }
            }
            '#' | '@' => return None,
            _ if next.is_whitespace() => drop(rest.next()),
            _ => call.add(word(&mut rest)?),
        }
    }
    calls.pop_if(|last| *last == Call::default());
    calls.iter().all(|call| !call.words.is_empty()).then_some(calls)
}

impl Call {
    fn add(&mut self, word: String) {
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        match word.split_once('=') {
            Some((name, value)) if self.words.is_empty() && is_name(name) => {
                self.vars.push((name.to_owned(), value.to_owned()));
            }
            _ => self.words.push(word),
        }
    }
}

fn word(rest: &mut std::iter::Peekable<std::str::Chars>) -> Option<String> {
    let mut word = String::new();
    while let Some(next) = rest.next_if(|c| !c.is_whitespace() && !";&".contains(*c)) {
        match next {
            '$' | '`' | '|' | '<' | '>' | '(' | ')' | '{' | '}' => return None,
            '\'' | '"' => loop {
                let inner = rest.next()?;
                if next == '"' && "$`".contains(inner) {
                    return None;
                }
                // A doubled quote stands for itself.
                if inner == next && rest.next_if_eq(&next).is_none() {
                    break;
                }
                word.push(inner);
            },
            _ => word.push(next),
        }
    }
    Some(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_a_line_is_a_call() {
        let calls = calls("cd 'O''Brien app' &&\r\n CI=1 dotnet test \"My App.sln\" a\\b x=y; check.cmd\r\n")
            .unwrap();
        let words: Vec<_> = calls.iter().map(|call| call.words.join("|")).collect();
        assert_eq!(words, ["cd|O'Brien app", r"dotnet|test|My App.sln|a\b|x=y", "check.cmd"]);
        assert_eq!(calls.iter().map(|call| call.needs_success).collect::<Vec<_>>(), [false, true, false]);
        assert_eq!(calls[1].vars, [("CI".to_owned(), "1".to_owned())]);
    }

    #[test]
    fn a_line_with_other_syntax_is_left_to_powershell() {
        for line in
            ["a | b", "a || b", "a >x", "& './a b.ps1'", "a $x", "a \"$x\"", "a 'b", "a &&", "a # b", "A=1"]
        {
            assert_eq!(calls(line), None, "{line}");
        }
    }
}
