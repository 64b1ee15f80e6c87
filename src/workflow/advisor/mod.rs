//! Second models that review each turn.
