//! Runs a check's command line on Windows, where neither `cmd` nor PowerShell counts the failure of every part.
//!
//! omghc starts plain programs itself, one after another. Any other line goes to PowerShell, through `run_line.ps1`.

use std::path::{Component, Path, PathBuf, Prefix};
use std::process::Command;

use regex::Regex;

use super::simple_line::{self, Call};
use super::{Dialect, Part, resolve, steps};
use crate::sys::{Env, Error, ErrorKind, Result};

const PROGRAM_ENDINGS: [&str; 4] = ["com", "exe", "bat", "cmd"];
const BATCH_ENDINGS: [&str; 2] = ["bat", "cmd"];

pub(super) fn parts(env: &Env, line: &str) -> Result<Vec<Part>> {
    refuse_what_cmd_would_get_wrong(env, line)?;
    let direct = simple_line::calls(line).map(|calls| direct_parts(env, &calls)).transpose()?.flatten();
    match direct {
        Some(parts) => Ok(parts),
        None => Ok(vec![in_powershell(env, line)?.into()]),
    }
}

/// The files beside a command that its name could mean, whether they exist or not. None where `PATH` has it.
pub(crate) fn local_programs(env: &Env, typed: &str) -> Vec<PathBuf> {
    if typed.is_empty() || !has_folder(typed) && env.which(typed).is_some() {
        return Vec::new();
    }
    let with_ending = PROGRAM_ENDINGS.iter().chain(&["ps1"]).map(|ending| format!("{typed}.{ending}"));
    [typed.to_owned()].into_iter().chain(with_ending).map(|name| resolve(env.cwd(), &name)).collect()
}

/// `None` if one of them needs PowerShell.
fn direct_parts(env: &Env, calls: &[Call]) -> Result<Option<Vec<Part>>> {
    let mut env = env.clone();
    let mut parts = Vec::new();
    // Whether only `&&` stands between the last program and the next.
    let mut needs_success = true;
    for call in calls {
        needs_success &= call.needs_success;
        let words: Vec<_> = call.words.iter().map(String::as_str).collect();
        match words[..] {
            [] | ["true"] => {}
            ["cd", dir] => {
                let dir = resolve(env.cwd(), dir);
                env = env.with_dir(dir);
            }
            [typed, ref args @ ..] => {
                let Some(program) = program(&env, typed, !call.vars.is_empty())? else { return Ok(None) };
                let mut command = searching_path_first(&env).command(&program);
                command.envs(call.vars.iter().cloned());
                add_arguments(&mut command, args);
                parts.push(Part { command, needs_success });
                needs_success = true;
            }
        }
    }
    Ok(Some(parts))
}

/// `None` for a script of PowerShell's, and for a name that may be one of its commands.
fn program(env: &Env, typed: &str, must_be_one: bool) -> Result<Option<PathBuf>> {
    let is_script =
        || local_programs(env, typed).iter().any(|file| has_ending(file, &["ps1"]) && file.is_file());
    match find(env, typed) {
        Some(file) if has_ending(&file, &PROGRAM_ENDINGS) => Ok(Some(file)),
        _ if is_script() => Ok(None),
        Some(file) if has_ending(&file, &["ps1"]) => Ok(None),
        // Windows would open it in an editor, and call that a success.
        Some(file) => {
            Err(refusal(format!("{} is no program, so name its interpreter before it", file.display())))
        }
        // An earlier part may build it.
        None if has_folder(typed) || must_be_one => Ok(Some(resolve(env.cwd(), typed))),
        None => Ok(None),
    }
}

fn find(env: &Env, typed: &str) -> Option<PathBuf> {
    let found = env.which(typed).or_else(|| env.which(format!("./{typed}")))?;
    Some(resolve(env.cwd(), &found.to_string_lossy()))
}

/// `cmd` prefers the working directory, where a new `node.cmd` would take the place of the real program.
fn searching_path_first(env: &Env) -> Env {
    let mut path = env.var_os("PATH").unwrap_or_default().to_owned();
    path.push(";.");
    env.clone().with_var("PATH", path).with_var("NoDefaultCurrentDirectoryInExePath", "1")
}

fn add_arguments(command: &mut Command, args: &[&str]) {
    // `cmd` does not read escaped quotes, so it gets its words as PowerShell would give them.
    #[cfg(windows)]
    if Path::new(command.get_program()).file_stem().is_some_and(|name| name.eq_ignore_ascii_case("cmd")) {
        for arg in args {
            let word = if arg.contains(' ') { format!("\"{arg}\"") } else { (*arg).to_owned() };
            std::os::windows::process::CommandExt::raw_arg(command, word);
        }
        return;
    }
    command.args(args);
}

fn in_powershell(env: &Env, line: &str) -> Result<Command> {
    let shell = env.which("pwsh").or_else(|| env.which("powershell"));
    let shell = shell.ok_or_else(|| refusal("it needs PowerShell, which is not on PATH".to_owned()))?;
    let mut command = searching_path_first(env).command(shell);
    // In variables, neither text is parsed as a command line on its way.
    command.env("OMGHC_LINE", line).env("OMGHC_LINE_RUNNER", include_str!("run_line.ps1"));
    command.args(["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command"]);
    command.arg("& ([scriptblock]::Create($env:OMGHC_LINE_RUNNER))");
    Ok(command)
}

fn refuse_what_cmd_would_get_wrong(env: &Env, line: &str) -> Result<()> {
    let steps = steps(line, Dialect::PowerShell, env);
    let mut to_cmd = steps.iter().filter(|step| step.program == "cmd").peekable();
    let names_cmd = to_cmd.peek().is_some();
    if to_cmd.any(|step| step.args.iter().any(|arg| arg.contains('\n'))) {
        return Err(refusal("cmd would drop all after its first line".to_owned()));
    }
    let variable = Regex::new(r"%(\w+)%").expect("a valid pattern");
    let mut names = variable.captures_iter(line).map(|found| found[1].to_owned());
    if !names_cmd && let Some(name) = names.find(|name| env.var(name).is_some()) {
        return Err(refusal(format!("only cmd knows %{name}%, so write $env:{name}")));
    }
    let is_batch = |typed: &str, dir: &Path| {
        find(&env.clone().with_dir(dir), typed).is_some_and(|file| has_ending(&file, &BATCH_ENDINGS))
    };
    if is_on_network(env.cwd()) && (names_cmd || steps.iter().any(|step| is_batch(&step.typed, &step.dir))) {
        return Err(refusal(format!(
            "it needs cmd, which would run it in the Windows folder and not in {}. Use a clone on a local drive",
            env.cwd().display()
        )));
    }
    Ok(())
}

fn is_on_network(dir: &Path) -> bool {
    let Some(Component::Prefix(start)) = dir.components().next() else { return false };
    matches!(start.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..))
}

fn has_folder(typed: &str) -> bool {
    typed.contains(['/', '\\'])
}

fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

fn refusal(cause: String) -> Error {
    Error::new(ErrorKind::CheckUnusable, cause)
}
