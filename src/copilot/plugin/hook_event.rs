use serde_json::{Value, json};

/// A moment at which Copilot runs `omghc hook`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum HookEvent {
    SessionStart,
    Prompt,
    BeforeTool,
    AfterTool,
    ToolFailed,
    Stop,
    BeforeCompaction,
    Error,
    SessionEnd,
}

impl HookEvent {
    pub(crate) const ALL: [Self; 9] = [
        Self::SessionStart,
        Self::Prompt,
        Self::BeforeTool,
        Self::AfterTool,
        Self::ToolFailed,
        Self::Stop,
        Self::BeforeCompaction,
        Self::Error,
        Self::SessionEnd,
    ];

    /// Copilot CLI's name.
    pub(crate) fn name(self) -> &'static str {
        self.names().0
    }

    /// The name that VS Code and the cloud agent know too.
    pub(crate) fn pascal_name(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::SessionStart => ("sessionStart", "SessionStart"),
            Self::Prompt => ("userPromptSubmitted", "UserPromptSubmit"),
            Self::BeforeTool => ("preToolUse", "PreToolUse"),
            Self::AfterTool => ("postToolUse", "PostToolUse"),
            Self::ToolFailed => ("postToolUseFailure", "PostToolUseFailure"),
            Self::Stop => ("agentStop", "Stop"),
            Self::BeforeCompaction => ("preCompact", "PreCompact"),
            Self::Error => ("errorOccurred", "ErrorOccurred"),
            Self::SessionEnd => ("sessionEnd", "SessionEnd"),
        }
    }

    /// Either name, in any letter case and with or without `-` and `_`.
    pub(crate) fn parse(typed: &str) -> Option<Self> {
        let typed = typed.replace(['-', '_'], "");
        Self::ALL.into_iter().find(|event| {
            [event.name(), event.pascal_name()].iter().any(|name| name.eq_ignore_ascii_case(&typed))
        })
    }

    /// How long Copilot waits for the hook. A stop may run the checks and the advisors.
    pub(crate) fn timeout_seconds(self) -> u64 {
        match self {
            Self::Stop => 3600,
            Self::Prompt => 60,
            _ => 10,
        }
    }

    /// The entry for a hook file. It runs `program` if that is still there, and otherwise `omghc` from PATH.
    ///
    /// It exits 0 whatever happens, because Copilot denies the tool when a hook fails.
    pub(crate) fn entry(self, program: Option<&str>) -> Value {
        self.entry_with(program, self.name())
    }

    /// `words` follow `omghc hook`.
    pub(super) fn entry_with(self, program: Option<&str>, words: &str) -> Value {
        let (bash, powershell) = match program {
            Some(path) => (
                format!("p={}; [ -x \"$p\" ] || p=omghc; \"$p\"", shell_words::quote(path)),
                format!(
                    "$p = '{}'; if (-not (Test-Path -LiteralPath $p)) {{ $p = 'omghc' }}; & $p",
                    powershell_literal(path)
                ),
            ),
            None => ("omghc".to_owned(), "omghc".to_owned()),
        };
        json!({
            "type": "command",
            "bash": format!("{bash} hook {words} 2>/dev/null; exit 0"),
            "powershell": format!("try {{ {powershell} hook {words} 2>$null }} catch {{ }}; exit 0"),
            "timeoutSec": self.timeout_seconds(),
        })
    }
}

/// PowerShell ends a string at curly quotes too.
fn powershell_literal(text: &str) -> String {
    let is_quote = |c: char| c == '\'' || ('\u{2018}'..='\u{201b}').contains(&c);
    text.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from(is_quote(c)))).collect()
}
