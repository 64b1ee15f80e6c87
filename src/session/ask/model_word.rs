//! Whether the first word of a prompt names a model.

use crate::config::Context;
use crate::copilot::Copilot;

/// Ids of these families are known without asking Copilot, which takes most of a second.
const FAMILIES: [&str; 3] = ["claude", "gpt", "gemini"];

/// An id of a family that Copilot lists, even a newer one, or a model that the settings name.
pub(crate) fn is_model(context: &Context, word: &str) -> bool {
    let Some(family) = family_of(word) else { return is_configured(context, word) };
    let is_listed = || {
        let listed = Copilot::locate(context).and_then(|copilot| copilot.models()).unwrap_or_default();
        listed.iter().any(|id| family_of(id) == Some(family))
    };
    FAMILIES.contains(&family) || is_configured(context, word) || is_listed()
}

/// `claude` for `claude-opus-9`. `None` for a word that is not shaped like an id, such as `claude-style`.
fn family_of(word: &str) -> Option<&str> {
    let is_part =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit());
    // Only a version has a dot, so `gpt-4.md` is a file.
    let is_version =
        |part: &str| part.split('.').skip(1).all(|minor| minor.starts_with(|c: char| c.is_ascii_digit()));
    let is_id = word.split(['-', '.']).all(is_part)
        && is_version(word)
        && word.contains(|c: char| c.is_ascii_digit());
    let (family, _) = word.split_once('-')?;
    (is_id && family.starts_with(|c: char| c.is_ascii_lowercase())).then_some(family)
}

/// A local model may be called `mistral` or `coder`, which is too much like a word: it needs a digit or a colon.
fn is_configured(context: &Context, word: &str) -> bool {
    let settings = &context.settings;
    let roles = settings.roles.values().filter_map(|role| role.model.as_ref());
    let named = settings.model.iter().chain(settings.tiers.values()).chain(roles).map(String::as_str);
    word.contains(|c: char| c.is_ascii_digit() || c == ':')
        && named.chain(context.env.var("COPILOT_MODEL")).any(|id| id == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_words_shaped_like_ids_have_a_family() {
        assert_eq!(
            ["claude-opus-9", "gpt-5.4-mini", "o4-mini"].map(family_of),
            ["claude", "gpt", "o4"].map(Some)
        );
        for word in
            ["gpt", "claude", "claude-style", "gpt-4's", "gpt-4?", "gpt-4.", "gpt-4.md", "2-gpt", "gpt-5 is"]
        {
            assert_eq!(family_of(word), None, "{word}");
        }
    }
}
