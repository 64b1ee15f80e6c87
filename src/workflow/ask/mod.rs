//! One question in a named session.
