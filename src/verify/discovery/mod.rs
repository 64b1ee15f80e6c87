//! Finds the checks that a project has beside its tests.

mod found;

pub(crate) use found::{Discovery, LeftOut, Origin};
