//! A copy's git repository. It borrows the user's objects, and nothing done in it reaches their refs or settings.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::borrowed_branches;
use super::cloning::Tree;
use super::redirects::Redirects;
use crate::sys::{Cancel, Git, IoContext, Result, fs, write_setting};

/// Settings that describe one repository's own layout.
const OWN_SETTINGS: [&str; 11] = [
    "include.",
    "includeif.",
    "core.repositoryformatversion",
    "core.bare",
    "core.worktree",
    "core.fsmonitor",
    "core.splitindex",
    "extensions.worktreeconfig",
    "extensions.refstorage",
    "extensions.objectformat",
    "branch.",
];
/// From the common folder, or with `true` from the checkout's own.
const BORROWED_FILES: [(&str, bool); 6] = [
    ("info/exclude", false),
    ("info/attributes", false),
    ("shallow", false),
    ("hooks", false),
    ("info/sparse-checkout", true),
    ("git-crypt", true),
];

/// Makes an empty checkout with the user's branches, remote branches, tags and settings.
pub(super) fn create(users: &Git, copy: &Git, redirects: &Redirects, cancel: &Cancel) -> Result<()> {
    let about = users.run(&[
        "rev-parse",
        "--path-format=absolute",
        "--git-dir",
        "--git-common-dir",
        "--show-object-format",
    ])?;
    let mut lines = about.lines();
    let [own, common, format] = [(); 3].map(|()| lines.next().unwrap_or_default());
    let (common, git_dir) = (Path::new(common), copy.dir().join(".git"));
    fs::create_dir(copy.dir())?;
    copy.clone().with_var("GIT_DEFAULT_REF_FORMAT", "files").run(&[
        "init",
        "--quiet",
        "--template=",
        &format!("--object-format={format}"),
    ])?;
    fs::write(&git_dir.join("objects/info/alternates"), format!("{}\n", common.join("objects").display()))?;

    // One file, because there may be thousands of tags.
    let format = "--format=%(if)%(symref)%(then)%(else)%(objectname) %(refname)%(end)";
    let wanted = ["for-each-ref", format, "refs/heads", "refs/tags", "refs/remotes", "refs/replace"];
    let listed = users.stdout(&wanted, &[])?;
    let lines = listed.split_inclusive(|&byte| byte == b'\n').filter(|line| *line != b"\n");
    let refs = lines.collect::<Vec<_>>().concat();
    fs::write(&git_dir.join("packed-refs"), &refs)?;
    borrowed_branches::record(copy, &refs)?;
    // The branch that `git init` names may be one of those.
    fs::write(&git_dir.join("HEAD"), "ref: refs/heads/omghc-empty\n")?;

    for (name, is_own) in BORROWED_FILES {
        let from = if is_own { Path::new(own) } else { common }.join(name);
        let from = dunce::canonicalize(&from).unwrap_or(from);
        Tree::list(&from, u64::MAX).clone_to(&git_dir.join(name), redirects, cancel)?;
    }
    borrow_settings(users, copy, common, redirects)
}

/// Whatever holds for the user's checkout and not yet for the copy, conditional includes too.
fn borrow_settings(users: &Git, copy: &Git, common: &Path, redirects: &Redirects) -> Result<()> {
    // What the environment sets is not the repository's.
    let list = |git: &Git| git.clone().with_var("GIT_CONFIG_COUNT", "0").fields(&["config", "--list", "-z"]);
    let (present, theirs) = (list(copy)?.into_iter().collect::<HashSet<_>>(), list(users)?);
    // The last value of a key wins, so all of its values come along if one does.
    let lacking: HashSet<_> =
        theirs.iter().filter(|entry| !present.contains(*entry)).map(|entry| split(entry).0).collect();
    let mut file = String::new();
    for (key, value) in theirs.iter().map(|entry| split(entry)) {
        if lacking.contains(key) && !OWN_SETTINGS.iter().any(|own| key.starts_with(own)) {
            // A remote or a key may lie in the checkout's `.git`, which is not copied.
            let is_program = key == "core.hookspath"
                || ["filter.", "merge.", "hook."].iter().any(|section| key.starts_with(section));
            write_setting(&mut file, key, &if is_program { redirects.text(value) } else { value.to_owned() });
        }
    }
    let named = theirs.iter().rev().find_map(|entry| entry.strip_prefix("lfs.storage\n"));
    write_setting(&mut file, "lfs.storage", &common.join(named.unwrap_or("lfs")).to_string_lossy());
    write_setting(&mut file, "gc.auto", "0");
    write_setting(&mut file, "core.longpaths", "true");
    write_setting(&mut file, "core.logallrefupdates", "true");
    fs::append(&copy.dir().join(".git/config"), &file)
}

fn split(entry: &str) -> (&str, &str) {
    entry.split_once('\n').unwrap_or((entry, "true"))
}

/// The paths of the index's entries that have this mode.
pub(super) fn entries_of_mode(git: &Git, mode: &str) -> Result<Vec<String>> {
    let entries =
        git.fields_where(&["ls-files", "-z", "--stage"], |entry| entry.starts_with(mode.as_bytes()))?;
    Ok(entries.iter().filter_map(|entry| Some(entry.split_once('\t')?.1.to_owned())).collect())
}

/// Points the committed links that lead into the user's checkout at the copy, without git taking that for a change.
pub(super) fn redirect_links(copy: &Git, redirects: &Redirects) -> Result<()> {
    let redirected = |path: String| {
        let target = std::fs::read_link(copy.path(&path)).ok()?;
        Some((path, redirects.path(&target))).filter(|(_, new)| *new != target)
    };
    let links: Vec<(String, PathBuf)> =
        entries_of_mode(copy, "120000")?.into_iter().filter_map(redirected).collect();
    // A sparse checkout uses the same bit.
    if links.is_empty() || copy.dir().join(".git/info/sparse-checkout").exists() {
        return Ok(());
    }
    for (path, target) in links {
        copy.run(&["update-index", "--skip-worktree", "--", &path])?;
        let link = copy.path(&path);
        let is_dir = link.is_dir();
        fs::remove(&link)?;
        fs::link(&target, &link, is_dir).or_cannot("link", &link)?;
    }
    Ok(())
}
