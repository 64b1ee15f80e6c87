use crate::ecosystems::results::tests::{listed, read, read_in_checkout};
use crate::ecosystems::{Purpose, Reporting, commands};
use crate::sys::{Env, fs};

const OUTPUT: &str = include_str!("recorded/output.txt");
const REPORT: &str = include_str!("recorded/report.trx");

#[test]
fn a_report_takes_the_place_of_what_vstest_printed() {
    let output =
        format!("B.cs(3,9): error CS0103: The name 'Mul' does not exist [/checkout/B.csproj]\n{OUTPUT}");
    let results = read_in_checkout(
        "make test",
        &output,
        &[("TestResults/old.trx", REPORT)],
        &[("TestResults/a.trx", REPORT)],
    );
    assert_eq!(
        listed(&results),
        [
            "Sums.CalcTests::Adds Failed",
            "Sums.CalcTests::Later Skipped",
            "Sums.CalcTests::Zero Passed",
            "build of B.csproj Failed"
        ]
    );
    assert!(results.tests["Sums.CalcTests::Adds"].message.starts_with("wrong sum"));
    assert_eq!(results.unnamed.passed, 0);
}

#[test]
fn without_a_report_vstest_names_its_failures_and_counts_the_rest() {
    let results = read(OUTPUT);
    assert_eq!(listed(&results), ["Sums.CalcTests.Adds Failed", "Sums.CalcTests.Later Skipped"]);
    assert_eq!(results.unnamed.passed, 1);
}

/// This output follows the documentation, and is not recorded.
#[test]
fn the_testing_platform_is_read_from_its_output() {
    let results = read(
        "Running tests from bin/A.dll (net10.0|x64)\npassed Zero (1ms)\nfailed Adds (a: 1) (1s 020ms)\n  wrong sum\n\
         skipped Later (0ms)\n\nTest run summary: Failed!\n  total: 3\n  failed: 1\n  succeeded: 1\n  skipped: 1\n",
    );
    assert_eq!(listed(&results), ["Adds (a: 1) Failed", "Later Skipped", "Zero Passed"]);
    assert_eq!((results.tests["Adds (a: 1)"].message.as_str(), results.unnamed.passed), ("wrong sum", 0));
}

#[test]
fn the_testing_platform_gets_its_own_flags() {
    let dir = tempfile::tempdir().unwrap();
    let settings = r#"{"test": {"runner": "Microsoft.Testing.Platform"}}"#;
    for (name, text) in [("a.sln", ""), ("a.csproj", ""), ("global.json", settings)] {
        fs::write(&dir.path().join(name), text).unwrap();
    }
    let env = Env::current().unwrap().with_dir(dir.path());
    let found = commands(&env, dir.path(), Purpose::Test);
    let (_, line) = Reporting::new(&env).unwrap().ask(&env, &found[0], true).unwrap();
    assert_eq!(line, "dotnet test --output Detailed --solution a.sln");
}
