//! What omghc does at each of Copilot's events.

mod after_tool;
mod briefing;
mod commands;
mod dispatch;
mod first_edit;
mod guard;
mod hook;
mod keyword_parser;
mod keywords;
mod lifecycle;
mod mode;
mod payload;
mod presence;
mod prompt;
mod repeats;
mod reply;
mod rounds;
mod secrets;
mod state;
pub(crate) mod statusline;
mod stop;
mod tool;

pub(crate) use dispatch::{run, run_for_secrets};
pub(crate) use hook::Hook;
pub(crate) use keyword_parser::{KeywordParser, LoopRequest};
