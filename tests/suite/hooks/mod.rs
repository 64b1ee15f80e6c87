//! Tests: plugin.
