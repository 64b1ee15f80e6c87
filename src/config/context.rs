use std::path::PathBuf;

use super::{Key, Settings, allowance, host, load};
use crate::sys::{Cancel, Env, Project, Result};

/// Where omghc works and with which settings. Everything else starts from one.
#[derive(Debug, Clone)]
pub struct Context {
    pub(crate) env: Env,
    pub(crate) project: Project,
    pub(crate) settings: Settings,
    pub(crate) cancel: Cancel,
    /// Every key's effective value, for `omghc config get`.
    pub(crate) values: toml::Table,
    warnings: Vec<String>,
}

impl Context {
    /// For this process's directory and environment.
    pub fn current() -> Result<Self> {
        Self::new(Env::current()?)
    }

    /// Reads the user's and the project's settings.
    pub fn new(env: Env) -> Result<Self> {
        let project = Project::find(env.cwd());
        let loaded = load::load(&env, &[&Self::user_file(&env), &Self::project_file(&project)])?;
        Ok(Self::with_settings(env, project, loaded))
    }

    /// Reads no settings file, for commands that must work when one is broken.
    pub(crate) fn with_default_settings(env: Env) -> Self {
        let loaded = load::load(&env, &[]).expect("the defaults load, and variables set only strings");
        let project = Project::find(env.cwd());
        Self::with_settings(env, project, loaded)
    }

    fn with_settings(env: Env, project: Project, loaded: load::Loaded) -> Self {
        let load::Loaded { settings, values, warnings } = loaded;
        let is_sandboxed = settings.sandbox == Some(true) && !allowance::is_waived(&env);
        Self {
            env: host::adopt_provider(env),
            project,
            settings,
            cancel: Cancel::default(),
            values,
            warnings,
        }
        .sandboxed_if(is_sandboxed)
    }

    /// In another directory, with its settings and this context's switch.
    pub(crate) fn at(&self, dir: &std::path::Path) -> Result<Self> {
        Ok(Self { cancel: self.cancel(), ..Self::new(self.env.clone().with_dir(dir))? })
    }

    /// With the project's settings from another file.
    pub(crate) fn with_project_file(&self, file: &std::path::Path) -> Result<Self> {
        let loaded = load::load(&self.env, &[&Self::user_file(&self.env), file])?;
        let context = Self::with_settings(self.env.clone(), self.project.clone(), loaded);
        Ok(Self { cancel: self.cancel(), ..context }.sandboxed_if(self.is_sandboxed()))
    }

    /// With a switch of its own, which this context's throws too.
    pub(crate) fn with_own_switch(&self) -> Self {
        Self { cancel: self.cancel.child(), ..self.clone() }
    }

    /// Settings that were ignored, each with the reason.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The switch that stops whatever runs in this context.
    pub fn cancel(&self) -> Cancel {
        self.cancel.clone()
    }

    pub(crate) fn setting(&self, path: &[String]) -> Option<&toml::Value> {
        load::get(&self.values, path)
    }

    /// Each setting that has a value, with its dotted name.
    pub(crate) fn settings_in_force(&self) -> Vec<(&'static Key, String, toml::Value)> {
        let leaves = load::leaves(&[], self.values.clone()).into_iter();
        leaves.filter_map(|(path, value)| Some((Key::find(&path)?, path.join("."), value))).collect()
    }

    pub(crate) fn user_file(env: &Env) -> PathBuf {
        env.config_dir().join("config.toml")
    }

    pub(crate) fn project_file(project: &Project) -> PathBuf {
        project.dir().join("config.toml")
    }
}
