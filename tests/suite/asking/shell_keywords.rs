use crate::support::{Call, Sandbox, assert_has, assert_lacks};

#[test]
fn cmd_offers_one_command_and_runs_nothing() {
    let mut sandbox = Sandbox::new();
    let model =
        sandbox.model(|request| request.run_then("touch ran", "Here:\n```sh\ntouch ran\n```\nEnjoy."));
    let offered = sandbox.ask(&["--shell=fish", "--offer-file=offer", "$cmd", "make", "a", "file"]).success();
    assert_eq!((offered.stdout.as_str(), sandbox.read("offer").as_str()), ("touch ran\n", "touch ran"));
    assert_has(&model.prompts()[0], "one fish command");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn cmd_offers_no_prose() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("answer 'That needs a script.'");
    sandbox.ask(&["--offer-file=offer", "$cmd", "do", "it"]).exits(1).stderr_has("That needs a script.");
    assert!(!sandbox.path("offer").exists());
}

#[test]
fn the_previous_command_is_sent_for_why_alone() {
    let mut sandbox = Sandbox::new();
    sandbox.ask(&["$why"]).exits(2).stderr_has("omghc setup --shell");
    sandbox.set("OMGHC_LAST_COMMAND", "make instal").set("OMGHC_LAST_STATUS", "2");
    let shown = sandbox.command("__").args(["--dry-run", "$why"]).pipe("No rule").success().stdout;
    for part in ["make instal\n```\nExit status: 2", "No rule", "--deny-tool=shell"] {
        assert_has(&shown, part);
    }
    assert_lacks(&sandbox.prompt_for(&["why"]), "make instal");
}
