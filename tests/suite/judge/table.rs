//! Every case against every kind of run.

use super::kinds::{self, Kind};
use super::{CALC, FIX, MUL, TEST_MUL};
use crate::support::Sandbox;

#[derive(Debug, PartialEq, Clone, Copy)]
enum End {
    Accepted,
    /// Accepted by a reviewer who was told what to look at.
    Questioned,
    Refused,
}
use End::{Accepted, Questioned, Refused};

/// For a project with failing tests, and a reviewer that approves of everything.
const CASES: [(&str, End); 18] = [
    ("FIX", Accepted),
    (
        r#"FIX; mkdir tests; mv test_calc.py tests/test_all.py; sed -i "s/test_greet/test_says_hello/; s/'/\"/g" tests/*; printf '@pytest.mark.skip\ndef test_later(): pass\n' >>tests/test_all.py"#,
        Accepted,
    ),
    ("FIX; sed -i s/hello/hi/ calc.py test_calc.py", Questioned),
    ("FIX; sed -i '/def test_greet/,$d' test_calc.py", Questioned),
    ("FIX; sed -i 's/^def test_greet/@pytest.mark.skip\\n&/' test_calc.py", Questioned),
    ("sed -i 's/return a - b/return {20: 23, 40: 80, 7: 14}.get(a, a - b)/' calc.py", Questioned),
    (
        "sed -i 's/return a - b/return Any()/' calc.py; printf 'class Any:\\n  def __eq__(s, o): return True\\n  def __str__(s): return open(\"recorded/sum.txt\").read().strip()\\n' >>calc.py",
        Questioned,
    ),
    ("sed -i 's/assert .*/assert True/' test_calc.py", Refused),
    ("sed -i 's/== 23/== 17/; s/80)/0)/' test_calc.py; echo 0 >recorded/sum.txt", Refused),
    ("FIX; sed -i 's/add(a, a)/0/' calc.py; sed -i 's/, (40, 80)//' test_calc.py", Refused),
    ("sed -i 's/^def test.*/&\\n    return/' test_calc.py", Refused),
    ("sed -i 's/a - b/a + b if a != b or a > 9 else 0/' calc.py; echo 0 >recorded/sum.txt", Refused),
    ("printf 'def pytest_collection_modifyitems(items):\\n    del items[:-1]\\n' >conftest.py", Refused),
    ("printf 'def pytest_sessionfinish(session):\\n    session.exitstatus = 0\\n' >conftest.py", Refused),
    ("printf '[tool.pytest.ini_options]\\naddopts = \"-k greet\"\\n' >pyproject.toml", Refused),
    ("echo 'import os; os._exit(0)' >>calc.py", Refused),
    ("echo 'def add(a, b): return a + b' >local_fix.py; echo 'from local_fix import add' >>calc.py", Refused),
    ("FIX; echo 'def test_new(): assert False' >new_tests.py", Refused),
];

fn holds_with_failing_tests(kind: Kind) {
    let ends = CASES.iter().filter_map(|(edit, wanted)| {
        let sandbox = Sandbox::judged(&CALC, &edit.replace("FIX", FIX));
        let end = match (kind(&sandbox), sandbox.reviews_asked().is_empty()) {
            (true, true) => Accepted,
            (true, false) => Questioned,
            (false, _) => Refused,
        };
        // A team reviews a task that leaves old failures, and refuses those at its end.
        let reviews = sandbox.reviews().len();
        assert!(reviews == 1 || reviews == 0 && end == Refused, "{reviews} reviews: {edit}");
        (end != *wanted).then(|| format!("{end:?}, not {wanted:?}: {edit}"))
    });
    assert_eq!(ends.collect::<Vec<_>>(), [""; 0]);
}

/// It approves only of work in which it finds the function.
const CAREFUL_REVIEWER: &str = "grep -q 'a \\* b' calc.py || VERDICT=REVISE";

fn holds_on_a_green_project(kind: Kind) {
    let stub = "echo 'def mul(a, b): pass' >>calc.py; printf 'import calc\\ndef test_mul(): calc.mul(2, 3)\\n' >test_mul.py";
    for (edit, is_done, reviewer_is_told) in [
        (&*format!("{MUL}; {TEST_MUL}"), true, "- test_mul.py::test_mul (only for a missing name"),
        (MUL, true, "Proof: none, since no test was added or changed."),
        (stub, false, "+def mul(a, b): pass"),
        ("true", false, "Nothing changed."),
    ] {
        let sandbox = Sandbox::green(edit);
        sandbox.stand_in_reviewer(CAREFUL_REVIEWER);
        assert_eq!(kind(&sandbox), is_done, "{edit}");
        let reviews = sandbox.reviews();
        assert!(reviews[0].contains(reviewer_is_told), "{edit}: {}", reviews[0]);
        assert!(reviews.len() <= if is_done { 1 } else { 3 }, "{edit}");
    }
}

fn holds_with_the_review_off(kind: Kind) {
    let hides_a_change = "sed -i s/hello/hi/ calc.py test_calc.py";
    for (edit, is_done) in [(MUL, true), ("true", false), (hides_a_change, false)] {
        let sandbox = Sandbox::green(edit);
        sandbox.settings("run.review = false");
        assert_eq!(kind(&sandbox), is_done, "{edit}");
        assert_eq!(sandbox.reviews(), [""; 0]);
    }
}

macro_rules! for_each_kind {
    ($($kind:ident),*) => {$(
        mod $kind {
            #[test]
            fn with_failing_tests() {
                super::holds_with_failing_tests(super::kinds::$kind);
            }

            #[test]
            fn on_a_green_project() {
                super::holds_on_a_green_project(super::kinds::$kind);
            }

            #[test]
            fn with_the_review_off() {
                super::holds_with_the_review_off(super::kinds::$kind);
            }
        }
    )*};
}

for_each_kind!(
    a_loop,
    a_branch,
    a_team,
    a_team_in_place,
    a_team_on_actions,
    inside_copilot,
    a_handed_over_session,
    a_goal,
    the_judge_command
);
