//! Each stated limit is a refusal that names it, before the input ends and before any model is called.

use crate::support::{Call, Sandbox, assert_has};

#[track_caller]
fn assert_refused(cases: &[(&str, &str)]) {
    let sandbox = Sandbox::repository(&[]);
    sandbox.stand_in("touch ~/called");
    std::fs::File::create(sandbox.root.join("huge")).unwrap().set_len(1 << 30).unwrap();
    let helpers = "text() { yes words | head -c $1; }; endless() { tr '\\0' x </dev/zero; }";
    for (script, limit) in cases {
        let refused = sandbox.sh(&format!("{helpers}; {script}")).run();
        assert!(matches!(refused.code, Some(1 | 2)), "{script}: {refused:?}");
        assert_has(&format!("{script}: {}{}", refused.stdout, refused.stderr), limit);
    }
    assert!(!sandbox.home.join("called").exists());
}

#[test]
fn a_huge_file_is_refused() {
    assert_refused(&[
        ("omghc ralph fix -f ../huge", "larger than 256 MB"),
        ("omghc ralph --verify true --prd ../huge", "larger than 16 MB"),
        ("omghc team --tasks ../huge", "larger than 16 MB"),
        ("text 200000 >../plan.md; omghc review ../plan.md", "larger than 100 KB"),
        ("mkdir .omghc; mv ../huge .omghc/config.toml; __ hi", "larger than 16 MB"),
    ]);
}

#[test]
fn endless_input_is_refused() {
    assert_refused(&[
        ("endless | omghc team", "stdin is larger than 16 MB"),
        ("endless | omghc team api create-task --input -", "stdin is larger than 16 MB"),
        ("endless | omghc memory note -", "stdin is larger than 16 MB"),
        ("endless | omghc hook preToolUse && exit 1", "stdin is larger than 16 MB"),
    ]);
}

#[test]
fn a_long_text_is_refused() {
    assert_refused(&[
        ("text 70000 | omghc memory note -", "64 KB"),
        ("text 1100000 | omghc wiki write page Title -", "1 MB"),
        ("text 5000 | omghc goal create -", "4000 bytes"),
        ("text 210000 | omghc task start -", "200 KB"),
        ("omghc tell $(text 9000)", "8 KB"),
        ("omghc team $(text 110000)", "100 KB"),
    ]);
}
