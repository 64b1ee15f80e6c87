//! The README's commands, typed as they stand into an interactive bash.

use regex::Regex;

use crate::support::{Call, Finished, Model, Reply, Sandbox, assert_has};

const README: &str = include_str!("../../README.md");

fn block(language: &str) -> &'static str {
    README.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

const WRONG_MULTIPLY: &str = "echo 'exports.multiply = (a, b) => a + b;' >>math.js
echo \"require('node:test')('multiplies', () => require('assert').equal(require('./math').multiply(2, 3), 6));\" >>test.js";

/// An npm project whose test passes, after `omghc setup`, and a model that first claims too much.
fn project() -> (Sandbox, Model) {
    let mut sandbox = Sandbox::repository(&[
        ("package.json", r#"{"scripts": {"test": "node --test"}}"#),
        ("math.js", "exports.add = (a, b) => a + b;\n"),
        (
            "test.js",
            "require('node:test')('adds', () => require('assert').equal(require('./math').add(1, 2), 3));\n",
        ),
    ]);
    sandbox.set("SHELL", "/bin/bash").set("npm_config_update_notifier", "false");
    let model = sandbox.model(|request| match request.prompt() {
        prompt if prompt.contains("declared the task done") => request
            .run_then("sed -i '2s/+/*/' math.js", "Added `multiply`, with a test.\n<promise>DONE</promise>"),
        prompt if prompt.contains("add multiply") && !prompt.contains("sub command") => {
            request.run_then(WRONG_MULTIPLY, "Added.\n<promise>DONE</promise>")
        }
        prompt if prompt.contains("\"tasks\"") => {
            Reply::text(r#"{"tasks": [{"id": "1", "subject": "Write sub.js"}]}"#)
        }
        prompt if prompt.contains("Write sub.js") => {
            request.run_then("touch sub.js", "Written.\n<promise>DONE</promise>")
        }
        _ => Reply::text("find . -size +1G"),
    });
    sandbox.run(&["setup"]).success();
    (sandbox, model)
}

fn typed(sandbox: &Sandbox, line: &str) -> Finished {
    sandbox.command("bash").args(["-ic", &format!("exec 2>&1\n{line}")]).run()
}

#[test]
fn the_output_that_it_shows_is_real() {
    let (sandbox, _) = project();
    typed(&sandbox, "__ what does this project do").success();
    let seconds = Regex::new(r"(?m)· [0-9ms ]+$").unwrap();
    for shown in format!("\n{}", block("console")).split("\n$ ").skip(1) {
        let (line, output) = shown.split_once('\n').unwrap();
        let printed = typed(&sandbox, line).success().stdout;
        assert_eq!(seconds.replace_all(printed.trim_end(), ""), seconds.replace_all(output.trim_end(), ""));
    }
}

#[test]
fn every_example_works() {
    let (sandbox, model) = project();
    for line in block("bash").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with("omghc team") {
            sandbox.git(&["commit", "--all", "--message=Add multiply"]);
        }
        typed(&sandbox, line).success();
    }
    assert_has(&model.prompts()[2], "## How to work");
    assert!(sandbox.path("sub.js").exists());
}
