//! Installing omghc into shells and into Copilot.
