//! The files that a tool call would change.

use std::path::{Component, Path, PathBuf};

use globset::Glob;

use crate::sys::shell::{Step, UNKNOWN, resolve};
use crate::sys::{Env, fs};

/// Editing tools take `~/`, and an editor's may name a file by its URL.
pub(in crate::hooks) fn named_by_tool(path: &str, env: &Env) -> PathBuf {
    match path.strip_prefix("~/") {
        Some(inside) => resolve(env.home(), inside),
        None => resolve(env.cwd(), path.trim_start_matches("file://")),
    }
}

/// Those that the commands name. What a script or build does by itself can't be seen.
pub(super) fn by_commands(steps: &[Step]) -> Vec<PathBuf> {
    let mut changed = Vec::new();
    for step in steps {
        let git = step.git();
        let (dir, named) =
            git.as_ref().map_or_else(|| (&step.dir, written(step)), |git| (&git.dir, by_git(git)));
        let named = named.iter().map(|name| resolve(dir, name));
        let outputs = step.outputs.iter().map(|name| resolve(&step.dir, name));
        let known = named.chain(outputs).filter(|path| !path.to_string_lossy().contains(UNKNOWN));
        changed.extend(known.filter(|path| !path.starts_with("/dev")).flat_map(|path| expand(&path)));
    }
    changed
}

fn written(step: &Step) -> Vec<String> {
    let operands = step.operands();
    let named = match step.program.as_str() {
        "rm" | "unlink" | "rmdir" | "shred" | "truncate" | "touch" | "tee" => operands,
        "chmod" | "chown" => operands.into_iter().skip(1).collect(),
        "sed" | "perl" if step.has_flag("i", "--in-place") => operands.into_iter().skip(1).collect(),
        "dd" => step.args.iter().filter_map(|arg| arg.strip_prefix("of=")).collect(),
        "mv" => return transferred(step, true),
        "cp" | "ln" | "install" => return transferred(step, false),
        _ => Vec::new(),
    };
    named.into_iter().filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

fn by_git(git: &Step) -> Vec<String> {
    let named = match git.program.as_str() {
        "mv" => return transferred(git, true),
        "rm" if !git.has_flag("", "--cached") => git.operands(),
        "restore" if !git.has_flag("S", "--staged") || git.has_flag("W", "--worktree") => git.operands(),
        "checkout" => git.operands().into_iter().filter(|name| git.dir.join(name).exists()).collect(),
        _ => Vec::new(),
    };
    named.into_iter().map(str::to_owned).collect()
}

/// A copy into a folder changes the new files, not the whole folder.
fn transferred(step: &Step, sources_go: bool) -> Vec<String> {
    let operands = step.operands();
    let Some((target, sources)) = operands.split_last() else { return Vec::new() };
    let inside = |source: &&str| Some(format!("{target}/{}", Path::new(source).file_name()?.display()));
    let mut changed: Vec<_> = if step.dir.join(target).is_dir() {
        sources.iter().filter_map(inside).collect()
    } else {
        vec![(*target).to_owned()]
    };
    changed.extend(sources.iter().filter(|_| sources_go).map(|source| (*source).to_owned()));
    changed
}

/// The files that the wildcards in a path stand for.
pub(in crate::hooks) fn expand(path: &Path) -> Vec<PathBuf> {
    path.components().fold(vec![PathBuf::new()], |folders, part| {
        let pattern = part.as_os_str().to_str().filter(|name| name.contains(['*', '?', '{']));
        let pattern = pattern.filter(|_| matches!(part, Component::Normal(_)));
        let glob = pattern.and_then(|pattern| Some((pattern, Glob::new(pattern).ok()?.compile_matcher())));
        let inside = |folder: &PathBuf| match &glob {
            Some((pattern, glob)) if !folder.join(part).exists() => {
                let matches = |file: &PathBuf| {
                    let name = file.file_name().unwrap_or_default().to_string_lossy();
                    glob.is_match(&*name) && (pattern.starts_with('.') || !name.starts_with('.'))
                };
                fs::list(folder).unwrap_or_default().into_iter().filter(matches).collect()
            }
            _ => vec![folder.join(part)],
        };
        folders.iter().flat_map(inside).collect()
    })
}
