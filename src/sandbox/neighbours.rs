//! Dependencies beside the project, which a manifest names by a relative path such as `../lib`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::places;
use crate::ecosystems::table;
use crate::sys::{Env, Project, fs, process};

/// What confined work may read of them. Only committed manifests count, since the agent can edit the others.
pub(super) fn of(env: &Env, project: &Project) -> Vec<PathBuf> {
    let mut search = env.command("git");
    search.current_dir(&project.root);
    search.args([
        "grep",
        "--null",
        "--no-color",
        "--no-line-number",
        "--no-column",
        "-IE",
        r"\.\.[/\\]",
        "HEAD",
        "--",
    ]);
    search.args(table::manifests().map(|name| format!(":(glob)**/{name}")));
    let found = process::output(search, &[]).map(|output| output.stdout).unwrap_or_default();
    let mut waiting = Vec::new();
    for line in String::from_utf8_lossy(&found).lines() {
        if let Some((file, text)) = line.strip_prefix("HEAD:").and_then(|line| line.split_once('\0')) {
            waiting.extend(named_in(&project.root.join(file), text));
        }
    }

    let (mut seen, mut shown) = (BTreeSet::new(), Vec::new());
    while let Some(dir) = waiting.pop() {
        let is_beside = !dir.starts_with(&project.root) && !project.root.starts_with(&dir);
        if !is_beside || !seen.insert(dir.clone()) {
            continue;
        }
        let manifests = manifests_in(&dir);
        if !manifests.is_empty() {
            shown.extend(places::without_secrets(&dir));
            // A member of a workspace takes settings from its root.
            shown.extend(dir.ancestors().skip(1).take(2).flat_map(manifests_in));
        }
        for file in manifests {
            waiting.extend(named_in(&file, &fs::read_text(&file).ok().flatten().unwrap_or_default()));
        }
    }
    shown
}

fn manifests_in(dir: &Path) -> Vec<PathBuf> {
    let mut files = fs::list(dir).unwrap_or_default();
    files.retain(|file| table::is_manifest(&file.file_name().unwrap_or_default().to_string_lossy()));
    files
}

/// The real folders that the text of `manifest` names by a path that starts with `..`.
fn named_in(manifest: &Path, text: &str) -> Vec<PathBuf> {
    let text = text.replace('\\', "/");
    let words = text.split(|letter: char| letter.is_whitespace() || "\"'<>()[],:=".contains(letter));
    let paths = words.filter(|word| word.starts_with("../")).filter_map(|word| {
        let mut path = manifest.parent()?.to_owned();
        // By name, since the agent could replace a folder of the project with a link.
        for part in word.split('/').take_while(|part| !part.contains('*')) {
            if part == ".." {
                path.pop();
            } else {
                path.push(part);
            }
        }
        dunce::canonicalize(&path).ok().filter(|real| *real == path)
    });
    paths.map(|path| if path.is_file() { path.with_file_name("") } else { path }).collect()
}
