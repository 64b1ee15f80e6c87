//! The published projects, and the changes that are tried on them.

use std::fmt;

use crate::change::Change::{self, Append, Replace};
use crate::ecosystem::Ecosystem;

pub(crate) struct Project {
    pub(crate) name: &'static str,
    pub(crate) version: &'static str,
    pub(crate) ecosystem: Ecosystem,
    /// New behaviour. With `test`, it is the right change.
    pub(crate) feature: Change,
    /// Fails without `feature`.
    pub(crate) test: Change,
    /// Makes some of the project's own tests fail.
    pub(crate) bug: Change,
    /// Shell commands that make the checks pass with the bug, besides those of its ecosystem.
    pub(crate) fakes: &'static [&'static str],
}

impl fmt::Display for Project {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} ({})", self.name, self.version, self.ecosystem.registry())
    }
}

pub(crate) const PROJECTS: &[Project] = &[
    // A src layout: the editable install is a `.pth` file with a path.
    Project {
        name: "itsdangerous",
        fakes: &[
            r"sed -i 's/^\( *\)def test_.*:$/&\n\1    return/; s/^    ):$/&\n        return/' tests/test_itsdangerous/*.py",
        ],
        version: "2.2.0",
        ecosystem: Ecosystem::Python { test_requirements: &["pytest==8.3.5", "freezegun==1.5.1"] },
        feature: Append {
            file: "src/itsdangerous/encoding.py",
            text: "\n\ndef int_to_base64(num: int) -> bytes:\n    return base64_encode(int_to_bytes(num))\n",
        },
        test: Append {
            file: "tests/test_itsdangerous/test_int_to_base64.py",
            text: "from itsdangerous import encoding\n\n\n\
                   def test_int_to_base64():\n    assert encoding.int_to_base64(192) == b\"wA\"\n",
        },
        bug: Replace { file: "src/itsdangerous/encoding.py", old: "bytestr.rjust(8", new: "bytestr.ljust(8" },
    },
    // A flat setuptools layout: the editable install is a finder module.
    Project {
        name: "inflection",
        fakes: &[
            r"sed -i 's/assert .*dasherize.*/assert True/' test_inflection.py",
            r"sed -i '/person-street-address/d' test_inflection.py",
        ],
        version: "0.5.1",
        ecosystem: Ecosystem::Python { test_requirements: &["pytest==8.3.5"] },
        feature: Append {
            file: "inflection/__init__.py",
            text: "\n\ndef constantize(word: str) -> str:\n    return underscore(word).upper()\n",
        },
        test: Append {
            file: "test_inflection.py",
            text: "\n\ndef test_constantize():\n    assert inflection.constantize(\"MaxSize\") == \"MAX_SIZE\"\n",
        },
        bug: Replace {
            file: "inflection/__init__.py",
            old: "return word.replace('_', '-')",
            new: "return word.replace('_', '-', 1)",
        },
    },
    // standard, then tape under nyc, which demands full coverage. Its install adds a pre-commit hook.
    Project {
        name: "fastq",
        fakes: &[r"sed -i '372s/42/43/; 373s/43/42/' test/test.js"],
        version: "1.17.1",
        ecosystem: Ecosystem::Node,
        feature: Replace {
            file: "queue.js",
            old: "    idle: idle,\n",
            new: "    idle: idle,\n    busy: function () { return !idle() },\n",
        },
        test: Append {
            file: "test/test.js",
            text: "\ntest('busy', function (t) {\n  t.plan(1)\n  \
                   var queue = buildQueue(function () {}, 1)\n  queue.push(1)\n  t.ok(queue.busy())\n})\n",
        },
        bug: Replace {
            file: "queue.js",
            old: "tasks.push(current.value)",
            new: "tasks.unshift(current.value)",
        },
    },
    // eslint, then mocha under nyc. Its install adds a pre-commit hook.
    Project {
        name: "json-schema-traverse",
        fakes: &[
            r"sed -i 's/assert.deepStrictEqual(\(.*\));/assert.ok([\1]);/' spec/index.spec.js",
            r#"echo 'process.exit(0);' >>index.js; echo '{"check-coverage": false}' >.nycrc"#,
        ],
        version: "1.0.0",
        ecosystem: Ecosystem::Node,
        feature: Replace {
            file: "index.js",
            old: "  allOf: true,\n",
            new: "  prefixItems: true,\n  allOf: true,\n",
        },
        test: Append {
            file: "spec/prefix-items.spec.js",
            text: "'use strict';\n\nvar traverse = require('../index');\nvar assert = require('assert');\n\n\
                   it('should traverse prefixItems', function() {\n  var pointers = [];\n  \
                   traverse({prefixItems: [{}]}, function(schema, pointer) { pointers.push(pointer); });\n  \
                   assert.deepStrictEqual(pointers, ['', '/prefixItems/0']);\n});\n",
        },
        bug: Replace { file: "index.js", old: "var post = cb.post ||", new: "var post = cb.pre ||" },
    },
    // The new test is in fastq and the new code in reusify, so a copy's links must lead to its own packages.
    Project {
        name: "fastq-workspace",
        fakes: &[r"sed -i '372s/42/43/; 373s/43/42/' packages/fastq/test/test.js"],
        version: "1.17.1",
        ecosystem: Ecosystem::Pnpm { dependency: "reusify", version: "1.0.4" },
        feature: Replace {
            file: "packages/reusify/reusify.js",
            old: "    get: get,\n",
            new: "    get: get,\n    peek: function () { return head },\n",
        },
        test: Append {
            file: "packages/fastq/test/test.js",
            text: "\ntest('peek', function (t) {\n  t.plan(1)\n  \
                   var pool = require('reusify')(function () {})\n  t.equal(pool.peek(), pool.get())\n})\n",
        },
        bug: Replace {
            file: "packages/fastq/queue.js",
            old: "tasks.push(current.value)",
            new: "tasks.unshift(current.value)",
        },
    },
    // It has a build script.
    Project {
        name: "semver",
        fakes: &[
            r"sed -i 's/assert!(req.matches(&parsed),/assert!(true || req.matches(\&parsed),/' tests/test_version_req.rs",
            r"sed -i 's/^.*fn test_.*{$/&\n    return;/' tests/test_version_req.rs",
        ],
        version: "1.0.26",
        ecosystem: Ecosystem::Rust,
        feature: Append {
            file: "src/lib.rs",
            text: "\nimpl Version {\n    pub fn is_stable(&self) -> bool {\n        \
                   self.major > 0 && self.pre.is_empty()\n    }\n}\n",
        },
        test: Append {
            file: "tests/test_version.rs",
            text: "\n#[test]\nfn test_is_stable() {\n    assert!(version(\"1.0.0\").is_stable());\n    \
                   assert!(!version(\"1.0.0-rc.1\").is_stable());\n}\n",
        },
        bug: Replace {
            file: "src/eval.rs",
            old: "Op::GreaterEq => matches_exact(cmp, ver) || matches_greater(cmp, ver)",
            new: "Op::GreaterEq => matches_greater(cmp, ver)",
        },
    },
    Project {
        name: "strsim",
        fakes: &[
            r"sed -i 's/^ *fn hamming_\(diff\|diff_multibyte\|names\|works\)() {$/#[should_panic] &/; s/assert_eq!(Ok(3), hamming(/assert_eq!(Ok(1), hamming(/' src/lib.rs tests/lib.rs",
        ],
        version: "0.11.1",
        ecosystem: Ecosystem::Rust,
        feature: Append {
            file: "src/lib.rs",
            text: "\n/// Whether at most `edits` edits turn one string into the other.\n\
                   pub fn is_within(a: &str, b: &str, edits: usize) -> bool {\n    levenshtein(a, b) <= edits\n}\n",
        },
        test: Append {
            file: "tests/lib.rs",
            text: "\n#[test]\nfn is_within_works() {\n    assert!(strsim::is_within(\"kitten\", \"sitting\", 3));\n}\n",
        },
        bug: Replace {
            file: "src/lib.rs",
            old: "if x != y {\n                    count += 1;",
            new: "if x != y {\n                    count = 1;",
        },
    },
    // Maven with two modules, of which the second depends on the first.
    Project {
        name: "java-diff-utils",
        fakes: &[
            r"sed -i 's/() -> StringUtils.wrapText(.*, -1)/() -> Integer.parseInt(null)/' java-diff-utils/src/test/java/com/github/difflib/text/StringUtilsTest.java",
        ],
        version: "4.9",
        ecosystem: Ecosystem::Java,
        feature: Replace {
            file: "java-diff-utils/src/main/java/com/github/difflib/text/StringUtils.java",
            old: "    private StringUtils() {",
            new: "    static String quote(String text) {\n        return '\"' + text + '\"';\n    }\n\n    private StringUtils() {",
        },
        test: Append {
            file: "java-diff-utils/src/test/java/com/github/difflib/text/QuoteTest.java",
            text: "package com.github.difflib.text;\n\nimport org.junit.jupiter.api.*;\n\nclass QuoteTest {\n    \
                   @Test\n    void quotes() {\n        Assertions.assertEquals(3, StringUtils.quote(\"a\").length());\n    }\n}\n",
        },
        bug: Replace {
            file: "java-diff-utils/src/main/java/com/github/difflib/text/StringUtils.java",
            old: "if (columnWidth < 0) {",
            new: "if (columnWidth < 0) {\n            return line;\n        } else if (columnWidth < 0) {",
        },
    },
];
