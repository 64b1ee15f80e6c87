//! The values that flags accept.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::setup::Shell;
use crate::team::Engine;
use crate::workflow::Pick;

pub(in crate::cli) const EFFORTS: [&str; 7] = ["none", "minimal", "low", "medium", "high", "xhigh", "max"];

pub(in crate::cli) fn not_blank(typed: &str) -> Result<String, &'static str> {
    if typed.trim().is_empty() { Err("it is empty") } else { Ok(typed.to_owned()) }
}

pub(super) fn positive(typed: &str) -> Result<f64, &'static str> {
    typed
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
        .ok_or("it must be a number above 0")
}

pub(super) fn whole_positive(typed: &str) -> Result<u32, &'static str> {
    typed.parse().ok().filter(|number| *number > 0).ok_or("it must be a number above 0")
}

impl ValueEnum for Pick {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::First, Self::Best]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::First => {
                PossibleValue::new("first").help("The first to be accepted; the others are stopped")
            }
            Self::Best => PossibleValue::new("best").help("A reviewer's choice, when all have ended"),
        })
    }
}

impl ValueEnum for Engine {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Local, Self::Actions]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::Local => PossibleValue::new("local").help("On this machine"),
            Self::Actions => PossibleValue::new("actions")
                .help("As jobs of the workflow that `omghc team workflow` writes"),
        })
    }
}

impl ValueEnum for Shell {
    fn value_variants<'a>() -> &'a [Self] {
        &Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let alias = (*self == Self::Pwsh).then_some("powershell");
        Some(PossibleValue::new(self.name()).aliases(alias))
    }
}
