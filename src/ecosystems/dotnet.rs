//! .NET.

use super::ecosystem::{Cache, Ecosystem};
use super::folder::Folder;
use super::tool::CheckKind::{Build, Format, Tests};
use super::tool::Tool;

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    tests: |folder| dotnet(folder, "test"),
    build: |folder| dotnet(folder, "build"),
    tools: TOOLS,
    source_kinds: &["cs", "fs"],
    lock_files: &["packages.lock.json"],
    build_output: &["**/bin/Debug/", "**/obj/Debug/"],
    caches: &[Cache::new("dotnet", "NUGET_PACKAGES", ".nuget/packages")],
    toolchains: &[".dotnet"],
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
            let files = if solutions.is_empty() { projects } else { solutions };
            files.iter().map(|file| format!("dotnet {verb} {}", shell_words::quote(file))).collect()
        }
    }
}
