//! Clears away an oh-my-ghcopilot installation. Its skills would hide omghc's, and each request pays for its agents.

use std::path::{Path, PathBuf};

use super::changes::Changes;
use super::{json_file, old_servers, project_files};
use crate::sys::{Env, Result, fs, text};

pub(super) const STAMP: &str = ".omghc-setup-stamp";

/// The digest and path of each agent and skill as version 0.2.0 installs it. Any other contents are the user's.
const INSTALLED_FILES: &str = include_str!("old_files.txt");

const BLOCK_START: &str = "<!-- OMGHC:INSTRUCTIONS:START -->";
const BLOCK_END: &str = "<!-- OMGHC:INSTRUCTIONS:END -->";

/// `home` is Copilot's home, or a project's `.copilot`.
pub(super) fn clear(changes: &mut Changes, home: &Path) -> Result<()> {
    if !home.join(STAMP).exists() {
        return Ok(());
    }
    let (untouched, edited) = sort_files(home, INSTALLED_FILES);
    let detail = format!("drops {} of oh-my-ghcopilot's agents and skills", untouched.len());
    changes.retire(home, &untouched, &detail)?;
    for file in edited {
        changes.note(format!("{} is kept, since it is not as oh-my-ghcopilot wrote it.", file.display()));
    }

    let file = home.join("instructions.md");
    changes.clean(&file, "drops oh-my-ghcopilot's instructions", |saved| {
        let text = fs::read_limited(saved, &file)?;
        let parts = text.split_once(BLOCK_START).and_then(|(before, rest)| {
            Some([before, rest.split_once(BLOCK_END)?.1.trim_start_matches(['\r', '\n'])].concat())
        });
        Ok(crate::sys::encoding::encode_like(saved, &parts.unwrap_or(text)))
    })?;
    let file = home.join("settings.json");
    changes.clean(&file, "drops oh-my-ghcopilot's mark", |saved| {
        json_file::edit(&file, saved, |settings| {
            settings.top.get("_omghc").into_iter().for_each(jsonc_parser::cst::CstObjectProp::remove);
            Ok(())
        })
    })?;
    let file = old_servers::file(home);
    changes.clean(&file, "drops four MCP servers, whose tools the plugin has", |saved| {
        old_servers::strip(&file, saved)
    })?;
    changes.clean(&home.join(STAMP), "oh-my-ghcopilot's stamp", |_| Ok(Vec::new()))?;
    changes.next_step("Remove the old package: npm uninstall -g oh-my-ghcopilot");
    Ok(())
}

/// Those of the listed files that exist: the ones that match their digest, and the others.
fn sort_files(home: &Path, listing: &str) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (mut untouched, mut edited) = (Vec::new(), Vec::new());
    for (digest, name) in listing.lines().filter_map(|line| line.split_once(' ')) {
        let path = home.join(name);
        match fs::read_text(&path) {
            Ok(None) => {}
            Ok(Some(text)) if text::digest(&text) == digest => untouched.push(path),
            _ => edited.push(path),
        }
    }
    (untouched, edited)
}

/// The folders that Copilot trusts and that still have the Node hooks. Elsewhere it does not load them.
pub(super) fn projects_with_node_hooks(env: &Env) -> Vec<PathBuf> {
    let config = json_file::read(&env.copilot_home().join("config.json")).unwrap_or_default();
    let trusted = ["trustedFolders", "trusted_folders"].into_iter().filter_map(|key| config[key].as_array());
    let folders = trusted.flatten().filter_map(|folder| folder.as_str().map(PathBuf::from));
    folders.filter(|folder| project_files::has_node_hooks(folder)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_as_it_was_installed_is_moved_away() {
        let dir = tempfile::tempdir().unwrap();
        let (home, state) = (dir.path().join("copilot"), dir.path().join("omghc"));
        let [old, edited] = ["skills/a/SKILL.md", "skills/b/SKILL.md"].map(|name| home.join(name));
        fs::write(&old, "as installed\r\n").unwrap();
        fs::write(&edited, "my own\n").unwrap();
        let listing = ["a", "b", "c"]
            .map(|name| format!("{} skills/{name}/SKILL.md\n", text::digest("as installed\n")));
        let (untouched, kept) = sort_files(&home, &listing.concat());
        assert_eq!(kept, [edited]);

        let env = Env::current().unwrap().with_var("OMGHC_HOME", state);
        let mut changes = Changes::begin(&env, false).unwrap();
        changes.retire(&home, &untouched, "").unwrap();
        let backup = changes.finish().changes.remove(0).backup.unwrap();
        assert_eq!(std::fs::read(backup.join("skills/a/SKILL.md")).unwrap(), b"as installed\r\n");
        assert_eq!(fs::list(&home.join("skills")).unwrap(), [home.join("skills/b")]);
    }
}
