//! Follows a shell script down to the programs that it starts.

use super::script::{self, Command, program, unquote};
use super::step::{MAY_FAIL, Scope, Step, UNKNOWN_VALUE, leave_out_all};
use super::{build_goals, files, just, launchers, make, other_programs, packages, pre_commit, programs, tox};

const KEYWORDS: [&str; 12] =
    ["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"];

pub(super) fn script(scope: &Scope, text: &str) -> Vec<Step> {
    let (mut scope, mut outer) = (scope.clone(), Vec::new());
    let commands = script::split(text);
    let mut steps = Vec::new();
    for (index, command) in commands.iter().enumerate() {
        if !scope.count_command() {
            steps.push(scope.unchecked(&command.words.join(" "), "the script has too many commands"));
            break;
        }
        let keywords = command.words.iter().take_while(|word| KEYWORDS.contains(&word.as_str())).count();
        let words = script::expand(&command.words[keywords..], &scope.values);
        let mut found = assign_or_follow(&mut scope, &words);
        if command.end == "||" && commands.get(index + 1).is_some_and(hides_failure) {
            leave_out_all(&mut found, MAY_FAIL, false);
        }
        let is_plain = keywords == 0 && !command.is_redirected && !["|", "||", "&"].contains(&command.end);
        if !is_plain {
            // An empty step keeps the script's name from standing for what is in it.
            steps.extend(scope.named("", false, Vec::new()));
        }
        steps.extend(found);
        match command.end {
            "(" => outer.push(scope.clone()),
            ")" => scope = outer.pop().unwrap_or(scope),
            _ => {}
        }
    }
    steps
}

fn hides_failure(command: &Command) -> bool {
    let line = command.words.join(" ");
    ["true", ":", "exit 0"].contains(&line.as_str()) || (line.starts_with("echo ") && command.end == ";")
}

fn assignment(word: &str) -> Option<(&str, String)> {
    let (name, value) = word.split_once('=')?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name.then(|| (name, if value.contains("$(") { value.to_owned() } else { unquote(value) }))
}

fn assign_or_follow(scope: &mut Scope, words: &[String]) -> Vec<Step> {
    let mut steps: Vec<Step> = words.iter().flat_map(|word| inside_substitution(scope, word)).collect();
    let is_export = words.first().is_some_and(|word| word == "export");
    let words = &words[usize::from(is_export)..];
    let assigned: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
    match &words[assigned.len()..] {
        [] if !is_export => {
            scope.values.extend(assigned.into_iter().map(|(name, value)| (name.to_owned(), value)));
        }
        _ if is_export => assigned.iter().for_each(|(name, value)| scope.export(name, value)),
        [cd, dir] if cd == "cd" || cd == "pushd" => {
            let before = scope.dir.to_string_lossy().into_owned();
            *scope = scope.in_dir(if dir == "-" { previous_dir(scope) } else { unquote(dir) });
            scope.values.insert("OLDPWD".to_owned(), before);
        }
        [popd] if popd == "popd" => *scope = scope.in_dir(previous_dir(scope)),
        _ => steps.extend(command(scope, words)),
    }
    steps
}

fn previous_dir(scope: &Scope) -> String {
    scope.values.get("OLDPWD").cloned().unwrap_or_default()
}

/// Finds `gofmt` in `test -z "$(gofmt -l .)"`.
fn inside_substitution(scope: &Scope, word: &str) -> Vec<Step> {
    if !word.contains("$(") && !word.contains('`') || script::is_known(word) {
        return Vec::new();
    }
    let inner = script::substitution(word).or(word.split('`').nth(1)).unwrap_or_default();
    let mut steps = scope.enter(inner, |scope| scope.follow(inner));
    steps.retain(|step| step.checks().iter().any(|(_, check)| check.tool.only_lists));
    scope.named("", false, steps)
}

fn command(scope: &Scope, words: &[String]) -> Vec<Step> {
    let mut scope = scope.clone();
    let (mut words, mut launch) = (words.to_vec(), launchers::Launch::default());
    loop {
        let assigned: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
        for (name, value) in &assigned {
            scope.export(name, value);
        }
        words.drain(..assigned.len());
        match launch.unwrap(&words) {
            Some(inner) => words = inner,
            None => break,
        }
    }
    if words.is_empty() || other_programs::has_no_effect(&words) {
        return Vec::new();
    }
    let scope = scope.in_dir(&launch.dir);
    let steps = started(&scope, &words, &launch);
    if launch.is_changed { scope.named("", false, steps) } else { steps }
}

fn started(scope: &Scope, words: &[String], launch: &launchers::Launch) -> Vec<Step> {
    let line = words.join(" ");
    if let Some(step) = programs::recognise(scope, words, launch) {
        return vec![step];
    }
    let is_known = words.iter().all(|word| script::is_known(word));
    let read = |scope: &Scope| {
        let steps = match program(&words[0]).as_str() {
            "make" | "gmake" => make::follow(scope, words),
            "just" => just::follow(scope, words),
            "tox" => tox::follow(scope, words),
            "nox" => tox::follow_nox(scope, words),
            "pre-commit" | "pre_commit" | "prek" => pre_commit::follow(scope, words),
            "mvn" | "mvnw" | "gradle" | "gradlew" | "rake" => build_goals::follow(scope, words, launch),
            _ => packages::follow(scope, words).or_else(|| shell_script(scope, words)),
        };
        steps.unwrap_or_else(|| vec![other_programs::leave_out(scope, words)])
    };
    let mut steps = scope.enter(&line, read);
    // Without its launcher, or with a value that is missing, the name would do something else.
    if !is_known || !launch.prefix.is_empty() {
        for step in steps.iter_mut().filter(|step| matches!(step.role, super::step::Role::Named(_))) {
            step.is_as_written = false;
        }
    }
    if steps.is_empty() && !is_known {
        steps.push(scope.unchecked(&line, UNKNOWN_VALUE));
    }
    steps
}

fn shell_script(scope: &Scope, words: &[String]) -> Option<Vec<Step>> {
    let has_shell = ["sh", "bash", "zsh", "source", "."].contains(&program(&words[0]).as_str());
    let position = if has_shell { *script::operands(words, &["-o"]).get(1)? } else { 0 };
    let name = unquote(&words[position]);
    if has_shell && words[position - 1].starts_with('-') && words[position - 1].ends_with('c') {
        return Some(scope.named("", false, scope.follow(&name)));
    }
    let path = scope.in_dir(&name).dir;
    let text = files::text(&path);
    let is_shell = text.lines().next().is_some_and(|first| {
        first.starts_with("#!") && first.split([' ', '/']).any(|word| ["sh", "bash", "zsh"].contains(&word))
    });
    let is_script = has_shell || (name.contains('/') && is_shell);
    if !is_script || text.is_empty() || !path.starts_with(scope.checkout) {
        return None;
    }
    let own_dir = name.rsplit_once('/').map_or(".", |(dir, _)| dir);
    let spellings = ["\"$0\"", "$0", "\"${BASH_SOURCE[0]}\""];
    let text = spellings.iter().fold(text, |text, own| text.replace(&format!("$(dirname {own})"), own_dir));
    let mut inner = scope.clone();
    let args = &words[position + 1..];
    inner.values.insert("@".to_owned(), args.join(" "));
    inner.values.extend(args.iter().zip(1..).map(|(arg, number)| (format!("{number}"), unquote(arg))));
    // Without `set -e`, a script hides the failures of all but its last command.
    let can_run = !cfg!(windows) && text.contains("set -e");
    Some(scope.named(&words.join(" "), can_run, inner.follow(&text)))
}
