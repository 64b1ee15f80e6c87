//! Sees through wrappers such as `sudo` and `sh -c` to the programs that run, and where.

use std::path::{Component, Path, PathBuf};

use super::{Dialect, Lexer, UNKNOWN, cmdlets};
use crate::sys::Env;

const MAX_NESTING: usize = 4;
const KEYWORDS: [&str; 9] = ["if", "then", "elif", "else", "while", "until", "do", "!", "{"];
/// Each with its flags that take a value.
const WRAPPERS: [(&str, &[&str]); 13] = [
    ("sudo", &["-u", "-g", "-h", "-p", "-C", "--user", "--group"]),
    ("doas", &["-u"]),
    ("env", &["-u", "--unset"]),
    ("command", &[]),
    ("builtin", &[]),
    ("exec", &["-a"]),
    ("nohup", &[]),
    ("time", &["-f", "-o"]),
    ("nice", &["-n"]),
    ("timeout", &["-k", "-s"]),
    ("xargs", &["-I", "-n", "-P", "-d", "-L"]),
    ("busybox", &[]),
    ("call", &[]),
];

/// One program that a command line starts.
#[derive(Debug, Clone)]
pub(crate) struct Step {
    /// In lower case, without its folder or an ending such as `.exe`. A cmdlet has the name of its POSIX counterpart.
    pub(crate) program: String,
    /// The program as it was written.
    pub(crate) typed: String,
    pub(crate) args: Vec<String>,
    pub(crate) outputs: Vec<String>,
    pub(crate) dir: PathBuf,
}

impl Step {
    /// The arguments that are not flags.
    pub(crate) fn operands(&self) -> Vec<&str> {
        let (before, after) = self.around_double_dash();
        before
            .iter()
            .filter(|arg| !arg.starts_with('-'))
            .chain(after.iter().skip(1))
            .map(String::as_str)
            .collect()
    }

    /// Whether a flag has one of the `letters`, or starts with `long`.
    pub(crate) fn has_flag(&self, letters: &str, long: &str) -> bool {
        self.around_double_dash().0.iter().any(|arg| match arg.strip_prefix('-') {
            Some(flag) if flag.starts_with('-') => arg.starts_with(long),
            Some(flag) => flag.contains(|letter| letters.contains(letter)),
            None => false,
        })
    }

    /// For a flag that has no long name.
    pub(crate) fn has_letter(&self, letters: &str) -> bool {
        self.has_flag(letters, " ")
    }

    fn around_double_dash(&self) -> (&[String], &[String]) {
        self.args.split_at(self.args.iter().position(|arg| arg == "--").unwrap_or(self.args.len()))
    }

    /// `git push -f` as the program `push`, in the folder that `-C` names.
    pub(crate) fn git(&self) -> Option<Self> {
        let (mut args, mut dir) = (self.args.iter().filter(|_| self.program == "git"), self.dir.clone());
        loop {
            match args.next()?.as_str() {
                "-C" => dir = resolve(&dir, args.next()?),
                "-c" | "--git-dir" | "--work-tree" | "--namespace" => drop(args.next()),
                flag if flag.starts_with('-') => {}
                verb => {
                    return Some(Self {
                        program: verb.to_owned(),
                        typed: verb.to_owned(),
                        args: args.cloned().collect(),
                        outputs: Vec::new(),
                        dir,
                    });
                }
            }
        }
    }
}

pub(crate) fn steps(line: &str, dialect: Dialect, env: &Env) -> Vec<Step> {
    nested_steps(line, dialect, env.home(), env.cwd(), 0)
}

fn nested_steps(line: &str, dialect: Dialect, home: &Path, start: &Path, nesting: usize) -> Vec<Step> {
    // One directory for each subshell that is open.
    let (mut steps, mut dirs) = (Vec::new(), vec![start.to_owned()]);
    for command in Lexer::split(line, dialect, &home.to_string_lossy()) {
        dirs.resize(command.depth + 1, dirs[dirs.len() - 1].clone());
        let words = match &command.words[..] {
            [_, assign, rest @ ..] if assign == "=" && dialect == Dialect::PowerShell => rest,
            words => words,
        };
        let (typed, args) = unwrap(words)
            .split_first()
            .map_or_else(Default::default, |(typed, args)| (typed.clone(), args.to_vec()));
        let (program, dir) = (program_name(&typed), dirs[command.depth].clone());
        let mut step = Step { program, typed, args, outputs: command.outputs, dir };
        if dialect == Dialect::PowerShell {
            translate(&mut step, steps.last());
        }
        if matches!(step.program.as_str(), "cd" | "pushd") {
            let target = step.operands().first().map(|target| resolve(&step.dir, target));
            let bare =
                if step.args.is_empty() { home.to_owned() } else { step.dir.join(UNKNOWN.to_string()) };
            dirs[command.depth] = target.unwrap_or(bare);
        }
        if let Some((script, dialect)) = script(&step, command.input).filter(|_| nesting < MAX_NESTING) {
            steps.extend(nested_steps(&script, dialect, home, &step.dir, nesting + 1));
        }
        steps.push(step);
    }
    steps
}

/// Makes a step of PowerShell's the POSIX one that does the same.
fn translate(step: &mut Step, before: Option<&Step>) {
    for output in &mut step.outputs {
        *output = output.replace('\\', "/");
    }
    if let Some(file) = before.and_then(|before| cmdlets::written_by_method(&before.typed, &step.typed)) {
        step.outputs.push(file);
    }
    let listed = before.filter(|before| before.program == "ls").map(Step::operands).unwrap_or_default();
    let listed: Vec<_> = listed.into_iter().map(str::to_owned).collect();
    // With its ending or its folder, it is a program and no alias.
    if let Some((program, args)) = cmdlets::as_posix(&step.typed.to_lowercase(), &step.args, &listed) {
        step.program = program;
        step.args = args;
    }
}

fn unwrap(mut words: &[String]) -> &[String] {
    while let [first, rest @ ..] = words {
        let is_assignment = first.split_once('=').is_some_and(|(name, _)| !name.contains(['/', ' ']));
        let program = program_name(first);
        if is_assignment || KEYWORDS.contains(&first.as_str()) {
            words = rest;
        } else if let Some((_, with_value)) = WRAPPERS.iter().find(|(name, _)| *name == program) {
            words = rest;
            while let Some(flag) =
                words.first().filter(|word| word.starts_with(|c: char| c == '-' || c.is_ascii_digit()))
            {
                words = words.get(1 + usize::from(with_value.contains(&flag.as_str()))..).unwrap_or_default();
            }
        } else {
            break;
        }
    }
    words
}

fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    let bare = [".exe", ".cmd", ".bat"].iter().find_map(|ending| name.strip_suffix(ending));
    // In a batch file, `@` only hides the line.
    bare.unwrap_or(&name).trim_start_matches('@').to_owned()
}

/// The command line that a step hands to another shell.
fn script(step: &Step, input: String) -> Option<(String, Dialect)> {
    let after = |is_flag: fn(&str) -> bool| {
        let at = step.args.iter().position(|arg| is_flag(&arg.to_lowercase()))?;
        Some(&step.args[at + 1..])
    };
    match step.program.as_str() {
        "eval" => Some((step.args.join(" "), Dialect::Posix)),
        "sh" | "bash" | "zsh" | "dash" | "ksh" | "fish" | "su" => {
            let given = after(|arg| arg.starts_with('-') && !arg.starts_with("--") && arg.contains('c'));
            Some((given.and_then(|args| args.first().cloned()).unwrap_or(input), Dialect::Posix))
        }
        "invoke-expression" | "iex" => Some((step.operands().join(" "), Dialect::PowerShell)),
        "pwsh" | "powershell" => {
            let given = after(|arg| arg.len() > 1 && "-command".starts_with(arg));
            // Without the flag, Windows PowerShell takes its last argument for a command too.
            let line = given.map(|words| words.join(" ")).or_else(|| step.args.last().cloned())?;
            Some((line, Dialect::PowerShell))
        }
        "cmd" => {
            let line = match after(|arg| matches!(arg, "/c" | "/k"))? {
                [whole] => whole.clone(),
                words => words.iter().map(|word| format!("\"{word}\"")).collect::<Vec<_>>().join(" "),
            };
            Some((cmdlets::with_powershells_variables(&line), Dialect::PowerShell))
        }
        _ => None,
    }
}

/// `path` from `dir`, without `.` and `..`. Links are not followed.
pub(crate) fn resolve(dir: &Path, path: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in dir.join(path).components() {
        match part {
            Component::ParentDir => drop(resolved.pop()),
            Component::CurDir => {}
            other => resolved.push(other),
        }
    }
    resolved
}
