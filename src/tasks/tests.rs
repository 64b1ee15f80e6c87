use std::path::Path;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Each task as `ID SUBJECT<DEPENDENCIES`.
fn outline(text: &str, file: &str) -> Vec<String> {
    TaskList::parse(text, Path::new(file))
        .unwrap()
        .open()
        .map(|task| format!("{} {}<{}", task.id, task.subject, task.depends_on.join(",")))
        .collect()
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
        "## Task 1: one\n### Step 1: a\n### Files\n- b\n## Task 2: two\nDepends on Task 1.\n",
        "## Task 1: one\n## Task 2: two (after 1)\n## Done when\n- [ ] all is well\n",
        "## Step 3 - one\n- a\n## Step 5 - two\ndepends on: Step 3\n",
        "# Plan\n## 1. one\nDo it.\nDo it well.\n## **2. two**\ndepends on: 1\n",
        "## 1.1 one\n## 1.2 two\ndepends on: 1.1\n",
        "## 1. First\n- one\n## 2. Then\n- two (after 1)\n",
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
fn every_numbered_heading_is_a_task_and_a_dependency_means_its_number() {
    for steps in ["", "- [ ] step\n"] {
        let plan = format!("## Task 0: a\n## 🛠️ TASK 1: b\n{steps}## Task 5：c\ndepends on: Task 1\n");
        assert_eq!(outline(&plan, "t.md"), ["1 a<", "2 b<1", "3 c<2"]);
        for wrong in [plan.replace("on: Task 1", "on: 2"), plan.replace("Task 0", "Task 1")] {
            let error = TaskList::parse(&wrong, Path::new("t.md")).unwrap_err().to_string();
            assert!(error.contains("no heading or more than one"), "{error}");
        }
    }
}

#[test]
fn a_numbered_heading_may_be_decorated() {
    for (heading, number) in [
        ("**Task 2: b**", "2"),
        ("🚀 **Task 2:** b", "2"),
        ("2️⃣ Task 2 — b", "2"),
        (":rocket: Story #2) b", "2"),
        ("[P] Task 2: b", "2"),
        ("_Task 2_ b", "2"),
        ("__Task 2:__ b", "2"),
        ("[Task 2] b", "2"),
        ("Task-2: b", "2"),
        ("`Task 2`: b", "2"),
        ("Task 2a: b", "2a"),
        ("Task 1.2. b", "1.2"),
    ] {
        for steps in ["", "- [ ] step\n"] {
            let plan = format!("## Task 1: -v\n{steps}## {heading}\n## Task 3\ndepends on：{number}\n");
            assert_eq!(outline(&plan, "t.md"), ["1 -v<", "2 b<1", "3 Task 3<2"], "{plan}");
        }
    }
}

#[test]
fn one_tasks_heading_holds_its_steps_unless_it_is_the_title() {
    let steps = "- [ ] b\n- [ ] c\n";
    assert_eq!(outline(&format!("# Plan\n### Task 1: a\n{steps}"), "t.md"), ["1 a<"]);
    assert_eq!(outline(&format!("# Task 1: a\n{steps}"), "t.md"), ["1 b<", "2 c<"]);
}

#[test]
fn a_dependency_in_a_sentence_is_pointed_out() {
    let plan = "- a\n- b\n  Depends on Task 1 for the types.\n";
    let warnings = TaskList::parse(plan, Path::new("t.md")).unwrap().warnings;
    assert!(matches!(&warnings[..], [only] if only.starts_with("a sentence in task 2 ")), "{warnings:?}");
}

#[test]
fn a_crossed_off_heading_is_skipped_and_keeps_the_ids() {
    assert_eq!(outline("## Task 1: ~~a~~ b\n", "t.md"), ["1 ~~a~~ b<"]);
    for done in ["[x] Task 1: a", "~~Task 1: a~~", "Task 1: ~~a~~"] {
        assert_eq!(outline(&format!("## {done}\n## Task 2: b (after 1)\n"), "t.md"), ["2 b<"]);
    }
}

#[test]
fn a_numbered_heading_that_gives_no_task_is_named() {
    for (plan, heading) in [
        ("## Step 1\n- [ ] a\n## Step 2 - b\nDo it.\n", "Step 2 - b"),
        ("## 1. First\n- a\n## 2️⃣ b\n", "2️⃣ b"),
        ("## Phase 1\n### Task 1: a\n### Task 2: b\n#### Step 1\n## Phase 2\nDo it.\n", "Phase 2"),
        ("## Task 1: a\n## Optional Task 2: b\n", "Optional Task 2: b"),
        ("## Task 1: a\n## Tasks 2-3: b\n", "Tasks 2-3: b"),
        ("## Task 1: a\n## Final Task: b\n", "Final Task: b"),
        ("## Task 1: a\n- [x] x\n### Task 1.2: b\n## Task 2: c\n", "Task 1.2: b"),
        ("- [ ] a\n## Task 2: b\n", "Task 2: b"),
    ] {
        let warnings = TaskList::parse(plan, Path::new("t.md")).unwrap().warnings;
        assert_eq!(warnings, [format!("these sections are notes, and no tasks: {heading:?}")]);
    }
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
    assert_eq!(list.items[0].role.as_deref(), Some("writer"));
    assert_eq!(list.items[0].description, "a\n  - b\n\n(Listed under: API)");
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
        if let Ok(list) = TaskList::parse(&text, Path::new("t.md")) && list.open().count() > 0 {
            prop_assert_eq!(TaskList::parse(&list.to_toml(), Path::new("-")).unwrap().to_toml(), list.to_toml());
        }
    }
}

#[test]
fn other_tools_lists_keep_their_order() {
    let spec_kit = "## Format\n- a note\n## One\n- [x] T001 a\n- [ ] **T002** [P] b\n- [ ] T003 [P] [US1] c\n## Two\n- [ ] T004 [P] d\n- [ ] T005 [P] e, after T004\n  - [ ] its step\n- [ ] T005 f\n## Review\n- [ ] all is well";
    assert_eq!(
        outline(spec_kit, "tasks.md"),
        ["T002 b<", "T003 c<", "T004 d<T002,T003", "T005 e, after T004<T004,T002,T003", "T005_6 f<T004,T005"]
    );
    let kiro = "- [ ] 1. All\n- [-] 1.1 a\n- [x] 1.2 b\n- [ ]* 1.3 c\n- [ ] 2. d\n  - [ ]\\* 2.1 e\n## Notes\n- a note";
    assert_eq!(outline(kiro, "tasks.md"), ["1-1 a<", "2 d<1-1"]);
    assert_eq!(outline("- [ ] 1. a\n- [ ] 2. b\n\nNotes:\n- a note", "t.md"), ["1 1. a<", "2 2. b<1"]);
    let task_master = r#"{"master": {"tasks": [{"id": 1, "title": "a", "priority": "low"}, {"id": 2, "title": "b", "status": "deferred"},
    {"id": 3, "title": "c", "dependencies": [2]}, {"id": 4, "title": "d", "dependencies": ["5.1", 6]}, {"id": 5, "title": "e"}, {"id": 6, "title": "f", "status": "cancelled"}]}}"#;
    assert_eq!(outline(task_master, "t.json"), ["5 e<", "4 d<5", "1 a<"]);
    let prd = r#"{"userStories": [{"id": "US 1", "title": "a", "priority": 2}, {"title": "b", "priority": 1}, {"title": "c"}]}"#;
    assert_eq!(outline(prd, "t.json"), ["2 b<", "US-1 a<2", "3 c<US-1"]);
    assert_eq!(
        outline(&prd.replace(r#""c""#, r#""c", "dependsOn": ["US 1"]"#), "t.json"),
        ["2 b<", "US-1 a<", "3 c<US-1"]
    );
    let ralphy = "tasks:\n- {title: a, parallel_group: 2}\n- {title: b, parallel_group: 1}\n- {title: c, parallel_group: 1}\n- title: d";
    assert_eq!(outline(ralphy, "t.yaml"), ["2 b<", "3 c<", "1 a<2,3", "4 d<1"]);
}

#[test]
fn a_tick_changes_nothing_else() {
    let dir = tempfile::tempdir().unwrap();
    for (name, before, after) in [
        (
            "t.md",
            "\u{feff}---\r\nx: y\r\n---\r\n\r\n```\r\n- [ ] no\r\n```\r\n1. [/] é\r\n- b\r\n",
            "\u{feff}---\r\nx: y\r\n---\r\n\r\n```\r\n- [ ] no\r\n```\r\n1. [x] é\r\n- [x] b\r\n",
        ),
        (
            "t.md",
            "- [ ] 1. All\n  - [-] 1.1 a\n  - [ ]* 1.2 b",
            "- [x] 1. All\n  - [x] 1.1 a\n  - [ ]* 1.2 b",
        ),
        (
            "t.json",
            "\u{feff}{\"stories\":[{\"title\":\"é\",  \"passes\":false} , {\r\n\t\"title\": \"b\"\r\n}]} // end",
            "\u{feff}{\"stories\":[{\"title\":\"é\",  \"passes\":true} , {\r\n\t\"passes\": true,\r\n\t\"title\": \"b\"\r\n}]} // end",
        ),
        (
            "t.json",
            r#"{"x":{"tasks":[{"title":"a","status":"pending","subtasks":[{"title":"b","status":"in-progress"}]}]}}"#,
            r#"{"x":{"tasks":[{"title":"a","status":"done","subtasks":[{"title":"b","status":"done"}]}]}}"#,
        ),
        (
            "t.yml",
            "tasks: # é\n  - title: a\n    completed: false # note\n  - title: b\n    id: b\n  - {title: c}\n  - title: d\n    done:\n",
            "tasks: # é\n  - title: a\n    completed: true # note\n  - title: b\n    done: true\n    id: b\n  - {done: true, title: c}\n  - title: d\n    done: true\n",
        ),
        (
            "t.toml",
            "[[tasks]]\r\ntitle = 'a'\r\n[[tasks]]\r\ntitle = 'b'\r\nstatus = 'todo'",
            "[[tasks]]\r\ndone = true\r\ntitle = 'a'\r\n[[tasks]]\r\ntitle = 'b'\r\nstatus = 'done'",
        ),
    ] {
        let path = dir.path().join(name);
        std::fs::write(&path, before).unwrap();
        let file = ListFile::open(&path).unwrap();
        let open: Vec<_> = file.list.open().map(|item| (item.clone(), None)).collect();
        file.set_ticks(&open).unwrap();
        assert_eq!(std::fs::read_to_string(&path).unwrap(), after);
        assert_eq!(ListFile::open(&path).unwrap().list.open().count(), 0, "{after}");
    }
}

#[test]
fn only_a_command_in_backticks_is_a_tasks_check() {
    let list = TaskList::parse(
        "- [ ] a\n  - Verify: `make a`\n  - Verify: `b` loads, as `c` does",
        Path::new("t.md"),
    )
    .unwrap();
    assert_eq!(list.items[0].verify, ["make a"]);
}

#[test]
fn boxes_under_a_tasks_heading_are_its_steps() {
    let plan = "# Plan\nUse tabs.\n## Task 1: Parse\n- [x] a\n- [x] b\n## Task 2: Print\n### Criteria\n- [x] c\n- [ ] d\n- [ ] e\n## Notes\nNone.\n";
    let list = TaskList::parse(plan, Path::new("plan.md")).unwrap();
    let read: Vec<_> =
        list.items.iter().map(|item| (&*item.subject, item.is_open(), item.places.len())).collect();
    assert_eq!(read, [("Parse", false, 2), ("Print", true, 2)]);
    assert_eq!(list.goal, "Use tabs.\nNone.");
}

#[test]
fn numbered_tasks_keep_their_order_in_any_dress_and_a_checklist_is_no_work() {
    let checklist = "- [ ] T001-T002 are done\n- [ ] It is linted\n- [ ] It is reviewed\n";
    for tasks in [
        "- [x] T000 zero\n## A\n- [ ] `T001` one\n## B\n- [ ] 🚀 T002 two\n",
        "- **T000 [X]** zero\n- **T001 [ ]** one\n- T002: two\n\nNotes\n- T001 blocks T002\n",
        "### ~~T000~~ zero\n### T001: one\n- [ ] a step\n#### Files\n- a\n### T002 [P]: two\nDo it.\n",
    ] {
        for title in ["## Validation Checklist", "## Before the merge", "**Validation Checklist**:"] {
            let text = format!("{tasks}\n{title}\n{checklist}```\n");
            if !(tasks.starts_with('#') && title.starts_with('*')) {
                assert_eq!(outline(&text, "t.md"), ["T001 one<", "T002 two<T001"], "{text}");
            }
        }
    }
    let kiro = format!("# Implementation Plan\n- [ ] 1. one\n## Definition of Done\n{checklist}");
    assert_eq!(outline(&kiro, "t.md"), ["1 one<"]);
}

#[test]
fn numbered_steps_run_in_order_unless_they_say_otherwise() {
    for plan in [
        "### Task 1: a\n### Task 2: b\n### Task 3: c\n## Self-Review\n- [ ] all is well\n",
        "1. a\n2. b\n3. c\n",
        "# Story 1.2\n## Tasks\n- [ ] a\n- [ ] b\n- [ ] c\n",
        "## Task 1: a\n````\n```\n## Task 9: no\n```\n````\n## Task 2: b\nDepends on: Task 1 passing\n## Task 3: c\n",
        "## Phase 1\n- [ ] a\n- [ ] b\n## Phase 2\n### Last\n- [ ] c\n## Review notes\n- [ ] all is well\n",
    ] {
        assert_eq!(outline(plan, "t.md"), ["1 a<", "2 b<1", "3 c<2"], "{plan}");
    }
    let plan =
        "## Task 1: a\n## Task 2: b\nDepends on: none\n## [P] Task 3: c\n## [P] Task 4: d\n## Task 5: e\n";
    assert_eq!(outline(plan, "t.md"), ["1 a<", "2 b<", "3 c<1,2", "4 d<1,2", "5 e<3,4"]);
    assert_eq!(outline("- [ ] a\n- [ ] b\n", "openspec/changes/x/tasks.md"), ["1 a<", "2 b<1"]);
    let openspec = "## 1. Model\n- [x] 1.1 a\n- [ ] 1.2 b\n- [ ] 1.3 c (depends on 1.1)\n## 2. Check\n- [ ] 2.1 d\n## Review notes\n- [ ] e\n";
    assert_eq!(outline(openspec, "tasks.md"), ["1-2 b<", "1-3 c<", "2-1 d<1-2,1-3"]);
}

const STORY: &str = "# Story 2.1: Export\n## Acceptance Criteria\n1. It is CSV\n## Tasks / Subtasks\n- [ ] a (AC: 1)\n  - [ ] a part\n- [ ] b\n### Review Follow-ups (AI)\n- [ ] [AI-Review][Low] rename\n## Dev Notes\n- Use tabs\n## QA Results\n- [ ] retest\n";
const BACKLOG: &str = "---\nid: task-7.1\ntitle: Export\nstatus: To Do\nassignee: @me\ncreated_date: '2026-01-05'\ndependencies:\n  - task-3\n---\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 It is CSV\n<!-- AC:END -->\n## Definition of Done\n- [ ] #1 It is reviewed\n";

#[test]
fn a_storys_criteria_and_review_notes_are_no_tasks() {
    assert_eq!(outline(STORY, "t.md"), ["1 a (AC: 1)<", "2 b<1"]);
    let list = TaskList::parse(STORY, Path::new("t.md")).unwrap();
    assert!(list.goal.contains("It is CSV") && list.goal.ends_with("Use tabs"), "{}", list.goal);
    assert!(list.warnings[0].contains("2 open boxes"), "{:?}", list.warnings);
}

#[test]
fn a_backlog_file_is_one_task_with_its_criteria() {
    assert_eq!(outline(BACKLOG, "t.md"), ["task-7-1 Export<"]);
    let list = TaskList::parse(BACKLOG, Path::new("t.md")).unwrap();
    assert!(list.items[0].description.starts_with("## Acceptance Criteria\n- [ ] #1 It is CSV\n## Def"));
    assert!(list.warnings[0].contains("depends on task-3"), "{:?}", list.warnings);
}

#[test]
fn beads_issues_follow_their_statuses_and_dependencies() {
    let issue = |(id, status, kind, links): (&str, &str, &str, &[(&str, &str)])| {
        let links = links.iter().map(|(kind, id)| serde_json::json!({ "type": kind, "depends_on_id": id }));
        let links: Vec<_> = links.collect();
        serde_json::json!({ "id": id, "title": id, "status": status, "issue_type": kind, "dependencies": links })
            .to_string()
    };
    let lines = [
        issue(("last", "open", "task", &[("blocks", "epic"), ("blocks", "gone")])),
        issue(("epic", "open", "epic", &[("blocks", "first"), ("blocks", "part")])),
        issue(("part", "in_progress", "task", &[("parent-child", "epic")])),
        issue(("first", "open", "bug", &[("blocks", "old"), ("related", "last")])),
        issue(("old", "open", "task", &[])),
        issue(("old", "closed", "task", &[])),
        issue(("later", "deferred", "task", &[])),
        issue(("behind", "open", "task", &[("blocks", "later")])),
        issue(("deleted", "tombstone", "task", &[])),
    ];
    for file in ["issues.jsonl", "stdin"] {
        assert_eq!(outline(&lines.join("\r\n"), file), ["first first<", "part part<first", "last last<part"]);
    }
    let error = TaskList::parse(&format!("{}\n<<<<<<<", lines[4]), Path::new("i.jsonl")).unwrap_err();
    assert!(error.to_string().contains("line 2 is not an issue"), "{error}");
}

#[test]
fn a_pasted_list_is_read() {
    for (text, file) in [
        ("```json\n[\"one\"]\n```\n", "t.json"),
        ("Here it is.\n```json\n{\"tasks\": [\"one\"]}\n```\nAnything else?\n", "stdin"),
        ("[{\"title\":\u{a0}\"one\"}]", "t.json"),
        ("tasks:\n- title:\u{a0}one\n", "stdin"),
        ("[[tasks]]\ntitle\u{a0}=\u{a0}'one'\n", "t.toml"),
    ] {
        assert_eq!(outline(text, file), ["1 one<"], "{text}");
    }
}

#[test]
fn a_tick_keeps_the_encoding_the_fence_and_the_notes() {
    let dir = tempfile::tempdir().unwrap();
    let utf16 = |text: &str| crate::sys::encoding::encode_like(b"\xff\xfe", &text.replace('\n', "\r\n"));
    let fenced = "Voilà:\n```json\n[{\n\"done\":\u{a0}false, \"title\": \"é\"}]\n```\n";
    for (name, before, after) in [
        ("t.md", STORY, STORY.replacen("[ ]", "[x]", 3)),
        ("t.md", BACKLOG, BACKLOG.replacen("[ ]", "[x]", 1).replace("To Do", "Done")),
        ("t.json", fenced, fenced.replace("false", "true")),
    ] {
        let path = dir.path().join(name);
        std::fs::write(&path, utf16(before)).unwrap();
        let file = ListFile::open(&path).unwrap();
        let open: Vec<_> = file.list.open().map(|item| (item.clone(), None)).collect();
        file.set_ticks(&open).unwrap();
        assert_eq!(std::fs::read(&path).unwrap(), utf16(&after), "{name}");
    }
}
