use std::path::Path;

use super::script::with_old_runner;
use super::{gradle_init_script, only_tests};
use crate::ecosystems::results::tests::{listed, read_in_checkout};

const OUTPUT: &str = include_str!("recorded/output.txt");
const REPORT: &str = include_str!("recorded/report.xml");
const CORE: (&str, &str) = ("core/build/test-results/test/TEST-calc.CalcTest.xml", REPORT);
const BAD: (&str, &str) = ("bad/build/test-results/test/TEST-calc.CalcTest.xml", REPORT);

#[test]
fn gradle_gets_the_script_only_as_a_program() {
    let line = gradle_init_script("cd gradle && ./gradlew test", Path::new("a b"));
    assert_eq!(line, "cd gradle && ./gradlew --init-script \"a b\" test");
}

#[test]
fn gradle_goes_on_after_a_failure_only_where_nothing_else_would_follow() {
    assert!(only_tests("./gradlew clean test --offline"));
    assert!(!only_tests("gradle test publish") && !only_tests("gradle test --continue"));
}

#[test]
fn new_reports_are_read_beside_a_project_that_does_not_compile() {
    let results = read_in_checkout("gradle test", OUTPUT, &[BAD], &[CORE]);
    assert_eq!(
        listed(&results),
        [
            "build of bad:compileTestJava Failed",
            "core > calc.CalcTest::adds Failed",
            "core > calc.CalcTest::later Skipped",
            "core > calc.CalcTest::zero Passed"
        ]
    );
    assert!(results.tests["build of bad:compileTestJava"].message.contains("cannot find symbol"));
}

#[test]
fn an_old_report_counts_only_for_a_task_that_is_up_to_date() {
    let output = "> Task :core:test UP-TO-DATE\n> Task :bad:classes UP-TO-DATE\n> Task :bad:test SKIPPED\n";
    let results = read_in_checkout("make test", output, &[CORE, BAD], &[]);
    assert_eq!((results.starting_with("core > ").count(), results.tests.len()), (3, 3));
}

#[test]
fn a_new_dependency_stays_and_the_runners_settings_go_back() {
    let old = "dependencies {\n}\ntest {\n  useJUnitPlatform()\n}\n";
    let added = "dependencies {\n  implementation 'a:b:1'\n  testImplementation(kotlin(\"test\"))\n";
    let new = old.replace("dependencies {\n", added);
    assert_eq!(with_old_runner(old, &new), Some(new.clone()));
    let for_new_tests = with_old_runner(&new, old).unwrap();
    assert!(for_new_tests.contains("kotlin(") && !for_new_tests.contains("a:b:1"));
    for skip in [
        old.replace("Platform()", "Platform()\n  exclude '**/CalcTest*'"),
        format!("{old}test.ignoreFailures = true\n"),
        format!("{old}tasks.withType<Test> {{ enabled = false }}\n"),
    ] {
        assert_eq!(with_old_runner(old, &skip), None, "{skip}");
    }
}
