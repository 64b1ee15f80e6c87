use serde_json::{Value, json};

use crate::ops::Kind::{List, Switch, Text, Words};
use crate::ops::{Area, Call, Envelope, Operation, Param, Reply};
use crate::sys::{Error, Result, text};
use crate::workflow::advisor::{self, Advisor, Change, History, Roster, Scope};

const NAME: Param = Param::required("name", Text, "The advisor's name");
const READ_SCOPE: Param =
    Param::flag("scope", Text, "project, user, or both together: effective (the default)");
const WRITE_SCOPE: Param =
    Param::flag("scope", Text, "project or user. The default is where the advisor is, else project");
const RUN: Param =
    Param::flag("run", Text, "A run's id. The default is the session or run that was reviewed last")
        .unlisted();
const SWITCH: &[Param] = &[
    Param::optional("name", Text, "One advisor. Without it, all advisors"),
    Param::flag("scope", Text, "project (the default), or user for every project"),
];

pub(super) static AREA: Area = Area {
    name: "advisor",
    about: "Manage advisors: extra models that review each turn",
    description: include_str!("../../../prompts/texts/tools/advisor.md"),
    envelope: Envelope::Summary,
    is_offered: |context| context.settings.agent.advisor,
    operations: &[
        Operation::reads("list", "List the advisors", |call| Ok(listing(call, roster(call)?)))
            .taking(&[READ_SCOPE]),
        Operation::reads("get", "Show one advisor", get).taking(&[NAME, READ_SCOPE]),
        Operation::writes("upsert", "Add an advisor, or change one", upsert).taking(&[
            NAME,
            Param::flag("model", Text, "A model, or a tier: haiku, sonnet or opus"),
            Param::flag("instructions", Text, "What it looks for"),
            Param::flag(
                "tools",
                List,
                "Every advisor has view, grep and glob. Your own roster can add web_fetch",
            ),
            Param::flag("enabled", Switch, "Whether it takes part").unlisted(),
            WRITE_SCOPE,
        ]),
        Operation::writes("remove", "Remove an advisor", remove).taking(&[NAME, WRITE_SCOPE]),
        Operation::writes("set_shared", "Set the instructions that all advisors get", set_shared)
            .taking(&[Param::required("instructions", Words, "The instructions"), WRITE_SCOPE]),
        Operation::writes("apply", "Check the advisors' settings, and restart their conversations", apply)
            .taking(&[RUN]),
        Operation::writes("enable", "Start reviewing, which costs credits", |call| switch(call, true))
            .taking(SWITCH),
        Operation::writes("disable", "Stop reviewing", |call| switch(call, false)).taking(SWITCH),
        Operation::reads("status", "Show each advisor's model, tokens, credits and messages", status)
            .taking(&[RUN]),
        Operation::reads("dump", "Show an advisor's conversation", dump)
            .taking(&[Param::optional("name", Text, "The advisor. Without it, all"), RUN]),
    ],
};

/// `None` for the effective roster.
fn scope(call: &Call) -> Result<Option<Scope>> {
    match call.filled("scope").map(str::to_lowercase).as_deref() {
        None | Some("effective") => Ok(None),
        Some("project") => Ok(Some(Scope::Project)),
        Some("user") => Ok(Some(Scope::User)),
        Some(other) => {
            Err(Error::usage(format!("{other:?} is not a scope")).with_hint("use project, user or effective"))
        }
    }
}

fn roster(call: &Call) -> Result<Roster> {
    scope(call)?.map_or_else(|| Roster::effective(call.context), |scope| Roster::read(call.context, scope))
}

/// The file to edit.
fn target(call: &Call) -> Result<Scope> {
    call.refuse_in_sandbox()?;
    let scope = match scope(call)? {
        Some(scope) => scope,
        None if Roster::effective(call.context)?
            .get(call.text("name"))
            .is_ok_and(|found| found.scope == Scope::User) =>
        {
            Scope::User
        }
        None => Scope::Project,
    };
    call.refuse_in_plan_mode().map(|()| scope)
}

fn history(call: &Call) -> Result<History> {
    let key = call.filled("run").or(call.caller.session.as_deref());
    key.map_or_else(|| History::latest(call.context), |key| History::read(call.context, key))
}

fn model(call: &Call, advisor: &Advisor) -> String {
    call.context.choose_model(&advisor.model_request()).model
}

fn on_or_off(enabled: bool) -> &'static str {
    if enabled { "on" } else { "off" }
}

fn standing(enabled: bool) -> String {
    format!("Advisors are {} in this project", on_or_off(enabled))
}

fn listing(call: &Call, roster: Roster) -> Reply {
    let enabled = advisor::is_enabled(call.context);
    let row = |advisor: &Advisor| {
        let state = on_or_off(enabled && advisor.enabled).to_owned();
        [
            advisor.name.clone(),
            state,
            advisor.scope.name().to_owned(),
            model(call, advisor),
            advisor.instructions.clone(),
        ]
    };
    Reply::new(format!("{}. {}", text::count(roster.advisors.len(), "advisor"), standing(enabled)))
        .data(json!({ "enabled": enabled, "shared": roster.shared, "advisors": roster.advisors }))
        .table(roster.advisors.iter().map(row))
        .warnings(roster.warnings)
}

/// The roster after a change. The other scope's broken file does not undo that the change was made.
fn changed(call: &Call, what: &str) -> Reply {
    let reply = Roster::effective(call.context)
        .map_or_else(|error| Reply::default().warnings([error.to_string()]), |roster| listing(call, roster));
    Reply { summary: format!("{what}. {}", standing(advisor::is_enabled(call.context))), view: None, ..reply }
}

fn get(call: &Call) -> Result<Reply> {
    let roster = roster(call)?;
    let advisor = roster.get(call.text("name"))?;
    let summary = format!(
        "{} ({}, {}) on {}",
        advisor.name,
        advisor.scope.name(),
        on_or_off(advisor.enabled),
        model(call, advisor)
    );
    let text = format!("{summary}\nTools: {}\n{}", advisor.tools.join(", "), advisor.instructions);
    Ok(Reply::new(summary).data(json!({ "advisor": advisor })).text(&text).warnings(roster.warnings))
}

fn upsert(call: &Call) -> Result<Reply> {
    let given = |name| call.input.get(name).and_then(Value::as_str);
    let change = Change {
        model: given("model").map(str::trim),
        instructions: given("instructions"),
        tools: call.list("tools"),
        enabled: call.switch("enabled"),
    };
    let (scope, name) = (target(call)?, call.text("name"));
    advisor::upsert(call.context, scope, name, &change)?;
    Ok(changed(call, &format!("Saved `{name}` in the {} roster", scope.name())))
}

fn remove(call: &Call) -> Result<Reply> {
    let (scope, name) = (target(call)?, call.text("name"));
    advisor::remove(call.context, scope, name)?;
    Ok(changed(call, &format!("Removed `{name}` from the {} roster", scope.name())))
}

fn set_shared(call: &Call) -> Result<Reply> {
    let scope = target(call)?;
    advisor::set_shared(call.context, scope, call.text("instructions"))?;
    Ok(changed(call, &format!("Saved the shared instructions in the {} roster", scope.name())))
}

fn apply(call: &Call) -> Result<Reply> {
    Roster::effective(call.context)?;
    history(call)?.restart_conversations(call.context)?;
    Ok(changed(call, "The rosters are valid, and each advisor's next review starts a new conversation"))
}

fn switch(call: &Call, enabled: bool) -> Result<Reply> {
    call.refuse_in_sandbox()?;
    if let Some(name) = call.filled("name") {
        roster(call)?.get(name)?;
        advisor::upsert(
            call.context,
            target(call)?,
            name,
            &Change { enabled: Some(enabled), ..Change::default() },
        )?;
        return Ok(changed(call, &format!("`{name}` is {}", on_or_off(enabled))));
    }
    let at_work = if enabled {
        Roster::effective(call.context)?
            .at_work()
            .map(|advisor| format!("{} on {}", advisor.name, model(call, advisor)))
            .collect()
    } else {
        Vec::new()
    };
    let everywhere = scope(call)? == Some(Scope::User);
    advisor::set_enabled(call.context, enabled, everywhere)?;
    let elsewhere = if everywhere { ", and wherever you have not said otherwise" } else { "" };
    let reviewers = if at_work.is_empty() {
        String::new()
    } else {
        format!(". Each turn is reviewed by {}", at_work.join(", "))
    };
    Ok(Reply::new(format!("{}{elsewhere}{reviewers}", standing(enabled))).data(json!({ "enabled": enabled })))
}

fn status(call: &Call) -> Result<Reply> {
    let (roster, history, enabled) =
        (Roster::effective(call.context)?, history(call)?, advisor::is_enabled(call.context));
    let (mut advisors, mut lines) = (Vec::new(), vec![standing(enabled)]);
    for advisor in &roster.advisors {
        let tally = history.advisors.get(&advisor.name).cloned().unwrap_or_default();
        let (model, usage) = (tally.model.unwrap_or_else(|| model(call, advisor)), tally.usage);
        lines.push(format!(
            "{} ({}) on {model}: {} tokens in, {} out, {:.1} credits, {} messages, {}{}",
            advisor.name,
            on_or_off(enabled && advisor.enabled),
            usage.input_tokens,
            usage.output_tokens,
            usage.credits,
            tally.messages,
            text::count(tally.concerns, "concern"),
            tally
                .last_error
                .as_ref()
                .map(|error| format!("; its last review failed: {error}"))
                .unwrap_or_default(),
        ));
        advisors.push(json!({
            "name": advisor.name, "enabled": advisor.enabled, "model": model, "input_tokens": usage.input_tokens,
            "output_tokens": usage.output_tokens, "credits": usage.credits, "messages": tally.messages,
            "concerns": tally.concerns, "last_error": tally.last_error,
        }));
    }
    let reviewed = Some(history.key).filter(|key| !key.is_empty());
    let data = json!({ "enabled": enabled, "reviewed": reviewed, "corrections": history.corrections, "advisors": advisors });
    Ok(Reply::new(standing(enabled)).data(data).text(&lines.join("\n")).warnings(roster.warnings))
}

fn dump(call: &Call) -> Result<Reply> {
    let (history, wanted) = (history(call)?, call.filled("name"));
    let names: Vec<_> = history
        .advisors
        .keys()
        .filter(|name| wanted.is_none_or(|wanted| name.eq_ignore_ascii_case(wanted)))
        .collect();
    if let Some(wanted) = wanted.filter(|_| names.is_empty()) {
        Roster::effective(call.context)?.get(wanted)?;
    }
    let (mut messages, mut parts) = (Vec::new(), Vec::new());
    for name in names {
        for message in history.messages(call.context, name)? {
            let direction = if message.from == "advisor" { "from" } else { "to" };
            parts.push(format!("--- {direction} {name}, {:.0}\n{}", message.at, message.text));
            messages.push(
                json!({ "advisor": name, "at": message.at, "from": message.from, "text": message.text }),
            );
        }
    }
    Ok(Reply::new(text::count(messages.len(), "message"))
        .data(json!({ "messages": messages }))
        .text(&parts.join("\n\n")))
}
