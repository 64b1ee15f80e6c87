//! The flags that give each task of a list a run of its own.

use std::path::PathBuf;

use jiff::Timestamp;

use super::values::{not_blank, whole_positive};
use crate::control::{ListOptions, ListSource, next_time_of_day};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "List")]
pub(in crate::cli) struct ListFlags {
    /// Give each task of this list a run and a branch of its own
    #[arg(long, value_name = "FILE")]
    each: Option<PathBuf>,
    /// Give each open GitHub issue with this label a run and a branch of its own
    #[arg(long, value_name = "NAME", value_parser = not_blank, conflicts_with = "each")]
    label: Option<String>,
    /// How many of the tasks run at once [default: 1]
    #[arg(long, value_name = "N", value_parser = whole_positive)]
    jobs: Option<u32>,
    /// Stop the list at this time of day, such as 07:00
    #[arg(long, value_name = "HH:MM", value_parser = next_time_of_day)]
    until: Option<Timestamp>,
}

impl From<ListFlags> for ListOptions {
    fn from(flags: ListFlags) -> Self {
        Self {
            source: flags.each.map(ListSource::File).or(flags.label.map(ListSource::Label)),
            jobs: flags.jobs.map(|jobs| jobs as usize),
            until: flags.until,
        }
    }
}
