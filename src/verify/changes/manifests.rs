//! Takes the runner's settings in a manifest back, and leaves what the new code needs.

use crate::ecosystems;
use crate::verify::guard::Guard;
use crate::verify::manifest_parts::{parse, with_old_parts, write};

const PACKAGE_JSON: [&str; 10] =
    ["/scripts", "/nx", "/jest", "/mocha", "/ava", "/tap", "/c8", "/nyc", "/config", "/workspaces"];
const DENO_JSON: [&str; 4] = ["/tasks", "/test", "/exclude", "/workspace"];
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
        "deno.json" | "deno.jsonc" => (&DENO_JSON, true),
        "pyproject.toml" => (&PYPROJECT, false),
        "Cargo.toml" => (&CARGO, false),
        "composer.json" => (&["/scripts", "/autoload-dev"], true),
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
    if new.is_empty() || old.is_empty() && is_json && !name.starts_with("deno.") {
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
