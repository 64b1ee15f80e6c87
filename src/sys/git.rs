use std::ffi::OsStr;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use super::activity::{self, LastAnswer};
use super::{CommitId, Env, Error, ErrorKind, Result, TreeId, git_hooks, git_path, process};

static DECLARED_HOOKS: LastAnswer<(), String> = LastAnswer::new();

/// Git, bound to the root of one checkout. Its commands fire none of the repository's hooks.
#[derive(Debug, Clone)]
pub(crate) struct Git {
    env: Env,
    index: Option<PathBuf>,
    fires_hooks: bool,
}

impl Env {
    /// Adds git settings to those that the environment already holds.
    pub(crate) fn with_git_settings(&self, settings: &[(&str, impl AsRef<OsStr>)]) -> Self {
        let first: usize = self.var("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0);
        let env = self.clone().with_var("GIT_CONFIG_COUNT", (first + settings.len()).to_string());
        (first..).zip(settings).fold(env, |env, (index, (key, value))| {
            env.with_var(format!("GIT_CONFIG_KEY_{index}"), key)
                .with_var(format!("GIT_CONFIG_VALUE_{index}"), value)
        })
    }
}

impl Git {
    pub(crate) fn new(env: &Env, checkout: &Path) -> Self {
        // From a broken worktree, git would otherwise climb to the repository around it.
        let ceiling = checkout.parent().unwrap_or(checkout);
        let env = env.clone().with_dir(checkout).with_var("GIT_CEILING_DIRECTORIES", ceiling);
        Self {
            env: env.with_var("GIT_TERMINAL_PROMPT", "0").with_var("GIT_OPTIONAL_LOCKS", "0"),
            index: None,
            fires_hooks: false,
        }
    }

    /// The same checkout with an index of our own, so that the user's stays untouched.
    pub(crate) fn with_index(mut self, index: PathBuf) -> Self {
        self.index = Some(index);
        self
    }

    /// The file that [`Self::with_index`] was given.
    pub(crate) fn own_index(&self) -> Option<&Path> {
        self.index.as_deref()
    }

    /// The same with a new index, which has every file of a tree that is read into it.
    pub(crate) fn with_scratch_index(&self, index: PathBuf) -> Self {
        self.clone().with_index(index).with_settings(&[
            ("core.sparseCheckout", "false"),
            ("core.splitIndex", "false"),
            ("index.skipHash", "true"),
        ])
    }

    /// Another checkout, or a submodule of this one, with the same settings.
    pub(crate) fn inside(&self, dir: impl AsRef<Path>) -> Self {
        Self::new(&self.env, &self.dir().join(dir))
    }

    pub(crate) fn with_var(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env = self.env.with_var(name, value);
        self
    }

    pub(crate) fn with_settings(mut self, settings: &[(&str, impl AsRef<OsStr>)]) -> Self {
        self.env = self.env.with_git_settings(settings);
        self
    }

    /// For a command that does what the user would have typed, such as the merge into their branch.
    pub(crate) fn with_hooks(&self) -> Self {
        Self { fires_hooks: true, ..self.clone() }
    }

    /// For a search of a whole tree. In a partial clone it passes over the files that were never downloaded.
    pub(crate) fn without_downloads(&self) -> Self {
        self.clone().with_var("GIT_NO_LAZY_FETCH", "1")
    }

    /// What it writes survives a power cut.
    pub(crate) fn synced(self) -> Self {
        self.with_settings(&[("core.fsync", "loose-object,reference"), ("core.fsyncMethod", "batch")])
    }

    /// Runs a command for these paths, taken as they are written. With none it does nothing.
    pub(crate) fn run_on_paths(&self, args: &[&str], paths: &[String]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let args =
            [&["--literal-pathspecs"], args, &["--pathspec-from-file=-", "--pathspec-file-nul"]].concat();
        self.run_with_input(&args, &git_path::encode(&paths.join("\0"))).map(drop)
    }

    /// Runs `git update-index` for these paths. With none it does nothing.
    pub(crate) fn update_index(&self, flags: &[&str], paths: &[String]) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        let args = [&["update-index"], flags, &["-z", "--stdin"]].concat();
        self.run_with_input(&args, &git_path::encode(&paths.join("\0"))).map(drop)
    }

    /// Commits are made in omghc's name, which also works where git has no identity.
    pub(crate) fn signed_by_omghc(mut self) -> Self {
        for who in ["AUTHOR", "COMMITTER"] {
            self.env = self.env.with_var(format!("GIT_{who}_NAME"), "omghc");
            self.env = self.env.with_var(format!("GIT_{who}_EMAIL"), "omghc@localhost");
        }
        self
    }

    pub(crate) fn dir(&self) -> &Path {
        self.env.cwd()
    }

    /// The file that git calls `path`.
    pub(crate) fn path(&self, path: &str) -> PathBuf {
        self.dir().join(git_path::to_path(path))
    }

    pub(crate) fn command(&self, args: &[impl AsRef<OsStr>]) -> Command {
        // A confined process may have changed git's settings. Its guard reports a failure when it ends.
        let _ = super::guarded::put_back(self.dir());
        let verb = verb(args);
        activity::note_git_command(self.dir(), &verb, args.iter().any(|arg| arg.as_ref() == "-u"));
        let mut command = if self.fires_hooks || !git_hooks::may_be_fired_by(&verb) {
            self.env.command("git")
        } else {
            self.env_without_hooks().command("git")
        };
        // Set when omghc is called from a git hook.
        for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(inherited);
        }
        command.envs(self.index.iter().map(|index| ("GIT_INDEX_FILE", index)));
        // The ceiling is a list like PATH, with no way to quote its separator.
        if std::env::join_paths([self.dir()]).is_err() {
            command.arg("--git-dir=.git");
        }
        // `core.safecrlf` asks a person to look at a file, and would only keep it from being saved.
        command.args(["-c", "core.quotePath=false", "-c", "core.safecrlf=false"]);
        if cfg!(windows) {
            command.args(["-c", "core.longpaths=true"]);
        }
        // Killed with omghc's process group, it would leave a lock in the user's repository.
        #[cfg(unix)]
        if args.first().is_some_and(|verb| verb.as_ref() == "update-ref") {
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        // Any of them may hold a path that git has listed.
        for arg in args.iter().map(AsRef::as_ref) {
            match arg.to_str() {
                Some(text) if !text.is_ascii() => command.arg(git_path::to_path(text)),
                _ => command.arg(arg),
            };
        }
        command
    }

    /// The settings are read again, since an agent or a set-up command may have added a hook.
    fn env_without_hooks(&self) -> Env {
        // Where that fails, the command itself will say why.
        let declared = DECLARED_HOOKS
            .reuse_or(self.dir(), (), || Ok(self.run(&git_hooks::LIST_DECLARED).unwrap_or_default()))
            .unwrap_or_default();
        let settings = git_hooks::disabling(&declared);
        let settings: Vec<_> = settings.iter().map(|(key, value)| (key.as_str(), value)).collect();
        self.env.with_git_settings(&settings)
    }

    /// Whatever git's exit status.
    pub(crate) fn output(&self, args: &[impl AsRef<OsStr>]) -> Result<Output> {
        process::output(self.command(args), &[])
    }

    pub(crate) fn succeeds(&self, args: &[impl AsRef<OsStr>]) -> Result<bool> {
        Ok(self.output(args)?.status.success())
    }

    /// Its output without the last line end, or an error with git's own words.
    pub(crate) fn run(&self, args: &[impl AsRef<OsStr>]) -> Result<String> {
        self.run_with_input(args, &[])
    }

    pub(crate) fn run_with_input(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<String> {
        let printed = self.stdout(args, input)?;
        Ok(String::from_utf8_lossy(&printed).trim_end_matches(['\r', '\n']).to_owned())
    }

    pub(crate) fn stdout(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Vec<u8>> {
        Ok(self.checked_output(args, input)?.stdout)
    }

    /// With its warnings, or an error with git's own words.
    pub(crate) fn checked_output(&self, args: &[impl AsRef<OsStr>], input: &[u8]) -> Result<Output> {
        let output = process::output(self.command(args), input)?;
        if output.status.success() {
            return Ok(output);
        }
        let verb = verb(args);
        let said =
            String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
        Err(Error::new(
            ErrorKind::Git,
            format!("git {verb} failed in {}: {}", self.dir().display(), said.trim()),
        ))
    }

    /// The fields of a command that was given `-z`, as [`git_path`] has them.
    pub(crate) fn fields(&self, args: &[impl AsRef<OsStr>]) -> Result<Vec<String>> {
        Ok(git_path::decode(&self.stdout(args, &[])?).split_terminator('\0').map(str::to_owned).collect())
    }

    /// The same for a long list, of which few are wanted.
    pub(crate) fn fields_where(
        &self,
        args: &[impl AsRef<OsStr>],
        is_wanted: impl Fn(&[u8]) -> bool,
    ) -> Result<Vec<String>> {
        Ok(Self::wanted_fields(&self.stdout(args, &[])?, is_wanted))
    }

    pub(crate) fn wanted_fields(printed: &[u8], is_wanted: impl Fn(&[u8]) -> bool) -> Vec<String> {
        let (mut fields, mut start) = (Vec::new(), 0);
        for end in memchr::memchr_iter(0, printed) {
            if is_wanted(&printed[start..end]) {
                fields.push(git_path::decode(&printed[start..end]));
            }
            start = end + 1;
        }
        fields
    }

    pub(crate) fn head(&self) -> Result<CommitId> {
        self.run(&["rev-parse", "HEAD"]).map(CommitId::new)
    }

    /// `None` where `revision` names no commit.
    pub(crate) fn find_commit(&self, revision: &str) -> Result<Option<CommitId>> {
        Ok(self.resolve(&format!("{revision}^{{commit}}"))?.map(CommitId::new))
    }

    /// Of a commit, or the tree itself.
    pub(crate) fn tree_of(&self, revision: &str) -> Result<TreeId> {
        self.run(&["rev-parse", &format!("{revision}^{{tree}}")]).map(TreeId::new)
    }

    /// With no hooks and no signature. `tree` may be named by a commit that has it.
    pub(crate) fn commit_tree(&self, tree: &str, parents: &[&CommitId], message: &str) -> Result<CommitId> {
        self.run_with_input(&Self::commit_tree_args(tree, parents), message.as_bytes()).map(CommitId::new)
    }

    pub(crate) fn commit_tree_args(tree: &str, parents: &[&CommitId]) -> Vec<String> {
        let mut args = vec!["commit-tree".to_owned(), format!("{tree}^{{tree}}")];
        args.extend(parents.iter().flat_map(|parent| ["-p".to_owned(), parent.to_string()]));
        args
    }

    /// The index as a tree.
    pub(crate) fn write_tree(&self) -> Result<TreeId> {
        self.run(&["write-tree"]).map(TreeId::new)
    }

    /// The same for a scratch index. A partial clone may lack most of its files, and need not download them for this.
    pub(crate) fn write_scratch_tree(&self) -> Result<TreeId> {
        self.run(&["write-tree", "--missing-ok"]).map(TreeId::new)
    }

    /// The object that `revision` names, if it exists.
    pub(crate) fn resolve(&self, revision: &str) -> Result<Option<String>> {
        let output = self.output(&["rev-parse", "--verify", "--quiet", "--end-of-options", revision])?;
        Ok(output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned()))
    }
}

fn verb(args: &[impl AsRef<OsStr>]) -> String {
    let mut words = args.iter().map(|arg| arg.as_ref().to_string_lossy());
    words.find(|word| !word.starts_with('-')).unwrap_or_default().into_owned()
}

/// Adds a setting to the text of a settings file.
pub(crate) fn write_setting(file: &mut String, key: &str, value: &str) {
    let quoted =
        |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"));
    let (section, name) = key.rsplit_once('.').unwrap_or_default();
    let header = section
        .split_once('.')
        .map_or(section.to_owned(), |(section, sub)| format!("{section} {}", quoted(sub)));
    let _ = writeln!(file, "[{header}]\n\t{name} = {}", quoted(value));
}
