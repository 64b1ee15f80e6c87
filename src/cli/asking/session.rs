//! `omghc session`.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::cli::{Exit, output};
use crate::config::Context;
use crate::copilot::transcript;
use crate::session::ask::as_typed;
use crate::session::{self, Conversation, Holder, SessionRecord, manage};
use crate::sys::{Result, text, time};

const PROMPT_BYTES: usize = 1000;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// List the sessions
    List,
    /// Print a session's recent exchanges and its earlier ids
    Show {
        #[command(flatten)]
        which: Which,
        /// How many exchanges
        #[arg(short = 'n', long, default_value_t = 5, value_name = "COUNT")]
        last: usize,
    },
    /// Start a session afresh; its old id stays listed
    Rotate(Which),
    /// Return a session to an earlier conversation, by its id
    Restore {
        #[command(flatten)]
        which: Which,
        /// The start of a listed id, or the whole id of any Copilot session [default: the one before]
        id: Option<String>,
    },
    /// Give a session another name
    Rename {
        /// Its present name
        name: String,
        /// Its new name
        new_name: String,
    },
    /// Forget a session; Copilot keeps its history
    Remove {
        /// The session
        name: String,
    },
    /// Forget the ids and sessions that have long been unused; Copilot keeps their history
    Prune {
        /// Days, or a time such as `12h`
        #[arg(long, default_value = "30d", value_name = "AGE", value_parser = |age: &str| time::parse_duration(age, time::DAY))]
        older_than: Duration,
        /// Only list them
        #[arg(long)]
        dry_run: bool,
    },
}

#[derive(Debug, clap::Args)]
struct Which {
    /// The session [default: `OMGHC_SESSION`, else `default`]
    name: Option<String>,
    /// This project's own session
    #[arg(long, conflicts_with = "name")]
    here: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<Exit> {
        let named = |name: &str| session::name(context, Some(name), false);
        let chosen = |which: Which| session::name(context, which.name.as_deref(), which.here);
        let notify = &mut output::note;
        match self.action.unwrap_or(Action::List) {
            Action::List => list(context, self.json)?,
            Action::Show { which, last } => show(context, &chosen(which)?, last, self.json)?,
            Action::Rotate(which) => {
                let name = chosen(which)?;
                changed(context, &name, &manage::rotate(context, &name, notify)?, self.json)?;
            }
            Action::Restore { mut which, mut id } => {
                if id.is_none() && which.name.as_ref().is_some_and(|word| is_an_id(context, word)) {
                    id = which.name.take();
                }
                let name = chosen(which)?;
                let id = manage::restore(context, &name, id.as_deref(), notify)?;
                changed(context, &name, &format!("session {name} is {id} again"), self.json)?;
            }
            Action::Rename { name, new_name } => {
                let (old, new) = (named(&name)?, named(&new_name)?);
                manage::rename(context, &old, &new, notify)?;
                changed(context, &new, &format!("session {old} is now {new}"), self.json)?;
            }
            Action::Remove { name } => {
                forgot(&manage::remove(context, &named(&name)?, notify)?, false, self.json);
            }
            Action::Prune { older_than, dry_run } => {
                forgot(&manage::prune(context, older_than, dry_run, notify)?, dry_run, self.json);
            }
        }
        Ok(Exit::Done)
    }
}

fn is_an_id(context: &Context, word: &str) -> bool {
    word.len() >= 8
        && word.chars().all(|c| c.is_ascii_hexdigit() || c == '-')
        && !session::names(&context.env).iter().any(|name| name == word)
}

fn list(context: &Context, json: bool) -> Result<()> {
    let active = session::name(context, None, false)?;
    let records = session::names(&context.env).into_iter().filter_map(|name| {
        let record = manage::find(&context.env, &name).inspect_err(|error| output::warning(error));
        Some((name, record.ok()?))
    });
    let records: Vec<_> = records.collect();
    if json {
        output::json(
            &records.iter().map(|(name, record)| describe(context, name, record)).collect::<Vec<_>>(),
        );
    } else if records.is_empty() {
        output::note("there are no sessions yet: `__ hello` starts one");
    } else {
        let rows = records.iter().map(|(name, record)| {
            let earlier: Vec<_> = record.previous.iter().rev().take(20).map(|old| old.id.short()).collect();
            let mark = if *name == active { "*" } else { "" };
            let used = Holder::of(&context.env, name)
                .map_or_else(|| last_used(&record.current), |_| "in use".to_owned());
            [
                format!("{name}{mark}"),
                record.current.id.short(),
                used,
                rotation(context, record),
                earlier.join(" "),
            ]
        });
        output::table(
            [["NAME", "ID", "USED", "ROTATES", "EARLIER"].map(str::to_owned)].into_iter().chain(rows),
        );
    }
    Ok(())
}

fn show(context: &Context, name: &str, last: usize, json: bool) -> Result<()> {
    let record = manage::find(&context.env, name)?;
    let mut exchanges = transcript::recent(&transcript::path(&context.env, record.current.id), last)?;
    for exchange in &mut exchanges {
        exchange.prompt = as_typed(&exchange.prompt);
    }
    if record.current.had_history && transcript::length(&context.env, record.current.id) == 0 {
        output::warning(format!("the history of session {name} has vanished"));
    }
    if json {
        let mut fields = describe(context, name, &record);
        fields["exchanges"] = json!(exchanges);
        output::json(&fields);
        return Ok(());
    }
    output::line(format!("session {name}: {}, rotates {}", record.current.id, rotation(context, &record)));
    for old in record.previous.iter().rev() {
        output::line(format!("earlier: {}, used {}", old.id, last_used(old)));
    }
    for exchange in exchanges {
        let place = exchange.dir.map(|dir| format!(" in {}", dir.display())).unwrap_or_default();
        let prompt = text::abridge(&exchange.prompt, PROMPT_BYTES).replace('\n', "\n> ");
        let answer = if exchange.answer.is_empty() { "(no answer)" } else { &exchange.answer };
        output::line(format!(
            "\n[{}{place}]\n> {prompt}\n{answer}",
            exchange.at.map(ago).unwrap_or_default()
        ));
    }
    Ok(())
}

fn changed(context: &Context, name: &str, line: &str, json: bool) -> Result<()> {
    if json {
        output::json(&describe(context, name, &manage::find(&context.env, name)?));
    } else {
        output::line(line);
    }
    Ok(())
}

fn forgot(ids: &[manage::Forgotten], dry_run: bool, json: bool) {
    if json {
        return output::json(&ids);
    }
    for forgotten in ids {
        output::line(format!(
            "{} {} {}",
            if dry_run { "would forget" } else { "forgot" },
            forgotten.session,
            forgotten.id
        ));
    }
    output::note(if ids.is_empty() {
        "there is nothing to forget"
    } else {
        "Copilot keeps the history: `omghc session restore NAME ID` brings one back"
    });
}

fn describe(context: &Context, name: &str, record: &SessionRecord) -> Value {
    let conversation = |of: &Conversation| json!({ "id": of.id, "started_at": time::iso(of.started_at), "used_at": of.used_at.map(time::iso) });
    let current = &record.current;
    json!({
        "name": name,
        "id": current.id,
        "started_at": time::iso(current.started_at),
        "used_at": current.used_at.map(time::iso),
        "ttl_seconds": record.ttl(context).as_secs(),
        "expired": record.has_expired(context, Timestamp::now()),
        "in_use": Holder::of(&context.env, name).is_some(),
        "previous": record.previous.iter().map(conversation).collect::<Vec<_>>(),
    })
}

fn rotation(context: &Context, record: &SessionRecord) -> String {
    let age = record
        .current
        .used_at
        .map_or(Duration::ZERO, |_| time::age(record.current.started_at, Timestamp::now()));
    let left = record.ttl(context).saturating_sub(age);
    if left.is_zero() { "at the next call".to_owned() } else { format!("in {}", time::brief(left)) }
}

fn last_used(conversation: &Conversation) -> String {
    conversation.used_at.map_or("never".to_owned(), ago)
}

fn ago(at: Timestamp) -> String {
    format!("{} ago", time::brief(time::age(at, Timestamp::now())))
}
