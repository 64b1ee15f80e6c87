//! What omghc knows of each language's tools. Each ecosystem is declared once, and `table.rs` lists them.

mod builds;
mod bun;
pub(crate) mod cmake;
mod deno;
mod detection;
mod dotnet;
mod ecosystem;
mod flags;
mod folder;
mod go;
mod gradle;
mod invocation;
mod jvm;
mod maven;
mod monorepo;
mod node;
mod php;
pub(crate) mod python;
pub(crate) mod recipes;
mod report_files;
mod reporting;
pub(crate) mod results;
mod ruby;
mod rust;
mod shared_tools;
pub(crate) mod table;
mod tool;
mod user_settings;

pub(crate) use detection::{Purpose, commands};
pub(crate) use ecosystem::Cache;
pub(crate) use folder::Folder;
pub(crate) use reporting::Reporting;
pub(crate) use tool::{CheckKind, Tool};
pub(crate) use user_settings::{Naming, UserSettings};
