//! What a shell loads, and the line in its start-up file that loads it.

use std::path::{Path, PathBuf};

use super::changes::Changes;
use super::{Shell, rc_block};
use crate::sys::{Env, Result, fs, text};

const PWSH_SCRIPT: &str = include_str!("../../shell/ask.ps1");

pub(crate) fn completions(shell: Shell) -> &'static str {
    match shell {
        Shell::Bash => include_str!("../../completions/omghc.bash"),
        Shell::Zsh => include_str!("../../completions/omghc.zsh"),
        Shell::Fish => include_str!("../../completions/omghc.fish"),
        Shell::Pwsh => include_str!("../../completions/omghc.ps1"),
    }
}

/// `__` and the completions. PowerShell's `__` is a script, which this also puts in place.
pub(crate) fn init(env: &Env, shell: Shell) -> Result<String> {
    let script = pwsh_script(env);
    if shell == Shell::Pwsh && !holds(&script, PWSH_SCRIPT) {
        fs::write(&script, PWSH_SCRIPT)?;
    }
    Ok(code(env, shell))
}

fn code(env: &Env, shell: Shell) -> String {
    let ask = match shell {
        Shell::Bash => include_str!("../../shell/init.bash").to_owned(),
        Shell::Zsh => include_str!("../../shell/init.zsh").to_owned(),
        Shell::Fish => include_str!("../../shell/init.fish").to_owned(),
        Shell::Pwsh => {
            let script = shell.path_word(env, &pwsh_script(env));
            text::fill(include_str!("../../shell/init.ps1"), &[("script", &script)]) + "\n"
        }
    };
    format!("{ask}\n{}", completions(shell))
}

pub(super) fn dir(env: &Env) -> PathBuf {
    env.state_dir().join("shell")
}

pub(super) fn path(env: &Env, shell: Shell) -> PathBuf {
    dir(env).join(format!("init.{}", if shell == Shell::Pwsh { "ps1" } else { shell.name() }))
}

fn pwsh_script(env: &Env) -> PathBuf {
    dir(env).join("ask.ps1")
}

fn holds(path: &Path, contents: &str) -> bool {
    std::fs::read(path).is_ok_and(|saved| saved == contents.as_bytes())
}

/// The snippet is kept in a file, so that a shell starts no process to get it.
fn files(env: &Env, shell: Shell) -> Vec<(PathBuf, String)> {
    let program = std::env::current_exe().unwrap_or_default();
    let bin = shell.path_word(env, program.parent().unwrap_or(&program));
    let find_program = match shell {
        Shell::Bash | Shell::Zsh => format!("command -v omghc >/dev/null || export PATH=\"$PATH\":{bin}"),
        Shell::Fish => format!("command --query omghc; or set --export --global --append PATH {bin}"),
        // Windows PowerShell reads a file without a BOM in the local code page.
        Shell::Pwsh => format!(
            "\u{feff}if (-not $env:PATH.Contains({bin})) {{ $env:PATH += [IO.Path]::PathSeparator + {bin} }}"
        ),
    };
    let script = (shell == Shell::Pwsh).then(|| (pwsh_script(env), PWSH_SCRIPT.to_owned()));
    [(path(env, shell), format!("{find_program}\n\n{}", code(env, shell)))]
        .into_iter()
        .chain(script)
        .collect()
}

pub(super) fn is_current(env: &Env, shell: Shell) -> bool {
    files(env, shell).iter().all(|(path, contents)| holds(path, contents))
}

/// It ends in a comment, which makes a CRLF harmless.
pub(super) fn loading_line(env: &Env, shell: Shell) -> String {
    let file = shell.path_word(env, &path(env, shell));
    let load = match shell {
        // Other shells read bash's files too.
        Shell::Bash => format!("if [ -n \"${{BASH_VERSION-}}\" ] && [ -r {file} ]; then . {file}; fi"),
        Shell::Zsh => format!("if [ -r {file} ]; then . {file}; fi"),
        Shell::Fish => format!("if test -r {file}; source {file}; end"),
        Shell::Pwsh => format!("if ([IO.File]::Exists({file})) {{ . {file} }}"),
    };
    format!("{load} # __ and Tab")
}

pub(super) fn refresh(changes: &mut Changes, shell: Shell) -> Result<()> {
    for (path, contents) in files(changes.env, shell) {
        if !holds(&path, &contents) {
            changes
                .own(&path, &format!("the snippet for {}", shell.name()), || fs::write(&path, &contents))?;
        }
    }
    Ok(())
}

pub(super) fn install(changes: &mut Changes, shell: Shell) -> Result<()> {
    refresh(changes, shell)?;
    let line = loading_line(changes.env, shell);
    for file in shell.rc_files(changes.env) {
        let mut had_ghost = false;
        let edit = changes.edit(&file, &format!("loads `__` in {}", shell.name()), |saved| {
            had_ghost = rc_block::has_ghost_function(saved);
            rc_block::add(&file, saved, &line)
        });
        let is_new = edit.map_err(|error| {
            let hint = error.hint().map(|hint| format!("{hint}; or ")).unwrap_or_default();
            error.with_hint(format!("{hint}add this line to it yourself: {line}"))
        })?;
        if is_new && had_ghost {
            changes.note(format!(
                "omghc takes over `__` from copilot-ghost. Its function stays in {}, unused.",
                file.display()
            ));
        }
        if is_new {
            changes.next_step("Open a new shell, then try: __ $help");
        }
    }
    Ok(())
}

pub(super) fn uninstall(changes: &mut Changes, file: &Path) -> Result<()> {
    changes.revert(file, "no longer loads `__`", |saved| rc_block::remove(file, saved))
}
