//! `omghc skill`.

use std::path::PathBuf;

use crate::catalog::{Catalog, Entry, Kind, Source, own, prompt};
use crate::cli::editor;
use crate::cli::{Exit, output};
use crate::config::Context;
use crate::sys::{Error, Result, text};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    action: Action,
    /// Act on a role, not a skill
    #[arg(long, global = true)]
    role: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Create a skill from a template, and print its path
    New {
        /// What will follow the `$`
        name: String,
        /// Put it in this project's `.omghc/`, not in your own folder
        #[arg(long)]
        project: bool,
    },
    /// Print a skill's or role's file
    Show {
        /// A skill or role
        name: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Open a skill in your editor; a bundled one is copied first
    Edit {
        /// A skill or role
        name: String,
        /// Edit this project's copy, making one if need be
        #[arg(long)]
        project: bool,
    },
    /// Remove one of your own skills; a copy is kept
    Remove {
        /// A skill or role
        name: String,
    },
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let catalog = Catalog::open(context);
        match &self.action {
            Action::New { name, project } => {
                let (kind, name) = (if self.role { Kind::Role } else { Kind::Skill }, bare(name));
                let template = if self.role {
                    prompt!("ask/new-role", name = name)
                } else {
                    prompt!("ask/new-skill", name = name)
                };
                output::line(own::create(context, kind, &name, *project, &(template + "\n"))?.display());
                if catalog.names(kind).any(|known| known == name) {
                    output::warning(format!(
                        "there is another ${name}: `omghc list` shows which one applies here"
                    ));
                }
            }
            Action::Show { name, json } => {
                let (kind, name) = self.resolve(&catalog, name)?;
                show(&catalog.load(kind, &name, &mut output::warning)?, *json);
            }
            Action::Edit { name, project } => {
                let (kind, name) = self.resolve(&catalog, name)?;
                editor::edit(&context.env, &file_to_edit(context, &catalog, kind, &name, *project)?)?;
                Catalog::open(context).load(kind, &name, &mut output::warning)?;
            }
            Action::Remove { name } => {
                let (kind, name) = self.resolve(&catalog, name)?;
                let (_, file) = catalog.saved(kind, &name).ok_or_else(|| {
                    Error::usage(format!("${name} is bundled, and can't be removed"))
                        .with_hint(format!("`omghc skill edit {name}` overrides it"))
                })?;
                let kept = own::remove(context, kind, &name, file)?;
                output::line(format!("removed {}; a copy is in {}", file.display(), kept.display()));
            }
        }
        Ok(Exit::Done)
    }

    /// A name that both kinds have means the skill, as it does after a `$`.
    fn resolve(&self, catalog: &Catalog, typed: &str) -> Result<(Kind, String)> {
        let typed = bare(typed);
        let skill = catalog.skill_name(&typed).filter(|_| !self.role).map(|name| (Kind::Skill, name));
        let found = skill.or_else(|| catalog.role_name(&typed).map(|(name, _)| (Kind::Role, name)));
        found.map(|(kind, name)| (kind, name.to_owned())).ok_or_else(|| {
            let hint =
                text::nearest(&typed, catalog.keywords()).map(|near| format!("did you mean `{near}`?"));
            Error::usage(format!("there is no skill or role {typed:?}"))
                .with_hint(hint.as_deref().unwrap_or("`omghc list` shows them all"))
        })
    }
}

fn bare(name: &str) -> String {
    name.trim_start_matches('$').to_lowercase()
}

fn show(entry: &Entry, json: bool) {
    if json {
        let mut fields = serde_json::json!(entry);
        fields["body"] = entry.body.as_str().into();
        output::json(&fields);
    } else {
        output::note(entry.path.as_ref().map_or("bundled".to_owned(), |path| path.display().to_string()));
        output::line(entry.text.trim_end());
    }
}

/// The saved file even when it is broken, since editing is how it gets repaired.
fn file_to_edit(
    context: &Context,
    catalog: &Catalog,
    kind: Kind,
    name: &str,
    project: bool,
) -> Result<PathBuf> {
    if let Some((_, file)) =
        catalog.saved(kind, name).filter(|(source, _)| !project || *source == Source::Project)
    {
        return Ok(file.to_owned());
    }
    let copy =
        own::create(context, kind, name, project, &catalog.load(kind, name, &mut output::warning)?.text)?;
    output::note(format!(
        "editing a copy, {}; `omghc skill remove {name}` restores the original",
        copy.display()
    ));
    Ok(copy)
}
