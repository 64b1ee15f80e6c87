//! Where copies are, and what they see around them.
//!
//! A room holds one copy. A run or team has a folder of rooms in `copies/`. A room that is in `copies/` itself is
//! temporary: it is of use only to the process that made it.

use std::path::{Path, PathBuf};

use crate::sys::copies_root::{COPIES, TEMPORARY_COPIES, is_copies_root};
use crate::sys::{Env, IoContext, Project, Result, fs, text};

/// Stands for the checkout's parent folder.
const PARENT: &str = "_";
/// A folder with more, such as `/tmp`, is no neighbourhood.
const MAX_NEIGHBOURS: usize = 500;

/// A place for what `owner` needs only while this process lives.
pub(crate) fn copies_dir(env: &Env, project: &Project, owner: &str) -> Result<PathBuf> {
    Ok(root(env, project)?.join(folder_name(&project.root, owner)))
}

pub(super) fn folder_name(project: &Path, owner: &str) -> String {
    text::digest(format!("{} {owner}", project.display()))
}

/// `copies/`. It is outside the project, where no search from either side finds the other.
pub(super) fn root(env: &Env, project: &Project) -> Result<PathBuf> {
    let places = [env.state_dir(), env.cache_dir()].map(|dir| real(&dir).join(COPIES));
    let outside =
        || places.iter().filter(|dir| !dir.starts_with(&project.root) && !dir.starts_with(&project.checkout));
    // A space breaks the first line of a script, and a command that names the project without quotes.
    let is_plain = |dir: &&PathBuf| {
        !dir.to_string_lossy().contains(|c: char| c.is_whitespace() || "'\"$&;()".contains(c))
    };
    if let Some(dir) = outside().find(is_plain).or(outside().next()) {
        return Ok(dir.clone());
    }
    let dir = real(&env.temp_dir())
        .join(format!("{TEMPORARY_COPIES}{}", text::digest(env.home().as_os_str().as_encoded_bytes())));
    fs::create_private_dir(&dir).map(|()| dir)
}

/// The `copies/` that `room` is in.
pub(super) fn root_of(room: &Path) -> &Path {
    let parent = room.parent().unwrap_or(room);
    if is_copies_root(parent) { parent } else { parent.parent().unwrap_or(parent) }
}

/// omghc's own files in a room.
pub(super) fn store(room: &Path) -> PathBuf {
    room.join(".omghc-copy")
}

/// Held by the process that has made a temporary room.
pub(super) fn lock_file(room: &Path) -> PathBuf {
    store(room).join("lock")
}

/// Those in the folder of a run or team. What omghc has kept there is no room.
pub(super) fn rooms(folder: &Path) -> Vec<PathBuf> {
    let mut rooms = fs::list(folder).unwrap_or_default();
    rooms.retain(|room| !room.is_symlink() && store(room).is_dir());
    rooms
}

/// The root of the copy in `room`, once there is one. It keeps its name from whichever worktree it is looked for.
pub(super) fn copy_in(room: &Path) -> Option<PathBuf> {
    let named = fs::read_text(&store(room).join("checkout")).ok()??;
    Some(root_in(room, Path::new(&named)))
}

/// Where the project was when the copy in `room` last saw it.
pub(super) fn project_of(room: &Path) -> Option<PathBuf> {
    Project::origin(&copy_in(room)?)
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

/// The reverse of [`root_in`].
pub(crate) fn room_of(copy: &Path) -> &Path {
    copy.ancestors().nth(2).unwrap_or(copy)
}

/// Takes back [`link_neighbours`].
pub(super) fn unlink_neighbours(room: &Path) -> Result<()> {
    let entries = [fs::list(room)?, fs::list(&room.join(PARENT))?].concat();
    // For a link this removes only the link, and on Windows either kind.
    entries.iter().filter(|entry| entry.is_symlink()).try_for_each(|link| fs::remove_dir(link).map(drop))
}

/// Links what lies beside the checkout and beside its parent, so that a dependency such as `../lib` is found.
///
/// `redirect` gives the place that stands for a neighbour.
pub(super) fn link_neighbours(
    room: &Path,
    checkout: &Path,
    redirect: impl Fn(&Path) -> PathBuf,
) -> Result<()> {
    let copy = copy_in(room).unwrap_or_else(|| root_in(room, checkout));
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
