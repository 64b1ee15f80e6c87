//! The rules that docs/architecture.md states.

use regex::Regex;

use super::{files, read, root, sources};

#[test]
fn a_module_imports_only_from_its_own_row_and_those_above() {
    let page = read(&root().join("docs/architecture.md"));
    let rows: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next()).collect();
    let row = |module: &str| {
        rows.iter().position(|row| row.split('`').any(|name| name == format!("{module}/"))).expect(module)
    };
    let import = Regex::new(r"crate::(\{[^;]*|[a-z]+)").unwrap();
    let first_name = Regex::new(r"(?:^\{?|, |\n    )([a-z]+)").unwrap();
    let nested = Regex::new(r"::\{[^{}]*\}").unwrap();
    for (module, path, code) in sources() {
        for used in import.captures_iter(&code) {
            for name in first_name.captures_iter(&nested.replace_all(&used[1], "")) {
                assert!(row(&name[1]) <= row(&module), "{path} imports {}", &name[1]);
            }
        }
    }
}

#[test]
fn only_the_command_line_prints_and_only_one_file_starts_processes() {
    let prints =
        Regex::new(r"\be?print(ln)?!|(std::|[^:])io::std(out|err)\(\)([^.]|\.[^a])|process::exit").unwrap();
    let starts = Regex::new(r"\.spawn\(\)|(^|[^:]|process::)Command::new\(").unwrap();
    for (module, path, code) in sources() {
        assert!(module == "cli" || !prints.is_match(&code), "{path} prints or exits");
        assert!(
            ["sys/process.rs", "sys/env.rs"].contains(&path.as_str())
                || module == "cli"
                || !starts.is_match(&code),
            "{path} starts a process"
        );
    }
}

#[test]
fn only_the_command_line_knows_clap() {
    let clap = Regex::new(r"\bclap(_[a-z]+)?\b").unwrap();
    let src = root().join("src");
    // Unlike `sources`, with the tests and the crate's root.
    for file in files(&src) {
        let is_rust = file.extension().is_some_and(|kind| kind == "rs");
        if is_rust && !file.starts_with(src.join("cli")) {
            assert!(!clap.is_match(&read(&file)), "{} names clap", file.display());
        }
    }
}

/// Such a pattern would pass here, where proptest brings every table, and panic once installed.
#[test]
fn no_pattern_needs_a_unicode_table_that_a_release_lacks() {
    let flags_or_class = Regex::new(r"\(\?[a-z]*i[a-z]*[:)]|\\[pP]\{*\w+").unwrap();
    for (_, path, code) in sources() {
        for found in flags_or_class.find_iter(&code).map(|found| found.as_str()) {
            assert!(found.ends_with("Extended_Pictographic"), "{path} has {found}");
        }
    }
}
