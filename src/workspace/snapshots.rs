//! The state of a working tree at one moment, to compare with another.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::excluded::Excluded;
use super::outline::Outline;
use super::staging::{Staging, WorkingTree};
use super::{Delta, large_files, repository, submodules};
use crate::sys::activity::{self, LastAnswer};
use crate::sys::{Env, Error, Git, IoContext, Project, Result, TreeId, fs, git_path, process, text};

/// Outside git, the folder may be a whole home directory.
const MAX_SURVEYED_FILES: usize = 20_000;
const MAX_READ_BYTES: u64 = 1 << 20;

static LAST_SNAPSHOT: LastAnswer<PathBuf, TreeId> = LastAnswer::new();

/// Each file's outline, by its path from the root.
pub(crate) type Survey = BTreeMap<String, Outline>;

/// In git a snapshot is a tree, and any commit serves as one. Elsewhere it is a survey, which can't be restored.
#[derive(Debug, Clone)]
pub(crate) struct Snapshots {
    /// At the checkout's root.
    env: Env,
    store: PathBuf,
    is_copy: bool,
    /// Where a run records what it excludes.
    excluded_file: PathBuf,
    pub(crate) git: Option<Git>,
}

impl Snapshots {
    /// Of the checkout that `dir` is in. `store` is a folder that one process at a time uses for it.
    pub(crate) fn new(env: &Env, dir: &Path, store: &Path) -> Self {
        let mut project = Project::find(dir);
        // A repository that has broken must not pass for the one around it.
        if dir.join(".git").exists() && Project::git_dir(dir).is_none() {
            dir.clone_into(&mut project.checkout);
        }
        let git =
            project.is_git.then(|| Git::new(env, &project.checkout).with_index(store.join("index")).synced());
        let is_copy = project.is_copy();
        let excluded_file =
            if is_copy { Excluded::file_in_copy(&project.checkout) } else { store.join("excluded.json") };
        Self {
            env: env.clone().with_dir(project.checkout),
            store: store.to_owned(),
            is_copy,
            excluded_file,
            git,
        }
    }

    /// The same snapshots, for another process to take.
    pub(crate) fn with_store(&self, store: &Path) -> Self {
        Self { excluded_file: self.excluded_file.clone(), ..Self::new(&self.env, self.env.cwd(), store) }
    }

    /// Of the repository at `path`. They fail if it is gone.
    pub(crate) fn of_submodule(&self, path: &str, store: &Path) -> Self {
        let dir = self.env.cwd().join(git_path::to_path(path));
        Self {
            git: Some(Git::new(&self.env, &dir).with_index(store.join("index"))),
            env: self.env.clone().with_dir(dir),
            store: store.to_owned(),
            is_copy: false,
            excluded_file: store.join("excluded.json"),
        }
    }

    /// The repositories that the last snapshot only links to, and that are checked out.
    pub(crate) fn submodules(&self) -> Result<Vec<String>> {
        let Some(git) = &self.git else { return Ok(Vec::new()) };
        let mut paths = repository::entries_of_mode(git, "160000")?;
        paths.retain(|path| submodules::is_present(&git.inside(git.path(path))));
        Ok(paths)
    }

    /// For the start of a run: what is ignored now stays out of every later snapshot.
    pub(crate) fn exclude_ignored(&self) -> Result<()> {
        if self.git.is_none() {
            return Ok(());
        }
        activity::note_write(self.env.cwd());
        let users = self.users_git()?;
        if self.is_copy {
            return Excluded::record_in_copy(&users);
        }
        Excluded::record(&super::build_output::showing_venv_folders(&users, &self.store), &self.excluded_file)
    }

    pub(crate) fn exclude_ignored_once(&self) -> Result<()> {
        if self.excluded_file.exists() { Ok(()) } else { self.exclude_ignored() }
    }

    pub(crate) fn excluded(&self) -> Result<Excluded> {
        Ok(Excluded::read(&self.excluded_file)?.unwrap_or_default())
    }

    /// The untracked files that the snapshots leave out for their size. A copy's have none.
    pub(crate) fn large_files(&self) -> Vec<String> {
        match &self.git {
            Some(git) if !self.is_copy => large_files::left_out(git, &self.store),
            _ => Vec::new(),
        }
    }

    /// With the checkout's own index.
    fn users_git(&self) -> Result<Git> {
        Ok(Git::new(&super::ignoring_build_output(&self.env, &self.store)?, self.env.cwd()))
    }

    /// At the checkout's root.
    pub(super) fn env(&self) -> &Env {
        &self.env
    }

    /// The id of the tree as it is now, as [`Staging`] has it. The user's index is only read.
    pub(crate) fn take(&self) -> Result<TreeId> {
        if self.git.is_none() {
            return self.save_survey();
        }
        // Each store has an index of its own, which must be as the files are afterwards.
        LAST_SNAPSHOT.reuse_or(self.env.cwd(), self.store.clone(), || {
            // The index is only a cache, which a power cut may have damaged.
            self.write_tree()
                .or_else(|_| fs::remove(&self.store.join("index")).and_then(|_| self.write_tree()))
        })
    }

    fn write_tree(&self) -> Result<TreeId> {
        let index = self.store.join("index");
        let users = self.users_git()?;
        // Only `git fsck` reads an index's checksum.
        let git =
            users.clone().with_index(index.clone()).synced().with_settings(&[("index.skipHash", "true")]);
        let recorded = Excluded::read(&self.excluded_file)?;
        let tree = match recorded {
            _ if self.is_copy => WorkingTree::Copy,
            Some(_) => WorkingTree::EditedCheckout,
            None => WorkingTree::Checkout,
        };
        let excluded = recorded.unwrap_or_default();

        fs::remove(&self.store.join("index.lock"))?;
        if !index.exists() {
            seed_index(&git, &index)?;
            excluded.remove_from_index(&git)?;
        }
        if !self.is_copy {
            large_files::find_new(&users, &self.store)?;
        }
        // Linux's file systems heed case, so there these git commands would be wasted.
        if self.is_copy && !cfg!(target_os = "linux") {
            super::letter_case::follow_renames(&git, &users)?;
        }
        Staging { git: &git, store: &self.store, excluded: &excluded, frozen: &self.large_files(), tree }
            .stage()?;
        git.write_tree()
    }

    /// Writes those of `paths` that a snapshot has into `folder`.
    pub(crate) fn export(&self, tree: &TreeId, paths: &[String], folder: &Path) -> Result<()> {
        let Some(git) = self.git.as_ref().filter(|_| !paths.is_empty()) else { return Ok(()) };
        let scratch = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
        super::export::write_files(git, &scratch.path().join("index"), tree, paths, folder).map(drop)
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

    /// The new path and the old one of each file that moved.
    pub(crate) fn renames(&self, from: &str, to: &str) -> Result<BTreeMap<String, String>> {
        let Some(git) = &self.git else { return Ok(BTreeMap::new()) };
        let moves = git.fields(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-status",
            "--find-renames",
            "--diff-filter=R",
            from,
            to,
        ])?;
        Ok(moves.chunks_exact(3).map(|moved| (moved[2].clone(), moved[1].clone())).collect())
    }

    /// The diff of some files. Outside git there is none.
    pub(crate) fn diff_of(&self, from: &str, to: &str, paths: &[String]) -> Result<String> {
        let Some(git) = self.git.as_ref().filter(|_| !paths.is_empty()) else { return Ok(String::new()) };
        let diff = ["--literal-pathspecs", "diff-tree", "-p", "--find-renames", from, to, "--"];
        git.run(&diff.into_iter().chain(paths.iter().take(100).map(String::as_str)).collect::<Vec<_>>())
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

    /// The paths in one folder of a snapshot. Outside git there are none.
    pub(crate) fn files_in(&self, tree: &str, folder: &str) -> Result<Vec<String>> {
        let Some(git) = &self.git else { return Ok(Vec::new()) };
        let folder = if folder.is_empty() { ".".to_owned() } else { format!("{folder}/") };
        git.fields(&["--literal-pathspecs", "ls-tree", "-z", "--name-only", tree, "--", &folder])
    }

    /// The contents of files in a snapshot. One that it lacks is empty.
    pub(crate) fn read(&self, tree: &str, paths: &[String]) -> Result<Vec<String>> {
        let Some(git) = &self.git else { return Ok(vec![String::new(); paths.len()]) };
        let mut texts = Vec::new();
        for batch in paths.chunks(200) {
            let request: String = batch
                .iter()
                .flat_map(|path| [tree, ":", path.lines().next().unwrap_or_default(), "\n"])
                .collect();
            let output =
                process::output(git.command(&["cat-file", "--batch"]), &git_path::encode(&request))?.stdout;
            let mut rest = output.as_slice();
            texts.extend(batch.iter().map(|_| String::from_utf8_lossy(next_blob(&mut rest)).into_owned()));
        }
        Ok(texts)
    }

    /// `tree`, with the `restored` paths as they are in `source` and the `rewritten` ones replaced.
    pub(crate) fn compose(
        &self,
        tree: &str,
        source: &str,
        restored: &[String],
        rewritten: &[(String, String)],
    ) -> Result<TreeId> {
        let index = self.store.join("composed-index");
        let git = Git::new(&self.env, self.env.cwd())
            .with_index(index.clone())
            .with_settings(&[("core.sparseCheckout", "false")]);
        fs::create_dir(&self.store)?;
        fs::remove(&index.with_extension("lock"))?;
        git.run(&["read-tree", tree])?;
        let restored = BTreeSet::from_iter(restored);
        let changes = Delta::between(&git, tree, source)?.only(|path| restored.contains(path)).0;
        let mut entries: Vec<_> =
            changes.iter().map(|(path, [_, new])| format!("{} {}\t{path}\0", new.mode, new.object)).collect();
        for (path, text) in rewritten {
            entries.push(format!(
                "100644 {}\t{path}\0",
                git.run_with_input(&["hash-object", "-w", "--stdin"], text.as_bytes())?
            ));
        }
        git.run_with_input(
            &["update-index", "--add", "--replace", "-z", "--index-info"],
            &git_path::encode(&entries.concat()),
        )?;
        git.write_scratch_tree()
    }

    /// The outline, before and after, of the files that differ.
    pub(crate) fn differing(&self, from: &str, to: &str) -> Result<[Survey; 2]> {
        let mut sides = [Survey::new(), Survey::new()];
        if from == to {
            return Ok(sides);
        }
        let Some(git) = &self.git else {
            let [before, after] = [self.survey(from)?, self.survey(to)?];
            let only = |one: &Survey, other: &Survey| -> Survey {
                one.clone().into_iter().filter(|(path, outline)| other.get(path) != Some(outline)).collect()
            };
            return Ok([only(&before, &after), only(&after, &before)]);
        };
        let mut to_read = Vec::new();
        for (path, entries) in Delta::between(git, from, to)?.0 {
            for (side, entry) in entries.into_iter().enumerate().filter(|(_, entry)| !entry.is_missing()) {
                sides[side]
                    .insert(path.clone(), Outline { stamp: entry.object.clone(), ..Outline::default() });
                if Outline::are_in(&path) {
                    to_read.push((side, path.clone(), entry.object));
                }
            }
        }
        for batch in to_read.chunks(200) {
            let request: String = batch.iter().flat_map(|(_, _, blob)| [blob.as_str(), "\n"]).collect();
            let output = process::output(git.command(&["cat-file", "--batch"]), request.as_bytes())?.stdout;
            let mut rest = output.as_slice();
            for (side, path, blob) in batch {
                sides[*side].insert(path.clone(), Outline::read(path, blob.clone(), next_blob(&mut rest)));
            }
        }
        Ok(sides)
    }

    fn survey(&self, id: &str) -> Result<Survey> {
        let file = self.store.join(format!("survey-{id}.json"));
        fs::read_json(&file)?.ok_or_else(|| Error::not_found(format!("{} is missing", file.display())))
    }

    fn save_survey(&self) -> Result<TreeId> {
        let wanted = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0 || !entry.file_type().is_dir() || !super::may_be_built(&name)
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
                let outline = match (metadata.len() <= MAX_READ_BYTES).then(|| std::fs::read(entry.path())) {
                    Some(Ok(contents)) => Outline::read(&path, text::digest(&contents), &contents),
                    _ => Outline {
                        stamp: format!("{} {:?}", metadata.len(), metadata.modified().ok()),
                        ..Outline::default()
                    },
                };
                Some((path, outline))
            },
        );
        let json = serde_json::json!(files.collect::<Survey>()).to_string();
        let id = text::digest(&json);
        fs::write(&self.store.join(format!("survey-{id}.json")), json).map(|()| TreeId::new(id))
    }
}

/// Starting from the user's index spares reading every tracked file.
pub(super) fn seed_index(git: &Git, index: &Path) -> Result<()> {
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
    let size: Option<usize> = String::from_utf8_lossy(header)
        .split_whitespace()
        .nth(2)
        .filter(|_| !header.ends_with(b" missing\n"))
        .and_then(|size| size.parse().ok());
    let rest = &output[header.len()..];
    *output = rest.get(size.map_or(0, |size| size + 1)..).unwrap_or_default();
    rest.get(..size.unwrap_or(0)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::Snapshots;
    use crate::sys::activity::{Running, Watched};
    use crate::sys::{Env, Git, fs};

    #[test]
    fn a_watched_checkouts_snapshot_has_each_kind_of_change() {
        let temp = tempfile::tempdir().unwrap();
        let home = dunce::canonicalize(temp.path()).unwrap();
        let (dir, env) = (home.join("copy"), Env::current().unwrap());
        let file = dir.join("file");
        fs::write(&file, "one").unwrap();
        let git = Git::new(&env, &dir);
        git.run(&["init", "--quiet"]).unwrap();
        git.run(&["add", "file"]).unwrap();
        let snapshots = Snapshots::new(&env, &dir, &home.join("store"));
        let seen = || snapshots.read(&snapshots.take().unwrap(), &["file".to_owned()]).unwrap().concat();

        let watched = Watched::new(&dir);
        assert_eq!(seen(), "one");
        fs::write(&file, "by omghc").unwrap();
        assert_eq!(seen(), "by omghc");
        git.run(&["restore", "file"]).unwrap();
        assert_eq!(seen(), "one");
        let running = Running::begin();
        assert_eq!(seen(), "one");
        std::fs::write(&file, "by a program").unwrap();
        drop(running);
        assert_eq!(seen(), "by a program");
        fs::remove(&file).unwrap();
        assert_eq!(seen(), "");
        drop(watched);
        std::fs::write(&file, "by the user").unwrap();
        assert_eq!(seen(), "by the user");
    }
}
