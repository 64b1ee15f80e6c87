use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Each task as `ID SUBJECT<DEPENDENCIES`.
fn outline(text: &str, file: &str) -> Vec<String> {
    let tasks = TaskList::parse(text, Path::new(file)).unwrap().tasks;
    tasks.iter().map(|task| format!("{} {}<{}", task.id, task.subject, task.depends_on.join(","))).collect()
}

#[test]
fn every_way_to_write_a_list_gives_the_same_tasks() {
    for text in [
        "- [ ] one\n- [ ] two (depends on 1)\n",
        "\u{feff}# Plan\r\n\r\nSome words.\r\n\r\n* [ ] one\r\n\r\n## Later\r\n* [ ] two\r\n  Depends on: #1\r\n",
        "\x1b[32m- one\x1b[0m\n- two (after 1)",
        "1. one\n  more\n2) two (after task 1)",
        "To do\n=====\n\none\ntwo (after: 1)\n",
        "# Plan\n## Task 1: one\nDo it\nwell.\n\n## Task 2 - two\n- a button\n- depends on: 1\n",
        "Tasks:\none\ntwo (after 1)\n",
        "one\n  - detail\ntwo\n  - deps: 1\n",
        "[ ] one\n[] two\n\t**Depends on:** 1",
        "---\ntitle: x\n---\n<!--\n- [ ] hidden\n-->\n- Group\n  - [ ] one\n  - [ ] two (needs 1)\n- [ ]\n",
        "- one\n```\n- not a task\n```\n - two (after 1)\r",
        r#"["one", {"Title": "two", "dependsOn": [1]},]"#,
        r#"{"tasks": [{"id": 1.0, "subject": "one"}, {"description": "two\nmore", "deps": "1"}]}"#,
        "# Plan\n[[tasks]]\nsubject = 'one'\n[[tasks]]\nsubject = 'two'\ndepends_on = ['1']\n",
    ] {
        assert_eq!(outline(text, "-"), ["1 one<", "2 two<1"], "{text}");
    }
    assert_eq!(outline("tasks:\n  - title: one\n    completed: false\n", "tasks.YML"), ["1 one<"]);
}

#[test]
fn ticking_a_task_keeps_the_ids_and_frees_its_dependants() {
    let text = "- [X] one\n  - [ ] left over\n- [ ] three (after 1, 2)\n- [ ] four (after the release)";
    assert_eq!(outline(text, "t.md"), ["2 left over<", "3 three<2", "4 four (after the release)<"]);
}

#[test]
fn a_dropped_task_is_skipped_and_a_bullet_among_boxes_is_pointed_out() {
    let text = "- a note\n- [-] dropped\n- [/] begun";
    assert_eq!(outline(text, "t.md"), ["1 a note<", "3 begun<"]);
    let warnings = TaskList::parse(text, Path::new("t.md")).unwrap().warnings;
    assert_eq!(warnings, ["\"a note\" has no box, and is task 1 all the same"]);
}

#[test]
fn detail_and_prose_are_kept() {
    let list = TaskList::parse("Use tabs.\n# API\n- one\n  role: Writer\n  a\n    - b\n", Path::new("t.md"))
        .unwrap();
    assert_eq!(list.goal, "Use tabs.");
    assert_eq!(list.tasks[0].role.as_deref(), Some("writer"));
    assert_eq!(list.tasks[0].description, "a\n  - b\n\n(Listed under: API)");
}

#[test]
fn a_list_that_cannot_be_done_is_refused_with_the_cause() {
    for (text, cause) in [
        ("- a (after 2)\n- b (after 1)\n- c (after 1)", "cycle through task 1, 2"),
        ("- a (after 1)", "cycle through task 1"),
        ("- a (after 7)", "depends on \"7\""),
        ("- a (id: 2)\n- b", "two tasks have the id 2"),
        ("- a (id: ../b)", "not a valid id"),
        ("# Only a title", "holds no task"),
        ("- a\n```\n- b", "never closed"),
        ("[{\"role\": \"writer\"}]", "has no subject"),
        ("[{\"subject\": ", "line 1"),
    ] {
        let error = TaskList::parse(text, Path::new("-")).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_read_survives_being_written(text in r#"((- |  |\t|1\. |# |\[ \] |\[x\] |```|\(after 1\)|id: |é|a|"|:){0,5}\r?\n){0,8}"#) {
        if let Ok(list) = TaskList::parse(&text, Path::new("t.md")) && !list.tasks.is_empty() {
            prop_assert_eq!(TaskList::parse(&list.to_toml(), Path::new("-")).unwrap().tasks, list.tasks);
        }
    }
}
