//! Finds the copies of a run or team again after their project has moved.
//!
//! Their folder keeps its name, which is written into their installed packages. A note says whose it is now.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::copy::TrueCopy;
use super::pool::Pool;
use super::redirects::Redirects;
use super::{location, submodules};
use crate::sys::{Cancel, Env, Git, Project, Result, fs};

#[derive(Serialize, Deserialize)]
struct Note {
    project: PathBuf,
    owner: String,
}

/// The folder for the copies of `owner`, which outlast a process.
///
/// `is_still_in` says whether the project at another place has that owner too. This one is then a duplicate of it, and
/// does not get its copies.
pub(crate) fn find_copies(
    env: &Env,
    project: &Project,
    owner: &str,
    is_still_in: &dyn Fn(&Project) -> bool,
) -> Result<PathBuf> {
    let root = location::root(env, project)?;
    let notes = Pool::beside(&root).dir().join("moved");
    let note_of = |folder: &Path| notes.join(folder.file_name().unwrap_or_default());
    for note in fs::list(&notes)? {
        if !root.join(note.file_name().unwrap_or_default()).exists() {
            fs::remove(&note)?;
        }
    }

    let mut held = Vec::new();
    for folder in fs::list(&root)? {
        if let Some(holder) = holder(&folder, &note_of(&folder), owner) {
            held.push((folder, holder));
        }
    }
    let own = held.iter().find(|(_, holder)| *holder == project.root);
    let has_left = |holder: &Path| !holder.exists() || !is_still_in(&Project::find(holder));
    let Some((folder, holder)) = own.or_else(|| held.iter().find(|(_, holder)| has_left(holder))) else {
        let mut folder = root.join(location::folder_name(&project.root, owner));
        // A duplicate may stand where the original has been.
        if held.iter().any(|(taken, _)| *taken == folder) {
            folder.as_mut_os_string().push("-2");
        }
        return Ok(folder);
    };

    if *holder != project.root {
        fs::write_json(&note_of(folder), &Note { project: project.root.clone(), owner: owner.to_owned() })?;
    }
    // The attempts of a race come here side by side.
    let _turn = Pool::beside(&root).lock()?;
    for room in location::rooms(folder) {
        if let Some(old_root) = location::project_of(&room).filter(|old_root| *old_root != project.root) {
            follow_project(env, room, &old_root, project)?;
        }
    }
    Ok(folder.clone())
}

/// The project for which `folder` holds the copies of `owner`.
fn holder(folder: &Path, note: &Path, owner: &str) -> Option<PathBuf> {
    if let Ok(Some(note)) = fs::read_json::<Note>(note) {
        return (note.owner == owner).then_some(note.project);
    }
    let project = location::rooms(folder).iter().find_map(|room| location::project_of(room))?;
    let name = folder.file_name()?.to_str()?;
    name.starts_with(&location::folder_name(&project, owner)).then_some(project)
}

/// It can be repeated until its last step is done.
fn follow_project(env: &Env, room: PathBuf, old_root: &Path, project: &Project) -> Result<()> {
    let mut moved = Redirects::default();
    moved.add(old_root, &project.root);
    // So that a move into a subfolder is not made twice.
    moved.add(&project.root, &project.root);
    let copy = TrueCopy::at(room, &Git::new(env, &project.checkout), &Cancel::default());
    follow_in_repository(&copy.git, &moved)?;
    copy.rewire(&moved)?;
    project.adopt_copy(&copy.dir)
}

fn follow_in_repository(git: &Git, moved: &Redirects) -> Result<()> {
    for name in [".git/objects/info/alternates", ".git/config"] {
        let file = git.dir().join(name);
        if let Some(text) = std::fs::read(&file).ok().and_then(|text| moved.bytes(&text)) {
            fs::write(&file, text)?;
        }
    }
    // A repository that is broken is its owner's to salvage.
    for submodule in submodules::paths(git).unwrap_or_default().iter().map(|path| git.inside(path)) {
        if submodules::is_present(&submodule) {
            follow_in_repository(&submodule, moved)?;
        }
    }
    Ok(())
}
