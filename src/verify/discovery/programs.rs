//! Recognises a command as a check, and puts it in its checking form.

use super::files;
use super::launchers::Launch;
use super::script::{self, program, unquote};
use super::step::{Check, Role, Scope, Step, UNKNOWN_VALUE};
use crate::ecosystems::{CheckKind, Tool, table};

/// These take several goals in one command.
pub(super) const BUILD_TOOLS: [&str; 3] = ["mvn", "gradle", "rake"];

const NO_CHECK_FLAGS: &str = "--version --help --init --print-config --generate-config --install --showConfig \
    --show-settings --createstub --exit-zero --set-baseline --env-info";
const WAITING_FLAGS: &str = "--watch --watchAll --ui --open --serve --interactive --looponfail --lsp --stdin";
const FIXING_FLAGS: &str = "--fix --write --in-place --snapshot-update --update-snapshots";
const OUTPUT_FLAGS: &str = "-o --output --output-file --out --outFile --report --report-file --cache \
    --junit-xml --junitxml --html-report --txt-report";
const DISPLAY_FLAGS: &str = ". ./ ./... -v --verbose -q --quiet --diff --color --show-diff-on-failure --no-fix \
    --locked --force-exclude --output-format --show-fixes --exit-non-zero-on-fix --";

fn flag_name(word: &str) -> String {
    unquote(word).split('=').next().unwrap_or_default().to_owned()
}

fn is_among(word: &str, flags: &str) -> bool {
    let name = flag_name(word);
    flags.split_whitespace().any(|flag| flag == name)
}

fn find_tool(name: &str, args: &[String]) -> Option<&'static Tool> {
    let operands: Vec<&str> = script::operands(args, &[]).into_iter().map(|at| args[at].as_str()).collect();
    let fits = |tool: &&Tool| {
        let mut parts = tool.command.split(' ');
        let mut operands = operands.iter();
        parts.next() == Some(name)
            && parts.all(|part| {
                if part.starts_with('-') {
                    args.iter().any(|arg| arg == part)
                } else {
                    operands.next() == Some(&part)
                }
            })
    };
    table::tools().filter(fits).max_by_key(|tool| tool.command.len())
}

pub(super) fn recognise(scope: &Scope, words: &[String], launch: &Launch) -> Option<Step> {
    let name = program(&words[0]);
    // A script of the project may have a tool's name, and do anything.
    let is_own_script = words[0].starts_with("./") && !words[0].contains("bin/") && words[0].ends_with(&name);
    if BUILD_TOOLS.contains(&name.as_str()) || is_own_script {
        return None;
    }
    // Debian names some tools with their version, as in `clang-format-18`.
    let unversioned = name.rsplit_once('-').filter(|(_, version)| version.parse::<u8>().is_ok());
    let tool = find_tool(unversioned.map_or(&name, |(name, _)| name), &words[1..])?;
    let written = words.join(" ");
    if let Some(step) = refuse(scope, tool, words) {
        return Some(step);
    }
    let mut args = checking_form(tool, &words[1..]);
    let mut is_as_written = args == words[1..] && script::is_known(&words[0]) && !tool.only_lists;
    if let Some((setting, flag)) = tool.fixing_setting
        && !args.iter().any(|arg| arg == flag)
    {
        is_as_written &= !has_setting(scope, tool, setting);
        args.insert(args.len().min(1), flag.to_owned());
    }
    let has_paths = script::operands(&args, &[]).len() >= tool.command.split(' ').count();
    if tool.only_lists && args.iter().any(|arg| !script::is_known(arg)) {
        args.retain(|arg| script::is_known(arg));
        args.push(".".to_owned());
    } else if launch.lacks_files || (tool.only_lists && !has_paths) {
        if !tool.only_lists && tool.usual.is_none() {
            return Some(scope.unchecked(&written, UNKNOWN_VALUE));
        }
        args.push(".".to_owned());
    }
    if !args.iter().all(|arg| script::is_known(arg)) {
        return Some(scope.unchecked(&written, UNKNOWN_VALUE));
    }
    let mut line = [vec![launch.start(scope, &name)], args.clone()].concat().join(" ");
    if tool.only_lists {
        line = failing_on_output(&line);
    }
    let writes_files = tool.writes_files || args.iter().any(|arg| asks_for_report(arg));
    let check = Check { tool, args: bearing_on_result(tool, &args), writes_files };
    Some(scope.step(&line, is_as_written, Role::Check(check)))
}

fn refuse(scope: &Scope, tool: &Tool, words: &[String]) -> Option<Step> {
    let written = words.join(" ");
    let has = |flags: &str| words[1..].iter().any(|word| is_among(word, flags) && !word.ends_with("=false"));
    let starts_with = |subcommands: &str| words.get(1).is_some_and(|word| is_among(word, subcommands));
    let is_short_watch =
        matches!(tool.kind, CheckKind::Types | CheckKind::Build | CheckKind::Tests) && has("-w");
    if has(NO_CHECK_FLAGS) || starts_with("version help init") {
        Some(scope.no_check(&written, "it checks nothing"))
    } else if has(WAITING_FLAGS) || starts_with("watch dev serve") || is_short_watch {
        Some(scope.no_check(&written, "it does not end by itself"))
    } else if words.iter().any(|word| word.starts_with("--browser")) {
        Some(scope.unchecked(&written, "it needs a browser"))
    } else {
        let target =
            script::flag_value(words, &["--target", "-t"]).filter(|_| tool.command.starts_with("cmake"));
        target.map(|_| scope.unchecked(&written, "its target is not a known check"))
    }
}

fn checking_form(tool: &Tool, args: &[String]) -> Vec<String> {
    let is_fixing =
        |arg: &String| tool.fixing_flags.contains(&flag_name(arg).as_str()) || is_among(arg, FIXING_FLAGS);
    let mut args: Vec<String> = args.iter().filter(|arg| !is_fixing(arg)).cloned().collect();
    let is_checking = args.iter().any(|arg| tool.checking_flags.contains(&unquote(arg).as_str()));
    if let Some(flag) = tool.checking_flags.first().filter(|_| !is_checking) {
        let last_of_command = tool.command.rsplit(' ').next().filter(|_| tool.command.contains(' '));
        let position = args.iter().position(|arg| Some(arg.as_str()) == last_of_command);
        args.insert(position.map_or(0, |position| position + 1), (*flag).to_owned());
    }
    args
}

fn asks_for_report(arg: &str) -> bool {
    let is_format_with_file =
        arg.starts_with('-') && arg.split_once(':').is_some_and(|(_, file)| file.contains('.'));
    is_among(arg, OUTPUT_FLAGS)
        || is_format_with_file
        || (arg.starts_with("--") && flag_name(arg).contains("report"))
}

fn has_setting(scope: &Scope, tool: &Tool, setting: &str) -> bool {
    let dirs = scope.dir.ancestors().take_while(|dir| dir.starts_with(scope.checkout));
    let names = || tool.settings.iter().filter_map(|settings| settings.split('#').next());
    let mut paths = dirs.flat_map(|dir| names().map(move |name| dir.join(name)));
    paths.any(|path| files::text(&path).replace(' ', "").contains(setting))
}

/// For a tool that lists the files at fault and exits 0.
fn failing_on_output(line: &str) -> String {
    if cfg!(windows) {
        format!("$files = {line}; $files; if ($files) {{ exit 1 }}")
    } else {
        format!("files=$({line}) && echo \"$files\" && test -z \"$files\"")
    }
}

fn bearing_on_result(tool: &Tool, args: &[String]) -> Vec<String> {
    let bears = |arg: &&String| {
        !is_among(arg, DISPLAY_FLAGS)
            && !tool.checking_flags.contains(&arg.as_str())
            && !tool.command.split(' ').any(|part| part == *arg)
    };
    let mut args: Vec<String> =
        args.iter().filter(bears).map(|arg| unquote(arg).trim_end_matches('/').to_owned()).collect();
    args.sort();
    args
}
