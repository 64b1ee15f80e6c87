//! These tools mix the lines of their tasks, each after the task's name and a colon.

/// The first line of a task under turbo. `bun run --filter` prints none of its own, so there it is the runner's.
const FIRST_LINES: [&str; 5] = [
    "cache bypass, force executing ",
    "cache miss, executing ",
    "cache hit, replaying ",
    "bun test v",
    "TAP version ",
];

/// The name that a task's lines will start with, if this is the task's first line.
pub(in crate::ecosystems) fn task_begun(line: &str) -> Option<&str> {
    by_nx(line).or_else(|| by_pnpm(line)).or_else(|| by_first_line(line))
}

/// As in `> nx run app:test`. Only the project is in the prefix.
fn by_nx(line: &str) -> Option<&str> {
    Some(line.strip_prefix("> nx run ")?.split_once(':')?.0)
}

/// As in `packages/app test$ vitest`.
fn by_pnpm(line: &str) -> Option<&str> {
    let (task, _) = line.split_once("$ ")?;
    let (folder, script) = task.split_once(' ')?;
    let is_word = |word: &str| !word.is_empty() && !word.contains(' ') && !word.ends_with(':');
    (is_word(folder) && is_word(script)).then_some(task)
}

fn by_first_line(line: &str) -> Option<&str> {
    let (task, rest) = line.split_once(": ")?;
    let is_first = FIRST_LINES.iter().any(|start| rest.starts_with(start));
    (is_first && !task.starts_with([' ', '#'])).then_some(task)
}

#[cfg(test)]
mod tests {
    use crate::ecosystems::results::tests::{listed, read};

    #[test]
    fn the_packages_of_pnpm_and_nx_are_read_apart() {
        let runs = [
            (include_str!("../recorded/pnpm.txt"), ["packages/a test", "packages/b test", "packages/c test"]),
            (include_str!("../recorded/nx.txt"), ["a", "b", "c"]),
        ];
        for (run, [a, b, c]) in runs {
            let results = read(run);
            let expected =
                [format!("{a} > adds Failed"), format!("{b} > adds Passed"), format!("{c} > adds Passed")];
            assert_eq!(listed(&results), expected);
            assert!(!results.is_cut_short);
        }
    }
}
