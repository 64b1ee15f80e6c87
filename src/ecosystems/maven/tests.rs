use super::only_tests;
use super::pom::with_old_runner;
use crate::ecosystems::results::tests::{listed, read, read_in_checkout};

const OUTPUT: &str = include_str!("recorded/output.txt");
const REPORT: &str = include_str!("recorded/report.xml");
const CORE: (&str, &str) = ("core/target/surefire-reports/TEST-calc.CalcTest.xml", REPORT);

#[test]
fn new_reports_are_read_beside_a_module_that_does_not_compile() {
    let stale = ("bad/target/surefire-reports/TEST-calc.CalcTest.xml", REPORT);
    let data = ("core/target/test-classes/surefire-reports/TEST-a.xml", REPORT);
    let results = read_in_checkout("make test", OUTPUT, &[stale], &[CORE, data]);
    assert_eq!(
        listed(&results),
        [
            "build of bad Failed",
            "core > calc.CalcTest::adds Failed",
            "core > calc.CalcTest::later Skipped",
            "core > calc.CalcTest::zero Passed"
        ]
    );
    let build = &results.tests["build of bad"];
    assert!(build.suite.is_some() && build.message.contains("cannot find symbol"));
    assert_eq!(results.unnamed.passed, 0);
}

#[test]
fn a_quiet_run_is_read_and_a_mere_compile_error_is_no_run_without_tests() {
    assert_eq!(read_in_checkout("mvn -q test", "", &[], &[CORE]).ran(), 2);
    let compile_error = &OUTPUT[OUTPUT.find("[ERROR] COMPILATION").unwrap()..];
    assert!(!read_in_checkout("mvn test", compile_error, &[CORE], &[]).is_read);
}

#[test]
fn a_failure_or_a_crash_counts_without_its_report() {
    let tally = read(&OUTPUT[..OUTPUT.find("[ERROR] COMPILATION").unwrap()]).tally();
    assert_eq!((tally.passed, tally.failed, tally.skipped), (2, 1, 1));
    assert!(read("[ERROR] The forked VM terminated without properly saying goodbye.\n").is_cut_short);
}

#[test]
fn a_class_that_fails_as_a_whole_stands_for_its_tests() {
    let report = REPORT.replace(r#"name="adds""#, r#"name="calc.CalcTest""#);
    let results = read_in_checkout("mvn test", "", &[], &[(CORE.0, &report)]);
    assert_eq!(results.failing().next().unwrap().1.suite.as_deref(), Some("core > calc.CalcTest"));
}

#[test]
fn maven_goes_on_after_a_failure_only_where_nothing_else_would_follow() {
    assert!(only_tests("./mvnw -B clean verify"));
    for line in ["mvn install", "mvn test && ./ship", "mvn -q;./ship", "make test"] {
        assert!(!only_tests(line), "{line}");
    }
}

#[test]
fn a_new_dependency_stays_and_the_runners_settings_go_back() {
    let pom = |inside: &str| format!("\u{feff}<project xmlns=\"urn:pom\">\r\n{inside}</project>");
    let list = |id: &str, scope: &str| {
        pom(&format!(
            "<dependencies><dependency><artifactId>{id}</artifactId><scope>{scope}</scope></dependency></dependencies>"
        ))
    };
    let with_json = list("json", "compile");
    assert_eq!(with_old_runner(&pom(""), &with_json), Some(with_json.clone()));
    let mixed = with_old_runner(&list("junit", "test"), &with_json).unwrap();
    assert!(mixed.contains(">json<") && mixed.contains(">junit<"), "{mixed}");
    for skip in [
        "<properties><skipTests>true</skipTests></properties>",
        "<properties><maven.test.skip>true</maven.test.skip></properties>",
        "<plugin><artifactId>maven-surefire-plugin</artifactId><configuration><excludes/></configuration></plugin>",
    ] {
        assert_eq!(with_old_runner(&pom(""), &pom(skip)), None, "{skip}");
    }
}
