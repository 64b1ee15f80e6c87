//! The contract that work is held to, and its judge. Nothing else in omghc can say "done".

mod changes;
mod check_run;
mod check_scripts;
mod check_target;
mod checkout_paths;
mod checks;
mod collection;
mod commit_copy;
mod comparison;
mod contract;
mod copy_settings;
mod discovery;
mod evidence;
mod evidence_text;
mod examination;
mod failure;
mod guard;
mod handover;
mod inspection;
mod inspector;
mod judge;
mod judge_state;
mod lint_fix;
mod manifest_parts;
mod proof;
mod protect;
mod red;
mod reported;

pub(crate) mod review;
mod ruling;
mod shared_baseline;
mod silencing;
mod stale;
mod suspicion;
mod unconfined;

pub(crate) use check_run::CheckRun;
pub(crate) use check_target::{CheckTarget, Checkout};
pub(crate) use checkout_paths::find_checkout_path;
pub use checks::CheckResult;
pub(crate) use checks::{Checks, Report, Runner};
pub(crate) use commit_copy::CommitCopy;
pub(crate) use contract::{Amendment, Baseline, Contract};
pub(crate) use copy_settings::CopySettings;
pub use evidence::{Evidence, Review};
pub use failure::{Failure, FailureKind};
pub(crate) use handover::Handover;
pub(crate) use inspection::Inspection;
pub(crate) use judge_state::JudgeState;
pub(crate) use protect::unmatched_globs;
pub(crate) use ruling::{Cause, Claim, Expected, Feedback, Halt, Ruling};
pub(crate) use shared_baseline::SharedBaseline;

pub(crate) use crate::ecosystems::Purpose;
pub use crate::ecosystems::results::Tally;
