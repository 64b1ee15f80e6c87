//! Renames that change only letter case. Where the file system ignores case, only `git mv` makes them known.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::sys::{Git, Result, git_path};

/// Gives the entries of the index of `snapshot` the spelling that they have in the checkout's own index.
pub(super) fn follow_renames(snapshot: &Git, checkout: &Git) -> Result<()> {
    let names: HashSet<_> = checkout.fields(&["ls-files", "-z"])?.into_iter().collect();
    let listed = snapshot.fields(&["ls-files", "-z", "--stage"])?;
    let entries: BTreeMap<_, _> =
        listed.iter().filter_map(|line| line.split_once('\t')).map(|(about, path)| (path, about)).collect();
    let new_names = names.iter().filter(|name| !entries.contains_key(name.as_str()));
    let new_names: HashMap<_, _> = new_names.map(|name| (name.to_lowercase(), name)).collect();

    let mut old_paths = Vec::new();
    let mut new_entries = String::new();
    for (path, about) in entries.into_iter().filter(|(path, _)| !names.contains(*path)) {
        if let Some(name) = new_names.get(&path.to_lowercase()) {
            old_paths.push(path.to_owned());
            new_entries.extend([about, "\t", name, "\0"]);
        }
    }
    if old_paths.is_empty() {
        return Ok(());
    }
    let exact = snapshot.clone().with_settings(&[("core.ignorecase", "false")]);
    exact.update_index(&["--force-remove"], &old_paths)?;
    exact.run_with_input(&["update-index", "-z", "--index-info"], &git_path::encode(&new_entries)).map(drop)
}
