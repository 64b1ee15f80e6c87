//! Where copies are, and what they see around them.

use std::path::{Path, PathBuf};

use crate::sys::{Env, IoContext, Project, Result, fs, text};

/// Stands for the checkout's parent folder.
const PARENT: &str = "_";
/// A folder with more, such as `/tmp`, is no neighbourhood.
const MAX_NEIGHBOURS: usize = 500;

/// The folder for the copies of `owner`. It is outside the project, where no search from either side finds the other.
pub(crate) fn copies_dir(env: &Env, project: &Project, owner: &str) -> Result<PathBuf> {
    let name = text::digest(format!("{} {owner}", project.root.display()));
    let places = [env.state_dir(), env.cache_dir()].map(|dir| real(&dir).join("copies"));
    let outside =
        || places.iter().filter(|dir| !dir.starts_with(&project.root) && !dir.starts_with(&project.checkout));
    // A space breaks the first line of a script, and a command that names the project without quotes.
    let is_plain = |dir: &&PathBuf| {
        !dir.to_string_lossy().contains(|c: char| c.is_whitespace() || "'\"$&;()".contains(c))
    };
    if let Some(dir) = outside().find(is_plain).or(outside().next()) {
        return Ok(dir.join(name));
    }
    let dir = real(&env.temp_dir())
        .join(format!("omghc-copies-{}", text::digest(env.home().as_os_str().as_encoded_bytes())));
    fs::create_private_dir(&dir).map(|()| dir.join(name))
}

/// Without links, as programs will report it, even where its end does not exist yet.
fn real(path: &Path) -> PathBuf {
    let resolved = path
        .ancestors()
        .find_map(|dir| Some(dunce::canonicalize(dir).ok()?.join(path.strip_prefix(dir).ok()?)));
    resolved.unwrap_or_else(|| path.to_owned())
}

/// The copy's root in `room`. It has the checkout's name, which some tools take for the package's.
pub(super) fn root_in(room: &Path, checkout: &Path) -> PathBuf {
    room.join(PARENT).join(checkout.file_name().unwrap_or("project".as_ref()))
}

/// Links what lies beside the checkout and beside its parent, so that a dependency such as `../lib` is found.
///
/// `redirect` gives the place that stands for a neighbour.
pub(super) fn link_neighbours(
    room: &Path,
    checkout: &Path,
    redirect: impl Fn(&Path) -> PathBuf,
) -> Result<()> {
    let copy = root_in(room, checkout);
    for (original, mirror) in checkout.ancestors().zip(copy.ancestors()).take(2) {
        let (Some(around), Some(mirror_around)) = (original.parent(), mirror.parent()) else { break };
        let neighbours = fs::list(around).unwrap_or_default();
        if neighbours.len() > MAX_NEIGHBOURS || around.parent().is_none() {
            break;
        }
        for neighbour in neighbours {
            let name = neighbour.file_name().unwrap_or_default();
            let link = mirror_around.join(name);
            let is_foreign = name != ".git"
                && name != ".omghc"
                && (neighbour == original || !room.starts_with(&neighbour));
            if is_foreign && link.symlink_metadata().is_err() {
                let target = if neighbour == original { mirror.to_owned() } else { redirect(&neighbour) };
                match fs::link(&target, &link, neighbour.is_dir()) {
                    // Links need a privilege there, and most projects need no neighbour.
                    Err(_) if cfg!(windows) => return Ok(()),
                    linked => linked.or_cannot("link", &link)?,
                }
            }
        }
    }
    Ok(())
}
