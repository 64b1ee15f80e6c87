//! What Copilot runs at each event of a session.
