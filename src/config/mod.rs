//! Layered settings, and the choice of model that follows from them.

pub(crate) mod allowance;
mod context;
pub(crate) mod edit;
pub(crate) mod host;
mod key;
mod known_keys;
mod load;
mod models;
mod permissions;
pub(crate) mod providers;
pub(crate) mod refusals;
mod sandboxing;
pub(crate) mod sections;
mod settings;
mod tier;

pub(crate) use allowance::Allowance;
pub use context::Context;
pub(crate) use key::Key;
pub(crate) use load::describe_toml_error;
pub(crate) use models::{ModelChoice, ModelRequest};
pub use permissions::Permissions;
pub(crate) use settings::Settings;
pub(crate) use tier::Tier;
