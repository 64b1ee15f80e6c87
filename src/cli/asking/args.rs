//! The flags of `__`.

use std::path::PathBuf;

use crate::cli::flags::{EFFORTS, SandboxFlags};

const EXAMPLES: &str = "\
Examples:
  __ explain mkdir -p              flags count only before the first word
  git diff | __ review this        piped input joins the prompt as data
  __ gpt-5.5 is this safe          a model for this call only
  __ $analyze why is it slow       a skill or role; `omghc list` shows them
  __ $cmd find files over 1 GB     offers a command and runs nothing
  __ $why                          explains the previous command
  __                               reads a prompt that needs no quoting";

#[derive(Debug, clap::Args)]
#[command(override_usage = "__ [OPTIONS] [MODEL] [$KEYWORD] [WORDS]...", after_help = EXAMPLES)]
#[command(args_override_self = true)]
pub(in crate::cli) struct Ask {
    /// The prompt. A model id and a `$keyword` may come first
    #[arg(trailing_var_arg = true)]
    pub(super) words: Vec<String>,
    /// The flags before the keyword that belong to its command.
    #[arg(skip)]
    pub(super) command_flags: Vec<String>,

    /// Use this session [default: `OMGHC_SESSION`, else `default`]
    #[arg(short, long, value_name = "NAME", help_heading = "Session")]
    pub(super) session: Option<String>,
    /// Use this project's own session
    #[arg(long, conflicts_with = "session", help_heading = "Session")]
    pub(super) here: bool,
    /// Start the session afresh first, with no history
    #[arg(long, help_heading = "Session")]
    pub(super) new: bool,
    /// Use a throwaway session
    #[arg(long, conflicts_with_all = ["session", "here", "new"], help_heading = "Session")]
    pub(super) once: bool,
    /// Open the session in interactive Copilot, in this directory
    #[arg(short, long, conflicts_with = "json", help_heading = "Session")]
    pub(super) resume: bool,
    /// Ask in the background; the session's next call gets the result
    #[arg(long, conflicts_with_all = ["resume", "once", "new", "copilot_args"], help_heading = "Session")]
    pub(super) bg: bool,

    /// Use this model, for this call only
    #[arg(short, long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new(), help_heading = "Agent")]
    pub(super) model: Option<String>,
    /// Reasoning effort
    #[arg(long, value_name = "LEVEL", value_parser = EFFORTS, help_heading = "Agent")]
    pub(super) effort: Option<String>,
    /// Use a model one tier lower, as `$ecomode` does
    #[arg(long, help_heading = "Agent")]
    pub(super) eco: bool,
    /// Use a skill, as a leading `$NAME` does
    #[arg(long, value_name = "NAME", help_heading = "Agent")]
    pub(super) skill: Option<String>,
    /// Answer in a role; `-low`, `-medium` or `-high` after it picks the tier
    #[arg(long, value_name = "NAME", help_heading = "Agent")]
    pub(super) role: Option<String>,
    /// Let the agent read and search, but not write or run
    #[arg(long, help_heading = "Agent")]
    pub(super) read_only: bool,
    #[command(flatten, next_help_heading = "Agent")]
    pub(super) sandbox: SandboxFlags,
    /// Pass one more argument to Copilot CLI (repeatable)
    #[arg(
        short = 'X',
        long = "copilot-arg",
        value_name = "ARG",
        allow_hyphen_values = true,
        help_heading = "Agent"
    )]
    pub(super) copilot_args: Vec<String>,

    /// Add a text file, an image or a PDF (repeatable)
    #[arg(short, long = "file", value_name = "FILE", help_heading = "Input and output")]
    pub(super) files: Vec<PathBuf>,
    /// Don't read piped input
    #[arg(long, help_heading = "Input and output")]
    pub(super) no_stdin: bool,
    /// Print the answer, session, model, changed files and usage as JSON
    #[arg(long, help_heading = "Input and output")]
    pub(super) json: bool,
    /// Show the Copilot command and the prompt, and call nothing
    #[arg(long, help_heading = "Input and output")]
    pub(super) dry_run: bool,
    /// Show how the model was chosen, each tool call and the usage
    #[arg(long, help_heading = "Input and output")]
    pub(super) verbose: bool,

    /// Set the default model
    #[arg(long, value_name = "ID", conflicts_with_all = ["words", "resume", "dry_run"], help_heading = "Settings")]
    pub(super) set_model: Option<String>,
    /// Set the age at which a session starts afresh: days, or `12h`; 0 is every call. With -s or --here, for that session
    #[arg(long, value_name = "DAYS", allow_negative_numbers = true, conflicts_with_all = ["words", "resume", "dry_run"], help_heading = "Settings")]
    pub(super) set_ttl: Option<String>,
    /// Show the current model, session and permissions
    #[arg(long, conflicts_with_all = ["words", "resume"], help_heading = "Settings")]
    pub(super) config: bool,

    /// From the shell snippet: a `$name` that the shell replaced with a variable's value
    #[arg(long, hide = true)]
    pub(super) shadowed: Vec<String>,
    /// From the shell snippet: which shell it is
    #[arg(long, hide = true)]
    pub(super) shell: Option<String>,
    /// From the shell snippet: where `$cmd` leaves its command
    #[arg(long, hide = true)]
    pub(super) offer_file: Option<PathBuf>,
}
