use std::path::PathBuf;

use crate::ecosystems::results::tests::{detected, listed, read_with};

#[cfg(unix)]
#[test]
fn phpunit_is_read_by_name() {
    let results = read_with("", &[("1.phpunit", include_str!("recorded/phpunit9.xml"))]);
    let expected = [
        "testAdds Passed",
        "testIncomplete Skipped",
        "testLater Skipped",
        "testRisky Passed",
        "testRows[#0] Passed",
        "testRows[two.x] Failed",
        "testThrows Failed",
    ];
    assert_eq!(listed(&results), expected.map(|test| format!("tests/CalcTest.php::{test}")));
    assert!(results.tests["tests/CalcTest.php::testThrows"].message.starts_with("Error: Call to undefined"));
}

#[test]
fn an_empty_report_is_cut_short() {
    assert!(read_with("", &[("1.phpunit", "")]).is_cut_short);
}

#[test]
fn the_runner_is_detected() {
    let settings = ("phpunit.xml.dist", "");
    assert_eq!(detected(&[("tests/ATest.php", "")]), ["php vendor/bin/phpunit tests"]);
    let manifest = ("composer.json", r#"{"config": {"bin-dir": "bin"}}"#);
    assert_eq!(detected(&[settings, manifest, ("bin/phpunit", "")]), ["php bin/phpunit"]);
    assert!(detected(&[manifest]).is_empty());
}

#[test]
fn an_edited_package_is_told_from_what_composer_writes() {
    let left = |files: &[&str]| {
        let mut files = files.iter().map(PathBuf::from).collect();
        super::drop_installed(&mut files);
        files
    };
    let package = "vendor/a/b/B.php";
    assert_eq!(
        left(&["vendor/autoload.php", "vendor/composer/autoload_psr4.php", package]),
        [PathBuf::from(package)]
    );
    assert!(left(&["vendor/composer/installed.json", package]).is_empty());
}
