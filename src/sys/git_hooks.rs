//! The settings that keep a git command from firing the repository's hooks.

/// A `core.hooksPath` that can't be created. Given `/dev/null`, Git LFS makes a folder `dev/null/` in the checkout.
const NO_FOLDER: &str = ".git/HEAD/none";

/// They write neither a ref nor an index. Some must also see the hooks as the user has set them.
const VERBS_WITHOUT_HOOKS: [&str; 22] = [
    "blame",
    "cat-file",
    "check-ignore",
    "commit-tree",
    "config",
    "diff-index",
    "diff-tree",
    "for-each-ref",
    "grep",
    "hash-object",
    "log",
    "ls-files",
    "ls-remote",
    "ls-tree",
    "merge-base",
    "merge-file",
    "merge-tree",
    "pack-objects",
    "rev-list",
    "rev-parse",
    "unpack-objects",
    "var",
];

/// Lists the keys that declare a hook in git's settings, which git 2.54 introduced.
pub(super) const LIST_DECLARED: [&str; 5] =
    ["config", "-z", "--name-only", "--get-regexp", r"^hook\..+\.event$"];

pub(super) fn may_be_fired_by(verb: &str) -> bool {
    !VERBS_WITHOUT_HOOKS.contains(&verb)
}

/// `declared` is the output of [`LIST_DECLARED`]. Git has no switch for all such hooks, so each is named.
pub(super) fn disabling(declared: &str) -> Vec<(String, &'static str)> {
    let hooks = declared.split_terminator('\0').filter_map(|key| key.strip_suffix(".event"));
    let mut settings: Vec<_> = hooks.map(|hook| (format!("{hook}.enabled"), "false")).collect();
    settings.push(("core.hooksPath".to_owned(), NO_FOLDER));
    settings
}
