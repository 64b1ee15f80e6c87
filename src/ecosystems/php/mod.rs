//! PHP: phpunit and Composer.

mod report;
#[cfg(test)]
mod tests;
mod tools;

use std::path::{Path, PathBuf};

use report::SETTINGS;

use super::ecosystem::{Cache, Ecosystem};
use super::folder::Folder;
use super::user_settings::UserSettings;

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests,
    tools: tools::TOOLS,
    ask_for_reports: report::ask,
    read_reports: report::read,
    source_kinds: &["php"],
    runner_settings: &SETTINGS,
    lock_files: &["composer.lock"],
    build_output: &[".phpunit.result.cache", ".phpunit.cache/", ".php-cs-fixer.cache"],
    is_installation: |dir| dir.ends_with("vendor") && dir.join("composer/autoload_real.php").is_file(),
    drop_installed,
    installers: &[("composer.json", "composer install"), ("composer.lock", "composer install")],
    caches: &[
        Cache::new("composer", "COMPOSER_CACHE_DIR", "%/composer"),
        Cache::new("composer", "", ".composer/cache"),
        Cache::new("psalm", "", "%/psalm"),
    ],
    toolchains: &[".composer/vendor", ".config/composer/vendor", ".phpenv"],
    manifests: &["composer.json"],
    user_settings: &[UserSettings::fixed(&[".composer/config.json", ".config/composer/config.json"])],
    ..Ecosystem::EMPTY
};

fn tests(folder: &Folder) -> Vec<String> {
    let has_settings = SETTINGS.iter().any(|file| folder.has(file));
    if !has_settings && !folder.has_file_under("tests", |name| name.ends_with("Test.php")) {
        return Vec::new();
    }
    let manifest: serde_json::Value = serde_json::from_str(&folder.text("composer.json")).unwrap_or_default();
    let requires = |package: &str| manifest["require-dev"].get(package).is_some();
    let runner = if requires("pestphp/pest") { "pest" } else { "phpunit" };
    let own = format!("{}/{runner}", manifest["config"]["bin-dir"].as_str().unwrap_or("vendor/bin"));
    let is_plain = own.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c));
    let program = if is_plain && folder.dir.join(&own).is_file() {
        format!("php {own}")
    } else if runner == "phpunit" && folder.env.which(runner).is_some() {
        runner.to_owned()
    } else {
        format!("php vendor/bin/{runner}")
    };
    vec![if has_settings { program } else { format!("{program} tests") }]
}

/// Composer rewrites its list of packages when it installs one. It also writes the autoloader alone.
fn drop_installed(files: &mut Vec<PathBuf>) {
    let lists = files.iter().filter(|file| file.ends_with("vendor/composer/installed.json"));
    let renewed: Vec<_> = lists.filter_map(|list| Some(list.parent()?.parent()?.to_owned())).collect();
    let is_autoloader = |file: &Path| {
        file.ends_with("vendor/autoload.php")
            || file.parent().is_some_and(|dir| dir.ends_with("vendor/composer"))
    };
    files.retain(|file| !is_autoloader(file) && !renewed.iter().any(|vendor| file.starts_with(vendor)));
}
