//! What becomes of finished work, in every kind of run.

mod group_kills;
mod odd_files;
mod secrets;
mod table;
mod ways;
