//! `__ --set-model`, `--set-ttl` and `--config`.

use serde_json::json;

use super::args::Ask;
use crate::cli::{self, Exit, output};
use crate::config::{Context, ModelRequest, edit, providers};
use crate::session::ask::model_word;
use crate::session::{self, SessionRecord, manage};
use crate::sys::{Env, Error, Result, time};

impl Ask {
    pub(super) fn settings_shortcuts(&self, env: Env) -> Result<Exit> {
        let context = cli::context(env)?;
        let name = session::name(&context, self.session.as_deref(), self.here)?;
        if let Some(ttl) = &self.set_ttl {
            set_ttl(&context, (self.session.is_some() || self.here).then_some(&name), ttl)?;
        }
        if let Some(model) = &self.set_model {
            set_model(&context, model)?;
        }
        if self.config || self.json {
            show(&Context::new(context.env)?, &name, self.json)?;
        }
        Ok(Exit::Done)
    }
}

fn set_model(context: &Context, model: &str) -> Result<()> {
    if model.is_empty() || model.contains(char::is_whitespace) {
        return Err(Error::usage(format!("{model:?} is not a model id")));
    }
    if providers::source(&context.env).is_none() && !model_word::is_model(context, model) {
        output::warning(format!("{model} is not like the ids that `copilot help config` lists"));
    }
    edit::set(&context.env, &Context::user_file(&context.env), "model", model)?;
    output::note(format!("the default model is now {model}"));
    Ok(())
}

fn set_ttl(context: &Context, session: Option<&str>, typed: &str) -> Result<()> {
    let own = (session.is_none() || typed != "default")
        .then(|| time::parse_duration(typed, time::DAY))
        .transpose()?;
    match session {
        Some(name) => manage::set_ttl(context, name, own, &mut output::note)?,
        None => edit::set(&context.env, &Context::user_file(&context.env), "session_ttl", typed)?,
    }
    let which =
        session.map_or("sessions now rotate".to_owned(), |name| format!("session {name} now rotates"));
    let ttl = own.unwrap_or(context.settings.session_ttl);
    output::note(if ttl.is_zero() {
        format!("{which} at every call")
    } else {
        format!("{which} after {}", time::brief(ttl))
    });
    Ok(())
}

fn show(context: &Context, name: &str, as_json: bool) -> Result<()> {
    let (file, record) = (Context::user_file(&context.env), SessionRecord::read(&context.env, name)?);
    let choice = context.choose_model(&ModelRequest::default());
    let ttl = record.as_ref().map_or(context.settings.session_ttl, |record| record.ttl(context));
    let (id, permissions) = (record.map(|record| record.current.id), context.settings.permissions);
    if as_json {
        output::json(&json!({
            "model": choice.model, "session": name, "session_id": id, "ttl_seconds": ttl.as_secs(),
            "permissions": permissions, "settings_file": file.display().to_string(),
        }));
        return Ok(());
    }
    let id = id.map_or("not started".to_owned(), |id| id.to_string());
    output::line(format!("model        {} ({})", choice.model, choice.reason));
    output::line(format!("session      {name} ({id})"));
    output::line(format!("ttl          {}", time::brief(ttl)));
    output::line(format!("permissions  {}", permissions.name()));
    output::line(format!("settings     {}", file.display()));
    Ok(())
}
