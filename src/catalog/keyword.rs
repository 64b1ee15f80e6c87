//! The leading `$keyword` of a prompt.

use super::Catalog;
use crate::sys::{Error, Result, text};

/// Keywords that omghc answers itself and that have no skill file.
pub(crate) const BUILT_IN: [&str; 4] = ["cmd", "why", "status", "goal"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Keyword {
    BuiltIn(&'static str),
    /// The skill's own name, even when an alias was typed.
    Skill(String),
    /// As typed, for [`Catalog::role`].
    Role(String),
}

/// A prompt's first keyword and the text after it. A near miss is an error, and anything else is no keyword.
pub(crate) fn leading<'a>(catalog: &Catalog, prompt: &'a str) -> Result<Option<(Keyword, &'a str)>> {
    let prompt = prompt.trim_start();
    let (word, rest) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    Ok(parse_word(catalog, word)?.map(|keyword| (keyword, rest.trim_start())))
}

pub(crate) fn parse_word(catalog: &Catalog, word: &str) -> Result<Option<Keyword>> {
    let word = word.strip_suffix([':', ',']).unwrap_or(word);
    let Some(name) = word.strip_prefix('$') else {
        let is_ultrawork = ["ultrawork", "ulw", "uw"].iter().any(|bare| bare.eq_ignore_ascii_case(word));
        return Ok(is_ultrawork.then(|| Keyword::Skill("ultrawork".to_owned())));
    };
    // `$PLAN` is somebody's variable and `$5` is a price.
    let is_name = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.contains(|c: char| c.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        && !name.ends_with('.');
    if !is_name {
        return Ok(None);
    }
    let name = name.to_lowercase();
    if let Some(built_in) = BUILT_IN.into_iter().find(|built_in| *built_in == name) {
        Ok(Some(Keyword::BuiltIn(built_in)))
    } else if let Some(skill) = catalog.skill_name(&name) {
        Ok(Some(Keyword::Skill(skill.to_owned())))
    } else if catalog.role_name(&name).is_some() {
        Ok(Some(Keyword::Role(name)))
    } else {
        // Among very short names, nearly every word is one letter from another.
        let tiered = catalog.tiered_roles();
        let known = catalog.keywords().chain(BUILT_IN).chain(tiered.iter().map(String::as_str));
        // `$review.x` is a field of somebody's variable.
        let is_comparable = |known: &&str| known.len() > 3 && (known.contains('.') || !name.contains('.'));
        let mut near = text::all_nearest(&name, known.filter(is_comparable));
        if near.is_empty() && name.len() >= 3 {
            near.extend(
                catalog
                    .keywords()
                    .chain(BUILT_IN)
                    .filter(|known| known.starts_with(&name))
                    .collect::<std::collections::BTreeSet<_>>(),
            );
        }
        if near.is_empty() {
            return Ok(None);
        }
        Err(Error::usage(format!("there is no skill or role ${name}")).with_hint(format!(
            "did you mean ${}? To send it as text, put another word first",
            near.join(" or $")
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keyword(prompt: &str) -> Option<(Keyword, &str)> {
        leading(&Catalog::bundled(), prompt).unwrap()
    }

    #[test]
    fn only_a_leading_whole_keyword_counts() {
        assert_eq!(keyword(" $analyze  the build"), Some((Keyword::Skill("analyze".into()), "the build")));
        assert_eq!(keyword("$oracle-low x"), Some((Keyword::Role("oracle-low".into()), "x")));
        assert_eq!(keyword("Ultrawork: go"), Some((Keyword::Skill("ultrawork".into()), "go")));
        for plain in [
            "use $ralph",
            "\"$ralph\" is",
            "$ralph's loop",
            "$ralphing-about",
            "$PLAN is",
            "$5",
            "$",
            "$pwd",
            "$review.x",
            "$ralph.",
            "ralph",
        ] {
            assert_eq!(keyword(plain), None, "{plain}");
        }
    }

    #[test]
    fn a_near_miss_names_the_keyword() {
        let error = leading(&Catalog::bundled(), "$analyse it").unwrap_err();
        assert!(error.hint().unwrap().contains("$analyze"));
    }
}
