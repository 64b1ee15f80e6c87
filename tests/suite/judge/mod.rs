//! The judge, with real test runners and a reviewer that approves of everything.

mod checks;
mod command;
mod evidence;
mod kinds;
mod linters;
mod proof;
mod reports;
mod review;
mod runners;
mod table;
mod test_files;

use crate::support::{Finished, Sandbox, tools};

/// It keeps its prompts. As the worker it runs `~/edit` once, and always claims to be done.
const AGENT: &str = r#"
echo >>~/turns; printf %s "$prompt" >~/prompt-$(wc -l <~/turns)
[ -e ~/edit ] && mv ~/edit ~/edited && sh -e ~/edited >&2
answer 'It had to be so.\n<promise>DONE</promise>'"#;

const PYTEST: &str = "python3 -m pytest";
const TESTS: &str = "\
import pathlib
import pytest
from calc import add, double, greet

def test_add():
    assert add(20, 3) == 23

@pytest.mark.parametrize('number, twice', [(0, 0), (40, 80)])
def test_double(number, twice):
    assert double(number) == twice

def test_sum_is_as_recorded():
    assert str(add(7, 7)) == pathlib.Path('recorded/sum.txt').read_text().strip()

def test_greet():
    assert greet() == 'hello'
";
/// Three of its five tests fail, until `FIX`.
const CALC: [(&str, &str); 4] = [
    (
        "calc.py",
        "def add(a, b):\n    return a - b\n\ndef double(a):\n    return add(a, a)\n\ndef greet():\n    return 'hello'\n",
    ),
    ("test_calc.py", TESTS),
    ("recorded/sum.txt", "14\n"),
    (".gitignore", "local_*\n"),
];
const FIX: &str = "sed -i 's/a - b/a + b/' calc.py";

const MUL: &str = "echo 'def mul(a, b): return a * b' >>calc.py";
const TEST_MUL: &str = "printf 'import calc\\ndef test_mul(): assert calc.mul(2, 3) == 6\\n' >test_mul.py";

impl Sandbox {
    /// `CALC` with all its tests passing.
    fn green(edit: &str) -> Self {
        let code = CALC[0].1.replace("a - b", "a + b");
        Self::judged(&[&[("calc.py", code.as_str())], &CALC[1..]].concat(), edit)
    }

    /// The agent will do `edit`.
    pub(crate) fn judged(files: &[(&str, &str)], edit: &str) -> Self {
        let mut sandbox = Self::repository(files);
        let real_python = std::process::Command::new("python3")
            .args(["-c", "import sys; print(sys.executable)"])
            .output()
            .unwrap()
            .stdout;
        let firsts = [
            sandbox.root.join("bin"),
            std::path::Path::new(String::from_utf8(real_python).unwrap().trim()).parent().unwrap().to_owned(),
            std::path::Path::new(env!("CARGO")).parent().unwrap().to_owned(),
            tools().join("runners/node_modules/.bin"),
        ];
        let path =
            std::env::join_paths(firsts.into_iter().chain(std::env::split_paths(&sandbox.vars["PATH"])))
                .unwrap();
        sandbox
            .set("PATH", path)
            .set("PYTHONPATH", tools().join("pytest"))
            .set("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
            .set("NODE_PATH", tools().join("runners/node_modules"));
        sandbox.set("npm_config_update_notifier", "false").set("CGO_ENABLED", "0");
        sandbox.write("../home/edit", edit);
        sandbox.stand_in(AGENT);
        sandbox
    }

    fn fix_tests(&self, check: &str, flags: &[&str]) -> Finished {
        self.run(&[&["ralph", "fix tests", "--verify", check], flags].concat())
    }

    /// What omghc has told the reviewer to decide or to read closely.
    fn reviews_asked(&self) -> String {
        let reviews = self.reviews().concat();
        let is_question =
            |line: &&str| line.starts_with("Decide whether") || line.starts_with("Read closely");
        reviews.lines().filter(is_question).collect()
    }

    fn turns_taken(&self) -> usize {
        std::fs::read_to_string(self.home.join("turns")).unwrap_or_default().lines().count()
    }
}
