//! Holding a session to its goal.
