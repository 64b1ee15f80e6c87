//! The workflow file.

use std::path::PathBuf;

use crate::sys::{Error, Project, Result, fs};

pub(super) const FILE_NAME: &str = "omghc-team.yml";
pub(super) const PATH: &str = ".github/workflows/omghc-team.yml";
/// A workflow file that has this needs the repository's variable.
pub(super) const NEEDS_SOURCE: &str = "${OMGHC_SOURCE:?";
const INSTALL: &str = r#"git clone --depth 1 "${OMGHC_SOURCE:?is the repository variable with the git URL of omghc}" "$RUNNER_TEMP/omghc" && "$RUNNER_TEMP/omghc/install.sh" --program-only"#;

/// Writes the file and returns its path. `None`: there is one, which may have been edited, and it is left alone.
pub(crate) fn write_workflow(
    project: &Project,
    waves: u8,
    install: Option<&str>,
    force: bool,
) -> Result<Option<PathBuf>> {
    if !project.is_git {
        return Err(Error::usage("this folder is not in a git repository"));
    }
    if install.is_some_and(|command| {
        command.contains("${{") || command.contains(char::is_control) || command.trim().is_empty()
    }) {
        return Err(Error::usage("the install command must be one line, without `${{`"));
    }
    let path = project.checkout.join(PATH);
    if path.exists() && !force {
        return Ok(None);
    }
    fs::write(&path, render(waves, install.unwrap_or(INSTALL).trim())).map(|()| Some(path))
}

fn render(waves: u8, install: &str) -> String {
    let wave = |number: u8| {
        let before = if number == 1 { "start".to_owned() } else { format!("publish-{}", number - 1) };
        let jobs =
            include_str!("wave.yml").replace("{{wave}}", &number.to_string()).replace("{{before}}", &before);
        format!("\n  {}", jobs.replace("{{last}}", if number == waves { " --last" } else { "" }))
    };
    let jobs = include_str!("start.yml").to_owned() + &(1..=waves).map(wave).collect::<String>();
    jobs.replace("{{checkout}}", include_str!("checkout.yml").trim_end()).replace("{{install}}", install)
}

/// How many waves a workflow file has room for.
pub(super) fn waves_in(file: &str) -> usize {
    file.matches("omghc team job gather").count()
}

pub(super) fn may_use_copilot(file: &str) -> bool {
    let grants = |line: &str| {
        line.replace(' ', "").starts_with("copilot-requests:write")
            || line.contains("COPILOT_GITHUB_TOKEN")
            || line.contains("COPILOT_PROVIDER_")
    };
    file.lines().any(grants)
}
