//! Ruby: rspec, and minitest through rake.

mod report;
#[cfg(test)]
mod tests;
mod tools;

use std::path::{Path, PathBuf};

use super::ecosystem::{Cache, Ecosystem};
use super::folder::Folder;
use super::user_settings::{self, UserSettings};

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests,
    tools: tools::TOOLS,
    ask_for_reports: report::ask,
    read_reports: report::read,
    source_kinds: &["rb"],
    runner_settings: &["Rakefile", "rakefile", "Rakefile.rb"],
    lock_files: &["Gemfile.lock"],
    build_output: &[
        "**/vendor/bundle/",
        ".rspec_status",
        "**/spec/examples.txt",
        "**/coverage/.last_run.json",
        "**/coverage/.resultset.json*",
    ],
    is_installation: |dir| dir.ends_with("vendor/bundle"),
    drop_installed,
    installers: &[("Gemfile", "bundle install"), ("Gemfile.lock", "bundle install")],
    caches: &[
        Cache::new("bundle", "BUNDLE_USER_CACHE", ".bundle/cache"),
        Cache::new("rubocop", "RUBOCOP_CACHE_ROOT", ".cache/rubocop_cache"),
    ],
    toolchains: &[
        ".gem",
        ".local/share/gem",
        ".rbenv",
        ".rubies",
        ".rvm",
        ".bundle/plugin",
        ".bundle/ruby",
        ".ruby-version",
    ],
    toolchain_vars: &["BUNDLE_PATH", "GEM_HOME", "GEM_PATH", "RBENV_ROOT"],
    keys: &[".gem/credentials", ".local/share/gem/credentials"],
    manifests: &["Gemfile"],
    user_settings: &[
        UserSettings { without_logins, ..UserSettings::named_by("BUNDLE_USER_CONFIG", &[".bundle/config"]) },
        UserSettings::fixed(&[".gemrc"]),
    ],
    ..Ecosystem::EMPTY
};

/// Bundler keeps a login under the name of its host, with `__` for each dot.
fn without_logins(config: &str) -> String {
    user_settings::keep_lines(config, |line| {
        let is_plain = line.starts_with("BUNDLE_") && !line.contains("__");
        is_plain || ["---", "BUNDLE_BUILD__", "BUNDLE_MIRROR__"].iter().any(|start| line.starts_with(start))
    })
}

/// Ways in which a Rakefile gets a task named `test`.
const TEST_TASKS: [&str; 7] =
    ["TestTask", "task :test", "task(:test", "task test:", "task \"test\"", "task 'test'", "Hoe.spec"];

fn tests(folder: &Folder) -> Vec<String> {
    let bundled = |program: &str, command: &str| {
        // Bundler refuses a program that is not in the bundle.
        let is_listed = |file: &String| {
            (file.starts_with("Gemfile") || file.ends_with(".gemspec")) && folder.text(file).contains(program)
        };
        let is_bundled = folder.has("Gemfile") && folder.names.iter().any(is_listed);
        if is_bundled { format!("bundle exec {command}") } else { command.to_owned() }
    };
    let mut commands = Vec::new();
    if folder.has_file_under("spec", |name| name.ends_with("_spec.rb")) && !has_minitest_specs(folder) {
        commands.push(bundled("rspec", "rspec"));
    }
    let is_test = |name: &str| {
        name.strip_suffix(".rb").is_some_and(|stem| stem.starts_with("test_") || stem.ends_with("_test"))
    };
    if folder.has_file_under("test", is_test) || has_minitest_specs(folder) {
        let rakefile = folder.text("Rakefile");
        if folder.dir.join("bin/rails").is_file() && rakefile.contains("load_tasks") {
            commands.push("ruby bin/rails test".to_owned());
        } else if TEST_TASKS.iter().any(|task| rakefile.contains(task)) {
            commands.push(bundled("rake", "rake test"));
        }
    }
    commands
}

fn has_minitest_specs(folder: &Folder) -> bool {
    !folder.has(".rspec") && folder.text("spec/spec_helper.rb").contains("minitest/autorun")
}

/// Bundler writes a specification with each gem, or clones its repository.
fn drop_installed(files: &mut Vec<PathBuf>) {
    let is_within = |file: &Path, folder: &str| file.ancestors().any(|dir| dir.ends_with(folder));
    let is_record = |file: &PathBuf| is_within(file, "specifications") || is_within(file, "bundler/gems");
    if files.iter().any(is_record) {
        files.retain(|file| !is_within(file, "vendor/bundle"));
    }
}
