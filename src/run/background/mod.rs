//! Agents that work in the background, each in a Copilot process of its own.
