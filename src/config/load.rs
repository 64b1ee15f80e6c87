//! Lays the defaults, the user's file, the project's file and the environment over one another.

use std::path::Path;

use toml::{Table, Value};

use super::{Key, Permissions, Settings};
use crate::sys::{Env, Error, Result, fs};

/// Keys whose values are fixed words, in any letter case.
const ONE_OF_A_FEW: [&str; 4] = ["permissions", "effort", "roles.*.tier", "roles.*.effort"];

pub(super) struct Loaded {
    pub(super) settings: Settings,
    pub(super) values: Table,
    pub(super) warnings: Vec<String>,
}

/// `files` is the user's file and then the project's, or none.
pub(super) fn load(env: &Env, files: &[&Path]) -> Result<Loaded> {
    let mut values = defaults();
    let mut warnings = Vec::new();
    for (index, file) in files.iter().enumerate().filter(|(index, file)| *index == 0 || **file != files[0]) {
        let Some(text) = fs::read_text(file)? else { continue };
        let table = text.parse().map_err(|cause| Error::corrupt(file, describe_toml_error(&text, &cause)))?;
        for (path, value) in leaves(&[], table) {
            if let Some(reason) = refusal(&path, &value, &values, index == 0) {
                warnings.push(format!("{}: {reason}", file.display()));
            } else {
                let value = over(&values, &path, value);
                insert(&mut values, &path, value);
            }
        }
        settings(values.clone()).map_err(|cause| Error::corrupt(file, cause))?;
    }
    for key in Key::all() {
        if let Some(value) = key.variable.and_then(|variable| env.var(variable)) {
            insert(&mut values, &key.name.split('.').collect::<Vec<_>>(), value.into());
        }
    }
    // A ceiling that can't be read allows the least.
    let ceiling = env.var("OMGHC_MAX_PERMISSIONS").map(Value::from);
    let ceiling = ceiling.map(|ceiling| level(&ceiling).unwrap_or(Permissions::ReadOnly).name().into());
    if let Some(ceiling) =
        ceiling.filter(|ceiling| level(ceiling) < values.get("permissions").and_then(level))
    {
        values.insert("permissions".to_owned(), ceiling);
    }
    Ok(Loaded { settings: settings(values.clone()).map_err(Error::usage)?, values, warnings })
}

/// `value`, after the items below it where the key adds up.
fn over(below: &Table, path: &[String], value: Value) -> Value {
    let items = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    match get(below, path).filter(|_| Key::find(path).is_some_and(|key| key.additive)) {
        Some(old) => [items(old), items(&value)].concat().into(),
        None => value,
    }
}

pub(super) fn get<'a>(table: &'a Table, path: &[String]) -> Option<&'a Value> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(table.get(first)?, |inner, part| inner.get(part))
}

pub(super) fn defaults() -> Table {
    let mut values = Table::new();
    for key in Key::all().filter(|key| !key.default.is_empty()) {
        insert(&mut values, &key.name.split('.').collect::<Vec<_>>(), key.default_value());
    }
    values
}

pub(super) fn settings(values: Table) -> Result<Settings, String> {
    values.try_into().map_err(|cause: toml::de::Error| cause.to_string().trim().replace('\n', " "))
}

/// The parser's own message quotes the line, which may be huge or hold a webhook's URL.
pub(crate) fn describe_toml_error(text: &str, cause: &toml::de::Error) -> String {
    let before = crate::sys::text::head(text, cause.span().map_or(0, |span| span.start));
    let line = before.matches('\n').count() + 1;
    let hint = crate::sys::text::no_break_space_on(text, line).map(|hint| format!(" ({hint})"));
    format!("line {line}: {}{}", cause.message(), hint.unwrap_or_default())
}

fn level(permissions: &Value) -> Option<Permissions> {
    permissions.clone().try_into().ok()
}

fn refusal(path: &[String], value: &Value, below: &Table, trusted: bool) -> Option<String> {
    let name = path.join(".");
    let Some(key) = Key::find(path) else { return Some(Key::unknown(&name)) };
    if trusted {
        return None;
    }
    if key.name == "sandbox"
        && value.as_bool() == Some(false)
        && below.get(key.name).and_then(Value::as_bool) != Some(false)
    {
        return Some("`sandbox` is ignored: a project can only turn it on".to_owned());
    }
    if key.name == "permissions" {
        let widens = level(value) > below.get(key.name).and_then(level);
        return widens.then(|| "`permissions` is ignored: a project can only narrow them".to_owned());
    }
    (!key.in_project).then(|| format!("`{name}` is ignored: only your own settings file can set it"))
}

/// Letter case and `-` for `_` are forgiven, except in the names that users choose.
pub(super) fn leaves(prefix: &[String], table: Table) -> Vec<(Vec<String>, Value)> {
    let entries = table.into_iter().flat_map(|(name, value)| {
        let mut path = prefix.to_vec();
        path.push(normal_part(prefix, &name));
        match value {
            Value::Table(inner) if Key::find(&path).is_none() => leaves(&path, inner),
            Value::String(word) if Key::find(&path).is_some_and(|key| ONE_OF_A_FEW.contains(&key.name)) => {
                vec![(path, word.to_lowercase().into())]
            }
            leaf => vec![(path, leaf)],
        }
    });
    entries.collect()
}

pub(super) fn normal_part(prefix: &[String], part: &str) -> String {
    let wildcard = format!("{}.*", prefix.join("."));
    let chosen = Key::all().any(|key| key.name.starts_with(&wildcard));
    if chosen { part.to_lowercase() } else { part.to_lowercase().replace('-', "_") }
}

pub(super) fn insert(table: &mut Table, path: &[impl AsRef<str>], value: Value) {
    match path {
        [] => {}
        [name] => drop(table.insert(name.as_ref().to_owned(), value)),
        [name, rest @ ..] => {
            if let Value::Table(inner) = table.entry(name.as_ref()).or_insert_with(|| Table::new().into()) {
                insert(inner, rest, value);
            }
        }
    }
}
