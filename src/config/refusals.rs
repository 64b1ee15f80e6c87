//! The models and efforts that the account has refused within a day, so that each costs one failed start.

use std::path::PathBuf;

use super::providers;
use crate::sys::{Env, fs, text, time};

pub(crate) fn remember(env: &Env, model: &str, effort: Option<&str>) {
    // Without it omghc is only slower.
    let _ = fs::write(&file(env, model, effort), model);
}

pub(crate) fn is_remembered(env: &Env, model: &str, effort: Option<&str>) -> bool {
    let written = file(env, model, effort).metadata().and_then(|file| file.modified());
    written.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < time::DAY))
}

fn file(env: &Env, model: &str, effort: Option<&str>) -> PathBuf {
    env.state_dir()
        .join("cache/refused")
        .join(text::digest(format!("{} {model} {effort:?}", providers::identity(env))))
}
