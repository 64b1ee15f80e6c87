//! What becomes of finished work, in every kind of run.

mod following;
mod git_rules;
mod github_mock;
mod group_kills;
mod idle_copies;
mod lists;
mod moves;
mod odd_files;
mod orphans;
mod revising;
mod secrets;
mod table;
mod ways;
