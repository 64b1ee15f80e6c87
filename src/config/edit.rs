//! Changes one key in a settings file, and keeps the rest as it was written.

use std::path::Path;

use toml_edit::{DocumentMut, Item, Table, TableLike, Value};

use super::{Key, load};
use crate::sys::{Env, Error, Lock, Result, fs};

/// A dotted name as its key and its normal parts.
pub(crate) fn lookup(name: &str) -> Result<(&'static Key, Vec<String>)> {
    let mut path = Vec::new();
    for part in name.split('.') {
        path.push(load::normal_part(&path, part));
    }
    let unknown = || Error::usage(Key::unknown(name)).with_hint("`omghc config get` lists the settings");
    Ok((Key::find(&path).ok_or_else(unknown)?, path))
}

/// `typed` is what a person types: TOML where the key takes it, else a string.
pub(crate) fn set(env: &Env, file: &Path, name: &str, typed: &str) -> Result<()> {
    let (_, path) = lookup(name)?;
    let mut value = typed_value(&path, typed)?;
    let _lock = Lock::acquire(&env.state_dir().join("config.lock"))?;
    let saved = fs::read_verbatim(file)?.unwrap_or_default();
    let mut document = parse(file, &saved)?;

    let mut table: &mut dyn TableLike = document.as_table_mut();
    for (depth, part) in path.iter().enumerate() {
        let spelled = spelling(table, &path[..=depth]).unwrap_or_else(|| part.clone());
        let item = table.entry(&spelled).or_insert_with(|| {
            let mut section = Table::new();
            section.set_implicit(true);
            Item::Table(section)
        });
        if depth + 1 == path.len() {
            *value.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
            *item = Item::Value(value);
            break;
        }
        table = item
            .as_table_like_mut()
            .ok_or_else(|| Error::corrupt(file, format!("`{part}` is not a table")))?;
    }
    save(file, &saved, &document)
}

/// Removes a key, so that its default holds again. Says whether it was there.
pub(crate) fn unset(env: &Env, file: &Path, name: &str) -> Result<bool> {
    let _lock = Lock::acquire(&env.state_dir().join("config.lock"))?;
    let saved = fs::read_verbatim(file)?.unwrap_or_default();
    let mut document = parse(file, &saved)?;
    let was_set = remove(&mut document, &lookup(name)?.1).is_some();
    if was_set { save(file, &saved, &document).map(|()| true) } else { Ok(false) }
}

pub(crate) fn is_set(file: &Path, name: &str) -> Result<bool> {
    let mut document = parse(file, &fs::read_verbatim(file)?.unwrap_or_default())?;
    Ok(remove(&mut document, &lookup(name)?.1).is_some())
}

fn remove(document: &mut DocumentMut, path: &[String]) -> Option<()> {
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for depth in 1..path.len() {
        let spelled = spelling(table, &path[..depth])?;
        table = table.get_mut(&spelled)?.as_table_like_mut()?;
    }
    let spelled = spelling(table, path)?;
    // The comments above a key belong to it in the document, and would go with it.
    let comments = table.key(&spelled)?.leaf_decor().prefix().and_then(|prefix| prefix.as_str());
    let comments = comments.filter(|prefix| prefix.contains('#')).unwrap_or_default().to_owned();
    table.remove(&spelled)?;
    let trailing = document.trailing().as_str().unwrap_or_default().to_owned();
    document.set_trailing(trailing + &comments);
    Some(())
}

/// The last part of `path` as the file spells it.
fn spelling(table: &dyn TableLike, path: &[String]) -> Option<String> {
    let (part, above) = path.split_last()?;
    table.iter().map(|(key, _)| key).find(|key| load::normal_part(above, key) == *part).map(str::to_owned)
}

fn parse(file: &Path, saved: &str) -> Result<DocumentMut> {
    saved.parse().map_err(|cause: toml_edit::TomlError| Error::corrupt(file, cause.message()))
}

fn save(file: &Path, saved: &str, document: &DocumentMut) -> Result<()> {
    let edited = document.to_string();
    let edited =
        if saved.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited };
    fs::write_private(file, fs::encode_for(file, &edited)?)
}

/// The first reading of `typed` that the key accepts.
fn typed_value(path: &[String], typed: &str) -> Result<Value> {
    let readings = typed.parse().into_iter().chain([Value::from(typed), Value::from_iter([typed])]);
    let mut first_refusal = None;
    for reading in readings {
        let Ok(value) = reading.to_string().parse() else { continue };
        let mut values = load::defaults();
        load::insert(&mut values, path, value);
        match load::settings(values) {
            Ok(_) => return Ok(reading),
            Err(refusal) => first_refusal = first_refusal.or(Some(refusal)),
        }
    }
    Err(Error::usage(first_refusal.unwrap_or_default()))
}
