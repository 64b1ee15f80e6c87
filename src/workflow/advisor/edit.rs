//! Changes a roster, and keeps the rest of the file as it was written.

use toml_edit::{ArrayOfTables, DocumentMut, Item, Table, Value};

use super::roster::{self, Roster, Scope};
use crate::config::Context;
use crate::sys::{Error, Lock, Result, fs, text};

/// The fields to set. The others stay as they are, and an empty model removes the field.
#[derive(Debug, Default)]
pub(crate) struct Change<'a> {
    pub(crate) model: Option<&'a str>,
    pub(crate) instructions: Option<&'a str>,
    pub(crate) tools: Option<Vec<String>>,
    pub(crate) enabled: Option<bool>,
}

pub(crate) fn upsert(context: &Context, scope: Scope, name: &str, change: &Change) -> Result<()> {
    edit(context, scope, |document| {
        let advisors = advisors(document);
        if !advisors.iter().any(|advisor| is_named(advisor, name)) {
            text::check_name("advisor name", name)?;
            advisors.push(Table::from_iter([("name", name)]));
        }
        let fields = [
            ("model", change.model.map(Value::from)),
            ("instructions", change.instructions.map(Value::from)),
            ("tools", change.tools.as_ref().map(Value::from_iter)),
            ("enabled", change.enabled.map(Value::from)),
        ];
        // Of duplicates, the last one counts.
        if let Some(advisor) = advisors.iter_mut().filter(|advisor| is_named(advisor, name)).last() {
            for (key, value) in fields.into_iter().filter_map(|(key, value)| Some((key, value?))) {
                set(advisor, key, value);
            }
        }
        Ok(())
    })
}

pub(crate) fn remove(context: &Context, scope: Scope, name: &str) -> Result<()> {
    if name.eq_ignore_ascii_case(roster::DEFAULT)
        && Roster::effective(context)?.get(name).is_ok_and(|found| found.scope == Scope::Implicit)
    {
        return Err(Error::usage("the implicit `default` advisor is in no file")
            .with_hint("disable the advisors, or add another"));
    }
    Roster::read(context, scope)?.get(name)?;
    edit(context, scope, |document| {
        // The comment above the first advisor is often the whole file's, so no comment goes with an advisor.
        let (advisors, mut comments) = (advisors(document), String::new());
        for advisor in advisors.iter_mut() {
            let above =
                advisor.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or("\n").to_owned();
            if is_named(advisor, name) {
                comments.extend(above.contains('#').then_some(above));
            } else if !comments.is_empty() {
                advisor.decor_mut().set_prefix(std::mem::take(&mut comments) + &above);
            }
        }
        advisors.retain(|advisor| !is_named(advisor, name));
        let trailing = comments + document.trailing().as_str().unwrap_or_default();
        document.set_trailing(trailing);
        Ok(())
    })
}

pub(crate) fn set_shared(context: &Context, scope: Scope, instructions: &str) -> Result<()> {
    edit(context, scope, |document| {
        set(document.as_table_mut(), "shared", instructions.into());
        Ok(())
    })
}

fn edit(context: &Context, scope: Scope, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
    let file = scope.file(context)?;
    let _lock = Lock::acquire(&context.env.state_dir().join("advisors/rosters.lock"))?;
    let saved = fs::read_verbatim(&file)?.unwrap_or_default();
    let text = text::normalize(&saved);
    Roster::parse(&text, &file, scope)?;
    let mut document: DocumentMut = text.parse().map_err(|cause| Error::corrupt(&file, cause))?;
    change(&mut document)?;
    let edited = document.to_string();
    fs::rewrite(&file, &if saved.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
}

/// The list, which an inline array is turned into.
fn advisors(document: &mut DocumentMut) -> &mut ArrayOfTables {
    let key = document
        .iter()
        .map(|(key, _)| key)
        .find(|key| roster::is_list_key(key))
        .unwrap_or("advisors")
        .to_owned();
    let item = document.entry(&key).or_insert(Item::None);
    *item = std::mem::take(item).into_array_of_tables().unwrap_or_default().into();
    item.as_array_of_tables_mut().expect("it was just made one")
}

fn spelling(table: &Table, key: &str) -> Option<String> {
    table
        .iter()
        .map(|(spelled, _)| spelled)
        .find(|spelled| spelled.eq_ignore_ascii_case(key))
        .map(str::to_owned)
}

fn is_named(advisor: &Table, name: &str) -> bool {
    let own = spelling(advisor, "name").and_then(|key| advisor[&key].as_str());
    own.is_some_and(|own| own.trim().eq_ignore_ascii_case(name))
}

fn set(table: &mut Table, key: &str, mut value: Value) {
    let spelled = spelling(table, key).unwrap_or_else(|| key.to_owned());
    if key == "model" && value.as_str() == Some("") {
        table.remove(&spelled);
        return;
    }
    if let Some(old) = table.get(&spelled).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    table[&spelled] = value.into();
}
