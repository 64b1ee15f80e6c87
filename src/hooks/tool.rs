//! A tool call, whatever name the host and the model have for the tool.

use serde_json::Value;

use crate::ops;
use crate::sys::shell::Dialect;

#[derive(Debug)]
pub(super) struct Tool {
    pub(super) name: String,
    pub(super) kind: Kind,
    arguments: Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Shell(Dialect),
    /// Reads what a running shell has printed.
    ShellOutput,
    Edit,
    Search,
    Delegate,
    Other,
}

const PATH_FIELDS: [&str; 5] = ["path", "file_path", "filePath", "notebook_path", "dirPath"];
const PATCH_HEADERS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

impl Tool {
    pub(super) fn new(name: &str, arguments: Value) -> Self {
        let plain = name.trim_start_matches("copilot_").replace('_', "").to_lowercase();
        let kind = match plain.as_str() {
            "powershell" | "writepowershell" => Kind::Shell(Dialect::PowerShell),
            "writebash" => Kind::Shell(Dialect::Posix),
            "bash" | "shell" | "runinterminal" | "sendtoterminal" | "runterminalcommand" => {
                Kind::Shell(Dialect::NATIVE)
            }
            "readbash" | "readpowershell" => Kind::ShellOutput,
            "strreplaceeditor" if arguments["command"] == "view" => Kind::Search,
            "edit"
            | "create"
            | "write"
            | "multiedit"
            | "notebookedit"
            | "applypatch"
            | "strreplace"
            | "strreplaceeditor"
            | "createfile"
            | "createdirectory"
            | "deletefile"
            | "editfiles"
            | "replacestringinfile"
            | "multireplacestringinfile"
            | "inserteditintofile"
            | "editnotebookfile" => Kind::Edit,
            "view" | "read" | "grep" | "rg" | "glob" | "readfile" | "grepsearch" | "filesearch"
            | "semanticsearch" | "listdir" => Kind::Search,
            "task" | "agent" | "runsubagent" | "omghc-task" => Kind::Delegate,
            _ => Kind::Other,
        };
        Self { name: name.to_owned(), kind, arguments }
    }

    /// A shell tool's command line, what it types into a running shell, or the check of a new goal.
    pub(super) fn command(&self) -> Option<(&str, Dialect)> {
        match self.kind {
            Kind::Shell(dialect) => Some((first(&self.arguments, &["command", "input"]).as_str()?, dialect)),
            _ => Some((ops::shell_command(&self.name, &self.arguments)?, Dialect::NATIVE)),
        }
    }

    /// Whether it is one of omghc's own operations that only read.
    pub(super) fn is_own_reading(&self) -> bool {
        ops::is_reading(&self.name, &self.arguments)
    }

    /// The files that an editing tool names, as it names them.
    pub(super) fn paths(&self) -> Vec<&str> {
        let listed = ["files", "replacements", "edits"].map(|name| self.arguments[name].as_array());
        let items = listed.into_iter().flatten().flatten();
        let named = items.map(|item| if item.is_string() { item } else { first(item, &PATH_FIELDS) });
        let patch = self.arguments.as_str().or(first(&self.arguments, &["input", "patch"]).as_str());
        let patched = patch.unwrap_or_default().lines().filter_map(|line| {
            PATCH_HEADERS.iter().find_map(|header| line.strip_prefix(header)).map(str::trim)
        });
        named.chain([first(&self.arguments, &PATH_FIELDS)]).filter_map(Value::as_str).chain(patched).collect()
    }

    /// Every string in its arguments, but for what a shell command says of itself.
    pub(super) fn texts(&self) -> Vec<&str> {
        fn strings(value: &Value) -> Vec<&str> {
            match value {
                Value::Array(items) => items.iter().flat_map(strings).collect(),
                Value::Object(fields) => fields.values().flat_map(strings).collect(),
                other => other.as_str().into_iter().collect(),
            }
        }
        self.command().map_or_else(|| strings(&self.arguments), |(line, _)| vec![line])
    }

    /// What the call is about, for the trace. Never a file's contents.
    pub(super) fn subject(&self) -> Option<String> {
        let subject = match self.kind {
            Kind::Shell(_) => self.command()?.0.to_owned(),
            Kind::Edit => self.paths().join(" "),
            _ => {
                let names =
                    ["op", "pattern", "path", "filePath", "agent_type", "skill", "url", "description"];
                first(&self.arguments, &names).as_str()?.to_owned()
            }
        };
        Some(subject)
    }
}

pub(super) fn first<'a>(object: &'a Value, names: &[&str]) -> &'a Value {
    names.iter().map(|name| &object[name]).find(|value| !value.is_null()).unwrap_or(&Value::Null)
}

/// A shell command's exit status, from the line that Copilot puts after its output.
pub(super) fn exit_status(result: &str) -> Option<i64> {
    let mark = result.trim_end().lines().next_back()?.strip_suffix('>')?;
    mark.rsplit_once('<')?.1.rsplit_once("exit code ")?.1.parse().ok()
}
