//! Takes secrets out of what a tool returns, and keeps their placeholder out of files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Hook;
use super::guard::{Effects, expand, named_by_tool};
use super::reply::Decision;
use super::tool::{Kind, Tool};
use crate::catalog::prompt;
use crate::copilot::plugin::HookEvent;
use crate::project::secrets::{MARK, PLACEHOLDER, ToolFilter};
use crate::sys::{fs, shell};

/// They write only where their output is sent.
const PRINTING_PROGRAMS: [&str; 8] = ["grep", "rg", "select-string", "cd", "cat", "head", "tail", "wc"];

/// Of one command. A wildcard may name thousands, and a hook that takes too long is skipped.
const MOST_FILES: usize = 100;

pub(super) fn handle(hook: &mut Hook) {
    match hook.event {
        HookEvent::BeforeTool => hook.reply.decision = denial(hook).map(Decision::Deny),
        HookEvent::AfterTool => filter_result(hook),
        _ => {}
    }
}

fn filter_result(hook: &mut Hook) {
    let result = hook.payload.result_text();
    let saved = saved_output(result).and_then(|file| Some((file, fs::read_verbatim(file).ok()??)));
    let whole = saved.as_ref().map_or(result, |(_, text)| text);
    let filter = ToolFilter::new(&hook.context, &named_files(hook, whole));
    // The agent may read any part of that file, and no later call would name where it came from.
    let rewritten = saved.and_then(|(file, text)| Some(fs::write_private(file, filter.redact(&text)?)));
    let kind = hook.payload.result_type().unwrap_or("success").to_owned();
    hook.reply.result = filter.redact(result).map(|text| (kind, text));
    hook.attempt(rewritten.transpose());
}

/// The file in which Copilot has put an output that is too large.
fn saved_output(result: &str) -> Option<&Path> {
    let line = result.lines().next().filter(|line| line.starts_with("Output too large"))?;
    let file = Path::new(line.split_once("Saved to: ")?.1.trim());
    file.file_name()?.to_str()?.contains("copilot-tool-output").then_some(file)
}

/// Whatever may be a file that the tool has read: its arguments, and what starts the lines of a search.
fn named_files(hook: &Hook, output: &str) -> Vec<PathBuf> {
    let (tool, env) = (hook.payload.tool(), &hook.context.env);
    let arguments =
        tool.paths().into_iter().chain(tool.texts().into_iter().filter(|text| !text.contains('\n')));
    let mut files: Vec<_> = arguments.map(|path| named_by_tool(path, env)).collect();
    let mut folders = BTreeSet::from([env.cwd().to_owned()]);
    for step in Effects::of(&tool, env).steps {
        files.extend(
            step.args.iter().flat_map(|word| expand(&shell::resolve(&step.dir, word))).take(MOST_FILES),
        );
        folders.insert(step.dir);
    }
    folders.extend(files.iter().filter(|file| file.is_dir()).cloned());
    let starts: BTreeSet<_> = output.lines().filter_map(path_before_colon).collect();
    files.extend(folders.iter().flat_map(|folder| starts.iter().map(|start| folder.join(start))));
    files
}

fn path_before_colon(line: &str) -> Option<&str> {
    // The first may follow a drive's letter.
    let (end, _) = line.match_indices(':').find(|(at, _)| *at > 1)?;
    Some(&line[..end])
}

/// Why the tool may not run, if it would write a placeholder in place of a secret.
fn denial(hook: &Hook) -> Option<String> {
    let tool = hook.payload.tool();
    let texts = if matches!(tool.kind, Kind::Edit | Kind::Shell(_)) { tool.texts() } else { Vec::new() };
    let placeholder =
        [PLACEHOLDER, MARK].into_iter().find(|mark| texts.iter().any(|text| text.contains(mark)))?;
    let effects = Effects::of(&tool, &hook.context.env);
    let is_harmful = if effects.changed.is_empty() {
        // What a script writes can't be seen.
        placeholder == PLACEHOLDER
            && !effects.steps.iter().all(|step| PRINTING_PROGRAMS.contains(&step.program.as_str()))
    } else {
        spoils_a_file(hook, &tool, &effects.changed, placeholder)
    };
    is_harmful.then(|| prompt!("hooks/deny-placeholder", placeholder = placeholder))
}

fn spoils_a_file(hook: &Hook, tool: &Tool, files: &[PathBuf], placeholder: &str) -> bool {
    let filter = ToolFilter::new(&hook.context, files);
    let texts = tool.texts();
    let written: Vec<_> =
        texts.iter().flat_map(|text| text.lines()).filter(|line| line.contains(placeholder)).collect();
    let contents: Vec<_> =
        files.iter().map(|file| fs::read_text(file).ok().flatten().unwrap_or_default()).collect();
    // A patch puts a sign before each line.
    let is_in = |text: &str, line: &str| text.contains(line.trim_start_matches(['+', '-']).trim());
    let hides_a_secret =
        |text: &String| filter.redact(text).is_some() && !written.iter().all(|line| is_in(text, line));
    let is_own_text = placeholder == MARK || contents.iter().any(|text| text.contains(placeholder));
    !is_own_text || contents.iter().any(hides_a_secret)
}
