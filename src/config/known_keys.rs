//! Every setting there is, and finding one by its name.

use super::{Key, sections, settings};
use crate::sys::text;

impl Key {
    pub(crate) fn all() -> impl Iterator<Item = &'static Self> {
        settings::KEYS.iter().chain(sections::KEYS.iter().copied().flatten())
    }

    pub(crate) fn find(path: &[impl AsRef<str>]) -> Option<&'static Self> {
        Self::all().find(|key| {
            key.name.split('.').count() == path.len()
                && key.name.split('.').zip(path).all(|(known, part)| known == "*" || known == part.as_ref())
        })
    }

    /// Says that `name` is no setting, and which one may be meant.
    pub(crate) fn unknown(name: &str) -> String {
        let last = |name: &str| name.rsplit('.').next().map(str::to_owned);
        let names = || Self::all().map(|key| key.name);
        match text::nearest(name, names()).or_else(|| names().find(|known| last(known) == last(name))) {
            Some(known) => format!("unknown setting `{name}` (did you mean `{known}`?)"),
            None => format!("unknown setting `{name}`"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_default_is_what_toml_makes_of_it() {
        for key in Key::all().filter(|key| !key.default.is_empty()) {
            assert_eq!(key.default_value(), key.default.parse::<toml::Value>().unwrap(), "{}", key.name);
        }
    }
}
