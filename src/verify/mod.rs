//! The contract that work is held to, and its judge. Nothing else in omghc can say "done".

mod changes;
mod check_scripts;
mod checks;
mod comparison;
mod contract;
mod evidence;
mod guard;
mod handover;
mod judge;
mod protect;
mod red;
mod results;
pub(crate) mod review;
mod site;
mod suspicion;
mod trial;

pub use checks::CheckResult;
pub(crate) use checks::{Checks, Purpose, Report, Runner};
pub(crate) use contract::{Amendment, Baseline, Contract, not_blank};
pub use evidence::Evidence;
pub(crate) use handover::Handover;
pub(crate) use judge::{Claim, Halt, Ruling, Standing};
pub(crate) use protect::unmatched_globs;
pub use results::Tally;
pub(crate) use site::{Checkout, Site};
pub(crate) use trial::Trial;
