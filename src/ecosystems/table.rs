//! The ecosystems, and what they declare together.

use std::sync::LazyLock;

use super::ecosystem::{Cache, Ecosystem, WithOldRunner};
use super::tool::Tool;
use super::user_settings::UserSettings;
use super::{bun, cmake, deno, dotnet, go, gradle, maven, monorepo, node, php, python, ruby, rust};
use crate::sys::Globs;

/// In the order in which their readers are offered a line.
pub(super) const ECOSYSTEMS: &[&Ecosystem] = &[
    // First, since what ctest's tests print may look like any other runner.
    &cmake::ECOSYSTEM,
    &bun::ECOSYSTEM,
    &deno::ECOSYSTEM,
    &python::ECOSYSTEM,
    &rust::ECOSYSTEM,
    &go::ECOSYSTEM,
    &node::ECOSYSTEM,
    &monorepo::ECOSYSTEM,
    &maven::ECOSYSTEM,
    &gradle::ECOSYSTEM,
    &dotnet::ECOSYSTEM,
    &ruby::ECOSYSTEM,
    &php::ECOSYSTEM,
];

fn all<T>(field: fn(&Ecosystem) -> &'static [T]) -> impl Iterator<Item = &'static T> {
    ECOSYSTEMS.iter().flat_map(move |ecosystem| field(ecosystem))
}

pub(crate) fn tools() -> impl Iterator<Item = &'static Tool> {
    all(|ecosystem| ecosystem.tools).chain(super::shared_tools::TOOLS)
}

pub(crate) fn is_source_kind(extension: &str) -> bool {
    all(|ecosystem| ecosystem.source_kinds).any(|kind| *kind == extension)
}

pub(crate) fn is_runner_settings(file_name: &str) -> bool {
    all(|ecosystem| ecosystem.runner_settings).any(|name| *name == file_name)
}

pub(crate) fn build_file(file_name: &str) -> Option<WithOldRunner> {
    all(|ecosystem| ecosystem.build_files).find(|(name, _)| *name == file_name).map(|(_, mix)| *mix)
}

pub(crate) fn is_lock_file(file_name: &str) -> bool {
    all(|ecosystem| ecosystem.lock_files).any(|name| *name == file_name)
}

pub(crate) fn build_output() -> impl Iterator<Item = &'static str> {
    all(|ecosystem| ecosystem.build_output).copied()
}

pub(crate) fn is_installation(dir: &std::path::Path) -> bool {
    ECOSYSTEMS.iter().any(|ecosystem| (ecosystem.is_installation)(dir))
}

pub(crate) fn drop_installed(files: &mut Vec<std::path::PathBuf>) {
    for ecosystem in ECOSYSTEMS {
        (ecosystem.drop_installed)(files);
    }
}

pub(crate) fn installer(file_name: &str) -> Option<&'static str> {
    all(|ecosystem| ecosystem.installers).find(|(name, _)| *name == file_name).map(|(_, command)| *command)
}

pub(crate) fn caches() -> impl Iterator<Item = &'static Cache> {
    all(|ecosystem| ecosystem.caches)
}

pub(crate) fn toolchains() -> impl Iterator<Item = &'static str> {
    all(|ecosystem| ecosystem.toolchains).copied()
}

pub(crate) fn toolchain_vars() -> impl Iterator<Item = &'static str> {
    all(|ecosystem| ecosystem.toolchain_vars).copied()
}

pub(crate) fn keys() -> impl Iterator<Item = &'static str> {
    all(|ecosystem| ecosystem.keys).copied()
}

pub(crate) fn user_settings() -> impl Iterator<Item = &'static UserSettings> {
    all(|ecosystem| ecosystem.user_settings)
}

pub(crate) fn manifests() -> impl Iterator<Item = &'static str> {
    all(|ecosystem| ecosystem.manifests).copied()
}

pub(crate) fn is_manifest(file_name: &str) -> bool {
    static NAMES: LazyLock<Globs> =
        LazyLock::new(|| Globs::new(&manifests().collect::<Vec<_>>()).expect("the patterns are valid"));
    NAMES.matches(file_name)
}

/// Whether all of the file is a tool's settings, by its name.
pub(crate) fn is_tool_settings(path: &str) -> bool {
    static NAMES: LazyLock<Globs> = LazyLock::new(|| {
        let names = tools().flat_map(|tool| tool.settings).filter(|name| !name.contains('#'));
        Globs::new(&names.collect::<Vec<_>>()).expect("the patterns are valid")
    });
    NAMES.matches(path)
}
