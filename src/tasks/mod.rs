//! Task lists in every form, as people, planners and other tools write them: for teams and for stories.

mod beads;
mod fields;
mod file;
mod formats;
mod graph;
mod id;
mod item;
mod list;
mod markdown;
mod order;
mod pasted;
mod spans;
mod structured;
mod syntax;
mod ticks;

pub(crate) use file::ListFile;
pub(crate) use graph::levels;
pub(crate) use id::{check_id, id_order};
pub(crate) use item::{Form, Item, State};
pub(crate) use list::TaskList;

#[cfg(test)]
mod tests;
