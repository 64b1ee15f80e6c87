use std::path::{Path, PathBuf};

use crate::config::{Context, host};
use crate::sandbox::Mechanism;
use crate::sys::{Error, ErrorKind, Result, fs, process, text, time};

const OLDEST_SUPPORTED: [u32; 3] = [1, 0, 60];
const OLDEST_WITH_SANDBOX: [u32; 3] = [1, 0, 93];
const MANUAL: [&str; 2] = ["help", "config"];
const INSTALL: &str = "npm install -g @github/copilot";

/// The installed Copilot CLI.
#[derive(Debug, Clone)]
pub(crate) struct Copilot<'a> {
    pub(super) context: &'a Context,
    pub(crate) program: PathBuf,
}

impl<'a> Copilot<'a> {
    /// Finds the program without starting it.
    pub(crate) fn locate(context: &'a Context) -> Result<Self> {
        let name = &context.settings.copilot;
        let (editors, mut others): (Vec<_>, Vec<_>) =
            context.env.which_all(name).partition(|path| is_editors_launcher(path));
        if others.is_empty() && !editors.is_empty() {
            others.extend(context.env.which_all("copilot").filter(|path| !is_editors_launcher(path)));
        }
        let launcher = others.into_iter().next().ok_or_else(|| {
            let but = if editors.is_empty() { "" } else { ", only VS Code's launcher for it" };
            Error::new(ErrorKind::CopilotMissing, format!("Copilot CLI (`{name}`) was not found{but}"))
                .with_hint(format!("install it with `{INSTALL}`, or set OMGHC_COPILOT to its path"))
        })?;
        Ok(Self { context, program: native_binary(&launcher).unwrap_or(launcher) })
    }

    /// For showing a command line where Copilot may not be installed.
    pub(crate) fn unchecked(context: &'a Context) -> Self {
        Self { context, program: PathBuf::from(&context.settings.copilot) }
    }

    /// Finds the program and refuses one that is too old or would not reach the right provider.
    pub(crate) fn find(context: &'a Context) -> Result<Self> {
        host::require_provider(&context.env)?;
        let needs_own = context.is_sandboxed() && Mechanism::find(&context.env)? != Mechanism::Landlock;
        let copilot = Self::locate(context)?;
        let (oldest, user) =
            if needs_own && copilot.lacks_sandbox()? && !Mechanism::has_landlock(&context.env) {
                (OLDEST_WITH_SANDBOX, "the sandbox")
            } else {
                (OLDEST_SUPPORTED, "omghc")
            };
        // Copilot updates itself past its package, so the package can only show that it is new enough.
        if copilot.packaged_version().is_some_and(|version| version >= oldest) {
            return Ok(copilot);
        }
        match copilot.version()? {
            Some(version) if version < oldest => {
                let [found, needed] = [version, oldest].map(|[a, b, c]| format!("{a}.{b}.{c}"));
                Err(Error::new(
                    ErrorKind::CopilotTooOld,
                    format!("Copilot CLI {found} is too old: {user} needs {needed} or later"),
                )
                .with_hint(format!("update it with `{INSTALL}`")))
            }
            _ => Ok(copilot),
        }
    }

    /// What confines the agent: the machine's way, or Landlock where this Copilot has no sandbox.
    pub(crate) fn mechanism(&self) -> Result<Mechanism> {
        let found = Mechanism::find(&self.context.env)?;
        Ok(if found == Mechanism::Bubblewrap && self.lacks_sandbox()? { Mechanism::Landlock } else { found })
    }

    fn lacks_sandbox(&self) -> Result<bool> {
        if self.packaged_version().is_some_and(|version| version >= OLDEST_WITH_SANDBOX) {
            return Ok(false);
        }
        Ok(self.version()?.is_some_and(|version| version < OLDEST_WITH_SANDBOX))
    }

    /// The folder into which Copilot unpacks itself. It can't do that under Landlock, so it is made to now.
    pub(super) fn unpacked(&self) -> Result<PathBuf> {
        let cache = self
            .context
            .env
            .path_var("COPILOT_CACHE_HOME")
            .unwrap_or_else(|| self.context.env.cache_home().join("copilot"));
        if !cache.is_dir() {
            fs::remove(&self.cache_file(&["--help"]))?;
        }
        self.describe(&["--help"]).map(|_| cache)
    }

    /// `None` when it prints no version that can be read.
    pub(crate) fn version(&self) -> Result<Option<[u32; 3]>> {
        Ok(self.describe(&["--version"])?.split_whitespace().find_map(parse_version))
    }

    fn packaged_version(&self) -> Option<[u32; 3]> {
        let package: serde_json::Value =
            fs::read_json(&self.program.with_file_name("package.json")).ok()??;
        package["name"].as_str()?.starts_with("@github/copilot").then_some(())?;
        parse_version(package["version"].as_str()?)
    }

    pub(super) fn has_flag(&self, flag: &str) -> Result<bool> {
        Ok(self.describe(&["--help"])?.contains(flag))
    }

    /// The ids that this version knows. The account may lack some of them.
    pub(crate) fn models(&self) -> Result<Vec<String>> {
        Ok(parse_models(&self.describe(&MANUAL)?))
    }

    /// As [`Self::models`] last found them, however long ago. It never starts Copilot.
    pub(crate) fn remembered_models(&self) -> Vec<String> {
        parse_models(&fs::read_text(&self.cache_file(&MANUAL)).ok().flatten().unwrap_or_default())
    }

    fn cache_file(&self, args: &[&str]) -> PathBuf {
        let identity = format!("{} {:?} {args:?}", self.program.display(), modified(&self.program));
        self.context.env.state_dir().join("cache").join(text::digest(identity))
    }

    /// What Copilot says of itself. Asking is slow, so the answer is kept for a day or until the program changes.
    fn describe(&self, args: &[&str]) -> Result<String> {
        let cache = self.cache_file(args);
        let is_fresh = modified(&cache).and_then(|at| at.elapsed().ok()).is_some_and(|age| age < time::DAY);
        if is_fresh && let Ok(Some(kept)) = fs::read_text(&cache) {
            return Ok(kept);
        }
        let mut command = self.context.env.command(&self.program);
        command.args(args);
        let output = process::output(command, &[])?;
        let said = String::from_utf8_lossy(&output.stdout).into_owned();
        if output.status.success() {
            // Without the cache omghc is only slower.
            let _ = fs::write(&cache, &said);
        }
        Ok(said)
    }
}

/// VS Code's exits 0 whatever happened, and may take the prompt for the answer to a question of its own.
fn is_editors_launcher(path: &Path) -> bool {
    dunce::canonicalize(path)
        .is_ok_and(|path| path.parent().is_some_and(|dir| dir.ends_with("github.copilot-chat/copilotCli")))
}

fn modified(path: &Path) -> Option<std::time::SystemTime> {
    path.metadata().and_then(|metadata| metadata.modified()).ok()
}

fn parse_models(manual: &str) -> Vec<String> {
    let list = manual.lines().skip_while(|line| !line.trim_start().starts_with("`model`")).skip(1);
    list.map_while(|line| Some(line.trim().strip_prefix("- ")?.trim_matches('"').to_owned())).collect()
}

fn parse_version(word: &str) -> Option<[u32; 3]> {
    let numbers = word.split(['.', '-']).take(3).map(|number| number.parse().ok());
    numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()
}

/// npm's `copilot` is a Node script that starts this binary. Skipping it is faster, and signals then arrive.
fn native_binary(launcher: &Path) -> Option<PathBuf> {
    let launcher = dunce::canonicalize(launcher).ok()?;
    let package = if launcher.ends_with("npm-loader.js") {
        launcher.parent()?.to_owned()
    } else if cfg!(windows) {
        launcher.parent()?.join("node_modules/@github/copilot")
    } else {
        return None;
    };
    let systems: &[&str] = match std::env::consts::OS {
        "macos" => &["darwin"],
        "windows" => &["win32"],
        _ => &["linux", "linuxmusl"],
    };
    let arch = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let scopes = [package.join("node_modules/@github"), package.parent()?.to_owned()];
    let binary = |scope: &PathBuf, system| {
        scope.join(format!("copilot-{system}-{arch}/copilot{}", std::env::consts::EXE_SUFFIX))
    };
    scopes
        .iter()
        .flat_map(|scope| systems.iter().map(move |system| binary(scope, system)))
        .find(|path| path.is_file())
}
