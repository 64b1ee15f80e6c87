use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use include_dir::{Dir, include_dir};

use super::folders::{self, Saved};
use super::{Entry, Kind, Source, front_matter};
use crate::config::{Context, ModelRequest, Permissions, Tier};
use crate::sys::{Error, Result, fs, text};

static SKILLS: Dir = include_dir!("$CARGO_MANIFEST_DIR/skills");
static ROLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/prompts");

const ROLE_ALIASES: [(&str, &str); 9] = [
    ("oracle", "architect"),
    ("librarian", "researcher"),
    ("frontend-engineer", "designer"),
    ("document-writer", "writer"),
    ("sisyphus-junior", "executor"),
    ("prometheus", "planner"),
    ("metis", "analyst"),
    ("momus", "critic"),
    ("multimodal-looker", "vision"),
];
const SKILL_ALIASES: [(&str, &str); 2] = [("ulw", "ultrawork"), ("uw", "ultrawork")];
const TIER_SUFFIXES: [(&str, Tier); 3] =
    [("-low", Tier::Haiku), ("-medium", Tier::Sonnet), ("-high", Tier::Opus)];

/// The skills and roles by name. A file is read only when its entry is asked for.
#[derive(Debug, Clone)]
pub(crate) struct Catalog {
    /// Each name's files, the one that wins first.
    files: BTreeMap<(Kind, String), Vec<File>>,
    /// A skill's `name:` and its folder, where they differ. Read when a name is not found otherwise.
    declared: OnceLock<Vec<(String, String)>>,
}

#[derive(Debug, Clone)]
enum File {
    Saved(Source, PathBuf),
    Bundled(&'static str),
}

/// A role as somebody named it, perhaps with a tier after it.
#[derive(Debug, Clone)]
pub(crate) struct Role {
    pub(crate) entry: Entry,
    tier: Option<Tier>,
}

impl Role {
    /// `call` with this role's tier added.
    pub(crate) fn model(&self, call: &ModelRequest) -> ModelRequest {
        let role = self.entry.tier.map(|tier| (self.entry.name.clone(), tier));
        ModelRequest { role, tier: self.tier, ..call.clone() }
    }

    pub(crate) fn permissions(&self, allowed: Permissions) -> Permissions {
        if self.entry.read_only { Permissions::ReadOnly } else { allowed }
    }
}

impl Entry {
    /// For a skill whose text is an agent's. An agent whose tools only read stays read-only.
    fn with_limits_of_agent(self) -> Self {
        let agent = Self::parse(Kind::Role, &self.name, self.source, None, self.text.clone());
        Self { read_only: self.read_only || agent.is_ok_and(|agent| agent.read_only), ..self }
    }

    /// Copilot's agents name no tier and seldom their tools. One in a bundled role's place is as costly and as limited as that.
    fn with_limits_of_bundled(self) -> Self {
        let is_copilots = self.kind == Kind::Role
            && self.path.as_ref().is_some_and(|path| !path.ancestors().any(|dir| dir.ends_with("prompts")));
        if !is_copilots {
            return self;
        }
        match Catalog::bundled().load(Kind::Role, &self.name, &mut drop) {
            Ok(bundled) => {
                Self { tier: bundled.tier, read_only: self.read_only || bundled.read_only, ..self }
            }
            Err(_) => self,
        }
    }
}

impl Catalog {
    /// The project's, then the user's, then the bundle's.
    pub(crate) fn open(context: &Context) -> Self {
        let mut catalog = Self::bundled();
        for Saved { kind, name, source, path } in folders::ahead(context).into_iter().rev() {
            catalog.files.entry((kind, name)).or_default().insert(0, File::Saved(source, path));
        }
        for Saved { kind, name, source, path } in folders::behind(context) {
            if catalog.role_name(&name).is_none() {
                catalog.files.entry((kind, name)).or_default().push(File::Saved(source, path));
            }
        }
        catalog
    }

    /// Says so if the project has a file that `$name` does not reach. `is_command`: omghc runs that keyword itself.
    pub(crate) fn hidden_by(&self, name: &str, is_command: bool) -> Option<String> {
        let own = |kind| {
            self.saved(kind, name)
                .filter(|(source, _)| *source == Source::Project)
                .map(|(_, path)| path.display())
        };
        match (own(Kind::Skill), own(Kind::Role)) {
            (Some(path), _) if is_command => {
                Some(format!("omghc's own ${name} hides this project's skill {path}: rename that to use it"))
            }
            (Some(_), Some(_))
                if self.saved(Kind::Skill, name).and_then(|(_, path)| self.agent_behind(path)).is_some() =>
            {
                None
            }
            (_, Some(path)) if is_command || self.skill_name(name).is_some() => Some(format!(
                "the skill ${name} hides this project's agent {path}: `--role {name}` uses that"
            )),
            _ => None,
        }
    }

    pub(crate) fn bundled() -> Self {
        let skills = SKILLS.dirs().filter_map(|dir| Some((Kind::Skill, dir.path(), dir.files().next()?)));
        let roles = ROLES.files().map(|file| (Kind::Role, file.path(), file));
        let files = skills.chain(roles).filter_map(|(kind, path, file)| {
            Some(((kind, path.file_stem()?.to_str()?.to_owned()), vec![File::Bundled(file.contents_utf8()?)]))
        });
        Self { files: files.collect(), declared: OnceLock::new() }
    }

    pub(crate) fn names(&self, kind: Kind) -> impl Iterator<Item = &str> {
        self.files.keys().filter(move |(of, _)| *of == kind).map(|(_, name)| name.as_str())
    }

    /// The names and aliases that can follow a `$`, some more than once.
    pub(crate) fn keywords(&self) -> impl Iterator<Item = &str> {
        let aliases = SKILL_ALIASES.iter().chain(&ROLE_ALIASES).map(|(alias, _)| *alias);
        let declared = self.declared().iter().map(|(name, _)| name.as_str());
        self.files.keys().map(|(_, name)| name.as_str()).chain(aliases).chain(declared)
    }

    /// Each role with each tier after it.
    pub(super) fn tiered_roles(&self) -> Vec<String> {
        self.names(Kind::Role)
            .flat_map(|name| TIER_SUFFIXES.map(|(suffix, _)| format!("{name}{suffix}")))
            .collect()
    }

    /// Every entry that loads, and a warning for each file that does not.
    pub(crate) fn entries(&self) -> (Vec<Entry>, Vec<String>) {
        let mut warnings = Vec::new();
        let entries = self
            .files
            .keys()
            .filter_map(|(kind, name)| self.load(*kind, name, &mut |warning| warnings.push(warning)).ok());
        (entries.collect(), warnings)
    }

    /// The skill's own name, given that or an alias.
    pub(crate) fn skill_name(&self, typed: &str) -> Option<&str> {
        self.canonical(Kind::Skill, typed, &SKILL_ALIASES).or_else(|| {
            let found = self.declared().iter().find(|(name, _)| name.eq_ignore_ascii_case(typed));
            found.map(|(_, folder)| folder.as_str())
        })
    }

    fn declared(&self) -> &[(String, String)] {
        let declared = |folder: &str| {
            let text = fs::read_text(self.saved(Kind::Skill, folder)?.1).ok()??;
            let name = front_matter::split(&text).ok()?.0.get("name")?.as_str()?.to_lowercase();
            let is_free = name != folder && self.role_name(&name).is_none();
            (is_free && text::check_name("name", &name).is_ok()).then(|| (name, folder.to_owned()))
        };
        self.declared.get_or_init(|| self.names(Kind::Skill).filter_map(declared).collect())
    }

    /// The role's own name and the tier after it, given that or an alias.
    pub(crate) fn role_name(&self, typed: &str) -> Option<(&str, Option<Tier>)> {
        let canonical = |name| self.canonical(Kind::Role, name, &ROLE_ALIASES);
        let with_tier =
            |(suffix, tier): &(&str, Tier)| Some((canonical(typed.strip_suffix(suffix)?)?, Some(*tier)));
        canonical(typed).map(|name| (name, None)).or_else(|| TIER_SUFFIXES.iter().find_map(with_tier))
    }

    /// `warn` hears of a broken file that a later one stands in for.
    pub(crate) fn skill(&self, typed: &str, warn: &mut dyn FnMut(String)) -> Result<Entry> {
        let name = self.skill_name(typed).ok_or_else(|| self.unknown(Kind::Skill, "skill", typed))?;
        self.load(Kind::Skill, name, warn)
    }

    /// `warn` hears of a broken file that a later one stands in for.
    pub(crate) fn role(&self, typed: &str, warn: &mut dyn FnMut(String)) -> Result<Role> {
        let (name, tier) = self.role_name(typed).ok_or_else(|| self.unknown(Kind::Role, "role", typed))?;
        Ok(Role { entry: self.load(Kind::Role, name, warn)?, tier })
    }

    fn canonical(&self, kind: Kind, typed: &str, aliases: &[(&str, &str)]) -> Option<&str> {
        let typed = typed.to_lowercase();
        let alias = aliases.iter().find(|(alias, _)| *alias == typed).map(|(_, name)| *name);
        [typed.as_str()]
            .into_iter()
            .chain(alias)
            .find_map(|wanted| self.names(kind).find(|name| *name == wanted))
    }

    /// The file that comes first for a name, whether or not it loads. `None` when that is the bundled one.
    pub(crate) fn saved(&self, kind: Kind, name: &str) -> Option<(Source, &Path)> {
        match self.files.get(&(kind, name.to_owned()))?.first()? {
            File::Saved(source, path) => Some((*source, path)),
            File::Bundled(_) => None,
        }
    }

    pub(crate) fn load(&self, kind: Kind, name: &str, warn: &mut dyn FnMut(String)) -> Result<Entry> {
        for file in self.files.get(&(kind, name.to_owned())).into_iter().flatten() {
            let loaded = match file {
                File::Bundled(text) => Entry::parse(kind, name, Source::Bundle, None, text::normalize(text)),
                File::Saved(source, path) => {
                    let agent = (kind == Kind::Skill).then(|| self.agent_behind(path)).flatten();
                    fs::read_text(agent.unwrap_or(path)).map_err(|error| error.to_string()).and_then(|text| {
                        Entry::parse(kind, name, *source, Some(path.clone()), text.unwrap_or_default())
                            .map(|entry| if agent.is_some() { entry.with_limits_of_agent() } else { entry })
                            .map_err(|cause| format!("cannot use {}: {cause}", path.display()))
                    })
                }
            };
            match loaded {
                Ok(entry) => return Ok(entry.with_limits_of_bundled()),
                Err(warning) => warn(warning),
            }
        }
        Err(Error::usage(format!("`{name}` has no file that loads"))
            .with_hint("`omghc list` names the broken files"))
    }

    /// The agent's file, for a prompt file that only names an agent, as spec-kit's do.
    fn agent_behind(&self, prompt: &Path) -> Option<&Path> {
        prompt.to_string_lossy().to_lowercase().strip_suffix(".prompt.md")?;
        let text = fs::read_text(prompt).ok()??;
        let (fields, body) = front_matter::split(&text).ok()?;
        let agent = fields.get("agent").filter(|_| body.trim().is_empty())?.as_str()?;
        Some(self.saved(Kind::Role, &agent.to_lowercase())?.1)
    }

    fn unknown(&self, kind: Kind, what: &str, typed: &str) -> Error {
        let hint = text::nearest(typed, self.names(kind))
            .map_or("`omghc list` shows them all".to_owned(), |name| format!("did you mean `{name}`?"));
        Error::usage(format!("there is no {what} {typed:?}")).with_hint(hint)
    }
}
