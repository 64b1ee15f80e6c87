//! The commands of tox's environments and nox's sessions. Neither program is run, since both install.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::files::{self, entries, items, strings};
use super::script::{flag_values, quote};
use super::step::{MAY_FAIL, Scope, Step, leave_out_all};

/// The values by section and key.
type Ini = BTreeMap<(String, String), String>;

pub(super) fn follow(scope: &Scope, words: &[String]) -> Option<Vec<Step>> {
    let (ini, toml) = (read_ini(&scope.dir), read_toml(&scope.dir));
    let mut lists = flag_values(words, &["-e", "--env"]);
    lists.extend(
        words
            .iter()
            .filter_map(|word| word.strip_prefix("-e"))
            .filter(|list| !list.is_empty())
            .map(str::to_owned),
    );
    if lists.is_empty() {
        lists.extend(scope.values.get("TOXENV").cloned());
    }
    if lists.is_empty() {
        lists.extend(["envlist", "env_list"].iter().filter_map(|key| get(&ini, "tox", key)).cloned());
        lists.extend(strings(&toml["env_list"]));
    }
    let mut names: Vec<&str> = lists.iter().flat_map(|list| list.split([',', '\n'])).map(str::trim).collect();
    names.retain(|name| !name.is_empty());
    if names.is_empty() {
        names.push("py");
    }
    let mut steps = Vec::new();
    for name in names {
        let lines = if ini.is_empty() { toml_commands(&toml, name) } else { ini_commands(&ini, name) };
        let dir = ["changedir", "change_dir"].iter().find_map(|key| setting(&ini, name, key));
        let inner = scope.in_dir(dir.map(|dir| substitute(&ini, dir, 0)).unwrap_or_default());
        for line in lines {
            let mut found = inner.follow(substitute(&ini, &line, 0).trim_start_matches(['-', ' ']));
            if line.starts_with('-') {
                leave_out_all(&mut found, MAY_FAIL, false);
            }
            steps.extend(found);
        }
    }
    (!steps.is_empty()).then(|| scope.named("", false, steps))
}

pub(super) fn environments(dir: &Path) -> Vec<String> {
    let sections = read_ini(dir).into_keys().filter(|(_, key)| key == "commands");
    let mut names: Vec<String> =
        sections.filter_map(|(section, _)| section.strip_prefix("testenv:").map(str::to_owned)).collect();
    names.extend(entries(&read_toml(dir)["env"]).map(|(name, _)| name.clone()));
    names
}

fn read_toml(dir: &Path) -> Value {
    let own = files::toml(&dir.join("tox.toml"));
    if dir.join("tox.toml").is_file() {
        own
    } else {
        files::toml(&dir.join("pyproject.toml"))["tool"]["tox"].clone()
    }
}

fn read_ini(dir: &Path) -> Ini {
    let mut text = files::text(&dir.join("tox.ini"));
    text.extend(read_toml(dir)["legacy_tox_ini"].as_str());
    let (mut ini, mut section, mut key) = (Ini::new(), String::new(), String::new());
    for line in text.replace("\\\n", " ").lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
        if let Some(name) = line.strip_prefix('[') {
            name.trim_end().trim_end_matches(']').clone_into(&mut section);
            continue;
        }
        let value = match line.split_once('=') {
            Some((name, value)) if !line.starts_with([' ', '\t']) => {
                name.trim().clone_into(&mut key);
                value
            }
            _ => line,
        };
        if !value.trim().is_empty() {
            let lines = ini.entry((section.clone(), key.clone())).or_default();
            lines.extend([if lines.is_empty() { "" } else { "\n" }, value.trim()]);
        }
    }
    ini
}

fn get<'a>(ini: &'a Ini, section: &str, key: &str) -> Option<&'a String> {
    ini.get(&(section.to_owned(), key.to_owned()))
}

fn setting<'a>(ini: &'a Ini, name: &str, key: &str) -> Option<&'a String> {
    let is_own =
        |section: &str| section.strip_prefix("testenv:").is_some_and(|names| files::matches(names, name));
    let own = ini.iter().find(|((section, has), _)| has == key && is_own(section));
    own.map(|(_, value)| value).or_else(|| get(ini, "testenv", key))
}

fn ini_commands(ini: &Ini, name: &str) -> Vec<String> {
    let holds = |factor: &str| match factor.strip_prefix('!') {
        Some(factor) => !name.split('-').any(|has| has == factor),
        None => name.split('-').any(|has| has == factor),
    };
    let command =
        |line: &str| match line.split_once(": ").filter(|(condition, _)| !condition.contains([' ', '{'])) {
            Some((condition, command)) => {
                condition.split(',').any(|all| all.split('-').all(holds)).then(|| command.trim().to_owned())
            }
            None => Some(line.to_owned()),
        };
    setting(ini, name, "commands").into_iter().flat_map(|lines| lines.lines()).filter_map(command).collect()
}

fn toml_commands(toml: &Value, name: &str) -> Vec<String> {
    let commands = toml["env"][name].get("commands").unwrap_or(&toml["env_run_base"]["commands"]);
    let line = |command: &Value| {
        let words = items(command).iter().flat_map(|word| strings(word.get("default").unwrap_or(word)));
        words
            .map(|word| if word.starts_with('{') { word } else { quote(&word) })
            .collect::<Vec<_>>()
            .join(" ")
    };
    items(commands).iter().map(line).collect()
}

fn substitute(ini: &Ini, text: &str, nesting: usize) -> String {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([^{}]*)\}").expect("a valid pattern"));
    let value = |found: &Captures| {
        let field = &found[1];
        if let Some((section, key)) = field.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            return get(ini, section, key).cloned().unwrap_or_default();
        }
        match field.split_once(':').unwrap_or((field, "")) {
            ("posargs", default) => default,
            ("env", rest) => rest.split_once(':').map_or("$UNKNOWN", |(_, default)| default),
            ("toxinidir" | "tox_root", _) => ".",
            ("envpython" | "env_python", _) => "python",
            ("/", _) => "/",
            ("tty", _) => "",
            _ => "$UNKNOWN",
        }
        .to_owned()
    };
    let replaced = FIELD.replace_all(text, value);
    let is_done = replaced == text || nesting > 3 || replaced.len() > 10_000;
    if is_done { replaced.into_owned() } else { substitute(ini, &replaced, nesting + 1) }
}

/// Reads the calls of `session.run` whose arguments are plain texts.
pub(super) fn follow_nox(scope: &Scope, words: &[String]) -> Option<Vec<Step>> {
    let text = files::text(&scope.dir.join("noxfile.py"));
    let mut steps = Vec::new();
    for name in flag_values(words, &["-s", "--session", "--sessions", "-e"]) {
        let (_, rest) = text.split_once(&format!("\ndef {}(", name.replace('-', "_")))?;
        let body = rest.split("\ndef ").next()?;
        for call in body.split("session.run(").skip(1) {
            let args = call.split(')').next()?.split(',').map(str::trim);
            let word =
                |arg: &str| match arg.strip_prefix(['"', '\'']).and_then(|arg| arg.strip_suffix(['"', '\'']))
                {
                    Some(text) => Some(quote(text)),
                    None if arg.is_empty() || arg.contains('=') || arg == "*session.posargs" => None,
                    None => Some("$UNKNOWN".to_owned()),
                };
            steps.extend(scope.follow(&args.filter_map(word).collect::<Vec<_>>().join(" ")));
        }
    }
    (!steps.is_empty()).then(|| scope.named("", false, steps))
}
