//! Tests: asking.
