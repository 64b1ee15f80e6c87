//! Named sessions and their rotation.
