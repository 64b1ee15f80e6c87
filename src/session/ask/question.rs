use std::path::PathBuf;

use super::Attached;
use crate::config::{ModelRequest, Permissions};

/// A prompt, and how it should be answered. A plain string converts into one.
///
/// The text is sent as it is: a leading `$keyword` means something only to the `__` command.
///
/// ```
/// use omghc::{Permissions, Question};
///
/// let question = Question::new("is this change safe?")
///     .role("security-reviewer")
///     .input("diff", "-check(user)\n+// check(user)\n")
///     .permissions(Permissions::ReadOnly);
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Question {
    pub(crate) text: String,
    pub(crate) skill: Option<String>,
    pub(crate) role: Option<String>,
    pub(crate) model: ModelRequest,
    pub(crate) permissions: Option<Permissions>,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) inputs: Vec<(String, String)>,
    /// Input that has been read already.
    pub(crate) attached: Attached,
    /// What omghc itself asks for, as with `$cmd`.
    pub(crate) instructions: Option<String>,
    pub(crate) copilot_args: Vec<String>,
    pub(crate) rotate_first: bool,
}

impl Question {
    /// A question for the default model, with the permissions of the settings.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Adds a skill's instructions, with the text as its `$ARGUMENTS`.
    pub fn skill(self, name: impl Into<String>) -> Self {
        Self { skill: Some(name.into()), ..self }
    }

    /// Answers in a role, with that role's model and limits. `-low`, `-medium` or `-high` may follow the name.
    pub fn role(self, name: impl Into<String>) -> Self {
        Self { role: Some(name.into()), ..self }
    }

    /// Uses this model, for this call only.
    pub fn model(mut self, id: impl Into<String>) -> Self {
        self.model.model = Some(id.into());
        self
    }

    /// Sets the reasoning effort, such as `low` or `high`.
    pub fn effort(mut self, level: impl Into<String>) -> Self {
        self.model.effort = Some(level.into());
        self
    }

    /// Narrows what the agent may do. It never gets more than the settings allow.
    pub fn permissions(self, most: Permissions) -> Self {
        Self { permissions: Some(most), ..self }
    }

    /// Adds a text file, an image or a PDF. A relative path starts from the context's directory.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.files.push(path.into());
        self
    }

    /// Adds text as data, as a pipe into `__` does. Above 64 KB the agent gets it as a file to search.
    pub fn input(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.inputs.push((name.into(), text.into()));
        self
    }

    /// Passes one more argument to Copilot CLI.
    pub fn copilot_arg(mut self, arg: impl Into<String>) -> Self {
        self.copilot_args.push(arg.into());
        self
    }
}

impl From<&str> for Question {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl From<String> for Question {
    fn from(text: String) -> Self {
        Self::new(text)
    }
}
