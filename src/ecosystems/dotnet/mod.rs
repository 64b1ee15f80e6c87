//! .NET.

mod output;
#[cfg(test)]
mod tests;
mod trx;

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::builds;
use super::ecosystem::{Cache, Ecosystem};
use super::flags::{add_flags, program};
use super::folder::Folder;
use super::invocation::Invocation;
use super::report_files::{ReportFiles, read_text};
use super::results::{Results, Run};
use super::tool::CheckKind::{Build, Format, Tests};
use super::tool::Tool;
use super::user_settings::UserSettings;
use crate::sys::{IoContext, Result, fs};

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests: |folder| dotnet(folder, "test"),
    build: |folder| dotnet(folder, "build"),
    tools: TOOLS,
    ask_for_reports: |check| {
        ask_for_reports(check);
        Ok(())
    },
    readers: || vec![Box::new(output::Output::default())],
    read_reports,
    source_kinds: &["cs", "fs"],
    runner_settings: &["xunit.runner.json", "testconfig.json"],
    lock_files: &["packages.lock.json"],
    build_output: &[
        "**/bin/Debug/",
        "**/obj/Debug/",
        "**/bin/Release/",
        "**/obj/Release/",
        "**/obj/project.assets.json",
        "**/obj/project.nuget.cache",
        "**/obj/*.nuget.*",
        "**/TestResults/*.trx",
    ],
    caches: &[
        Cache::new("dotnet", "NUGET_PACKAGES", ".nuget/packages"),
        Cache::new("dotnet", "NUGET_HTTP_CACHE_PATH", ".local/share/NuGet"),
    ],
    toolchains: &[".dotnet"],
    toolchain_vars: &["DOTNET_ROOT"],
    keys: &[".dotnet/corefx/cryptography"],
    manifests: &["*.csproj", "*.fsproj"],
    user_settings: &[UserSettings::fixed(&[".nuget/NuGet/NuGet.Config"])],
    ..Ecosystem::EMPTY
};

const TOOLS: &[Tool] = &[
    Tool { silencing_code: &[r"\[ExcludeFromCodeCoverage[^\]]*\]"], ..Tool::new("dotnet test", Tests) },
    Tool {
        settings: &["*.globalconfig", "*.ruleset", "GlobalSuppressions.cs"],
        silencing_code: &[
            r"#pragma warning disable.*",
            r"#nullable disable.*",
            r"\[(?:[A-Za-z.]+\.)?SuppressMessage\([^\]]*\]",
        ],
        ..Tool::new("dotnet build", Build)
    },
    Tool {
        checking_flags: &["--verify-no-changes"],
        settings: &[".editorconfig"],
        ..Tool::new("dotnet format", Format)
    },
    Tool {
        settings: &[".csharpierrc*", ".csharpierignore"],
        silencing_comments: &["csharpier-ignore"],
        ..Tool::new("dotnet csharpier check", Format)
    },
];

/// `dotnet` refuses to choose among several solutions and projects.
fn dotnet(folder: &Folder, verb: &str) -> Vec<String> {
    let of = |kinds: [&str; 2]| {
        folder.names.iter().filter(|name| kinds.iter().any(|kind| name.ends_with(kind))).collect::<Vec<_>>()
    };
    match (of([".sln", ".slnx"]), of([".csproj", ".fsproj"])) {
        (solutions, projects) if solutions.len() + projects.len() == 1 => vec![format!("dotnet {verb}")],
        (solutions, projects) => {
            let (files, flag) =
                if solutions.is_empty() { (projects, "--project ") } else { (solutions, "--solution ") };
            let flag = if verb == "test" && uses_testing_platform(folder.dir) { flag } else { "" };
            files
                .iter()
                .map(|file| format!("dotnet {verb} {flag}{}", crate::sys::shell::quote(file)))
                .collect()
        }
    }
}

/// The nearest `global.json` chooses the runner, and each runner refuses the other's flags.
fn uses_testing_platform(dir: &Path) -> bool {
    let settings = dir.ancestors().find_map(|dir| fs::read_text(&dir.join("global.json")).ok().flatten());
    settings.is_some_and(|text| text.to_lowercase().contains("\"microsoft.testing.platform\""))
}

fn ask_for_reports(check: &mut Invocation) {
    static DOTNET_TEST: LazyLock<Regex> = LazyLock::new(|| program("dotnet test"));
    // MSBuild takes a variable as a property, so this reaches a `dotnet test` in a script too. `%3B` is its `;`.
    if check.env.var("VSTestLogger").is_none() {
        check.set_var("VSTestLogger", format!("trx%3BLogFilePrefix={}", report_prefix(check.temp_dir)));
    }
    if check.line.contains("dotnet test") {
        check.set_var("DOTNET_CLI_UI_LANGUAGE", "en");
        // Its TRX report needs a package that the project may lack.
        if uses_testing_platform(check.env.cwd()) && !check.line.contains("--output") {
            check.line = add_flags(&check.line, &DOTNET_TEST, "--output Detailed");
        }
    }
}

/// The reports go to the project's own folder for results, where a script may expect its coverage files.
fn report_prefix(temp_dir: &Path) -> String {
    temp_dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn read_reports(files: &ReportFiles, printed: Vec<Run>, results: &mut Results) -> Result<()> {
    if printed.is_empty() {
        return Ok(());
    }
    let prefix = report_prefix(files.temp_dir);
    let mut reported = Results::default();
    // The command may name a logger of its own.
    for report in files.in_checkout(&[format!("**/{prefix}*.trx"), "**/TestResults/*.trx".to_owned()])? {
        trx::read(&read_text(&report)?, &mut reported);
        if report.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix)) {
            std::fs::remove_file(&report).or_cannot("remove", &report)?;
        }
    }
    builds::add(reported, printed, results);
    Ok(())
}
