//! Skills and roles, and the `$keyword` that names one.

mod entry;
mod folders;
pub(crate) mod front_matter;
pub(crate) mod keyword;
mod lookup;
pub(crate) mod own;
pub(crate) mod prose;

pub(crate) use entry::{Entry, Kind, Source};
pub(crate) use lookup::{Catalog, Role};

/// A text that omghc sends to a model, from `prompts/texts/PATH.md`, with each `{{name}}` filled in.
macro_rules! prompt {
    ($path:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::sys::text::fill(
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/texts/", $path, ".md")),
            &[$((stringify!($name), &$value.to_string())),*],
        )
    };
}
pub(crate) use prompt;
