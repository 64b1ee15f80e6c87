use crate::cli::{Exit, output};
use crate::config::Context;
use crate::run::Account;
use crate::sys::Result;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// The run [default: the latest]
    run: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let account = Account::of(&super::pick_run(context, self.run.as_deref(), |_| true)?.record)?;
        if self.json {
            output::json(&account);
        } else {
            output::line(account.markdown());
        }
        Ok(Exit::Done)
    }
}
