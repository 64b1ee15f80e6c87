//! A turn's events as text, for advisors.
