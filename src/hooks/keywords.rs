//! The `$keywords` at the start of a prompt, and the slash commands that stand for them.

use serde_json::json;

use super::rounds::Plan;
use super::state::{Mode, Rounds};
use super::{Hook, commands};
use crate::catalog::keyword::{self, Keyword};
use crate::catalog::prose::Prose;
use crate::catalog::{Catalog, prompt};
use crate::copilot::turn_end;
use crate::ops;
use crate::run::{Budget, goal};
use crate::sys::{Error, Result, text};
use crate::workflow::WorkflowSpec;

/// The prompt itself holds all of them.
const ARGUMENT_BYTES_REPEATED: usize = 2000;
/// These set how the work is done, so another keyword may follow them.
const MANNERS: [&str; 2] = ["ultrawork", "ecomode"];

/// Acts on the prompt's keywords. An answer means that the model is not needed.
pub(super) fn act(hook: &mut Hook, typed: &str) -> Result<Option<String>> {
    if let Some((skill, words)) = slash_command(typed) {
        return answer_or_start(hook, &[Keyword::Skill(skill.to_owned())], words);
    }
    // Most prompts have no keyword, and opening the catalog lists six folders.
    if !typed.trim_start().starts_with(['$', 'u', 'U']) {
        return Ok(None);
    }
    let catalog = Catalog::open(&hook.context);
    let Some((first, mut words)) = keyword::leading(&catalog, typed)? else { return Ok(None) };
    let mut named = vec![first];
    while words.starts_with('$')
        && let Ok(Some((next, rest))) = keyword::leading(&catalog, words)
        && !named.contains(&next)
        && (is_manner(&next) || named.iter().all(is_manner))
    {
        named.push(next);
        words = rest;
    }
    // The user's own skill of that name replaces the text, but not what omghc does for it.
    let answer = answer_or_start(hook, &named, words)?;
    if answer.is_none() {
        let is_loop = named.iter().any(|keyword| skill_among(keyword, &["ralph", "ultraqa"]).is_some());
        let task = hook.state.mode.as_ref().filter(|_| is_loop).map_or(words, |mode| &mode.task);
        let task = text::abridge(task, ARGUMENT_BYTES_REPEATED);
        named.iter().try_for_each(|keyword| inject(hook, &catalog, keyword, &task))?;
    }
    Ok(answer)
}

/// At a stop: obeys a keyword that was typed during the work if it ends that work, and reports any other.
pub(super) fn hear_interjection(hook: &mut Hook) -> Result<()> {
    let (Some(transcript), session) = (hook.payload.transcript(), hook.session.to_string()) else {
        return Ok(());
    };
    let is_held = hook.state.mode.is_some() || goal::briefing(&hook.context.env, &session).is_some();
    let typed = turn_end::interjection(&transcript, is_held)?;
    let Some(typed) = typed.filter(|typed| hook.state.last_keyword != Some(text::digest(typed))) else {
        return Ok(());
    };
    // One turn can have several stops.
    hook.update(|state| state.last_keyword = Some(text::digest(&typed)));
    let catalog = Catalog::open(&hook.context);
    let Ok(Some((keyword, words))) = keyword::leading(&catalog, &typed) else { return Ok(()) };
    let mut said = match keyword {
        Keyword::BuiltIn("goal") if ["pause", "drop"].contains(&words.trim()) => {
            vec![ops::goal_keyword(&hook.context, &session, words)?.text]
        }
        _ if skill_among(&keyword, &["cancel"]).is_some() => commands::end_own_work(hook)?,
        _ => Vec::new(),
    };
    if said.is_empty() {
        said.push(format!(
            "`{}` came while a tool ran, so it was plain text: send it again",
            text::one_line(&typed, 60)
        ));
    }
    hook.notify_all(&said);
    Ok(())
}

fn skill_among<'a>(keyword: &'a Keyword, names: &[&str]) -> Option<&'a str> {
    match keyword {
        Keyword::Skill(name) if names.contains(&name.as_str()) => Some(name),
        _ => None,
    }
}

fn is_manner(keyword: &Keyword) -> bool {
    skill_among(keyword, &MANNERS).is_some()
}

/// Copilot has already put the skill's text in place of `/omghc:NAME WORDS`.
fn slash_command(prompt: &str) -> Option<(&str, &str)> {
    let (name, expanded) = prompt.strip_prefix("The user explicitly invoked the \"/")?.split_once('"')?;
    let name = name.strip_prefix("omghc:").unwrap_or(name);
    let skill = Catalog::bundled().skill(name, &mut |_| {}).ok()?;
    let (before, after) = skill.body.split_once("$ARGUMENTS")?;
    let words = expanded.split_once(before.trim_end())?.1;
    let end = if after.is_empty() { "</skill-context>" } else { after };
    Some((name, words.rsplit_once(end)?.0.trim()))
}

fn answer_or_start(hook: &mut Hook, named: &[Keyword], words: &str) -> Result<Option<String>> {
    let skill = |names: &[&str]| named.iter().find_map(|keyword| skill_among(keyword, names));
    match named.iter().find(|keyword| !is_manner(keyword)) {
        Some(Keyword::BuiltIn("status")) => return commands::status(hook).map(Some),
        Some(Keyword::BuiltIn("goal")) => {
            let answer = ops::goal_keyword(&hook.context, &hook.session.to_string(), words)?;
            if !answer.starts_work {
                return Ok(Some(answer.text));
            }
            hook.reply.context.push(answer.text);
        }
        Some(Keyword::BuiltIn(name)) => {
            return Err(Error::usage(format!("${name} works in your shell only"))
                .with_hint(format!("there, type `__ ${name} …`")));
        }
        _ if skill(&["cancel"]).is_some() => return commands::cancel(hook, words).map(Some),
        _ if skill(&["team", "swarm"]).is_some() => return commands::team(hook, words),
        _ => {}
    }
    let consulted = skill(&["ask-claude", "ask-gemini"]).and_then(|name| name.strip_prefix("ask-"));
    if let Some(program) = consulted.filter(|program| hook.context.env.which(program).is_none()) {
        return Err(Error::not_found(format!(
            "the `{program}` CLI is not installed or not on PATH, so it was not asked"
        ))
        .with_hint("install it and log in, then ask again"));
    }
    let is_workflow =
        |keyword: &Keyword| matches!(keyword, Keyword::Skill(name) if WorkflowSpec::find(name).is_some());
    if skill(&["ralph", "ultraqa"]).is_none() && named.iter().any(is_workflow) {
        Prose::refuse_budget_and_check_flags(words)?;
    }
    let ultrawork = skill(&["ultrawork"]);
    if let Some(name) = skill(&["ralph", "ultraqa"]).or(ultrawork) {
        start(hook, name, words, ultrawork.is_some())?;
    }
    Ok(None)
}

fn start(hook: &mut Hook, name: &str, words: &str, delegates: bool) -> Result<()> {
    let Plan { rounds, task, budget, first } = match name {
        "ultrawork" => Plan {
            rounds: None,
            task: Prose::unquoted(words).to_owned(),
            budget: Budget::default(),
            first: None,
        },
        _ => Rounds::plan(hook, name, words)?,
    };
    if let Some(earlier) = hook.mode() {
        hook.finish_mode(&earlier, "replaced");
        hook.notify(&format!("the earlier ${} has ended", earlier.name));
    }
    match &rounds {
        Some(rounds) if rounds.commands().is_empty() => {
            hook.notify(&format!("${name} found no check to run; name one with --verify CMD"));
            hook.reply.context.push(prompt!("hooks/no-checks"));
        }
        Some(rounds) => {
            hook.notify(&format!("${name} will run {} at each stop; $cancel ends it", rounds.listed()));
            hook.reply.context.push(prompt!(
                "hooks/checks",
                commands = rounds.listed(),
                rules = rounds.rules(first.as_ref())
            ));
        }
        None => {}
    }
    hook.on_run(name, |run| {
        run.begin(&task, budget, rounds.as_ref().map(|rounds| &rounds.contract.checks), first.as_ref())
    });
    hook.update(|state| state.model_error = None);
    hook.save_mode(
        Mode { name: name.to_owned(), task, round: 1, rounds, searches: delegates.then_some(0) },
        "working",
    );
    hook.trace("mode.start", json!({ "mode": name }));
    Ok(())
}

fn inject(hook: &mut Hook, catalog: &Catalog, keyword: &Keyword, words: &str) -> Result<()> {
    let mut warnings = Vec::new();
    let mut warn = |warning| warnings.push(warning);
    let injected = match keyword {
        Keyword::BuiltIn(_) => return Ok(()),
        Keyword::Skill(name) => {
            let skill = catalog.skill(name, &mut warn)?;
            let folder = skill.path.as_deref().and_then(std::path::Path::parent);
            let folder =
                folder.map(|path| prompt!("ask/skill-folder", path = path.display())).unwrap_or_default();
            prompt!("ask/skill", name = name, folder = folder, text = skill.render(words))
        }
        Keyword::Role(name) => {
            let role = catalog.role(name, &mut warn)?.entry;
            hook.update(|state| state.read_only_role = role.read_only.then(|| role.name.clone()));
            prompt!("ask/role", name = role.name, text = role.body)
        }
    };
    hook.reply.context.insert(0, injected);
    hook.notify_all(&warnings);
    Ok(())
}
