//! Takes the runner's settings in a manifest back, and leaves what the new code needs.

use serde_json::Value;

use crate::ecosystems;
use crate::sys::text;
use crate::verify::guard::Guard;

const PACKAGE_JSON: [&str; 9] =
    ["/scripts", "/jest", "/mocha", "/ava", "/tap", "/c8", "/nyc", "/config", "/workspaces"];
const PYPROJECT: [&str; 4] = ["/tool/pytest", "/tool/tox", "/tool/coverage", "/project/entry-points"];
const CARGO: [&str; 9] = [
    "/test",
    "/lib/test",
    "/lib/doctest",
    "/lib/harness",
    "/package/autotests",
    "/profile",
    "/patch",
    "/workspace/default-members",
    "/workspace/exclude",
];

/// `new` itself where the runner's part is unchanged, and `None` where the whole file must go back.
pub(super) fn with_old_runner(path: &str, old: &str, new: &str, guard: &Guard) -> Option<String> {
    let name = path.rsplit('/').next().unwrap_or(path);
    if let Some(mix) = ecosystems::table::build_file(name) {
        // A new module needs its build file, and one that is gone takes it along.
        return if old.is_empty() || new.is_empty() { Some(new.to_owned()) } else { mix(old, new) };
    }
    let (keys, is_json): (&[&str], _) = match name {
        "package.json" => (&PACKAGE_JSON, true),
        "pyproject.toml" => (&PYPROJECT, false),
        "Cargo.toml" => (&CARGO, false),
        _ => {
            let [before, after] = [old, new].map(|text| ecosystems::recipes::read(name, text));
            let is_kept = guard
                .own
                .recipes
                .iter()
                .all(|(file, target)| file != path || before.get(target) == after.get(target));
            return is_kept.then(|| new.to_owned());
        }
    };
    // A new package needs its scripts, and one that is gone takes them along.
    if new.is_empty() || old.is_empty() && is_json {
        return Some(new.to_owned());
    }
    let (before, after) = (parse(old, is_json)?, parse(new, is_json)?);
    let mut mixed = with_old_parts(&before, &after, keys)?;
    // The original tests need their own dependencies.
    for (dependency, version) in before["dev-dependencies"].as_object().into_iter().flatten() {
        mixed["dev-dependencies"][dependency] = version.clone();
    }
    if mixed == after { Some(new.to_owned()) } else { write(&mixed, is_json) }
}

/// JSON or TOML.
pub(in crate::verify) fn parse(saved: &str, is_json: bool) -> Option<Value> {
    match text::normalize(saved) {
        text if text.is_empty() => Some(serde_json::json!({})),
        text if is_json => serde_json::from_str(&text).ok(),
        text => toml::from_str(&text).ok(),
    }
}

pub(in crate::verify) fn write(manifest: &Value, is_json: bool) -> Option<String> {
    if is_json {
        serde_json::to_string_pretty(manifest).ok().map(|json| json + "\n")
    } else {
        toml::to_string(manifest).ok()
    }
}

/// `after`, with the parts that the JSON pointers in `keys` name as they were `before`.
pub(in crate::verify) fn with_old_parts(before: &Value, after: &Value, keys: &[&str]) -> Option<Value> {
    let mut mixed = after.clone();
    for key in keys.iter().filter(|key| before.pointer(key) != after.pointer(key)) {
        let (parent, own) = key.rsplit_once('/')?;
        let table = parent.split('/').skip(1).try_fold(&mut mixed, |outer, name| {
            Some(outer.as_object_mut()?.entry(name).or_insert(serde_json::json!({})))
        })?;
        match before.pointer(key) {
            Some(value) => table.as_object_mut()?.insert(own.to_owned(), value.clone()),
            None => table.as_object_mut()?.shift_remove(own),
        };
    }
    Some(mixed)
}
