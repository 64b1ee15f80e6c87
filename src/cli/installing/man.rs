use std::path::PathBuf;

use crate::cli::output;
use crate::sys::{Env, IoContext, Result, fs};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// Where the pages go, such as ~/.local/share/man/man1
    dir: PathBuf,
}

impl Args {
    pub(super) fn run(self, env: &Env, commands: clap::Command) -> Result<()> {
        let dir = env.cwd().join(self.dir);
        fs::create_dir(&dir)?;
        clap_mangen::generate_to(commands, &dir).or_cannot("write to", &dir)?;
        fs::write(&dir.join("__.1"), ".so man1/omghc-ask.1\n")?;
        output::note(format!("wrote the manual pages to {}", dir.display()));
        Ok(())
    }
}
