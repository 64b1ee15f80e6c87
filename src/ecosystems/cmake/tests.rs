use super::lists::{with_old_sources, with_old_tests};
use crate::ecosystems::results::tests::{detected, listed, read};

const LISTS: &str =
    "PROJECT(a C)\r\ninclude(CTest)\nadd_executable(t tests/a.c a.c)\nadd_test(NAME adds COMMAND t)\n";

fn is_test(path: &str) -> bool {
    path.starts_with("tests/")
}

#[test]
fn ctest_is_read_by_name() {
    let output = include_str!("recorded/ctest.txt");
    let results = read(output);
    assert_eq!(
        listed(&results),
        ["adds Passed", "crashes Failed", "later Skipped", "off Skipped", "sums up Failed", "unbuilt Failed"]
    );
    assert_eq!(results.tests["sums up"].message, "expected 3, got 4\n1 failed, 2 passed");
    assert_eq!((results.unnamed.passed, results.is_cut_short), (0, false));
    assert!(read(output.split("40%").next().unwrap()).is_cut_short);
}

#[test]
fn only_a_project_of_its_own_with_tests_is_detected() {
    let with_option = format!("{LISTS}option(A_BUILD_TESTS \"Build (all) tests\" OFF)");
    let command = detected(&[("CMakeLists.txt", &with_option)]).join("\n");
    assert!(command.starts_with("cmake -B .omghc-build -DA_BUILD_TESTS=ON && cmake --build .omghc-build"));
    assert!(command.contains(" && ctest --test-dir .omghc-build"));
    assert_eq!(detected(&[("CMakeLists.txt", LISTS), ("setup.py", ""), ("tests/test_a.py", "")]), ["pytest"]);
    assert!(detected(&[("CMakeLists.txt", "project(a)\n# enable_testing()")]).is_empty());
    assert!(detected(&[("CMakeLists.txt", "enable_testing()")]).is_empty());
}

#[test]
fn a_preset_for_this_system_is_used_and_builds_inside_the_project() {
    let presets = r#"{
        "configurePresets": [
            {"name": "base", "hidden": true, "binaryDir": "${sourceDir}/out/${presetName}"},
            {"name": "bsd", "condition": {"type": "equals", "lhs": "${hostSystemName}", "rhs": "NetBSD"}},
            {"name": "docs", "inherits": "base"},
            {"name": "ci", "inherits": ["base"]}],
        "buildPresets": [{"name": "b", "configurePreset": "ci"}],
        "testPresets": [{"name": "s", "configurePreset": "bsd"}, {"name": "t", "configurePreset": "ci"}]}"#;
    let command =
        |presets: &str| detected(&[("CMakeLists.txt", LISTS), ("CMakePresets.json", presets)]).join("\n");
    assert_eq!(command(presets), "cmake --preset ci && cmake --build --preset b && ctest --preset t");
    assert!(command(&presets.replace("/out/", "/../")).starts_with("cmake -B .omghc-build --preset ci && "));
}

#[test]
fn new_sources_and_tests_stay_and_changed_tests_go_back() {
    let grown = LISTS.replace(" a.c", " a.c b.c")
        + "add_executable(u tests/b.c b.c)\nadd_test(NAME more COMMAND u)\nset_tests_properties(more PROPERTIES TIMEOUT 9)\n";
    assert_eq!(with_old_tests(LISTS, &grown, is_test).unwrap(), grown);
    assert!(with_old_sources(LISTS, &grown, is_test).contains("(t tests/a.c a.c )"));
    assert!(with_old_sources(LISTS, &grown, is_test).contains("(u tests/b.c )"));

    for weakened in [
        LISTS.replace("COMMAND t", "COMMAND true"),
        LISTS.replace("add_test(NAME adds COMMAND t)", ""),
        format!("{LISTS}set_tests_properties(adds PROPERTIES WILL_FAIL 1)"),
    ] {
        let restored = with_old_tests(LISTS, &weakened, is_test).unwrap();
        assert!(restored.split_whitespace().eq(LISTS.split_whitespace()), "{restored}");
    }
    assert_eq!(with_old_tests(LISTS, &LISTS.replace("tests/a.c", "tests/b.c"), is_test), None);
}

#[test]
fn a_cache_from_another_path_is_foreign() {
    let dir = tempfile::tempdir().unwrap();
    for (at, is_foreign) in [(dir.path().to_owned(), false), (dir.path().join("other"), true)] {
        let cache = format!("A:BOOL=ON\nCMAKE_CACHEFILE_DIR:INTERNAL={}\n", at.display());
        crate::sys::fs::write(&dir.path().join("CMakeCache.txt"), cache).unwrap();
        assert_eq!(super::has_foreign_cache(dir.path()), is_foreign);
    }
}
