//! The filter for what an agent's tools return. The agent edits from that text, so only certain secrets go.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet};

use super::names::{is_common, is_secret_name};
use super::values::{self, KnownValue};
use super::{Secrets, blank_with, dotenv, fingerprints, key_files, shapes, value_spans};
use crate::config::Context;

/// Unlike `[redacted]`, no project has a reason to write it, so a tool that would can be denied.
pub(crate) const PLACEHOLDER: &str = "[redacted by omghc]";

/// Once so much is read, only files with the name of a secret file are.
const MOST_BYTES: usize = 16 << 20;

#[derive(Default)]
pub(crate) struct ToolFilter {
    known: Vec<KnownValue>,
    /// Names and values in lower case. These values are too short to be known without their names.
    labelled: Vec<(String, String)>,
    fingerprints: Vec<String>,
    /// What `show_secrets` names.
    shown: String,
    /// The project's source files that the tool names. A token in them is an example.
    source: String,
}

impl ToolFilter {
    /// `named` may be files that the tool has read, wherever they are.
    pub(crate) fn new(context: &Context, named: &[PathBuf]) -> Self {
        let Context { env, project, settings, .. } = context;
        let credentials = key_files::credentials_of_user(env);
        let mut files = BTreeSet::from_iter(dotenv::with_key_files(project));
        files.extend(dotenv::files_in(env.cwd()));
        files.extend(key_files::in_ssh_folder(env));
        files.extend(named.iter().chain(&credentials).cloned());

        let mut filter = Self {
            fingerprints: fingerprints::inherited(env).map(str::to_owned).collect(),
            ..Self::default()
        };
        let shown_files = shown_files(context);
        let mut variables: Vec<_> =
            env.text_vars().map(|(name, value)| (name.into(), value.into())).collect();
        let mut env_files = Vec::new();
        // A wide search names thousands of files, and a hook that takes too long is skipped.
        let mut bytes_read = 0;
        for file in files {
            let is_likely = is_env_file(&file) || credentials.contains(&file) || key_files::is_likely(&file);
            if !is_likely && bytes_read > MOST_BYTES {
                continue;
            }
            let Some(text) = key_files::read(&file) else { continue };
            bytes_read += text.len();
            let in_project = file.strip_prefix(&project.checkout).ok();
            if shown_files.is_match(&file) || in_project.is_some_and(|path| shown_files.is_match(path)) {
                filter.shown.push_str(&text);
                continue;
            }
            let key_lines = key_files::private_key_lines(&text);
            filter.known.extend(key_lines.into_iter().flat_map(|line| values::lines("", line, true)));
            if is_env_file(&file) {
                if !dotenv::is_template(&file) {
                    variables.extend(dotenv::read(&file));
                }
                env_files.push(file);
            } else if credentials.contains(&file) || key_files::is_credential_file(&file) {
                for (name, value) in key_files::logins(&text) {
                    filter.known.extend(values::lines(&name, &value, true));
                    filter.label(&name, &value);
                }
            } else if in_project.is_some() && project.checkout != env.home() {
                filter.source.push_str(&text);
            }
        }
        for (name, value) in variables {
            if settings.shows_secret(&name) {
                filter.shown.extend([&value, "\n"]);
            } else if is_secret_name(&name) {
                filter.label(&name, &value);
            }
        }
        filter.known.extend(Secrets::with_files(env, project, &env_files).certain().cloned());
        filter
    }

    /// The variable that tells the hooks of a Copilot process about the secret variables.
    pub(crate) fn variable_for_hooks(context: &Context) -> (&'static str, String) {
        let secrets = Secrets::of_vars(&context.env);
        let hidden = secrets.certain().filter(|known| !context.settings.shows_secret(&known.name));
        let mut all: BTreeSet<_> = hidden.map(|known| fingerprints::of(&known.value)).collect();
        all.extend(fingerprints::inherited(&context.env).map(str::to_owned));
        (fingerprints::VARIABLE, Vec::from_iter(all).join(" "))
    }

    /// `None` when the text has no secret.
    pub(crate) fn redact(&self, text: &str) -> Option<String> {
        let lower = text.to_ascii_lowercase();
        let mut spans = value_spans(self.known.iter(), text);
        spans.extend(self.fingerprints.iter().flat_map(|known| fingerprints::spans(known, &lower)));
        spans.extend(self.labelled.iter().flat_map(|(name, value)| labelled_spans(name, value, &lower)));
        spans.extend(shapes::issued_tokens(text).filter(|span| !self.source.contains(&text[span.clone()])));
        spans.extend(shapes::private_keys(text));
        spans.retain(|span| !self.shown.contains(text[span.clone()].replace('\r', "").trim()));
        (!spans.is_empty()).then(|| blank_with(text, spans, PLACEHOLDER))
    }

    fn label(&mut self, name: &str, value: &str) {
        let is_number = value.chars().all(|c| c.is_ascii_digit());
        if (3..8).contains(&value.len()) && !is_number && !is_common(value) && !value.starts_with('$') {
            self.labelled.push((name.to_ascii_lowercase(), value.to_ascii_lowercase()));
        }
    }
}

fn is_env_file(file: &Path) -> bool {
    dotenv::is_env_file(&file.file_name().unwrap_or_default().to_string_lossy())
}

/// A glob with no slash matches at any depth. One that is malformed shows nothing.
fn shown_files(context: &Context) -> GlobSet {
    let home = globset::escape(&context.env.home().to_string_lossy().replace('\\', "/"));
    let globs = context.settings.show_secrets.iter().map(|typed| match typed.strip_prefix("~/") {
        Some(rest) => format!("{home}/{rest}"),
        None if typed.contains('/') => typed.clone(),
        None => format!("**/{typed}"),
    });
    let mut set = GlobSet::builder();
    for glob in globs.filter_map(|glob| Glob::new(&glob).ok()) {
        set.add(glob);
    }
    set.build().unwrap_or_default()
}

/// Where the value follows its name.
fn labelled_spans(name: &str, value: &str, text: &str) -> Vec<Range<usize>> {
    let found = text.match_indices(name).filter_map(|(at, _)| {
        let rest = text[at + name.len()..].trim_start_matches([' ', '\t', '=', ':', '"', '\'']);
        let after = rest.strip_prefix(value)?;
        let is_whole =
            after.is_empty() || after.starts_with(|c: char| c.is_whitespace() || "\"'@".contains(c));
        is_whole.then(|| text.len() - rest.len()..text.len() - after.len())
    });
    found.collect()
}
