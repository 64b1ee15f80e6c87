//! The MCP servers, thin over the table of operations.

mod calls;
mod fit;
mod protocol;
mod server;
mod tools;

pub(crate) use server::serve;
pub(crate) use tools::Target;
