//! The state of a working tree at one moment, to compare with another.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::facts::Facts;
use crate::sys::{Env, Error, Git, IoContext, Project, Result, fs, process, text};

/// Outside git, the folder may be a whole home directory.
const MAX_SURVEYED_FILES: usize = 20_000;
const MAX_READ_BYTES: u64 = 1 << 20;
const UNSURVEYED: [&str; 6] = ["node_modules", "target", "__pycache__", "venv", "dist", "build"];

/// Each file's facts, by its path from the root.
pub(super) type Survey = BTreeMap<String, Facts>;

/// In git a snapshot is a tree, and any commit serves as one. Elsewhere it is a survey, which can't be restored.
#[derive(Debug, Clone)]
pub(crate) struct Snapshots {
    /// At the checkout's root.
    env: Env,
    store: PathBuf,
    pub(super) git: Option<Git>,
}

impl Snapshots {
    /// Of the checkout that `dir` is in. `store` is a folder that one process at a time uses for it.
    pub(crate) fn new(env: &Env, dir: &Path, store: &Path) -> Self {
        let project = Project::find(dir);
        let git = project.is_git.then(|| Git::new(env, &project.checkout).with_index(store.join("index")));
        Self { env: env.clone().with_dir(project.checkout), store: store.to_owned(), git }
    }

    /// The id of the tree as it is now, untracked files included and build output not. The user's index is only read.
    pub(crate) fn take(&self) -> Result<String> {
        let Some(git) = &self.git else { return self.save_survey() };
        let index = self.store.join("index");
        fs::remove(&self.store.join("index.lock"))?;
        if !index.exists() {
            seed_index(git, &index)?;
        }
        let env = crate::workspace::ignoring_build_output(&self.env, &self.store)?;
        let git = Git::new(&env, git.dir()).with_index(index);
        // It exits 1 for a file that can't be read or a nested repository with no commit, and adds the rest.
        let added = git.output(&["add", "--all", "--sparse", "--ignore-errors"])?;
        if !matches!(added.status.code(), Some(0 | 1)) {
            git.run(&["add", "--all", "--sparse", "--ignore-errors"])?;
        }
        git.run(&["write-tree"])
    }

    /// The paths that differ.
    pub(crate) fn changed(&self, from: &str, to: &str) -> Result<Vec<String>> {
        match &self.git {
            _ if from == to => Ok(Vec::new()),
            Some(git) => git.fields(&["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to]),
            None => {
                let [before, after] = self.differing(from, to)?;
                Ok(before.into_keys().chain(after.into_keys()).collect::<BTreeSet<_>>().into_iter().collect())
            }
        }
    }

    /// A diff for a reviewer, of at most about `bytes`. Outside git it can only name the files.
    pub(crate) fn describe(&self, from: &str, to: &str, bytes: usize) -> Result<String> {
        let names = text::abridge(&self.changed(from, to)?.join("\n"), bytes / 8);
        let Some(git) = &self.git else { return Ok(names) };
        let file = self.store.join("review.diff");
        fs::create_dir(&self.store)?;
        git.run(&["diff-tree", "-p", "--find-renames", &format!("--output={}", file.display()), from, to])?;
        let mut start = Vec::new();
        let opened = std::fs::File::open(&file).or_cannot("read", &file)?;
        std::io::Read::read_to_end(&mut std::io::Read::take(opened, bytes as u64), &mut start)
            .or_cannot("read", &file)?;
        fs::remove(&file)?;
        let cut = if start.len() == bytes { "[… the rest is left out: read the files …]" } else { "" };
        Ok(format!("{names}\n\n{}{cut}", String::from_utf8_lossy(&start)))
    }

    /// The facts, before and after, of the files that differ.
    pub(super) fn differing(&self, from: &str, to: &str) -> Result<[Survey; 2]> {
        let mut sides = [Survey::new(), Survey::new()];
        if from == to {
            return Ok(sides);
        }
        let Some(git) = &self.git else {
            let [before, after] = [self.survey(from)?, self.survey(to)?];
            let only = |one: &Survey, other: &Survey| -> Survey {
                one.clone().into_iter().filter(|(path, facts)| other.get(path) != Some(facts)).collect()
            };
            return Ok([only(&before, &after), only(&after, &before)]);
        };
        let mut to_read = Vec::new();
        for change in git.fields(&["diff-tree", "-r", "-z", "--no-renames", from, to])?.chunks_exact(2) {
            // `:MODE MODE BLOB BLOB STATUS`, where a missing side's blob is all zeros.
            for (side, blob) in change[0]
                .split(' ')
                .skip(2)
                .take(2)
                .enumerate()
                .filter(|(_, blob)| blob.contains(|c| c != '0'))
            {
                sides[side].insert(change[1].clone(), Facts { stamp: blob.to_owned(), ..Facts::default() });
                if Facts::are_in(&change[1]) {
                    to_read.push((side, change[1].clone(), blob.to_owned()));
                }
            }
        }
        for batch in to_read.chunks(200) {
            let request: String = batch.iter().flat_map(|(_, _, blob)| [blob.as_str(), "\n"]).collect();
            let output = process::output(git.command(&["cat-file", "--batch"]), request.as_bytes())?.stdout;
            let mut rest = output.as_slice();
            for (side, path, blob) in batch {
                sides[*side].insert(path.clone(), Facts::read(path, blob.clone(), next_blob(&mut rest)));
            }
        }
        Ok(sides)
    }

    fn survey(&self, id: &str) -> Result<Survey> {
        let file = self.store.join(format!("survey-{id}.json"));
        fs::read_json(&file)?.ok_or_else(|| Error::not_found(format!("{} is missing", file.display())))
    }

    fn save_survey(&self) -> Result<String> {
        let wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0
                || !entry.file_type().is_dir()
                || !(name.starts_with('.') || UNSURVEYED.contains(&&*name))
        };
        let entries = walkdir::WalkDir::new(self.env.cwd())
            .sort_by_file_name()
            .into_iter()
            .filter_entry(wanted)
            .flatten();
        let files = entries.filter(|entry| entry.file_type().is_file()).take(MAX_SURVEYED_FILES).filter_map(
            |entry| {
                let path = entry
                    .path()
                    .strip_prefix(self.env.cwd())
                    .ok()?
                    .to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/");
                let metadata = entry.metadata().ok()?;
                let facts = match (metadata.len() <= MAX_READ_BYTES).then(|| std::fs::read(entry.path())) {
                    Some(Ok(contents)) => Facts::read(&path, text::digest(&contents), &contents),
                    _ => Facts {
                        stamp: format!("{} {:?}", metadata.len(), metadata.modified().ok()),
                        ..Facts::default()
                    },
                };
                Some((path, facts))
            },
        );
        let json = serde_json::json!(files.collect::<Survey>()).to_string();
        let id = text::digest(&json);
        fs::write(&self.store.join(format!("survey-{id}.json")), json).map(|()| id)
    }
}

/// Starting from the user's index spares reading every tracked file.
fn seed_index(git: &Git, index: &Path) -> Result<()> {
    fs::create_parent(index)?;
    let users = Path::new(&git.run(&["rev-parse", "--absolute-git-dir"])?).join("index");
    let Ok(modified) = users.metadata().and_then(|metadata| metadata.modified()) else { return Ok(()) };
    fs::write(index, std::fs::read(&users).or_cannot("read", &users)?)?;
    // Git compares this time with each file's, to know which it must read again.
    fs::open_to_append(index)?.set_modified(modified).or_cannot("write", index)
}

/// Takes `ID TYPE SIZE\nCONTENTS\n` off the front of `git cat-file --batch`'s output.
fn next_blob<'a>(output: &mut &'a [u8]) -> &'a [u8] {
    let header = output.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
    let size: Option<usize> =
        String::from_utf8_lossy(header).split_whitespace().nth(2).and_then(|size| size.parse().ok());
    let rest = &output[header.len()..];
    *output = rest.get(size.map_or(0, |size| size + 1)..).unwrap_or_default();
    rest.get(..size.unwrap_or(0)).unwrap_or_default()
}
