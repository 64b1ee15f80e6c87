//! The targets of a Makefile, with their variables and prerequisites.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::files;
use super::script::{flag_value, operands, unquote};
use super::step::{MAY_FAIL, Scope, Step, leave_out_all};
use crate::ecosystems::recipes::MAKEFILES;

const MAX_NESTING: usize = 8;
const MAX_EXPANSIONS: usize = 20_000;

#[derive(Default)]
struct Rule {
    prerequisites: String,
    recipe: Vec<String>,
}

#[derive(Default)]
pub(super) struct Makefile {
    values: BTreeMap<String, String>,
    exported: Vec<String>,
    /// Variables that a condition or a target sets, so that Make may find another value.
    conditional: BTreeSet<String>,
    rules: BTreeMap<String, Rule>,
    first_target: Option<String>,
    /// Make may do something that was not read.
    is_unsure: Cell<bool>,
    expansions: Cell<usize>,
    included: BTreeSet<String>,
}

pub(super) fn follow(scope: &Scope, words: &[String]) -> Option<Vec<Step>> {
    let inner = scope.in_dir(flag_value(words, &["-C", "--directory"]).unwrap_or_default());
    let file = flag_value(words, &["-f", "--file"]);
    let mut makefile =
        Makefile::read(&inner.dir, file.as_deref().or(files::first_present(&inner.dir, &MAKEFILES))?);
    let mut targets = Vec::new();
    for word in
        operands(words, &["-C", "-f", "--directory", "--file"]).iter().skip(1).map(|at| unquote(&words[*at]))
    {
        match word.split_once('=') {
            Some((name, value)) => drop(makefile.values.insert(name.to_owned(), value.to_owned())),
            None if word.parse::<u32>().is_ok() => {}
            None => targets.push(word),
        }
    }
    if targets.is_empty() {
        targets.extend(makefile.values.get(".DEFAULT_GOAL").or(makefile.first_target.as_ref()).cloned());
    }
    let mut inner = inner;
    for name in &makefile.exported {
        inner.export(name, &makefile.expand(&format!("$({name})"), 0));
    }
    makefile.is_unsure.set(makefile.included.iter().any(|file| makefile.rules.contains_key(file)));
    let mut done = BTreeSet::new();
    let steps = targets.iter().flat_map(|target| makefile.steps(&inner, target, &mut done)).collect();
    let can_run = !makefile.is_unsure.get() && scope.env.which("make").is_some();
    Some(scope.named(&words.join(" "), can_run, steps))
}

impl Makefile {
    pub(super) fn read(dir: &Path, file: &str) -> Self {
        let mut makefile = Self::default();
        for (name, value) in [("MAKE", "make"), ("CURDIR", "."), ("PWD", ".")] {
            makefile.values.insert(name.to_owned(), value.to_owned());
        }
        makefile.include(dir, file);
        makefile
    }

    pub(super) fn has(&self, target: &str) -> bool {
        self.rules.contains_key(target)
    }

    fn include(&mut self, dir: &Path, file: &str) {
        if self.included.len() > 50 || !self.included.insert(file.to_owned()) {
            return;
        }
        let text = files::text(&dir.join(file)).replace("\\\n", " ");
        let (mut targets, mut conditions, mut is_in_define) = (Vec::<String>::new(), 0_usize, false);
        for line in text.lines() {
            let bare = line.split('#').next().unwrap_or_default().trim();
            let (first, rest) = bare.split_once(' ').unwrap_or((bare, ""));
            match first {
                "endef" => is_in_define = false,
                _ if is_in_define => {}
                _ if line.starts_with('\t') && !targets.is_empty() => {
                    for target in &targets {
                        self.rules.entry(target.clone()).or_default().recipe.push(line.trim().to_owned());
                    }
                }
                "define" => {
                    is_in_define = true;
                    self.conditional.insert(rest.trim_end_matches([' ', '=', ':']).to_owned());
                }
                "ifeq" | "ifneq" | "ifdef" | "ifndef" => conditions += 1,
                "endif" => conditions = conditions.saturating_sub(1),
                "" | "else" => {}
                "include" | "-include" => {
                    for file in self.expand(rest, 0).split_whitespace() {
                        self.include(dir, file);
                    }
                }
                _ => targets = self.declare(bare, conditions > 0),
            }
        }
    }

    /// Reads an assignment or the head of a rule, and gives the rule's targets.
    fn declare(&mut self, line: &str, is_conditional: bool) -> Vec<String> {
        if let Some((head, value)) = line.split_once('=').filter(|(head, _)| !head.contains(';')) {
            let left = head.trim_end_matches([':', '?', '+', '!']).trim();
            let name = left.rsplit([' ', ':']).next().unwrap_or(left).to_owned();
            if is_conditional || left.contains(':') || head.ends_with('!') {
                self.conditional.insert(name.clone());
            }
            if left.starts_with("export ") {
                self.exported.push(name.clone());
            }
            let value = match self.values.get(&name) {
                Some(old) if head.ends_with('+') => format!("{old} {}", value.trim()),
                Some(old) if head.ends_with('?') => old.clone(),
                _ => value.trim().to_owned(),
            };
            self.values.insert(name, value);
            return Vec::new();
        }
        let Some((head, rest)) = line.split_once(':') else { return Vec::new() };
        let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
        let targets: Vec<String> = self.expand(head, 0).split_whitespace().map(str::to_owned).collect();
        for target in &targets {
            let rule = self.rules.entry(target.clone()).or_default();
            rule.prerequisites.extend([" ", prerequisites.trim_start_matches(':')]);
            rule.recipe.push(command.trim().to_owned());
            if !target.starts_with('.') {
                self.first_target.get_or_insert_with(|| target.clone());
            }
        }
        targets
    }

    fn expand(&self, text: &str, nesting: usize) -> String {
        let (mut expanded, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            expanded.push_str(before);
            if let Some(end) = closing_bracket(after) {
                expanded.push_str(&self.value(&after[1..end], nesting));
                rest = &after[end + 1..];
            } else {
                expanded.push('$');
                rest = after.strip_prefix('$').unwrap_or(after);
            }
        }
        expanded + rest
    }

    fn value(&self, name: &str, nesting: usize) -> String {
        self.expansions.set(self.expansions.get() + 1);
        let is_endless = nesting > MAX_NESTING || self.expansions.get() > MAX_EXPANSIONS;
        if is_endless || self.conditional.contains(name) {
            self.is_unsure.set(true);
        }
        match (self.values.get(name), name.strip_prefix("shell ")) {
            _ if is_endless => "$UNKNOWN".to_owned(),
            (Some(value), _) => self.expand(value, nesting + 1),
            (_, Some(command)) => format!("$({})", self.expand(command, nesting + 1)),
            _ if name.contains([' ', ':', '$']) => {
                self.is_unsure.set(true);
                "$UNKNOWN".to_owned()
            }
            _ => String::new(),
        }
    }

    fn steps(&self, scope: &Scope, target: &str, done: &mut BTreeSet<String>) -> Vec<Step> {
        let name = format!("make {target}");
        if !done.insert(target.to_owned()) {
            return Vec::new();
        }
        let Some(rule) = self.rules.get(target) else {
            let is_source = scope.dir.join(target).exists();
            return if is_source {
                Vec::new()
            } else {
                vec![scope.unchecked(&name, "its rule was not found")]
            };
        };
        scope.enter(&format!("target {target}"), |scope| {
            let mut steps = Vec::new();
            for prerequisite in
                self.expand(&rule.prerequisites, 0).split_whitespace().filter(|word| *word != "|")
            {
                steps.extend(self.steps(scope, prerequisite, done));
            }
            for line in &rule.recipe {
                let line = self.expand(line, 0).replace("$@", target);
                let command = line.trim_start_matches(['@', '-', '+', ' ']);
                let mut found = scope.follow(command);
                if line[..line.len() - command.len()].contains('-') {
                    leave_out_all(&mut found, MAY_FAIL, false);
                }
                steps.extend(found);
            }
            steps
        })
    }
}

/// Where the bracket closes that `text` starts with.
fn closing_bracket(text: &str) -> Option<usize> {
    let (open, close) = [('(', ')'), ('{', '}')].into_iter().find(|(open, _)| text.starts_with(*open))?;
    let mut depth = 0;
    text.char_indices().find_map(|(index, c)| {
        depth += i32::from(c == open) - i32::from(c == close);
        (depth == 0).then_some(index)
    })
}
