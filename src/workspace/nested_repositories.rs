//! Repositories that an agent has made inside a copy. Git would commit a link to each, and none of its files.

use std::collections::BTreeSet;
use std::path::Path;

use super::cloning::Tree;
use super::excluded::Excluded;
use super::index_listing::Listing;
use super::redirects::Redirects;
use crate::sys::{Cancel, Git, Result, fs, git_path};

/// Those that hide their files from the index.
pub(super) fn unopened(git: &Git, listing: &Listing, excluded: &Excluded) -> Result<Vec<String>> {
    let new = listing.new.iter().filter_map(|path| path.strip_suffix('/'));
    let linked = listing.entries.iter().filter(|entry| entry.is_gitlink).map(|entry| entry.path.as_str());
    agents_among(git, new.chain(linked), excluded)
}

/// Makes git take `dirs` for plain folders, as it does once the index has an entry in one. `git add --update` drops
/// that entry again. The agent may be at work, so its `.git` stays.
pub(super) fn open(git: &Git, dirs: &[String]) -> Result<()> {
    let empty = git.run(&["hash-object", "-w", "--stdin"])?;
    let entries: Vec<_> =
        dirs.iter().map(|dir| format!("100644 {empty}\t{dir}/.omghc-placeholder\0")).collect();
    git.update_index(&["--force-remove"], dirs)?;
    let update = ["update-index", "--add", "--replace", "-z", "--index-info"];
    git.run_with_input(&update, &git_path::encode(&entries.concat())).map(drop)
}

/// Moves each `.git` that has commits into the folder `place`, and says where they are. No agent may be at work.
pub(crate) fn keep_nested_repositories(copy: &Git, place: &Path) -> Result<Vec<String>> {
    let paths = copy.fields(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
    let mut dirs = BTreeSet::new();
    let mut folders: Vec<_> = paths.iter().filter_map(|path| Some(&path[..=path.rfind('/')?])).collect();
    folders.dedup();
    for path in folders {
        dirs.extend(path.match_indices('/').map(|(end, _)| &path[..end]));
    }
    let mut kept = Vec::new();
    for dir in agents_among(copy, dirs.into_iter(), &Excluded::of_copy(copy)?)? {
        let commits = copy.inside(copy.path(&dir)).output(&["rev-list", "--max-count=1", "--all"])?;
        if commits.stdout.is_empty() {
            continue;
        }
        let from = copy.path(&dir).join(".git");
        let to = place.join(git_path::to_path(&dir)).join(".git");
        fs::create_private_dir(place)?;
        fs::create_parent(&to)?;
        if std::fs::rename(&from, &to).is_err() {
            Tree::list(&from, u64::MAX).clone_to(&to, &Redirects::default(), &Cancel::default())?;
        }
        kept.push(to.display().to_string());
    }
    Ok(kept)
}

fn agents_among<'a>(
    git: &Git,
    dirs: impl Iterator<Item = &'a str>,
    excluded: &Excluded,
) -> Result<Vec<String>> {
    let is_agents = |dir: &&str| {
        let git_dir = git.path(dir).join(".git");
        // The submodules that omghc has put there borrow the user's objects.
        git_dir.exists() && !git_dir.join("objects/info/alternates").exists() && !excluded.covers(dir)
    };
    let mut found: Vec<_> = dirs.filter(is_agents).map(str::to_owned).collect();
    if !found.is_empty() {
        let submodules = declared_submodules(git)?;
        found.retain(|dir| !submodules.contains(dir));
    }
    Ok(found)
}

fn declared_submodules(git: &Git) -> Result<Vec<String>> {
    let output =
        git.output(&["config", "-z", "--file=.gitmodules", "--get-regexp", r"^submodule\..*\.path$"])?;
    let settings = git_path::decode(&output.stdout);
    Ok(settings.split('\0').filter_map(|setting| Some(setting.split_once('\n')?.1.to_owned())).collect())
}
