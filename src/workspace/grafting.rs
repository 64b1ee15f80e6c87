//! Making, in one tree, the change that lies between two others.

use std::collections::BTreeMap;

use crate::sys::{Git, IoContext, Result, TreeId, fs, git_path};

/// A path's mode and object. A missing one has zeros.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Entry {
    pub(super) mode: String,
    pub(super) object: String,
}

impl Entry {
    pub(super) fn is_missing(&self) -> bool {
        self.mode == "000000"
    }

    pub(super) fn is_submodule(&self) -> bool {
        self.mode == "160000"
    }

    pub(super) fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

/// Each path that differs between two trees, before and after.
#[derive(Debug, Clone, Default)]
pub(crate) struct Delta(pub(super) BTreeMap<String, [Entry; 2]>, Option<Target>);

/// What a change leads to, as long as no path is taken out of it.
#[derive(Debug, Clone)]
struct Target {
    object: String,
    paths: usize,
}

pub(crate) struct Grafted {
    pub(crate) tree: TreeId,
    /// Where the tree has a change of its own to the same lines. These are left as they were.
    pub(crate) conflicts: Vec<String>,
}

impl Delta {
    pub(crate) fn between(git: &Git, from: &str, to: &str) -> Result<Self> {
        if from == to {
            return Ok(Self::default());
        }
        let fields = git.fields(&["diff-tree", "-r", "-z", "--no-renames", from, to])?;
        let change = |change: &[String]| {
            // `:MODE MODE BLOB BLOB STATUS`
            let words: Vec<_> = change[0][1..].split(' ').collect();
            let side = |at: usize| Entry { mode: words[at].to_owned(), object: words[at + 2].to_owned() };
            (change[1].clone(), [side(0), side(1)])
        };
        let changes: BTreeMap<_, _> = fields.chunks_exact(2).map(change).collect();
        // A ref may move.
        let is_object_id = to.len() >= 40 && to.bytes().all(|byte| byte.is_ascii_hexdigit());
        let target = is_object_id.then(|| Target { object: to.to_owned(), paths: changes.len() });
        Ok(Self(changes, target))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub(crate) fn added(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|(_, [old, _])| old.is_missing()).map(|(path, _)| path)
    }

    pub(crate) fn only(mut self, wanted: impl Fn(&String) -> bool) -> Self {
        self.0.retain(|path, _| wanted(path));
        self
    }

    /// `onto` with this change, which began at the tree `from`.
    pub(crate) fn graft(&self, git: &Git, from: &str, onto: &str) -> Result<Grafted> {
        let own = Self::between(git, from, onto)?;
        if let Some(target) = self.1.as_ref().filter(|target| own.is_empty() && target.paths == self.0.len())
        {
            return Ok(Grafted { tree: git.tree_of(&target.object)?, conflicts: Vec::new() });
        }
        let scratch = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
        let (mut conflicts, mut entries) = (Vec::new(), Vec::new());
        for (path, [base, theirs]) in &self.0 {
            let merged = match own.0.get(path) {
                Some([_, ours]) if ours != theirs => merge(git, scratch.path(), [ours, base, theirs])?,
                _ => Some(theirs.clone()),
            };
            match merged {
                Some(Entry { mode, object }) => entries.push(format!("{mode} {object}\t{path}\0")),
                None => conflicts.push(path.clone()),
            }
        }
        let git = git.with_scratch_index(scratch.path().join("index"));
        git.run(&["read-tree", onto])?;
        let update = ["update-index", "--add", "--replace", "-z", "--index-info"];
        git.run_with_input(&update, &git_path::encode(&entries.concat()))?;
        Ok(Grafted { tree: git.write_scratch_tree()?, conflicts })
    }
}

fn merge(git: &Git, scratch: &std::path::Path, sides: [&Entry; 3]) -> Result<Option<Entry>> {
    if !sides.iter().all(|side| side.is_file()) {
        return Ok(None);
    }
    let files = ["ours", "base", "theirs"].map(|name| scratch.join(name).to_string_lossy().into_owned());
    for (file, side) in files.iter().zip(sides) {
        fs::write(file.as_ref(), git.output(&["cat-file", "blob", &side.object])?.stdout)?;
    }
    if !git.succeeds(&["merge-file", "--quiet", &files[0], &files[1], &files[2]])? {
        return Ok(None);
    }
    let [ours, base, theirs] = sides;
    let mode = if ours.mode == base.mode { theirs } else { ours }.mode.clone();
    Ok(Some(Entry { mode, object: git.run(&["hash-object", "-w", "--no-filters", &files[0]])? }))
}
