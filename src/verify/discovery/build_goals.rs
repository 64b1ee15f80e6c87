//! Maven, Gradle and Rake, which take several goals in one command. Each known goal becomes a step.

use super::files;
use super::launchers::Launch;
use super::script::{self, program, unquote};
use super::step::{Check, Role, Scope, Step, UNKNOWN_VALUE};
use crate::ecosystems::{CheckKind, Tool, table};

const FLAGS_WITH_VALUE: [&str; 16] = [
    "-P",
    "-pl",
    "--projects",
    "-f",
    "--file",
    "-s",
    "--settings",
    "-T",
    "-D",
    "-x",
    "--exclude-task",
    "-p",
    "--project-dir",
    "--tests",
    "--warning-mode",
    "--console",
];
/// These run the tests, and the linters that the build has plugins for.
const WIDE_GOALS: [&str; 7] = ["check", "build", "verify", "install", "package", "default", "ci"];

pub(super) fn follow(scope: &Scope, words: &[String], launch: &Launch) -> Option<Vec<Step>> {
    let typed = program(&words[0]);
    let name = typed.trim_end_matches('w');
    let start = match () {
        () if typed == name => launch.start(scope, name),
        () if cfg!(windows) => words[0].trim_start_matches("./").replace('/', "\\"),
        () => words[0].clone(),
    };
    let positions = script::operands(words, &FLAGS_WITH_VALUE);
    // A build scan is published.
    let is_flag = |at: &usize| !positions.contains(at) && words[*at] != "--scan";
    let flags: Vec<String> = (1..words.len()).filter(is_flag).map(|at| words[at].clone()).collect();
    let mut goals: Vec<String> = positions.iter().skip(1).map(|at| unquote(&words[*at])).collect();
    if goals.is_empty() {
        goals.push((name == "rake").then_some("default")?.to_owned());
    }
    let known_flags = flags.iter().all(|flag| script::is_known(flag)) && script::is_known(&start);
    let check = |tool: &'static Tool, goal: &str| {
        let line = [vec![start.clone()], flags.clone(), vec![script::quote(goal)]].concat().join(" ");
        if !known_flags {
            return scope.unchecked(&line, UNKNOWN_VALUE);
        }
        let args = goal.rsplit_once(':').filter(|_| name == "gradle").map(|(module, _)| module.to_owned());
        let check = Check { tool, args: args.into_iter().collect(), writes_files: tool.writes_files };
        scope.step(&line, !words.iter().any(|word| word == "--scan"), Role::Check(check))
    };
    let mut steps = Vec::new();
    for goal in &goals {
        let task = if name == "gradle" { goal.rsplit(':').next().unwrap_or(goal) } else { goal };
        let is_wide = WIDE_GOALS.contains(&task);
        if is_wide {
            steps.extend(plugins(scope, name).into_iter().map(|tool| check(tool, goal_of(tool))));
        }
        let line = format!("{start} {goal}");
        steps.push(match table::tools().find(|tool| tool.command == format!("{name} {task}")) {
            Some(tool) => check(tool, goal),
            None if is_wide => scope.unchecked(&line, "it may do more than check"),
            None => super::other_programs::leave_out(scope, &[start.clone(), goal.clone()]),
        });
    }
    Some(steps)
}

fn goal_of(tool: &Tool) -> &'static str {
    tool.command.split_once(' ').map_or("", |(_, goal)| goal)
}

/// The linting goals of the plugins that the build's files name.
fn plugins(scope: &Scope, name: &str) -> Vec<&'static Tool> {
    let names = ["pom.xml", "build.gradle", "build.gradle.kts", "gradle/libs.versions.toml", "Rakefile"];
    let text: String = names.iter().map(|file| files::text(&scope.dir.join(file))).collect();
    let is_used = |tool: &&Tool| {
        let plugin =
            goal_of(tool).split(|c: char| c == ':' || c.is_ascii_uppercase()).next().unwrap_or_default();
        let is_named = match name {
            "mvn" => [format!(">{plugin}-maven-plugin"), format!(">maven-{plugin}-plugin")]
                .iter()
                .any(|artifact| text.contains(artifact)),
            // Spotless has a step of the same name as the ktlint plugin.
            _ if plugin == "ktlint" => text.contains("gradle.ktlint"),
            _ => plugin.len() > 4 && text.contains(plugin),
        };
        tool.kind < CheckKind::Build && tool.command.split(' ').next() == Some(name) && is_named
    };
    table::tools().filter(is_used).collect()
}
