//! Says PowerShell's and cmd's file commands as the POSIX ones that do the same, which the rest of omghc knows.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy)]
enum Action {
    Remove,
    Write,
    /// Writes only the file that a parameter names.
    Download,
    Create,
    Move,
    Rename,
    Copy,
    Enter,
    List,
    Read,
    Wait,
}

/// Each with its aliases.
const COMMANDS: [(Action, &str); 11] = [
    (Action::Remove, "remove-item ri rm del erase rd rmdir"),
    (
        Action::Write,
        "set-content sc add-content ac clear-content clc out-file tee-object tee export-csv epcsv export-clixml \
         set-itemproperty sp set-acl",
    ),
    (Action::Download, "invoke-webrequest iwr invoke-restmethod irm"),
    (Action::Create, "new-item ni"),
    (Action::Move, "move-item mi mv move"),
    (Action::Rename, "rename-item rni ren rename"),
    (Action::Copy, "copy-item cpi cp copy"),
    (Action::Enter, "set-location sl cd chdir push-location pushd"),
    (Action::List, "get-childitem gci dir ls get-item gi"),
    (
        Action::Read,
        "get-content gc type select-string sls select-object write-output write-host out-null out-string test-path",
    ),
    (Action::Wait, "start-sleep"),
];

const SOURCES: &str = "path literalpath filepath pspath lp outfile";
const TARGETS: &str = "destination newname name";
const SWITCHES: &str = "recurse force whatif confirm verbose debug append nonewline noclobber passthru \
    asbytestream container notypeinformation";
const FILTERS: &str = "filter include";
const OTHERS_WITH_VALUE: &str = "value encoding itemtype type inputobject exclude erroraction ea errorvariable \
    warningaction wa outvariable width stream delimiter credential variable target depth uri";

/// A call's arguments, by what they mean.
#[derive(Default)]
struct Bound {
    sources: Vec<String>,
    target: Option<String>,
    /// Those without a parameter's name. Each may be a list.
    positional: Vec<Vec<String>>,
    is_recursive: bool,
    is_filtered: bool,
    is_dry_run: bool,
}

/// The POSIX program and its arguments. `piped` are the paths that the command before has listed.
pub(super) fn as_posix(program: &str, args: &[String], piped: &[String]) -> Option<(String, Vec<String>)> {
    let (action, _) =
        COMMANDS.iter().find(|(_, names)| names.split_whitespace().any(|name| name == program))?;
    let mut bound = Bound::of(args);
    let mut positional = std::mem::take(&mut bound.positional).into_iter();
    let takes_piped = matches!(action, Action::Move | Action::Rename | Action::Copy) && !piped.is_empty();
    let mut paths = bound.sources;
    if paths.is_empty() && !takes_piped && !matches!(action, Action::Download) {
        paths.extend(positional.next().unwrap_or_default());
    }
    if paths.is_empty() {
        paths.extend_from_slice(piped);
    }
    let mut second = || bound.target.clone().or_else(|| positional.next()?.pop());

    let name = match action {
        _ if bound.is_dry_run => "echo",
        Action::Remove => {
            // cmd's take several.
            paths.extend(positional.flatten());
            "rm"
        }
        Action::Write | Action::Download => "tee",
        Action::Create => {
            if let Some(name) = bound.target {
                paths = vec![format!("{}/{name}", paths.first().map_or(".", String::as_str))];
            }
            "touch"
        }
        Action::Move | Action::Copy => {
            paths.push(second().unwrap_or(".".to_owned()));
            if matches!(action, Action::Move) { "mv" } else { "cp" }
        }
        Action::Rename => {
            let folder =
                paths.first().and_then(|path| path.rsplit_once('/')).map_or(".", |(folder, _)| folder);
            paths.push(format!("{folder}/{}", second()?));
            "mv"
        }
        Action::Enter => "cd",
        Action::List if bound.is_filtered || positional.next().is_some() => "cat",
        Action::List => "ls",
        Action::Read => "cat",
        Action::Wait => "sleep",
    };
    let flags = bound.is_recursive.then(|| "-r".to_owned());
    Some((name.to_owned(), flags.into_iter().chain(paths).collect()))
}

/// The file in the first argument of a call such as `[IO.File]::WriteAllText(…)`.
pub(super) fn written_by_method(method: &str, arguments: &str) -> Option<String> {
    static WRITES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)^\[(system\.)?io\.file\]::(write|append|delete|move|create)")
            .expect("a valid pattern")
    });
    WRITES.is_match(method).then(|| paths_in(arguments).into_iter().next())?
}

impl Bound {
    fn of(args: &[String]) -> Self {
        static CMD_SWITCHES: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^(/-?[a-zA-Z](:[^/]*)?)+$").expect("a valid pattern"));
        let mut bound = Self::default();
        let mut args = joining_lists(args).into_iter();
        while let Some(arg) = args.next() {
            if CMD_SWITCHES.is_match(&arg) {
                bound.is_recursive |= arg.to_lowercase().contains("/s");
                continue;
            }
            let Some(parameter) = arg.strip_prefix('-') else {
                bound.positional.push(paths_in(&arg));
                continue;
            };
            let (name, attached) = parameter.split_once(':').unwrap_or((parameter, ""));
            let name = name.to_lowercase();
            // PowerShell takes any start of a parameter's name.
            let is_among = |known: &str| {
                !name.is_empty() && known.split_whitespace().any(|whole| whole.starts_with(&name))
            };
            let mut value =
                || if attached.is_empty() { args.next().unwrap_or_default() } else { attached.to_owned() };
            if is_among(SOURCES) {
                bound.sources.extend(paths_in(&value()));
            } else if is_among(TARGETS) {
                bound.target = paths_in(&value()).pop();
            } else if is_among(SWITCHES) {
                bound.is_recursive |= is_among("recurse");
                // With a value, it is usually turned off.
                bound.is_dry_run |= is_among("whatif") && !parameter.contains(':');
            } else if is_among(FILTERS) || is_among(OTHERS_WITH_VALUE) {
                bound.is_filtered |= is_among(FILTERS);
                value();
            } else {
                // Such as `rm -rf`, which is the POSIX program away from Windows.
                bound.is_recursive |= name.contains('r');
            }
        }
        bound
    }
}

/// `a, b` is one argument.
fn joining_lists(args: &[String]) -> Vec<String> {
    let mut joined = Vec::<String>::new();
    for arg in args {
        match joined.last_mut() {
            Some(last) if last.ends_with(',') || arg.starts_with(',') => last.push_str(arg),
            _ => joined.push(arg.clone()),
        }
    }
    joined
}

fn paths_in(list: &str) -> Vec<String> {
    list.split(',').filter(|path| !path.is_empty()).map(|path| path.replace('\\', "/")).collect()
}

/// A line for cmd, with its variables as PowerShell writes them.
pub(super) fn with_powershells_variables(line: &str) -> String {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?i-u)(?:%HOMEDRIVE%)?%(\w+)%").expect("a valid pattern"));
    let replaced =
        VARIABLE.replace_all(line, |found: &regex::Captures| match found[1].to_uppercase().as_str() {
            "HOMEPATH" => "${HOME}".to_owned(),
            "CD" => ".".to_owned(),
            name => format!("${{env:{name}}}"),
        });
    replaced.into_owned()
}
