//! Each test's result, read from what a check prints and from the reports that its runner writes.

pub(super) mod junit;
mod reader;
mod reading;
pub(super) mod tap;
#[cfg(test)]
pub(super) mod tests;
mod types;

pub(super) use reader::{LineMatch, Reader, Run};
pub(crate) use reading::{Line, Reading};
pub use types::Tally;
pub(crate) use types::{Results, Status, Test, leaf};
