//! At a terminal, a team shows its plan first.

use crate::support::{Sandbox, Terminal};

const QUESTION: &str = "Start with this plan?";

fn project() -> Sandbox {
    let mut sandbox = Sandbox::repository(&[("file", "")]);
    sandbox.stand_in(
        r#"case $prompt in
*"Your task"*"Write two"*) touch two; answer '<promise>DONE</promise>' ;;
*"Your task"*) touch one; answer '<promise>DONE</promise>' ;;
*) answer '{\"tasks\": [{\"id\": \"1\", \"subject\": \"Write one\"}]}' ;;
esac"#,
    );
    sandbox.set("EDITOR", "sed -i s/one/two/");
    sandbox
}

fn start(sandbox: &Sandbox, flags: &[&str]) -> Terminal {
    Terminal::open(&sandbox.omghc(&[&["team", "1", "add a file", "--verify=true"], flags].concat()), 120)
}

#[test]
fn an_edited_plan_is_the_one_that_runs() {
    let sandbox = project();
    let mut terminal = start(&sandbox, &[]);
    terminal.wait_for(QUESTION);
    terminal.wait_for("Write one");
    terminal.press("e\r");
    terminal.wait_for("Write two");
    terminal.press("y\r");
    assert_eq!(terminal.finish(), 0, "{}", terminal.screen());
    assert_eq!(sandbox.git(&["ls-files"]), "file\ntwo");
}

#[test]
fn a_no_starts_no_worker_and_a_flag_skips_the_question() {
    let sandbox = project();
    let mut terminal = start(&sandbox, &[]);
    terminal.wait_for(QUESTION);
    terminal.press("n\r");
    assert_ne!(terminal.finish(), 0);
    terminal.wait_for("you said no to the plan");
    assert_eq!(sandbox.git(&["branch", "--format=%(refname:short)"]), "main");

    assert_eq!(start(&sandbox, &["--yes"]).finish(), 0);
    assert_eq!(sandbox.git(&["ls-files"]), "file\none");
}
