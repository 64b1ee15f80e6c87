//! What a project keeps in `.omghc/`.

pub(crate) mod live;
pub(crate) mod memory;
pub(crate) mod modes;
pub(crate) mod secrets;
pub(crate) mod session_mode;
pub(crate) mod session_store;
pub(crate) mod store;
pub(crate) mod trace;
pub(crate) mod wiki;
