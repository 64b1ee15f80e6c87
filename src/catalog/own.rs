//! Creating and removing the skills and roles that users write.

use std::path::{Path, PathBuf};

use super::{Kind, keyword};
use crate::config::Context;
use crate::sys::{Error, IoContext, Result, fs, text};

/// Writes a new file in the project's or the user's folder, and never replaces one.
pub(crate) fn create(
    context: &Context,
    kind: Kind,
    name: &str,
    in_project: bool,
    text: &str,
) -> Result<PathBuf> {
    text::check_name("name", name)?;
    if keyword::BUILT_IN.contains(&name) || !name.contains(|c: char| c.is_ascii_lowercase()) {
        return Err(
            Error::usage(format!("${name} means something else to `__`")).with_hint("choose another name")
        );
    }
    let base = if in_project { context.project.dir() } else { context.env.config_dir() };
    let (folder, file) = match kind {
        Kind::Skill => (base.join("skills"), Path::new(name).join("SKILL.md")),
        Kind::Role => (base.join("prompts"), PathBuf::from(format!("{name}.md"))),
    };
    let mut saved = fs::list(&folder)?.into_iter().filter_map(|path| super::folders::saved_file(kind, &path));
    if let Some((_, existing)) = saved.find(|(known, _)| known == name) {
        return Err(Error::usage(format!("{} exists already", existing.display()))
            .with_hint(format!("change it with `omghc skill edit {name}`")));
    }
    let path = folder.join(file);
    fs::write(&path, text).map(|()| path)
}

/// Removes `file` and returns where a copy of it is. A skill's scripts and other files stay where they are.
pub(crate) fn remove(context: &Context, kind: Kind, name: &str, file: &Path) -> Result<PathBuf> {
    let kept = context
        .env
        .state_dir()
        .join("removed")
        .join(format!("{name}-{}.md", jiff::Timestamp::now().as_millisecond()));
    fs::create_parent(&kept)?;
    std::fs::copy(file, &kept).or_cannot("copy", file)?;
    let has_own_folder =
        kind == Kind::Skill && file.file_name().is_some_and(|name| name.eq_ignore_ascii_case("skill.md"));
    match file.parent().filter(|_| has_own_folder) {
        // The folder that it points to is somebody's source.
        Some(folder) if folder.is_symlink() => drop(fs::remove_dir(folder)?),
        folder => {
            fs::remove(file)?;
            let _only_if_empty = folder.map(std::fs::remove_dir);
        }
    }
    Ok(kept)
}
