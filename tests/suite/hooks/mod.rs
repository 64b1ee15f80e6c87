//! The plugin, the hooks, and sessions that share a checkout.
