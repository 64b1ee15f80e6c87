use crate::support::{Call, Reply, Sandbox, assert_has};

#[test]
fn the_next_call_remembers_from_another_directory_and_works_there() {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model(|request| request.run_then("pwd", "noted").costing(2));
    assert_eq!(sandbox.ask(&["my", "name", "is", "Ada"]).success().stdout, "noted\n");
    sandbox.command("__").arg("who am I?").current_dir(&sandbox.home).run().success();
    assert_has(&model.last().history(), "my name is Ada");
    assert_has(&model.last().results()[0], sandbox.home.to_str().unwrap());
    assert_eq!(std::fs::read_dir(&sandbox.project).unwrap().count(), 0);
}
