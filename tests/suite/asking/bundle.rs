use crate::support::{Reply, Sandbox};

/// Lower-case words that the bundle puts in backticks and that are no tools of the agent.
const OTHER_WORDS: &str = "argument-hint claude description gemini head ls memory name op passes permissions \
                           read-only summary timeline todos wiki";

#[test]
fn every_tool_that_the_bundle_names_is_offered_by_the_real_copilot() {
    let mut sandbox = Sandbox::repository(&[]);
    let model = sandbox.model(|_| Reply::text("ok"));
    sandbox.run(&["setup"]).success();
    sandbox.ask(&["hi"]).success();
    let with_everything = model.last();
    sandbox.ask(&["--once", "--read-only", "hi"]).success();
    let read_only = model.last();

    let listed = sandbox.run(&["list", "--json"]).json();
    let mut missing = Vec::new();
    for entry in ["skills", "prompts"].iter().flat_map(|kind| listed[kind].as_array().unwrap()) {
        let (name, kind) = (entry["name"].as_str().unwrap(), entry["kind"].as_str().unwrap());
        let file =
            if kind == "role" { format!("prompts/{name}.md") } else { format!("skills/{name}/SKILL.md") };
        let text = sandbox.read(std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(&file));
        let offered = if entry["read_only"] == true { read_only.tools() } else { with_everything.tools() };
        let is_word = |span: &&str| {
            span.starts_with(|c: char| c.is_ascii_alphabetic())
                && span.contains(|c: char| c.is_ascii_lowercase())
                && span.chars().all(|c| c.is_ascii_alphabetic() || "-_".contains(c))
        };
        // Copilot leaves this one out when it is offline.
        let is_known = |word: &&str| {
            *word == "web_fetch"
                || offered.contains(word)
                || OTHER_WORDS.split(' ').any(|other| other == *word)
        };
        let words = text.split('`').skip(1).step_by(2).filter(is_word);
        missing.extend(words.filter(|word| !is_known(word)).map(|word| format!("{file}: {word}")));
    }
    assert_eq!(missing, Vec::<String>::new());
}
