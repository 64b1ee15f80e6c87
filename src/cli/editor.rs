use std::path::Path;

use crate::sys::{Env, Error, ErrorKind, Result, fs, process};

/// Opens a file in the user's editor and waits. `VISUAL` and `EDITOR` may hold flags, as in `code --wait`.
pub(super) fn edit(env: &Env, file: &Path) -> Result<()> {
    let editor =
        env.var("VISUAL").or(env.var("EDITOR")).unwrap_or(if cfg!(windows) { "notepad" } else { "vi" });
    let failed = |cause: String| {
        Error::new(ErrorKind::Io, format!("the editor `{editor}` {cause}"))
            .with_hint(format!("set EDITOR, or open {} yourself", file.display()))
    };
    let is_a_path = Path::new(editor).is_file();
    let words =
        if is_a_path { vec![editor.to_owned()] } else { shell_words::split(editor).unwrap_or_default() };
    let program = words.first().and_then(|program| env.which(program));
    let mut command = env.command(program.ok_or_else(|| failed("was not found".to_owned()))?);
    command.args(&words[1..]).arg(file);
    fs::create_parent(file)?;
    let status = process::interactive(command)?;
    if status.success() { Ok(()) } else { Err(failed(format!("ended with {status}"))) }
}
