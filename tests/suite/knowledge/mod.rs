//! Tests: knowledge.
