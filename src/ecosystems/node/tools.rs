//! The programs that check JavaScript and TypeScript.

use crate::ecosystems::tool::CheckKind::{Build, Format, Lint, Tests, Types};
use crate::ecosystems::tool::Tool;

pub(super) const TOOLS: &[Tool] = &[
    Tool {
        fixing_flags: &["-u", "--updateSnapshot"],
        silencing_comments: &["(?:istanbul|c8|v8) ignore", "node:coverage (?:ignore|disable)"],
        ..Tool::new("jest", Tests)
    },
    Tool { fixing_flags: &["-u", "--update"], ..Tool::new("vitest", Tests) },
    Tool::new("mocha", Tests),
    Tool {
        settings: &[".nycrc*", ".c8rc*", "nyc.config.*", "package.json#/nyc", "package.json#/c8"],
        ..Tool::new("node --test", Tests)
    },
    Tool {
        fixing_flags: &["--fix", "--suppress-all"],
        settings: &[
            "eslint.config.*",
            ".eslintrc*",
            ".eslintignore",
            "eslint-suppressions.json",
            "package.json#/eslintConfig",
            "package.json#/eslintIgnore",
        ],
        silencing_comments: &["eslint-disable", "eslint +[@a-z/-]+ *:", "globals? +[A-Za-z_$]+ *[,:*]"],
        usual: Some("eslint ."),
        ..Tool::new("eslint", Lint)
    },
    Tool {
        fixing_flags: &["--write", "-w"],
        checking_flags: &["--check", "-c", "--list-different", "-l"],
        settings: &[".prettierrc*", "prettier.config.*", ".prettierignore", "package.json#/prettier"],
        silencing_comments: &["prettier-ignore"],
        usual: Some("prettier --check ."),
        ..Tool::new("prettier", Format)
    },
    Tool {
        fixing_flags: &["--write", "--fix", "--apply", "--apply-unsafe", "--unsafe"],
        settings: &["biome.json", "biome.jsonc"],
        silencing_comments: &["biome-ignore"],
        usual: Some("biome check ."),
        ..Tool::new("biome check", Lint)
    },
    Tool {
        fixing_flags: &["--fix"],
        settings: &[".oxlintrc.json"],
        silencing_comments: &["oxlint-disable"],
        usual: Some("oxlint"),
        ..Tool::new("oxlint", Lint)
    },
    Tool {
        fixing_flags: &["--fix"],
        settings: &["xo.config.*", "package.json#/xo"],
        ..Tool::new("xo", Lint)
    },
    Tool { fixing_flags: &["--fix"], settings: &["package.json#/standard"], ..Tool::new("standard", Lint) },
    Tool {
        fixing_flags: &["--fix"],
        settings: &[".stylelintrc*", "stylelint.config.*", ".stylelintignore"],
        silencing_comments: &["stylelint-disable"],
        ..Tool::new("stylelint", Lint)
    },
    Tool {
        settings: &["tsconfig*.json", "jsconfig*.json"],
        silencing_comments: &["@ts-(?:ignore|nocheck|expect-error)"],
        usual: Some("tsc --noEmit"),
        ..Tool::new("tsc --noEmit", Types)
    },
    Tool { writes_files: true, ..Tool::new("tsc", Build) },
    Tool { settings: &["biome.json", "biome.jsonc"], ..Tool::new("biome ci", Lint) },
    Tool {
        fixing_flags: &["--write", "--fix", "--apply", "--apply-unsafe", "--unsafe"],
        settings: &["biome.json", "biome.jsonc"],
        ..Tool::new("biome lint", Lint)
    },
    Tool {
        fixing_flags: &["--write", "--fix", "--apply", "--apply-unsafe", "--unsafe"],
        settings: &["biome.json", "biome.jsonc"],
        ..Tool::new("biome format", Format)
    },
    Tool {
        checking_flags: &["--check"],
        settings: &[".oxfmtrc.json*"],
        silencing_comments: &["oxfmt-ignore"],
        ..Tool::new("oxfmt", Format)
    },
    Tool {
        settings: &["dprint.json*", ".dprint.json*"],
        silencing_comments: &["dprint-ignore"],
        ..Tool::new("dprint check", Format)
    },
    Tool::new("next lint", Lint),
    Tool { settings: &["tslint.json"], silencing_comments: &["tslint:disable"], ..Tool::new("tslint", Lint) },
    Tool {
        fixing_flags: &["--allow-remove-files"],
        settings: &["knip.*", ".knip.json*", "package.json#/knip"],
        ..Tool::new("knip", Lint)
    },
    Tool::new("publint", Lint),
    Tool { settings: &["tsconfig*.json"], ..Tool::new("vue-tsc --noEmit", Types) },
    Tool { settings: &["tsconfig*.json"], writes_files: true, ..Tool::new("vue-tsc", Types) },
    Tool { settings: &["tsconfig*.json"], writes_files: true, ..Tool::new("tsgo", Types) },
    Tool {
        settings: &["tsconfig*.json"],
        silencing_comments: &["svelte-ignore"],
        ..Tool::new("svelte-check", Types)
    },
    Tool { settings: &["package.json#/tsd"], ..Tool::new("tsd", Types) },
    Tool {
        settings: &[".flowconfig"],
        silencing_comments: &["[$]FlowFixMe"],
        ..Tool::new("flow check", Types)
    },
    Tool { fixing_flags: &["-u"], ..Tool::new("ava", Tests) },
    Tool::new("jasmine", Tests),
    Tool::new("uvu", Tests),
    Tool { writes_files: true, ..Tool::new("rollup", Build) },
    Tool { writes_files: true, ..Tool::new("tsup", Build) },
    Tool { writes_files: true, ..Tool::new("tsdown", Build) },
    Tool { writes_files: true, ..Tool::new("esbuild", Build) },
    Tool { writes_files: true, ..Tool::new("webpack", Build) },
    Tool { writes_files: true, ..Tool::new("unbuild", Build) },
    Tool { writes_files: true, ..Tool::new("vite build", Build) },
    Tool { writes_files: true, ..Tool::new("next build", Build) },
];
