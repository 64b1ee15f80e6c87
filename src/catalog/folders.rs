//! Where saved skills and roles are: omghc's own folders, and those that Copilot loads skills and agents from.

use std::path::{Path, PathBuf};

use super::{Kind, Source};
use crate::config::Context;
use crate::sys::fs;

const DEEPEST: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// `NAME/SKILL.md`
    Skills,
    /// A skill as `NAME.md`.
    Commands,
    /// A skill as `NAME.prompt.md`.
    Prompts,
    /// `NAME.md` or `NAME.agent.md`
    Roles,
}

pub(super) struct Saved {
    pub(super) kind: Kind,
    pub(super) name: String,
    pub(super) source: Source,
    pub(super) path: PathBuf,
}

/// Those that come before the bundled ones, the one that wins first.
pub(super) fn ahead(context: &Context) -> Vec<Saved> {
    let Context { env, project, .. } = context;
    let own = |base: PathBuf| [(Layout::Skills, base.join("skills")), (Layout::Roles, base.join("prompts"))];
    let here = dunce::canonicalize(env.cwd()).unwrap_or_else(|_| project.checkout.clone());
    let between =
        here.ancestors().take_while(|dir| dir.starts_with(&project.checkout) && *dir != project.checkout);
    let copilots =
        between.chain([project.checkout.as_path()]).filter(|dir| *dir != env.home()).flat_map(|dir| {
            [
                (Layout::Skills, ".github/skills"),
                (Layout::Skills, ".agents/skills"),
                (Layout::Skills, ".claude/skills"),
                (Layout::Commands, ".claude/commands"),
                (Layout::Prompts, ".github/prompts"),
                (Layout::Roles, ".github/agents"),
                (Layout::Roles, ".claude/agents"),
            ]
            .map(|(layout, folder)| (layout, dir.join(folder)))
        });
    let users =
        own(env.config_dir()).into_iter().chain([(Layout::Skills, env.copilot_home().join("skills"))]);
    scan(Source::Project, own(project.dir()).into_iter().chain(copilots))
        .chain(scan(Source::User, users))
        .collect()
}

/// Those that other tools install for the user, which must not replace a bundled one in every project.
pub(super) fn behind(context: &Context) -> Vec<Saved> {
    let (env, home) = (&context.env, context.env.copilot_home());
    let settings = fs::read_text(&home.join("settings.json")).ok().flatten().unwrap_or_default();
    let settings: serde_json::Value =
        jsonc_parser::parse_to_serde_value(&settings, &jsonc_parser::ParseOptions::default())
            .unwrap_or_default();
    let added = settings["skillDirectories"].as_array().into_iter().flatten().filter_map(|dir| dir.as_str());
    let added = added.chain(env.var("COPILOT_SKILLS_DIRS").into_iter().flat_map(|dirs| dirs.split(',')));
    let added = added.map(|dir| {
        dir.strip_prefix("~/").map_or_else(|| env.cwd().join(dir.trim()), |below| env.home().join(below))
    });
    let list = |dir: PathBuf| fs::list(&dir).unwrap_or_default();
    let plugins = list(home.join("installed-plugins")).into_iter().flat_map(list);
    let folders = [env.home().join(".agents/skills")]
        .into_iter()
        .chain(added)
        .map(|dir| (Layout::Skills, dir))
        .chain([(Layout::Roles, home.join("agents"))])
        .chain(plugins.flat_map(|plugin| {
            [(Layout::Skills, plugin.join("skills")), (Layout::Roles, plugin.join("agents"))]
        }));
    scan(Source::User, folders).collect()
}

fn scan(source: Source, folders: impl Iterator<Item = (Layout, PathBuf)>) -> impl Iterator<Item = Saved> {
    folders.flat_map(move |(layout, folder)| {
        let mut found = Vec::new();
        collect(layout, &folder, DEEPEST, &mut found);
        let kind = if layout == Layout::Roles { Kind::Role } else { Kind::Skill };
        found.into_iter().map(move |(name, path)| Saved { kind, name, source, path })
    })
}

fn collect(layout: Layout, folder: &Path, depth: usize, found: &mut Vec<(String, PathBuf)>) {
    for path in fs::list(folder).unwrap_or_default() {
        match saved_file(if layout == Layout::Skills { Kind::Skill } else { Kind::Role }, &path) {
            Some((name, file)) if layout == Layout::Prompts => {
                found.extend(name.strip_suffix(".prompt").map(|name| (name.to_owned(), file)));
            }
            Some(item) => found.push(item),
            None if depth > 1 && path.is_dir() && !path.ends_with(".git") => {
                collect(layout, &path, depth - 1, found);
            }
            None => {}
        }
    }
}

/// The name and file of an item in a folder of skills or roles, in any letter case.
pub(super) fn saved_file(kind: Kind, path: &Path) -> Option<(String, PathBuf)> {
    let lower_name = |path: &Path| Some(path.file_name()?.to_str()?.to_lowercase());
    let name = lower_name(path)?;
    match kind {
        Kind::Role => {
            Some((name.strip_suffix(".md")?.trim_end_matches(".agent").to_owned(), path.to_owned()))
        }
        Kind::Skill => {
            let file = fs::list(path)
                .ok()?
                .into_iter()
                .find(|file| lower_name(file).as_deref() == Some("skill.md"))?;
            Some((name, file))
        }
    }
}
