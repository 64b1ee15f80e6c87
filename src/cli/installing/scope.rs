#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Scope {
    /// Your shells and your Copilot
    User,
    /// Files to commit in this repository
    Project,
}
