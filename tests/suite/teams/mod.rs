//! Tests: teams.
