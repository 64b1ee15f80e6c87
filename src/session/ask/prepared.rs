//! Turns a question into a prompt and a Copilot turn.

use super::Question;
use super::input::INLINE_BYTES;
use crate::catalog::{Catalog, prompt};
use crate::config::{Context, Permissions};
use crate::copilot::{Driver, Turn};
use crate::sys::{Error, Result, text};

/// Each part that omghc adds after the user's words starts with this.
const PART: &str = "<omghc-";

/// A question that lacks only its session.
#[derive(Debug, Clone)]
pub(crate) struct Prepared {
    pub(crate) prompt: String,
    pub(crate) turn: Turn,
    /// The skill's and the role's own names.
    pub(crate) skill: Option<String>,
    pub(crate) role: Option<String>,
    pub(super) rotate_first: bool,
}

impl Question {
    pub(crate) fn prepare(mut self, context: &Context, warn: &mut dyn FnMut(String)) -> Result<Prepared> {
        let catalog = (self.skill.is_some() || self.role.is_some()).then(|| Catalog::open(context));
        let skill =
            catalog.as_ref().zip(self.skill.as_ref()).map(|(all, name)| all.skill(name, warn)).transpose()?;
        let role =
            catalog.as_ref().zip(self.role.as_ref()).map(|(all, name)| all.role(name, warn)).transpose()?;
        let entries = || skill.iter().chain(role.iter().map(|role| &role.entry));
        if let Some(huge) = entries().find(|entry| entry.body.len() > INLINE_BYTES) {
            return Err(Error::usage(format!("${} is larger than {} KB", huge.name, INLINE_BYTES >> 10))
                .with_hint("move the details to files beside it, and name those in its text"));
        }
        self.read_inputs(context, skill.is_some() || role.is_some())?;

        let mut parts = vec![self.text.clone()];
        parts.extend(role.iter().map(|role| {
            prompt!(
                "ask/role",
                name = role.entry.name,
                text = role.entry.body.replace("$ARGUMENTS", &self.text)
            )
        }));
        parts.extend(skill.iter().map(|skill| {
            let folder = skill.folder().map(|folder| prompt!("ask/skill-folder", path = folder.display()));
            let text = skill.body.replace("$ARGUMENTS", &self.text);
            prompt!("ask/skill", name = skill.name, folder = folder.unwrap_or_default(), text = text)
        }));
        parts.extend(self.instructions);
        let prompt = (parts.join("\n\n") + &self.attached.text).trim().to_owned();

        let model = role.as_ref().map_or_else(|| self.model.clone(), |role| role.model(&self.model));
        let mut turn = Turn::new(context, Driver::Ask, &model);
        let only_reads = entries().any(|entry| entry.read_only);
        let allowed = turn.permissions.min(self.permissions.unwrap_or(Permissions::All));
        turn.permissions = if only_reads { Permissions::ReadOnly } else { allowed };
        turn.attachments = self.attached.attachments;
        turn.readable = self.attached.readable;
        turn.readable.extend(skill.iter().filter_map(|skill| skill.folder().map(Into::into)));
        turn.extra_args = self.copilot_args;
        turn.may_browse =
            allowed == Permissions::All && entries().any(|entry| entry.body.contains("web_fetch"));
        let (skill, role) = (skill.map(|skill| skill.name), role.map(|role| role.entry.name));
        Ok(Prepared { prompt, turn, skill, role, rotate_first: self.rotate_first })
    }

    /// `$ARGUMENTS` repeats the text, so `repeated` text is allowed less room.
    fn read_inputs(&mut self, context: &Context, repeated: bool) -> Result<()> {
        if self.text.len() > if repeated { INLINE_BYTES / 2 } else { INLINE_BYTES } {
            let whole = std::mem::replace(&mut self.text, prompt!("ask/long-message"));
            self.attached.add_text(context, "the message", whole.as_bytes())?;
        }
        for (name, text) in &self.inputs {
            self.attached.add_text(context, name, text.as_bytes())?;
        }
        for file in &self.files {
            self.attached.add_file(context, file)?;
        }
        if self.text.trim().is_empty() && self.skill.is_none() && !self.attached.is_empty() {
            self.text = prompt!("ask/input-alone");
        }
        Ok(())
    }
}

impl Prepared {
    pub(crate) fn require_prompt(&self) -> Result<()> {
        if self.prompt.is_empty() {
            return Err(
                Error::usage("there is no prompt").with_hint("try `__ explain this project`, or `__ --help`")
            );
        }
        Ok(())
    }
}

/// A sent prompt much as it was typed: its keywords and words, without the parts that omghc added.
pub(crate) fn as_typed(prompt: &str) -> String {
    let spaced = format!("\n\n{prompt}");
    let separator = format!("\n\n{PART}");
    let mut parts = spaced.split(&separator);
    let words = parts.next().unwrap_or_default().trim();
    let (mut keywords, mut inputs) = (String::new(), String::new());
    for opening in parts.filter_map(|part| part.lines().next()) {
        match opening.trim_end_matches("\">").split_once(" name=\"") {
            Some(("skill" | "role", name)) => keywords.extend(["$", name, " "]),
            Some(("input", name)) => inputs.extend([" [", text::head(name, 200), "]"]),
            _ => {}
        }
    }
    format!("{keywords}{words}{inputs}").trim().to_owned()
}
