use crate::cli::{Exit, output};
use crate::setup::update::Installation;
use crate::sys::{Env, Result, text};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// Only say whether there is an update
    #[arg(long)]
    check_only: bool,
    /// Reinstall even when there is none
    #[arg(long)]
    force: bool,
    /// Build from source, although there may be a release archive
    #[arg(long)]
    build: bool,
    /// With --check-only, print the answer as JSON
    #[arg(long, requires = "check_only")]
    json: bool,
}

impl Args {
    pub(super) fn run(self, env: &Env) -> Result<Exit> {
        let installation = Installation::find()?;
        let status = installation.check(env)?;
        let [installed, latest] = [&status.installed, &status.latest].map(|commit| text::head(commit, 8));
        if self.json {
            output::json(&status);
        } else if status.update_available {
            output::line(format!("{} has {latest}, and {installed} is installed.", status.source));
        } else {
            output::line(format!("omghc is up to date with {} ({installed}).", status.source));
        }
        if !self.check_only && (status.update_available || self.force) {
            output::line(match installation.reinstall(env, &status.latest, self.build)? {
                Some(version) => format!(
                    "Installed release {version}. `omghc update --build --force` builds any commits after it."
                ),
                None => format!("Installed {latest}."),
            });
        } else if status.update_available && !self.json {
            output::note("`omghc update` installs it");
        }
        Ok(Exit::Done)
    }
}
