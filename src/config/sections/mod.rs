//! The tables of the settings file, one a feature.

pub(crate) mod agent;
pub(crate) mod notify;
pub(crate) mod plugin;
pub(crate) mod run;
pub(crate) mod team;

pub(super) const KEYS: &[&[super::Key]] = &[run::KEYS, team::KEYS, plugin::KEYS, agent::KEYS, notify::KEYS];
