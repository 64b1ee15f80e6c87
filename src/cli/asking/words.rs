//! The grammar of `[model] [$keyword] words…`.

use crate::catalog::Catalog;
use crate::catalog::keyword::{self, Keyword};
use crate::config::Context;
use crate::session::ask::model_word;
use crate::sys::{Error, Result};
use crate::workflow::WORKFLOWS;

/// The `omghc` command that a keyword stands for, if it is not one question.
pub(super) fn command(keyword: &str) -> Option<&'static str> {
    let others = ["team", "cancel", "status", "goal"];
    WORKFLOWS
        .iter()
        .map(|row| row.name)
        .chain(others)
        .find(|name| *name == keyword || (*name, keyword) == ("team", "swarm"))
}

/// What was typed after the flags. Fill in what the flags said, then call [`Self::parse`].
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Words {
    pub(super) model: Option<String>,
    /// A skill's own name or a built-in keyword.
    pub(super) skill: Option<String>,
    pub(super) role: Option<String>,
    pub(super) eco: bool,
    /// `$ultrawork` stood beside `$ralph`.
    pub(super) ultrawork: bool,
    pub(super) rest: Vec<String>,
    /// The first of `rest` shared an argument with the keyword, as in `"$team 3:executor fix it"`.
    pub(super) unsplit: bool,
}

impl Words {
    /// Takes a first word that is a model, unless one is named already.
    pub(super) fn take_model(&mut self, context: &Context) {
        if self.model.is_none() && self.rest.first().is_some_and(|word| model_word::is_model(context, word)) {
            self.model = Some(self.rest.remove(0));
        }
    }

    pub(super) fn parse(mut self, catalog: &Catalog) -> Result<Self> {
        if let Some(flag) = self.skill.take() {
            let name = flag.trim_start_matches('$');
            let built_in = keyword::BUILT_IN.into_iter().find(|built_in| *built_in == name);
            self.skill = Some(built_in.or(catalog.skill_name(name)).unwrap_or(name).to_owned());
        }
        let said_ecomode =
            self.take_skill(catalog, "ecomode") || self.skill.take_if(|skill| skill == "ecomode").is_some();
        self.eco |= said_ecomode;
        match self.take_keyword(catalog)? {
            Some(Keyword::Role(role)) => set_once(&mut self.role, role, "roles")?,
            Some(Keyword::Skill(skill)) => set_once(&mut self.skill, skill, "skills")?,
            Some(Keyword::BuiltIn(name)) => set_once(&mut self.skill, name.to_owned(), "skills")?,
            None => {}
        }
        self.ultrawork = match self.skill.as_deref() {
            Some("ralph") => {
                self.rest.first().is_some_and(|word| word.starts_with('$'))
                    && self.take_skill(catalog, "ultrawork")
            }
            Some("ultrawork") => self.take_skill(catalog, "ralph"),
            _ => false,
        };
        if self.ultrawork {
            self.skill = Some("ralph".to_owned());
        } else if said_ecomode {
            self.skill.get_or_insert_with(|| "ecomode".to_owned());
        }
        Ok(self)
    }

    /// The `omghc` command that the keyword stands for.
    pub(super) fn command(&self) -> Option<&'static str> {
        command(self.skill.as_deref()?)
    }

    fn take_keyword(&mut self, catalog: &Catalog) -> Result<Option<Keyword>> {
        let Some(first) = self.rest.first() else { return Ok(None) };
        let Some((keyword, after)) = keyword::leading(catalog, first)? else { return Ok(None) };
        self.unsplit = !after.is_empty();
        if self.unsplit {
            let after = after.to_owned();
            self.rest[0] = after;
        } else {
            self.rest.remove(0);
        }
        Ok(Some(keyword))
    }

    fn take_skill(&mut self, catalog: &Catalog, name: &str) -> bool {
        let next = self.rest.first().and_then(|first| keyword::leading(catalog, first).ok()?);
        matches!(next, Some((Keyword::Skill(skill), _)) if skill == name)
            && self.take_keyword(catalog).is_ok()
    }
}

fn set_once(slot: &mut Option<String>, name: String, kinds: &str) -> Result<()> {
    if let Some(other) = slot.as_ref().filter(|other| **other != name) {
        return Err(Error::usage(format!("one call can't have two {kinds}: {other} and {name}")));
    }
    *slot = Some(name);
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn parse(words: &[impl AsRef<str>]) -> Result<Words> {
        let rest = words.iter().map(|word| word.as_ref().to_owned()).collect();
        Words { rest, ..Words::default() }.parse(&Catalog::bundled())
    }

    #[test]
    fn ecomode_and_ultrawork_combine_with_a_loop() {
        for typed in [&["$ecomode", "$ulw", "$ralph", "go"][..], &["$ecomode $ralph $ultrawork go"]] {
            let words = parse(typed).unwrap();
            assert_eq!((words.command(), words.eco, words.ultrawork), (Some("ralph"), true, true));
            assert_eq!(words.rest, ["go"]);
        }
    }

    #[test]
    fn the_words_of_a_cancel_start_nothing() {
        let words = parse(&["$cancel", "$ralph"]).unwrap();
        assert_eq!((words.command(), words.rest), (Some("cancel"), vec!["$ralph".to_owned()]));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn nothing_after_the_first_word_is_touched(
            first in prop::sample::select(vec!["explain", "$analyze", "$critic", "$HOME", "'$ralph'"]),
            rest in prop::collection::vec(r"\$ralph|\$analyse|\$ecomode|ulw|gpt-5|--json|--|\PC{0,8}", 0..6),
        ) {
            let typed: Vec<_> = [first.to_owned()].into_iter().chain(rest).collect();
            let words = parse(&typed).unwrap();
            let taken = usize::from(["$analyze", "$critic"].contains(&first));
            prop_assert_eq!((words.command(), words.eco, &words.rest[..]), (None, false, &typed[taken..]));
        }

        #[test]
        fn any_first_word_is_a_keyword_a_refusal_or_kept_whole(first in r"\$?[a-zA-Z:, -]{0,10}|\PC{0,10}") {
            if let Ok(words) = parse(&[&first]) {
                prop_assert!(words.skill.is_some() || words.role.is_some() || words.rest == [first]);
            }
        }
    }
}
