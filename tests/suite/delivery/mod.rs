//! What becomes of finished work, in every kind of run.

mod group_kills;
mod odd_files;
mod table;
mod ways;
