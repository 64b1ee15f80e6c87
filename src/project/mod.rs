//! What a project keeps in `.omghc/`.

pub(crate) mod live;
