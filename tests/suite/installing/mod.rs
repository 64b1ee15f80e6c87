//! Tests: shells.
