use crate::support::{Call, Sandbox, assert_has};

#[test]
fn flags_count_only_before_the_first_word() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.prompt_for(&["explain", "mkdir", "-p", "--help", "--", "-s", "x"]),
        "explain mkdir -p --help -- -s x"
    );
    assert_eq!(sandbox.prompt_for(&["explain", "--", "x"]), "explain -- x");
    assert_eq!(sandbox.prompt_for(&["--", "-p", "means", "what?"]), "-p means what?");
    sandbox.ask(&["--max-iterations", "3", "explain", "$ralph"]).exits(2).stderr_has("--max-iterations");
}

#[test]
fn a_prompt_arrives_as_it_was_typed() {
    let sandbox = Sandbox::new();
    sandbox.quick_copilot("printf %s \"$prompt\" >sent");
    let typed = "-it's `touch x` $(touch x) {{text}} \"世界\" * > x\nsecond line";
    sandbox.ask(&["--", typed]).success();
    assert_eq!(sandbox.read("sent"), typed);
    assert!(!sandbox.path("x").exists());
}

#[test]
fn only_a_leading_whole_keyword_counts_and_a_near_miss_calls_nothing() {
    let sandbox = Sandbox::new();
    sandbox.quick_copilot("touch called");
    for plain in ["what is $ralph", "$HOME is empty", "$5 a month", "$ralphing-about", "\"$ralph\" does what"]
    {
        assert_eq!(sandbox.prompt_for(&[plain]), plain);
    }
    sandbox.ask(&["$analyse", "it"]).exits(2).stderr_has("$analyze");
    sandbox.ask(&["$architect-hihg", "it"]).exits(2).stderr_has("$architect-high");
    sandbox.ask(&["--skill", "nothing", "it"]).exits(2).stderr_has("omghc list");
    sandbox.ask(&[]).exits(2).stderr_has("no prompt");
    sandbox
        .command("__")
        .args(["--dry-run"])
        .pipe("$ralph fix it")
        .success()
        .stdout_has("Respond to the input");
    assert!(!sandbox.path("called").exists());
}

#[test]
fn a_keyword_that_a_shell_variable_hides_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.ask(&["--shadowed=$plan", "basic", "it"]).exits(2).stderr_has("'$plan'").stderr_has("\"$plan\"");
    assert_eq!(sandbox.prompt_for(&["--shadowed=$plant", "fern", "care"]), "fern care");
}

#[test]
fn a_dry_run_shows_the_command_with_extra_flags_and_stores_nothing() {
    let mut sandbox = Sandbox::new();
    sandbox.set("OMGHC_COPILOT", "not-installed");
    let shown =
        sandbox.ask(&["--dry-run", "-X", "--log-level=debug", "--copilot-arg", "--x", "hi"]).success().stdout;
    assert!(shown.starts_with("not-installed -C "));
    assert_has(&shown, "'--log-level=debug' --x\n\nhi\n");
    assert_eq!(std::fs::read_dir(&sandbox.home).unwrap().count(), 0);
}
