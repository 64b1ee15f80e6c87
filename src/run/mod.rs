//! Supervised turns: budgets, checks, checkpoints and stop reasons.

pub(crate) mod background;
pub(crate) mod goal;
