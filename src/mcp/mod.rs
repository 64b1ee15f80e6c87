//! The MCP servers, thin over the table of operations.

mod fit;

mod server;
mod tools;

pub(crate) use server::serve;
pub(crate) use tools::Target;
