//! The Copilot sessions that are at work in a checkout.
