//! What the calling Copilot session may do unasked.
