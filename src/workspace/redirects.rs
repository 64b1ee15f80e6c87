//! Turns the paths that lead into the user's checkout and installations into those of a copy.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::sys::{Env, shell};

/// They say where the user, omghc and Copilot keep their own files.
const KEPT_VARIABLES: [&str; 6] = ["HOME", "USERPROFILE", "OMGHC_", "COPILOT_", "XDG_", "GIT_CONFIG"];

/// Pairs of an original path and its replacement, longest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Redirects(Vec<(String, String)>);

impl Redirects {
    pub(super) fn add(&mut self, from: &Path, to: &Path) {
        let [from, to] = [from, to].map(|path| path.to_string_lossy().into_owned());
        if cfg!(windows) {
            // As URLs and string literals spell them.
            self.0.extend(
                ["/", r"\\"].map(|separator| (from.replace('\\', separator), to.replace('\\', separator))),
            );
        }
        self.0.push((from, to));
        self.0.sort_by(|(a, _), (b, _)| b.len().cmp(&a.len()).then(a.cmp(b)));
        self.0.dedup();
    }

    /// Also redirects each original from its new place.
    pub(super) fn add_moved(&mut self, moved: &Self) {
        for (from, to) in self.0.clone() {
            self.add(&moved.path(Path::new(&from)), Path::new(&to));
        }
    }

    /// Also redirects the other spellings in `texts`: through a link, `~` or `$HOME`.
    pub(super) fn add_aliases<'a>(&mut self, env: &Env, texts: impl Iterator<Item = &'a str>) {
        let named: std::collections::BTreeSet<_> = texts.flat_map(|text| named_paths(env, text)).collect();
        for (typed, path) in named {
            for (typed, path) in Path::new(&typed).ancestors().zip(path.ancestors()) {
                let Ok(real) = dunce::canonicalize(path) else { continue };
                if let Some((_, to)) = self.0.iter().find(|(from, _)| Path::new(from) == real).cloned()
                    && typed.file_name().is_some()
                    && typed.parent().is_some_and(|above| above != Path::new(""))
                {
                    self.add(typed, Path::new(&to));
                    self.add(path, Path::new(&to));
                }
            }
        }
    }

    /// `None` when nothing in `bytes` is redirected.
    pub(super) fn bytes(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let mut found = Vec::new();
        for (rank, (from, _)) in self.0.iter().enumerate() {
            let is_whole = |at: &usize| starts_path(&bytes[..*at]) && ends_name(&bytes[at + from.len()..]);
            found.extend(memchr::memmem::find_iter(bytes, from).filter(is_whole).map(|at| (at, rank)));
        }
        found.sort_unstable();
        let (mut redirected, mut done) = (Vec::new(), 0);
        for (at, rank) in found {
            if at >= done {
                let (from, to) = &self.0[rank];
                redirected.extend([&bytes[done..at], to.as_bytes()].concat());
                done = at + from.len();
            }
        }
        (done > 0).then(|| [&redirected, &bytes[done..]].concat())
    }

    pub(super) fn text(&self, text: &str) -> String {
        self.bytes(text.as_bytes())
            .map_or_else(|| text.to_owned(), |bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    pub(super) fn path(&self, path: &Path) -> PathBuf {
        let inside = self.0.iter().find_map(|(from, to)| Some((to, path.strip_prefix(from).ok()?)));
        inside.map_or_else(
            || path.to_owned(),
            |(to, rest)| Path::new(to).components().chain(rest.components()).collect(),
        )
    }

    pub(super) fn env(&self, env: &Env) -> Env {
        let movable =
            env.text_vars().filter(|(name, _)| !KEPT_VARIABLES.iter().any(|kept| name.starts_with(kept)));
        movable.fold(env.clone(), |env, (name, value)| env.with_var(name, self.text(value)))
    }
}

/// Finds the paths in a text that lead into one folder.
pub(crate) struct PathFinder(Redirects);

impl PathFinder {
    /// The folder may also be spelled from the home folder of `env`.
    pub(crate) fn new(env: &Env, dir: &Path) -> Self {
        let mut spellings = Redirects::default();
        spellings.add(dir, dir);
        if let Some(in_home) = dir.strip_prefix(env.home()).ok().filter(|rest| *rest != Path::new("")) {
            for home in ["~", "$HOME", "${HOME}", "$(HOME)"] {
                spellings.add(&Path::new(home).join(in_home), dir);
            }
        }
        Self(spellings)
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.0.bytes(text.as_bytes()).is_some()
    }
}

/// Each path in a command or a variable that may lead out of the working directory, as it is typed and in full.
pub(super) fn named_paths(env: &Env, text: &str) -> Vec<(String, PathBuf)> {
    let is_separator = |c: char| "\"'=;&|<>()".contains(c) || (c == ':' && cfg!(unix));
    // A part is tried whole too, since a quoted path may hold spaces.
    let words = text.split(is_separator).flat_map(|part| part.split_whitespace().chain([part.trim()]));
    let read = |word: &str| {
        let in_home = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|home| word.strip_prefix(home));
        let path = in_home.map_or_else(|| PathBuf::from(word), |rest| env.home().join(rest));
        (path.is_absolute() || word.starts_with("../"))
            .then(|| (word.to_owned(), shell::resolve(env.cwd(), &path.to_string_lossy())))
    };
    words.filter_map(read).collect()
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_-+@~".contains(&byte)
}

/// A path may follow a flag, as in `-I/src`, but not the start of another path.
fn starts_path(before: &[u8]) -> bool {
    match before {
        [] | [.., b'-'] | [b'-', _] | [.., b' ' | b'"' | b'\'' | b'=', b'-', _] => true,
        [.., last] => !is_in_name(*last) && !b".})".contains(last),
    }
}

fn ends_name(after: &[u8]) -> bool {
    match after {
        [b'.', next, ..] | [next, ..] => !is_in_name(*next),
        [] => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_are_redirected() {
        let mut redirects = Redirects::default();
        redirects.add(Path::new("/w/app"), Path::new("/copy"));
        redirects.add(Path::new("/w/app/env"), Path::new("/env"));
        for (text, redirected) in [
            ("#!/w/app/bin/python", "#!/copy/bin/python"),
            ("A=/w/app:/w/app/env/bin cc -I/w/app", "A=/copy:/env/bin cc -I/copy"),
            ("{'url': 'file:///w/app'}", "{'url': 'file:///copy'}"),
            (
                "/w/app2 /w/app.old /x/w/app ./w/app ${R}/w/app",
                "/w/app2 /w/app.old /x/w/app ./w/app ${R}/w/app",
            ),
        ] {
            assert_eq!(redirects.text(text), redirected);
        }
    }
}
