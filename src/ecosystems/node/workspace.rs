//! The tests of a workspace whose root has no `test` script.

use super::scripts::{is_real, manager};
use crate::ecosystems::folder::Folder;
use crate::ecosystems::recipes;

pub(super) fn is_root(folder: &Folder) -> bool {
    folder.has("pnpm-workspace.yaml") || folder.text("package.json").contains("\"workspaces\"")
}

/// turbo and nx come first, since they know what must be built before the tests.
pub(super) fn tests(folder: &Folder) -> Option<String> {
    let manager = manager(folder);
    let launcher = match manager {
        "npm" => "npx --no-install",
        "pnpm" => "pnpm exec",
        "yarn" => "yarn run",
        _ => "bun run",
    };
    let is_installed = |tool: &str| folder.text("package.json").contains(&format!("\"{tool}\""));
    let names_tests = |file: &str| folder.text(file).contains("\"test\"");
    if is_installed("turbo") && (names_tests("turbo.json") || names_tests("turbo.jsonc")) {
        return Some(format!("{launcher} turbo run test --continue"));
    }
    if is_installed("nx") && folder.has("nx.json") && (names_tests("nx.json") || has_tested_package(folder)) {
        return Some(format!("{launcher} nx run-many -t test"));
    }
    let command = match manager {
        "pnpm" => "pnpm -r --no-bail --stream run test",
        "bun" => "bun run --filter \"*\" test",
        "yarn" if folder.has(".yarnrc.yml") => "yarn workspaces foreach --all run test",
        // Yarn 1 stops at the first package that fails or has no such script.
        _ => "npm test --workspaces --if-present",
    };
    (is_root(folder) && has_tested_package(folder)).then(|| command.to_owned())
}

fn has_tested_package(folder: &Folder) -> bool {
    folder.files().any(|file| {
        if file.ends_with("/project.json") {
            return folder.text(&file).contains("\"test\"");
        }
        file.ends_with("/package.json")
            && recipes::read("package.json", &folder.text(&file))
                .get("test")
                .is_some_and(|script| is_real(script))
    })
}

#[cfg(test)]
mod tests {
    use crate::ecosystems::results::tests::detected;

    #[test]
    fn a_root_without_a_script_runs_those_of_its_packages() {
        let package = ("packages/a/package.json", r#"{"scripts": {"test": "node --test"}}"#);
        let root = (
            "package.json",
            r#"{"workspaces": ["packages/*"], "devDependencies": {"turbo": "2", "nx": "21"}}"#,
        );
        let cases = [
            (("package-lock.json", ""), "npm test --workspaces --if-present"),
            (("pnpm-workspace.yaml", ""), "pnpm -r --no-bail --stream run test"),
            (("bun.lock", ""), "bun run --filter \"*\" test"),
            (("turbo.json", r#"{"tasks": {"test": {}}}"#), "npx --no-install turbo run test --continue"),
            (("nx.json", "{}"), "npx --no-install nx run-many -t test"),
        ];
        for (file, command) in cases {
            assert_eq!(detected(&[root, package, file]), [command]);
        }
        assert!(detected(&[root, ("packages/a/package.json", "{}")]).is_empty());
    }
}
