use std::path::Path;

use super::*;
use crate::ecosystems::report_files::ReportFiles;

/// `reports` are the files in the run's own folder, by name.
pub(in crate::ecosystems) fn read_with(output: &str, reports: &[(&str, &str)]) -> Results {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in reports {
        crate::sys::fs::write(&dir.path().join(name), text).unwrap();
    }
    let checkout = Path::new("/checkout");
    let mut reading = Reading::new(checkout);
    reading.push(output.as_bytes(), |_| {});
    reading.finish(&ReportFiles { temp_dir: dir.path(), checkout, began: std::time::UNIX_EPOCH }).unwrap()
}

/// `old` files are in the checkout before the check `line`, and `new` ones are written by it.
pub(in crate::ecosystems) fn read_in_checkout(
    line: &str,
    output: &str,
    old: &[(&str, &str)],
    new: &[(&str, &str)],
) -> Results {
    let checkout = tempfile::tempdir().unwrap();
    let env = crate::sys::Env::current().unwrap().with_dir(checkout.path());
    let reporting = crate::ecosystems::Reporting::new(&env).unwrap();
    reporting.ask(&env, line, false).unwrap();
    for (name, text) in old.iter().chain(new) {
        crate::sys::fs::write(&checkout.path().join(name), text).unwrap();
    }
    for (name, _) in old {
        let file = std::fs::File::options().write(true).open(checkout.path().join(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1 << 30)).unwrap();
    }
    let mut reading = Reading::new(Path::new("/checkout"));
    reading.push(output.as_bytes(), |_| {});
    reporting.read(&mut reading, checkout.path(), &[]).unwrap()
}

pub(in crate::ecosystems) fn read(output: &str) -> Results {
    read_with(output, &[])
}

pub(in crate::ecosystems) fn listed(results: &Results) -> Vec<String> {
    results.tests.iter().map(|(name, test)| format!("{name} {:?}", test.status)).collect()
}

#[test]
fn namesakes_get_the_first_free_number() {
    let mut results = Results::default();
    for name in ["a", "a #3", "a", "a", "a #2"] {
        results.add(name, Test::new(Status::Passed));
    }
    assert_eq!(results.tests.keys().collect::<Vec<_>>(), ["a", "a #2", "a #2 #2", "a #3", "a #4"]);
    for _ in 0..50_000 {
        results.add("b", Test::new(Status::Passed));
    }
    assert!(results.tests.contains_key("b #50000"));
}

#[test]
fn a_pytest_run_counts_once_whether_or_not_it_wrote_a_report() {
    let run =
        |name: &str| format!("=== test session starts ===\n{name} PASSED [100%]\n=== 1 passed in 0.1s ===\n");
    let report = r#"{"result": {"name": "b.py::b", "status": "passed", "message": ""}}"#;
    let finished = format!("{report}\n\"finished\"\n");
    let results = read_with(&(run("a.py::a") + &run("b.py::b")), &[("1.pytest", &finished)]);
    assert_eq!(listed(&results), ["a.py::a Passed", "b.py::b Passed"]);
    assert!(!results.is_cut_short);

    assert!(read_with("", &[("1.pytest", report)]).is_cut_short);
}

#[test]
fn unittest_keeps_each_failed_subtest_and_the_next_test_on_its_line() {
    let results = read(
        "test_a (m.T) ... test_b (m.T) ... ok\n\n=====\nFAIL: test_a (m.T) (n=1)\n-----\nAssertionError: 1\n\n\
         =====\nERROR: test_a (m.T) (n=2)\n-----\nKeyError: 2\n\n-----\nRan 2 tests in 0.0s\n\nFAILED (failures=1, errors=1)\n",
    );
    assert_eq!(listed(&results), ["m.T.test_a Failed", "m.T.test_b Passed"]);
    assert_eq!(results.tests["m.T.test_a"].message, "AssertionError: 1\nKeyError: 2");
    assert_eq!(results.unnamed, Tally::default());
}

#[test]
fn a_failed_go_build_has_its_own_errors_in_every_form() {
    let before_1_24 = "# m/a [m/a.test]\na/a_test.go:3:9: undefined: X\n# m/b\nb/b.go:1:1: undefined: Y\n\
        ok  \tm/c\t0.1s\nFAIL\tm/a [build failed]\n";
    let since = r##"{"ImportPath":"m/a [m/a.test]","Action":"build-output","Output":"# m/a [m/a.test]\n"}
{"ImportPath":"m/a [m/a.test]","Action":"build-output","Output":"a/a_test.go:3:9: undefined: X\n"}
{"ImportPath":"m/a [m/a.test]","Action":"build-fail"}
{"Action":"start","Package":"m/a"}
{"Action":"fail","Package":"m/a","FailedBuild":"m/a [m/a.test]"}
"##;
    for output in [before_1_24, since] {
        let results = read(output);
        assert_eq!(listed(&results), ["m/a Failed"]);
        assert_eq!(results.tests["m/a"].message, "a/a_test.go:3:9: undefined: X");
        assert_eq!(results.tests["m/a"].suite.as_deref(), Some("m/a::"));
        assert!(!results.is_cut_short);
    }
}

#[test]
fn go_without_test_files_is_read() {
    for output in ["?   \tm\t[no test files]\n", "{\"Action\":\"skip\",\"Package\":\"m\"}\n"] {
        let results = read(output);
        assert!(results.is_read && results.tests.is_empty() && !results.is_cut_short);
    }
}

#[test]
fn go_events_are_shown_as_text_and_need_their_end() {
    let events = r#"{"Action":"run","Package":"m","Test":"TestA"}
{"Action":"output","Package":"m","Test":"TestA","Output":"got 1\n"}
"#;
    let mut shown = Vec::new();
    Reading::new(Path::new("/checkout")).push(events.as_bytes(), |line| shown.extend_from_slice(line.text));
    assert_eq!(shown, b"got 1\n");
    assert!(read(events).is_cut_short);
}

#[test]
fn turbos_tasks_are_read_apart() {
    let results = read(
        "a:test: cache bypass, force executing 1f\nb:test: cache bypass, force executing 2e\n\
         a:test: TAP version 13\nb:test: TAP version 13\nb:test: not ok 1 - adds\na:test: ok 1 - adds\n\
         a:test: 1..1\nb:test: 1..1\n",
    );
    assert_eq!(listed(&results), ["a:test > adds Passed", "b:test > adds Failed"]);
    assert!(!results.is_cut_short);
}

#[test]
fn a_module_that_pytest_skips_as_a_whole_is_named_by_its_file() {
    let output = "=== test session starts ===\na.py::a SKIPPED (later) [100%]\n=== short test summary info ===\n\
        SKIPPED [1] b.py:1: could not import 'x'\nSKIPPED [1] a.py:3: later\n=== 2 skipped in 0.1s ===\n";
    let report = r#"{"result": {"name": "b.py", "status": "skipped", "message": ""}}
{"result": {"name": "a.py::a", "status": "skipped", "message": ""}}
"finished""#;
    for reports in [&[][..], &[("1.pytest", report)]] {
        let results = read_with(output, reports);
        assert_eq!(listed(&results), ["a.py::a Skipped", "b.py Skipped"]);
        assert_eq!(results.unnamed, Tally::default());
    }
}

/// The test commands that are detected in a folder with these files, where no tool is installed.
pub(in crate::ecosystems) fn detected(files: &[(&str, &str)]) -> Vec<String> {
    let dir = tempfile::tempdir().unwrap();
    for (name, text) in files {
        crate::sys::fs::write(&dir.path().join(name), text).unwrap();
    }
    let env = crate::sys::Env::current().unwrap().with_var("PATH", "");
    crate::ecosystems::commands(&env, dir.path(), crate::ecosystems::Purpose::Test)
}
