use omghc::{Context, Env, Event, Question, Session};
use serde_json::json;

use crate::support::{Reply, Sandbox, assert_has};

#[test]
fn a_program_shares_a_named_session_with_the_shell() {
    let mut sandbox = Sandbox::new();
    let (home, note) = (sandbox.home.clone(), sandbox.path("note.txt"));
    sandbox.set("OMGHC_HOME", home.join("omghc")).set("COPILOT_HOME", home.join("copilot"));
    let create = Reply::tool("create", &json!({ "path": note, "file_text": "hi" }));
    let model = sandbox.model(move |request| {
        if request.results().is_empty() && request.prompt().contains("write") {
            create.clone()
        } else {
            Reply::text("done").costing(2)
        }
    });
    let env =
        sandbox.vars.iter().fold(Env::current().unwrap(), |env, (name, value)| env.with_var(name, value));
    let session = Session::open(&Context::new(env.with_dir(&sandbox.project)).unwrap(), "shared").unwrap();

    let mut events = Vec::new();
    let outcome =
        session.ask(Question::new("write it").input("text", "walrus"), |event| events.push(event)).unwrap();
    assert!(
        matches!(&events[..], [Event::Tool { name, .. }, Event::Delta(_), Event::Message(_), Event::Spent(_)] if name == "create"),
        "{events:?}"
    );
    assert_eq!((outcome.answer.as_str(), outcome.changed_files), ("done", vec![note]));
    assert_eq!(
        json!(outcome.usage),
        json!({ "requests": 2, "input_tokens": 200, "output_tokens": 20, "credits": 2.0 })
    );
    assert_eq!(sandbox.answering_id(&["-s", "shared", "again"]), outcome.session_id.to_string());
    assert_has(&model.last().history(), "walrus");
}
