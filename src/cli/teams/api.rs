use std::path::Path;

use serde_json::Value;

use crate::cli::{Exit, output};
use crate::sys::{Env, Error, Result, fs, text};
use crate::team::api;

#[derive(Debug, clap::Args)]
#[command(after_help = format!("Operations: {}", api::operations().collect::<Vec<_>>().join(", ")))]
pub(super) struct Args {
    /// The operation
    operation: String,
    /// Its input, a JSON object; `-` reads it from stdin
    #[arg(long, value_name = "JSON", default_value = "{}")]
    input: String,
    /// Print the answer on one line
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self, env: &Env) -> Result<Exit> {
        let input = if self.input == "-" {
            fs::read_limited(std::io::stdin(), Path::new("stdin"))?
        } else {
            self.input
        };
        let fields = serde_json::from_str(&text::normalize(&input))
            .map_err(|cause| Error::usage(format!("--input is not a JSON object: {cause}")))?;
        let envelope = api::call(env, &self.operation, &Value::Object(fields));
        if self.json {
            output::json(&envelope);
        } else {
            output::pretty_json(&envelope);
        }
        Ok(if envelope["ok"] == true { Exit::Done } else { Exit::Failed })
    }
}
