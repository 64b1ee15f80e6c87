//! Where the programs on `PATH` are installed, behind links and scripts.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{places, wsl};
use crate::config::Allowance;
use crate::sys::{Env, Project};

/// A folder with one of these beside its programs is an installation.
const LIBRARIES: [&str; 3] = ["lib", "libexec", ".bin"];
/// A script that starts another program names it near its top.
const SCRIPT_BYTES: u64 = 2048;
const LONGEST_CHAIN: usize = 8;

/// The folders on `PATH`, and what their programs need in the home folder.
pub(super) fn installations(env: &Env, project: &Project) -> BTreeSet<PathBuf> {
    let home = real(env.home());
    let mut written = places::caches(env);
    written.extend(Allowance::of(env).into_iter().flat_map(|allowance| allowance.write));
    written.extend([env.temp_dir(), env.state_dir(), project.root.clone(), project.checkout.clone()]);
    let written = written.iter().flat_map(|dir| [dir.clone(), real(dir)]);
    let written = written.filter(|dir| !home.starts_with(real(dir))).collect();
    let mut search = Search { env, home, written, seen: BTreeSet::new(), shown: BTreeSet::new() };

    let mut dirs = BTreeSet::new();
    for dir in folders(env).filter(|dir| dir.is_absolute() && !wsl::is_on_a_drive(dir)) {
        if !search.is_written(&dir) {
            dirs.insert(real(&dir));
        }
    }
    for dir in dirs {
        let is_the_users = dir.starts_with(&search.home);
        for entry in std::fs::read_dir(&dir).into_iter().flatten().flatten() {
            if is_the_users || entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                search.follow(&entry.path(), LONGEST_CHAIN);
            }
        }
        search.show_folder(&dir);
        search.shown.insert(dir);
    }
    // Each path costs a mount or a rule.
    let Search { mut shown, home, .. } = search;
    shown.retain(|path| !home.starts_with(path));
    let is_covered = |path: &Path| path.ancestors().skip(1).any(|above| shown.contains(above));
    shown.iter().filter(|path| !is_covered(path)).cloned().collect()
}

/// `PATH` with the real names of its folders, where a link in a hidden place leads to one, as fnm's does.
pub(super) fn path_without_links(env: &Env) -> Option<OsString> {
    let project = Project::find(env.cwd());
    let is_hidden = |dir: &Path| {
        let is_private = dir.starts_with(env.home()) || dir.starts_with("/run/user");
        is_private && !dir.starts_with(&project.checkout) && !dir.starts_with(env.state_dir())
    };
    let dirs: Vec<_> = folders(env).map(|dir| if is_hidden(&dir) { real(&dir) } else { dir }).collect();
    if folders(env).eq(dirs.iter().cloned()) {
        return None;
    }
    std::env::join_paths(dirs).ok()
}

fn folders(env: &Env) -> impl Iterator<Item = PathBuf> {
    env.var_os("PATH").map(std::env::split_paths).into_iter().flatten()
}

fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

struct Search<'a> {
    env: &'a Env,
    home: PathBuf,
    /// The agent could put a link to any file there.
    written: Vec<PathBuf>,
    seen: BTreeSet<PathBuf>,
    shown: BTreeSet<PathBuf>,
}

impl Search<'_> {
    fn is_written(&self, path: &Path) -> bool {
        self.written.iter().any(|dir| path.starts_with(dir))
    }

    /// The folder of `program` has its real name.
    fn follow(&mut self, program: &Path, steps: usize) {
        if steps == 0 || self.is_written(program) {
            return;
        }
        let next = match std::fs::read_link(program) {
            Ok(target) => vec![program.with_file_name(target)],
            Err(_) if program.starts_with(&self.home) => self.named_in(program),
            Err(_) => return,
        };
        for target in next {
            let (Some(dir), Some(name)) = (target.parent(), target.file_name()) else { continue };
            if Some(dir) == program.parent() && !dir.starts_with(&self.home) || self.is_written(&target) {
                continue;
            }
            let dir = real(dir);
            let target = dir.join(name);
            if !self.seen.insert(target.clone()) || self.is_written(&target) {
                continue;
            }
            if target.starts_with(&self.home) && is_program(&target) {
                self.show_folder(&dir);
                // A link is shown by its folder alone, and what it leads to in the next step.
                if !target.is_symlink() {
                    self.shown.insert(target.clone());
                }
            }
            self.follow(&target, steps - 1);
        }
    }

    /// The programs in the home folder that a script names, its interpreter among them.
    fn named_in(&self, file: &Path) -> Vec<PathBuf> {
        let mut start = Vec::new();
        if is_program(file) {
            let _ =
                std::fs::File::open(file).and_then(|file| file.take(SCRIPT_BYTES).read_to_end(&mut start));
        }
        if !start.starts_with(b"#!") {
            return Vec::new();
        }
        let home = self.env.home();
        let homes = [&format!("{}/", home.display()), "$HOME/", "${HOME}/", "~/"];
        let script = String::from_utf8_lossy(&start);
        let rests = homes.into_iter().flat_map(|prefix| script.split(prefix).skip(1));
        let names = rests.flat_map(|rest| {
            let quoted = rest.split(['"', '\'', '\n', '\r']).next().unwrap_or_default();
            [quoted, quoted.split([' ', '\t', ';', ')']).next().unwrap_or_default()]
        });
        names.map(|name| home.join(name)).filter(|path| is_program(path)).collect()
    }

    /// Shows the installation that a folder of programs belongs to, if it belongs to one.
    fn show_folder(&mut self, dir: &Path) {
        if !self.seen.insert(dir.to_owned()) {
            return;
        }
        let shared = ["", ".local", ".local/share", ".config"].map(|name| self.home.join(name));
        let is_installation = |prefix: &&Path| {
            !shared.iter().any(|dir| dir == prefix) && LIBRARIES.iter().any(|part| prefix.join(part).is_dir())
        };
        let packages = dir.ancestors().filter(|above| above.ends_with("node_modules")).last();
        let Some(prefix) = packages.or_else(|| dir.ancestors().take(2).filter(is_installation).last()) else {
            return;
        };
        self.shown.extend(places::without_secrets(prefix));
    }
}

fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| {
        #[cfg(unix)]
        let may_run = std::os::unix::fs::PermissionsExt::mode(&file.permissions()) & 0o111 != 0;
        #[cfg(not(unix))]
        let may_run = true;
        file.is_file() && may_run
    })
}
