//! The MCP servers, thin over the table of operations.
