//! The shells that omghc knows, and where each reads its start-up file.

use std::path::{Path, PathBuf};

use crate::sys::{Env, process};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shell {
    Bash,
    Zsh,
    Fish,

    Pwsh,
}

impl Shell {
    pub(crate) const ALL: [Self; 4] = [Self::Bash, Self::Zsh, Self::Fish, Self::Pwsh];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Zsh => "zsh",
            Self::Fish => "fish",
            Self::Pwsh => "pwsh",
        }
    }

    /// The login shell, and each installed shell that has a start-up file or a history.
    pub(super) fn in_use(env: &Env) -> Vec<Self> {
        let login = env.path_var("SHELL").and_then(|path| Some(path.file_stem()?.to_str()?.to_owned()));
        let is_used = |shell: &Self| {
            // Also `/opt/homebrew/bin/zsh-5.9`.
            login.as_ref().is_some_and(|login| login.starts_with(shell.name()))
                || (cfg!(windows) && *shell == Self::Pwsh)
                || (env.which(shell.name()).is_some()
                    && (shell.history(env).exists() || shell.rc_files(env).iter().any(|file| file.exists())))
        };
        Self::ALL.into_iter().filter(is_used).collect()
    }

    /// There are two only on Windows, where both editions of PowerShell may be installed.
    pub(super) fn rc_files(self, env: &Env) -> Vec<PathBuf> {
        const PROFILE: &str = "Microsoft.PowerShell_profile.ps1";
        let config = env.path_var("XDG_CONFIG_HOME").unwrap_or_else(|| env.home().join(".config"));
        match self {
            // Terminals there start login shells, which read only the first of these and no .bashrc.
            Self::Bash if cfg!(target_os = "macos") => {
                let files = [".bash_profile", ".bash_login", ".profile"].map(|name| env.home().join(name));
                vec![files.iter().find(|file| file.exists()).unwrap_or(&files[0]).clone()]
            }
            Self::Bash => vec![env.home().join(".bashrc")],
            Self::Zsh => vec![zsh_dir(env).join(".zshrc")],
            Self::Fish => vec![config.join("fish/config.fish")],
            Self::Pwsh if cfg!(windows) => {
                let documents = directories::UserDirs::new()
                    .and_then(|dirs| dirs.document_dir().map(Path::to_owned))
                    .unwrap_or_else(|| env.home().join("Documents"));
                let editions = [("pwsh", "PowerShell"), ("powershell", "WindowsPowerShell")];
                let installed = editions.into_iter().filter(|(program, _)| env.which(program).is_some());
                installed.map(|(_, folder)| documents.join(folder).join(PROFILE)).collect()
            }
            Self::Pwsh => vec![config.join("powershell").join(PROFILE)],
        }
    }

    fn history(self, env: &Env) -> PathBuf {
        let data = env.path_var("XDG_DATA_HOME").unwrap_or_else(|| env.home().join(".local/share"));
        match self {
            Self::Bash => env.home().join(".bash_history"),
            Self::Zsh => env.home().join(".zsh_history"),
            Self::Fish => data.join("fish/fish_history"),
            Self::Pwsh => data.join("powershell/PSReadLine"),
        }
    }

    /// One word that means `path` in this shell. It goes through `$HOME`, since dotfiles travel between machines.
    pub(super) fn path_word(self, env: &Env, path: &Path) -> String {
        let (start, rest) = path.strip_prefix(env.home()).map_or(("", path), |rest| ("$HOME/", rest));
        let (escape, special) = match self {
            Self::Bash | Self::Zsh => ('\\', "\\\"$`"),
            Self::Fish => ('\\', "\\\"$"),
            Self::Pwsh => ('`', "`\"$\u{201c}\u{201d}\u{201e}"),
        };
        let mut word = format!("\"{start}");
        for character in rest.to_string_lossy().chars() {
            word.extend(special.contains(character).then_some(escape));
            word.push(character);
        }
        word + "\""
    }
}

/// ZDOTDIR is usually set in `.zshenv` and not exported, so only zsh can tell.
fn zsh_dir(env: &Env) -> PathBuf {
    let asked = || {
        let mut zsh = env.command("zsh");
        zsh.args(["-c", r#"print -r -- $'\n'"${ZDOTDIR:-$HOME}""#]);
        let said = String::from_utf8(process::output(zsh, &[]).ok()?.stdout).ok()?;
        Some(PathBuf::from(said.lines().last()?)).filter(|dir| dir.is_absolute())
    };
    asked().or_else(|| env.path_var("ZDOTDIR")).unwrap_or_else(|| env.home().to_owned())
}
