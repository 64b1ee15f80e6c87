//! `$goal`, as the user types it in Copilot.

use serde_json::{Map, Value};

use super::{Area, Caller, Kind, Param, View};
use crate::catalog::prose::{Flag, Prose};
use crate::config::Context;
use crate::run::goal;
use crate::sys::{Error, Result, text};

#[derive(Debug)]
pub(crate) struct GoalAnswer {
    pub(crate) text: String,
    /// The text is for the agent, which should go to work. Otherwise it answers the user.
    pub(crate) starts_work: bool,
}

/// One word that names an operation runs it, and no words show the goal. Any others are a new objective.
pub(crate) fn goal_keyword(context: &Context, session: &str, words: &str) -> Result<GoalAnswer> {
    let area = Area::find("goal").expect("the table has it");
    let words = if words.trim().is_empty() { "get" } else { words.trim() };
    let (operation, input) = if let Ok(operation) = area.operation(words) {
        (operation, Map::new())
    } else if let Some(switches) = switches_of_complete(words) {
        (area.operation("complete")?, switches)
    } else {
        refuse_misspelt_operation(area, words)?;
        let create = area.operation("create")?;
        let explicit =
            words.strip_prefix("create ").filter(|rest| rest.trim_start().starts_with(['-', '"', '\'']));
        (create, objective_and_flags(create.params, explicit.unwrap_or(words))?)
    };
    let reply = area.call(operation, context, &Caller::user(Some(session.to_owned())), input)?;
    let briefing =
        goal::briefing(&context.env, session).filter(|_| ["create", "resume"].contains(&operation.name));
    let shown = if let Some(View::Text(text)) = reply.view { text } else { reply.summary };
    let answer = [shown].into_iter().chain(reply.warnings).collect::<Vec<_>>().join("\n");
    Ok(GoalAnswer { starts_work: briefing.is_some(), text: briefing.unwrap_or(answer) })
}

/// `None` unless the words are `complete` and its flags.
fn switches_of_complete(words: &str) -> Option<Map<String, Value>> {
    let switch = |flag: &str| {
        ["--allow-test-changes", "--no-review"]
            .contains(&flag)
            .then(|| (flag[2..].replace('-', "_"), true.into()))
    };
    words.strip_prefix("complete ")?.split_whitespace().map(switch).collect()
}

/// `$goal puase` must not start work on the objective "puase".
pub(crate) fn refuse_misspelt_operation(area: &Area, objective: &str) -> Result<()> {
    if objective.contains(char::is_whitespace) {
        return Ok(());
    }
    let near = text::nearest(objective, area.operations.iter().map(|operation| operation.name));
    let next = near.map_or("give an operation, or an objective of several words".to_owned(), |name| {
        format!("did you mean `{name}`?")
    });
    Err(Error::usage(format!("goal has no operation {:?}", text::head(objective, 80))).with_hint(next))
}

fn objective_and_flags(params: &[Param], words: &str) -> Result<Map<String, Value>> {
    let flag = |param: &Param| Flag {
        long: param.name.replace('_', "-"),
        takes_value: !matches!(param.kind, Kind::Switch),
        ..Flag::default()
    };
    let known: Vec<_> = params.iter().filter(|param| !param.positional).map(flag).collect();
    let Prose { flags, text } = Prose::read(&known, words)?;
    let pairs = flags.iter().map(|flag| match flag[2..].split_once('=') {
        Some((name, value)) => (name.replace('-', "_"), value.into()),
        None => (flag[2..].replace('-', "_"), true.into()),
    });
    Ok(pairs.chain([("objective".to_owned(), text.into())]).collect())
}
