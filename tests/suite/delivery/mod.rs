//! What becomes of finished work, in every kind of run.

mod group_kills;
mod secrets;
mod table;
mod ways;
