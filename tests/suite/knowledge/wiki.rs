use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::{all_at_once, each, words};
use crate::support::{Sandbox, assert_has, assert_lacks};

fn wiki(pages: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (file, text) in pages {
        sandbox.write(format!(".omghc/wiki/{file}"), text);
    }
    sandbox
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_page_reads_back_as_it_was_written(
        slug in "[a-z0-9-]{1,6}|null|007|true",
        title in r#"[a-z"'\\:#é世-][a-z "'\\:#\[-]{0,12}[a-z"\\]"#,
        tag in r#"[a-z",\]]{1,6}"#,
        body in "(---\n|title: x\n|[a-z ]{1,9}\n){0,4}end",
    ) {
        let sandbox = Sandbox::new();
        sandbox.op(&["wiki", "write", "--input", &json!({ "slug": slug, "title": title, "tags": [tag], "body": body }).to_string()]);
        let read = sandbox.op(&["wiki", "read", "--", &slug]);
        let page = &read["data"];
        prop_assert_eq!([&page["title"], &page["tags"], &page["body"], &read["warnings"]], [&json!(title), &json!([tag]), &json!(body + "\n"), &json!(null)]);
    }
}

#[test]
fn search_ranks_and_knows_the_forms_of_a_word() {
    let sandbox = wiki(&[
        ("a.md", "# Logging\nThe policy on logs is long, and so is this line about it."),
        ("b.md", "# Queue\nA failed job has three retries, says the policy."),
        ("c.md", "# Retry policy\nBack off."),
        ("d.md", "# Storage\nRetrieve the blob from 世界中."),
    ]);
    let hits = sandbox.op(&["wiki", "search", "the", "RETRY", "policies"]);
    assert_eq!(each(&hits["data"], "slug"), ["c", "b", "a"]);
    assert_eq!(hits["data"][1]["snippet"], "A failed job has three retries, says the policy.");
    for part in ["torag", "世界"] {
        assert_eq!(each(&sandbox.op(&["wiki", "search", part])["data"], "slug"), ["d"]);
    }
}

#[test]
fn pages_written_by_hand_work() {
    let sandbox = wiki(&[
        ("Retry Policy.MD", "\u{feff}\r\n# How we retry\r\nSlowly.\r\n"),
        ("b.md", "---\nTitle: Use when: stuck\ntags: x, y\n---\nText"),
    ]);
    let pages = sandbox.op(&["wiki", "list"]);
    assert_eq!(each(&pages["data"], "title"), ["Use when: stuck", "How we retry"]);
    assert_eq!(pages["data"][0]["tags"], json!(["x", "y"]));
    sandbox.run(&["wiki", "read", "retry-policy", "--text"]).stdout_has("Slowly.");
    sandbox.run(&["wiki", "read", "retry-polcy"]).exits(1).stdout_has("did you mean `retry-policy`");
}

#[test]
fn a_rewrite_keeps_tags_other_fields_and_line_ends() {
    let sandbox = wiki(&[(
        "a.md",
        "---\r\ntitle: Old\r\ntags:\r\n- x\r\n# why\r\nOwner:\r\n  team: core\r\n---\r\nOld",
    )]);
    sandbox.op(&["wiki", "write", "a", "New", "- a list"]);
    let saved = sandbox.read(".omghc/wiki/a.md");
    assert!(
        saved.starts_with("---\r\ntitle: \"New\"\r\nslug: a\r\ntags: [\"x\"]\r\nupdated_at: "),
        "{saved}"
    );
    assert!(saved.ends_with("Z\r\n# why\r\nOwner:\r\n  team: core\r\n---\r\n- a list\r\n"), "{saved}");
}

#[test]
fn lint_finds_broken_links_orphans_and_bad_front_matter() {
    let sandbox = wiki(&[
        ("a.md", "[[B]] [[gone]] [x](b.md#top) [y](../../lost.rs) [z](https://example.com) `[[code]]`"),
        ("b.md", "---\ntitle: [unclosed\nx: {\n---\n[back](a.md)"),
        ("c.md", "Alone, but for [[c]]."),
    ]);
    let issues = sandbox.op(&["wiki", "lint"])["data"]["issues"].take();
    assert_eq!(each(&issues, "slug"), ["a", "a", "b", "c"]);
    for (problem, part) in
        each(&issues, "problem").into_iter().zip(["link to gone", "lost.rs", "front matter", "orphan"])
    {
        assert_has(problem, part);
    }
    sandbox.run(&["wiki", "write", "b", "Title", "Body"]).exits(1).stdout_has("left as it is");
}

#[test]
fn refresh_rebuilds_the_list_and_keeps_the_rest_of_the_index() {
    let sandbox = wiki(&[("index.md", "# Start here\n"), ("My Notes.md", "# A [b]"), ("old.md", "")]);
    sandbox.op(&["wiki", "refresh"]);
    std::fs::remove_file(sandbox.path(".omghc/wiki/old.md")).unwrap();
    sandbox.op(&["wiki", "refresh"]);
    let index = sandbox.read(".omghc/wiki/index.md");
    assert!(index.starts_with("# Start here\n\n<!--"), "{index}");
    assert_has(&index, "-->\n- [A \\[b\\]](<My Notes.md>)\n<!--");
    assert_eq!(sandbox.op(&["wiki", "lint"])["data"], json!({ "issues": [] }));
}

#[test]
fn no_slug_or_link_leaves_the_folder() {
    let sandbox = wiki(&[("a.md", "")]);
    sandbox.write(sandbox.home.join("private.md"), "private words");
    std::os::unix::fs::symlink(sandbox.home.join("private.md"), sandbox.path(".omghc/wiki/leak.md")).unwrap();
    for slug in ["../../../home/private", "/etc/x", "..", "leak"] {
        assert_lacks(&sandbox.run(&["wiki", "read", slug]).exits(1).stdout, "private words");
        assert_eq!(sandbox.run(&["wiki", "write", slug, "T", "B"]).json()["ok"], false);
    }
    assert_eq!(sandbox.op(&["wiki", "search", "private"])["data"], json!([]));
    assert_eq!(sandbox.read(sandbox.home.join("private.md")), "private words");
}

#[test]
fn concurrent_writers_lose_no_page() {
    let sandbox = wiki(&[("a.md", "")]);
    all_at_once(
        &sandbox,
        (0..12).flat_map(|n| [words(&format!("wiki write p{n} T B")), words("wiki refresh")]),
    );
    assert_eq!(sandbox.op(&["wiki", "refresh"])["data"], json!({ "pages": 13 }));
}
