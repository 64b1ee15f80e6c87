//! One table of JSON operations. The commands and the MCP servers are both thin over it.
