use std::fmt::{self, Display};
use std::io;
use std::path::Path;
use std::sync::Arc;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What failed and, where there is one, what to do next.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

// The source is only ever read.
impl std::panic::UnwindSafe for Error {}
impl std::panic::RefUnwindSafe for Error {}

/// The cause of an [`Error`], for programs that react to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request itself is wrong. No model was called.
    Usage,
    /// A file or process could not be read, written or started.
    Io,
    /// A stored file can't be parsed. It was left as it is.
    Corrupt,
    /// The named thing does not exist.
    NotFound,
    /// Another process holds what is needed.
    Busy,
    /// A git command failed.
    Git,
    /// Copilot CLI is not installed.
    CopilotMissing,
    /// Copilot CLI is older than the oldest supported version.
    CopilotTooOld,
    /// Copilot or its provider has no valid login.
    Login,
    /// The account's quota or credits are spent.
    Quota,
    /// The provider is limiting requests.
    RateLimit,
    /// The account or provider lacks the model.
    ModelUnavailable,
    /// The model call failed for another reason.
    Model,
    /// The model said nothing.
    EmptyAnswer,
    /// Copilot can't load the session.
    SessionCorrupt,
    /// Copilot was killed or crashed.
    Killed,
    /// The time allowed ran out.
    Timeout,
    /// The caller cancelled the work.
    Interrupted,
    /// A check can't start, or never ends.
    CheckUnusable,
    /// The model's provider is down or has fallen silent.
    Outage,
    /// The checkout changed under a run: its branch, its place or the files that the user had there.
    Disturbed,
    /// An organization's policy forbids the call, or the tools that it needs.
    Policy,
    /// GitHub can't be reached to check the login.
    Network,
    /// The conversation no longer fits the model's context.
    ContextFull,
    /// Finished work can't be committed until a person acts, such as by unlocking a key.
    Undelivered,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        // A parser may quote a whole line of any length.
        Self {
            kind,
            message: super::truncation::abridge(&message.to_string(), 8000),
            hint: None,
            source: None,
        }
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn not_found(message: impl Display) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
    }

    pub(crate) fn corrupt(path: &Path, cause: impl Display) -> Self {
        Self::new(ErrorKind::Corrupt, format!("cannot parse {}: {cause}", path.display()))
            .with_hint("the file was left as it is: correct it or move it away")
    }

    pub(crate) fn with_hint(mut self, hint: impl Display) -> Self {
        self.hint = Some(hint.to_string());
        self
    }

    pub(crate) fn with_kind(self, kind: ErrorKind) -> Self {
        Self { kind, ..self }
    }

    pub(crate) fn with_source(self, source: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }

    /// The cause.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The next step for the user.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

pub(crate) trait IoContext<T> {
    /// Words an I/O error as "cannot VERB PATH: cause".
    fn or_cannot(self, verb: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn or_cannot(self, verb: &str, path: impl AsRef<Path>) -> Result<T> {
        let path = path.as_ref();
        self.map_err(|cause| {
            Error {
                hint: remedy(&cause, path).map(str::to_owned),
                ..Error::new(ErrorKind::Io, format!("cannot {verb} {}: {cause}", path.display()))
            }
            .with_source(cause)
        })
    }
}

fn remedy(cause: &io::Error, path: &Path) -> Option<&'static str> {
    use io::ErrorKind::{PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull};
    let is_in_our_folder = || {
        path.ancestors().any(|dir| {
            [".config/omghc", ".local/state/omghc", "Application Support/omghc"]
                .iter()
                .any(|end| dir.ends_with(end))
        })
    };
    match cause.kind() {
        StorageFull | QuotaExceeded => Some("free some disk space"),
        ReadOnlyFilesystem | PermissionDenied if is_in_our_folder() => {
            Some("set OMGHC_HOME to a folder that you can write")
        }
        _ => None,
    }
}
