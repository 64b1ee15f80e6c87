//! `omghc config`.

use std::path::PathBuf;

use toml::Value;

use crate::cli::editor;
use crate::cli::{self, Exit, output};
use crate::config::{Context, Key, edit};
use crate::sys::{Env, Error, Project, Result, fs};

const HIDDEN: &str = "(set, but secret)";

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Print one setting's value in this project, or all of them
    Get {
        /// A setting, such as `model` or `tiers.opus`
        key: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Change a setting, and keep the file's comments
    Set {
        /// A setting, such as `model` or `roles.critic.tier`
        key: String,
        /// Plain text, or TOML for a list
        #[arg(allow_hyphen_values = true)]
        value: String,
        #[command(flatten)]
        file: File,
    },
    /// Remove a setting, so that its default applies
    Unset {
        /// A setting
        key: String,
        #[command(flatten)]
        file: File,
    },
    /// Print the path of the settings file
    Path(File),
    /// Open the settings file in your editor, then check it
    Edit(File),
}

#[derive(Debug, clap::Args)]
struct File {
    /// Use this project's `.omghc/config.toml`, not your own file
    #[arg(long)]
    project: bool,
}

impl File {
    fn path(&self, env: &Env) -> PathBuf {
        if self.project { Context::project_file(&Project::find(env.cwd())) } else { Context::user_file(env) }
    }
}

impl Args {
    /// Only `get` needs settings that load: the others are how broken ones get repaired.
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        match self.action.unwrap_or(Action::Get { key: None, json: false }) {
            Action::Get { key: Some(key), json } => return get(&cli::context(env)?, &key, json),
            Action::Get { key: None, json } => get_all(&cli::context(env)?, json),
            Action::Set { key, value, file } => {
                let (known, _) = edit::lookup(&key)?;
                if file.project && !known.in_project {
                    return Err(Error::usage(format!("a project's file can't set `{key}`"))
                        .with_hint("leave out --project, to set it in your own"));
                }
                edit::set(&env, &file.path(&env), &key, &value)?;
                if let Some(variable) = known.variable.filter(|variable| env.var(variable).is_some()) {
                    output::warning(format!("{variable} is set, and overrides this setting"));
                }
                if let Err(error) = cli::context(env) {
                    output::warning(error);
                }
            }
            Action::Unset { key, file } => {
                if !edit::unset(&env, &file.path(&env), &key)? {
                    output::note(format!("`{key}` was not set in {}", file.path(&env).display()));
                }
            }
            Action::Path(file) => output::line(file.path(&env).display()),
            Action::Edit(file) => {
                let path = file.path(&env);
                if !path.exists() {
                    fs::write_private(&path, template(file.project))?;
                }
                editor::edit(&env, &path)?;
                cli::context(env)?;
            }
        }
        Ok(Exit::Done)
    }
}

/// Exits 1 for a setting that has no value, as `git config` does.
fn get(context: &Context, name: &str, json: bool) -> Result<Exit> {
    let (key, path) = edit::lookup(name)?;
    let value = context.setting(&path).map(|value| shown(key, value));
    match &value {
        _ if json => output::json(&value),
        Some(Value::String(text)) => output::line(text),
        Some(other) => output::line(other),
        None => output::note(format!("`{name}` is not set. {}", key.about)),
    }
    Ok(if value.is_some() { Exit::Done } else { Exit::Failed })
}

fn get_all(context: &Context, json: bool) {
    let leaves = context.settings_in_force();
    if json {
        let all =
            leaves.iter().map(|(key, name, value)| (name.clone(), serde_json::json!(shown(key, value))));
        return output::json(&all.collect::<serde_json::Map<_, _>>());
    }
    for key in Key::all() {
        let mut set = leaves.iter().filter(|(of, ..)| of.name == key.name).peekable();
        if set.peek().is_none() {
            output::line(format!("# {} is not set", key.name));
        }
        set.for_each(|(_, name, value)| output::line(format!("{name} = {}", shown(key, value))));
    }
}

fn shown(key: &Key, value: &Value) -> Value {
    if key.secret { HIDDEN.into() } else { value.clone() }
}

/// Every setting that the file can hold, commented out.
fn template(project: bool) -> String {
    let keys = Key::all().filter(|key| key.in_project || !project).map(|key| {
        let default = if key.default.is_empty() { "''" } else { key.default };
        format!("# {}\n# {} = {default}\n", key.about, key.name.replace('*', "NAME"))
    });
    keys.collect::<Vec<_>>().join("\n")
}
