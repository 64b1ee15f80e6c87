//! Read-only second models that review the agent's turns.

mod edit;
mod history;
mod review;
mod roster;
mod switch;

pub(crate) use edit::{Change, remove, set_shared, upsert};
pub(crate) use history::History;
pub(crate) use review::{mark_start_of_turn, review, review_turn};
pub(crate) use roster::{Advisor, Roster, Scope};
pub(crate) use switch::{is_enabled, set_enabled};
