//! Finds the work's changes to linters' settings and scripts, and takes them back.

use super::linter_files::LinterFiles;
use crate::ecosystems::table;
use crate::sys::{Globs, Result, text};
use crate::verify::manifest_parts;
use crate::workspace::{Snapshots, outline};

/// Many linters pass over what these name.
const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];

#[derive(Default)]
pub(super) struct ChangedSettings {
    /// These go back whole.
    pub(super) restored: Vec<String>,
    /// These get a text in which only the linters' part is as it was.
    pub(super) rewritten: Vec<(String, String)>,
}

impl ChangedSettings {
    pub(super) fn paths(&self) -> impl Iterator<Item = &String> {
        self.restored.iter().chain(self.rewritten.iter().map(|(path, _)| path))
    }
}

pub(super) fn changed(
    snapshots: &Snapshots,
    [from, to]: [&str; 2],
    paths: &[String],
    linters: &LinterFiles,
) -> Result<ChangedSettings> {
    let mut changed = ChangedSettings::default();
    for path in paths {
        let name = path.rsplit('/').next().unwrap_or(path);
        let recipes: Vec<_> = linters.recipes.iter().filter(|(file, _)| file == path).collect();
        // A Makefile's variables count too.
        if table::is_tool_settings(path)
            || linters.files.contains(path)
            || !recipes.is_empty() && name != "package.json"
        {
            changed.restored.push(path.clone());
            continue;
        }
        let declared = table::tools().flat_map(|tool| tool.settings);
        let mut keys: Vec<_> = declared
            .filter_map(|part| Some(part.strip_prefix(name)?.strip_prefix('#')?.to_owned()))
            .collect();
        keys.extend(recipes.iter().map(|(_, script)| format!("/scripts/{script}")));
        if keys.is_empty() && !IGNORE_FILES.contains(&name) {
            continue;
        }
        let file = std::slice::from_ref(path);
        let (old, new) = (snapshots.read(from, file)?.concat(), snapshots.read(to, file)?.concat());
        if keys.is_empty() {
            if hides_sources(snapshots, to, path, &old, &new)? {
                changed.restored.push(path.clone());
            }
        } else if !new.is_empty() {
            let keys: Vec<_> = keys.iter().map(String::as_str).collect();
            changed
                .rewritten
                .extend(with_old_parts(name, &old, &new, &keys).map(|text| (path.clone(), text)));
        }
    }
    Ok(changed)
}

/// `None` where those parts are the same.
fn with_old_parts(file_name: &str, old: &str, new: &str, keys: &[&str]) -> Option<String> {
    let kind = file_name.rsplit('.').next().unwrap_or_default();
    if !["json", "toml"].contains(&kind) {
        let ((old_part, _), (new_part, rest)) = (split_ini(old, keys), split_ini(new, keys));
        return old_part
            .split_whitespace()
            .ne(new_part.split_whitespace())
            .then(|| format!("{rest}\n{old_part}"));
    }
    let is_json = kind == "json";
    let (before, after) = (manifest_parts::parse(old, is_json)?, manifest_parts::parse(new, is_json)?);
    match manifest_parts::with_old_parts(&before, &after, keys)? {
        mixed if mixed == after => None,
        mixed if mixed == before && !old.is_empty() => Some(old.to_owned()),
        mixed => manifest_parts::write(&mixed, is_json),
    }
}

/// The sections whose names start with one of the `keys`, and the rest.
fn split_ini(saved: &str, keys: &[&str]) -> (String, String) {
    let (mut own, mut rest, mut is_own) = (String::new(), String::new(), false);
    for line in text::normalize(saved).lines() {
        if let Some(section) = line.strip_prefix('[') {
            let section = section.trim_start_matches("tool:");
            is_own = keys.iter().any(|key| section.starts_with(key.trim_start_matches('/')));
        }
        if is_own { &mut own } else { &mut rest }.extend([line, "\n"]);
    }
    (own, rest)
}

/// Whether the list of ignored files at `path` now names a source file that `tree` has.
fn hides_sources(snapshots: &Snapshots, tree: &str, path: &str, old: &str, new: &str) -> Result<bool> {
    let Some(git) = &snapshots.git else { return Ok(false) };
    let added: Vec<_> = new.lines().filter(|line| !old.lines().any(|known| known == *line)).collect();
    let Ok(globs) = Globs::new(&added) else { return Ok(true) };
    let folder = &path[..path.rfind('/').map_or(0, |at| at + 1)];
    let files = git.fields(&["ls-tree", "-r", "-z", "--name-only", tree])?;
    Ok(files
        .iter()
        .filter_map(|file| file.strip_prefix(folder))
        .any(|file| outline::is_source(file) && globs.matches(file)))
}

#[cfg(test)]
mod tests {
    use super::with_old_parts;

    #[test]
    fn only_the_linters_part_of_a_manifest_goes_back() {
        let toml = with_old_parts(
            "pyproject.toml",
            "",
            "[project]\nname = 'a'\n[tool.ruff]\nignore = ['F']\n",
            &["/tool/ruff"],
        )
        .unwrap();
        assert!(toml.contains("name = \"a\"") && !toml.contains("ruff"), "{toml}");

        let (old, keys) = ("[metadata]\r\nname = a\r\n[mypy]\r\nstrict = true\r\n", ["/mypy"]);
        assert_eq!(with_old_parts("setup.cfg", old, &old.replace("= a", "= b"), &keys), None);
        let new = format!("{}[mypy-a.*]\nignore_errors = true\n", old.replace("= a", "= b"));
        assert_eq!(
            with_old_parts("setup.cfg", old, &new, &keys).unwrap(),
            "[metadata]\nname = b\n\n[mypy]\nstrict = true\n"
        );
    }
}
