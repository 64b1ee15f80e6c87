//! Checks an operation's input, runs it, and puts its result in the area's envelope.

use serde_json::{Map, Value, json};

use super::{Access, Area, Call, Caller, Envelope, Operation, Reply};
use crate::config::Context;
use crate::sys::{Error, Result, text};

impl Area {
    pub(crate) fn call(
        &self,
        operation: &Operation,
        context: &Context,
        caller: &Caller,
        given: Map<String, Value>,
    ) -> Result<Reply> {
        if caller.is_agent() && !(self.is_offered)(context) {
            return Err(Error::usage(format!("the agent does not have the {} tool here", self.name))
                .with_hint(format!(
                    "it is off in a background run, and when the setting agent.{} is false",
                    self.name
                )));
        }
        if caller.is_agent() && operation.access == Access::UserOnly {
            return Err(Error::usage(format!("only the user can {} a {}", operation.name, self.name))
                .with_hint(format!("ask them to type `${} {}`", self.name, operation.name)));
        }
        let (input, mut warnings) = self.checked(operation, given)?;
        let mut reply = (operation.run)(&Call { context, caller, input })?;
        warnings.append(&mut reply.warnings);
        Ok(Reply { warnings, ..reply })
    }

    /// The input under its parameters' own names, and a warning for each field that was left out.
    fn checked(
        &self,
        operation: &Operation,
        given: Map<String, Value>,
    ) -> Result<(Map<String, Value>, Vec<String>)> {
        let (mut input, mut warnings) = (Map::new(), Vec::new());
        let has_any_fields = operation.params.iter().any(|param| param.name == "fields");
        for (name, value) in given {
            match operation.params.iter().find(|param| param.name == name || param.alias == Some(&name)) {
                Some(param) if !value.is_null() => {
                    input.insert(param.name.to_owned(), param.accept(&value)?);
                }
                _ if has_any_fields => drop(input.insert(name, value)),
                // Some models fill in every field of the tool's schema.
                _ if value.is_null() || value == "" => {}
                _ => warnings.push(self.unused(operation, &name)?),
            }
        }
        match operation
            .params
            .iter()
            .find(|param| param.required && input.get(param.name).is_none_or(Value::is_null))
        {
            Some(missing) => {
                Err(Error::usage(format!("{} {} needs `{}`", self.name, operation.name, missing.name))
                    .with_hint(format!("`{}`: {}", missing.name, missing.about)))
            }
            None => Ok((input, warnings)),
        }
    }

    /// A misspelt field could be a budget, so the tools that spend refuse it.
    fn unused(&self, operation: &Operation, field: &str) -> Result<String> {
        let near = text::nearest(field, operation.params.iter().map(|param| param.name));
        let guess = near.map(|name| format!(" (did you mean `{name}`?)")).unwrap_or_default();
        let message = format!("{} {} takes no `{field}`{guess}", self.name, operation.name);
        let is_of_area =
            self.operations.iter().flat_map(|other| other.params).any(|param| param.name == field);
        if is_of_area || self.envelope == Envelope::Data {
            Ok(format!("{message}, so it was ignored"))
        } else {
            Err(Error::usage(message))
        }
    }
}

impl Reply {
    pub(crate) fn json(self, area: &Area, operation: &Operation) -> Value {
        let mut body = json!({ "ok": true });
        match (area.envelope, self.data) {
            (Envelope::Data, Some(data)) => body["data"] = data,
            (Envelope::Data, None) => {}
            (Envelope::Summary, data) => {
                body =
                    json!({ "ok": true, "tool": area.name, "op": operation.name, "summary": self.summary });
                for (name, value) in data.iter().filter_map(Value::as_object).flatten() {
                    body[name] = value.clone();
                }
            }
        }
        if area.envelope == Envelope::Summary || !self.warnings.is_empty() {
            body["warnings"] = self.warnings.into();
        }
        body
    }
}
