//! Tells a test from other files by its path.

const TEST_FOLDERS: [&str; 10] =
    ["spec", "specs", "e2e", "fixtures", "golden", "goldens", "snapshots", "mocks", "expected", "features"];

/// Whether the name says that a file is a test, or lies among them.
pub(in crate::verify) fn is_test(path: &str) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let is_test_word = |word: &str| ["test", "tests", "testdata", "testutil", "testutils"].contains(&word);
    let is_test_folder = |folder: &str| {
        let folder = folder.to_lowercase();
        // `features/` holds an application's own code as often as Cucumber's.
        TEST_FOLDERS.contains(&folder.trim_matches('_'))
            && (folder != "features" || name.ends_with(".feature"))
            || folder.split(['_', '-', '.']).any(is_test_word)
            || folder == "testing" && !folders.starts_with("src/")
    };
    let stem = name.split('.').next().unwrap_or(name);
    folders.split('/').any(is_test_folder)
        || name.to_lowercase().split(['.', '_', '-']).any(is_test_word)
        || ["Test", "Tests", "Spec", "_spec"].iter().any(|end| stem.ends_with(end))
        || name
            .split('.')
            .skip(1)
            .any(|kind| ["spec", "snap", "golden", "expected", "approved", "ambr"].contains(&kind))
}

#[cfg(test)]
mod tests {
    #[test]
    fn tests_are_told_from_code_of_similar_names() {
        for path in [
            "test_a.py",
            "pkg/tests/data/a.txt",
            "a_test.go",
            "src/a.spec.ts",
            "src/__snapshots__/a.snap",
            "src/tests.rs",
            "FooTest.java",
            "spec/a.js",
            "tests/a.c",
            "tests/a.h",
            "src/test/scala/A.scala",
            "test/support/a.ex",
        ] {
            assert!(super::is_test(path), "{path}");
        }
        for path in
            ["src/click/testing.py", "src/spec.py", "src/latest.rs", "src/features/cart.ts", "contest/a.js"]
        {
            assert!(!super::is_test(path), "{path}");
        }
    }
}
