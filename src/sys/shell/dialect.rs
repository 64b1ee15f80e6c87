//! Which shell's syntax a command line has.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Posix,
    PowerShell,
}

impl Dialect {
    pub(crate) const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };
}
