use toml::Value;

/// One setting. Defaults, warnings, trust and the reference page all come from these.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Key {
    /// Dotted. A `*` stands for a name that the user chooses.
    pub(crate) name: &'static str,
    /// In TOML; empty when there is none.
    pub(crate) default: &'static str,
    pub(crate) about: &'static str,
    /// A cloned repository is not trusted, so its settings file can hold only some keys.
    pub(crate) in_project: bool,
    /// A variable that beats the files.
    pub(crate) variable: Option<&'static str>,
    pub(crate) secret: bool,
    /// A project's list joins the user's, because replacing it would lift a restriction.
    pub(crate) additive: bool,
}

impl Key {
    /// A key that only the user's file can set.
    pub(crate) const fn user(name: &'static str, default: &'static str, about: &'static str) -> Self {
        Self { name, default, about, in_project: false, variable: None, secret: false, additive: false }
    }

    /// A key that a project's file can set too.
    pub(crate) const fn shared(name: &'static str, default: &'static str, about: &'static str) -> Self {
        Self { in_project: true, ..Self::user(name, default, about) }
    }

    pub(crate) const fn or_variable(self, variable: &'static str) -> Self {
        Self { variable: Some(variable), ..self }
    }

    pub(crate) const fn secret(self) -> Self {
        Self { secret: true, ..self }
    }

    pub(crate) const fn additive(self) -> Self {
        Self { additive: true, ..self }
    }

    /// Every hook needs the defaults, and would wait noticeably longer for the TOML parser.
    pub(super) fn default_value(&self) -> Value {
        match self.default {
            "[]" => Value::Array(Vec::new()),
            "true" | "false" => (self.default == "true").into(),
            other => other.parse().map_or_else(|_| other.trim_matches('\'').into(), Value::Integer),
        }
    }
}
