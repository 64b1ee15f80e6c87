//! What reaches `omghc ask` when a person types `__ …`.

use super::prompt::Prompt;
use crate::support::{Call, Reply, Sandbox, assert_has, assert_lacks};

const EVERY_SHELL: &[(&str, &str)] = &[
    ("__ $analyze \"why is it slow\"", "[$analyze][why is it slow]"),
    ("__ $deep-interview a blog", "[$deep-interview][a][blog]"),
    ("__ \"$ralph fix it\"", "[$ralph fix it]"),
    ("__ '$ralph' x", "[$ralph][x]"),
    ("__ -f \"my file\" gpt-5.2 $ecomode $ralph go", "[-f][my file][gpt-5.2][$ecomode][$ralph][go]"),
    ("__ what does $ralph do", "[what][does][$ralph][do]"),
    ("__ explain mkdir -p", "[explain][mkdir][-p]"),
    ("__ -- -p is 007, not 1GB", "[--][-p][is][007,][not][1GB]"),
    ("__ is it slow? or '*'", "[is][it][slow?][or][*]"),
    ("__ $status", "[$status]"),
    ("__ $speckit.plan a", "[$speckit.plan][a]"),
    ("__ why does  'issue #1' or #12 happen", "[why][does][issue #1][or][#12][happen]"),
    ("__ one; __ $tdd two # and more", "[one]\n[$tdd][two][#][and][more]"),
    ("__ one; echo two # a comment", "[one]"),
    ("echo piped | __ $review it", "[$review][it] <piped"),
    ("__ fail && __ next", "[fail]"),
    ("sh -c 'exit 1' && __ $ralph no", ""),
    // `plan` is the user's own variable.
    ("__ $plan a", "[--shadowed=$plan][mine][a]"),
    ("__ \"$plan\" a", "[mine][a]"),
    ("__ show $plan", "[show][mine]"),
    ("__ -s $plan $tdd a", "[-s][mine][$tdd][a]"),
    ("__ one; __ $plan two; __ three", "[one]\n[--shadowed=$plan][mine][two]\n[three]"),
    ("sh -c 'exit 7'", ""),
    ("__ $why", "[$why] after sh -c 'exit 7' gave 7"),
    ("__ why", "[why]"),
    ("sh -c 'exit 4' || __ $why", "[$why] after sh -c 'exit 4' gave 4"),
    ("echo \"<$ralph$analyze>\" >after", ""),
    ("__ $cmd say a b", "[$cmd][say][a][b]"),
];

/// `recall` brings the offered command to the line.
fn passes_everything_on(shell: &str, own_rc: &str, recall: &str, own_cases: &[(&str, &str)]) {
    let sandbox = Sandbox::new();
    sandbox.write("slow1", "");
    let prompt = Prompt::recording(&sandbox, shell, own_rc);
    prompt.expect(own_cases);
    prompt.expect(EVERY_SHELL);
    assert_eq!(sandbox.read("after"), "<>\n", "a keyword outlived its line");
    assert!(!sandbox.path("offered").exists(), "$cmd ran the command");
    prompt.enter(recall);
    assert_eq!(sandbox.read("offered"), "a b\n");

    prompt.terminal.press("don't list $HOME\x1bk");
    prompt.terminal.wait_for("echo in place >suggested");
    assert_has(&sandbox.read(sandbox.root.join("calls")), "[$cmd][don't list $HOME]");
    assert!(!sandbox.path("suggested").exists(), "the key ran the command");
    prompt.enter("");
    assert!(sandbox.path("suggested").exists());
}

const GHOST: &str = "plan=mine\nfunction __(){\n  ~/.copilot/.copilotghost/copilot-wrapper.sh \"$@\"\n}";

#[test]
fn bash_passes_everything_on() {
    let cases = [
        (". ~/.bashrc; __ $tdd a", "[$tdd][a]"),
        ("f() { __ $tdd \"$1\"; }; f a", "[$tdd][a]"),
        ("for tdd in 'a b'; do __ on $tdd $ralph; done; unset tdd", "[on][a][b][$ralph]"),
        ("x=$(__ $tdd 2 * 3)", "[$tdd][2][*][3]"),
        ("set -u; __; __ a; set +u", "\n[a]"),
    ];
    passes_everything_on("bash", GHOST, "\x1b[A", &cases);
}

#[test]
fn zsh_passes_everything_on() {
    let cases = [
        (". ~/.zshrc; __ $tdd a", "[$tdd][a]"),
        ("for tdd in a; do __ on $tdd; done; unset tdd", "[on][a]"),
        ("setopt nounset ksh_arrays", ""),
        ("__ $tdd 2 * 3", "[$tdd][2][*][3]"),
        ("unsetopt nounset ksh_arrays", ""),
        ("setopt interactive_comments", ""),
    ];
    passes_everything_on("zsh", GHOST, "", &cases);
}

#[test]
fn fish_passes_everything_on() {
    for fish in ["fish3", "fish4"] {
        let cases = [
            ("for n in a; __ on $n; end", "[on][a]"),
            ("__ why? 'or?' \"not?\" a\\? b??; __ c?", "[why?][or?][not?][a?][b??]\n[c?]"),
        ];
        passes_everything_on(fish, "set plan mine", "", &cases);
    }
}

#[test]
fn fish_3_keeps_a_plugins_own_enter() {
    let sandbox = Sandbox::new();
    let rc = "function own; touch ~/entered; commandline -f execute; end; bind \\r own";
    Prompt::recording(&sandbox, "fish3", rc).expect(&[("__ why?", "[why?]")]);
    assert!(sandbox.in_home("entered").exists());
}

#[test]
fn a_key_that_the_user_has_bound_stays_theirs() {
    for (shell, rc) in [
        ("bash", r#"bind '"\ek": "mine"'"#),
        ("zsh", r"bindkey -e; bindkey -s '\ek' mine"),
        ("fish4", r"bind \ek 'commandline --insert mine'"),
        (
            "pwsh",
            "Set-PSReadLineKeyHandler Alt+k { [Microsoft.PowerShell.PSConsoleReadLine]::Insert('mine') }",
        ),
    ] {
        let sandbox = Sandbox::new();
        let prompt = Prompt::recording(&sandbox, shell, rc);
        prompt.terminal.press("it is \x1bk");
        prompt.terminal.wait_for("it is mine");
    }
}

#[test]
fn powershells_legacy_argument_passing_keeps_quotes() {
    let sandbox = Sandbox::new();
    Prompt::recording(&sandbox, "pwsh", "$PSNativeCommandArgumentPassing = 'Legacy'").expect(&[
        (r#"__ --verify 'npm test -- -t "my case"' x"#, r#"[--verify][npm test -- -t "my case"][x]"#),
        (r#"__ 'a\"b' 'c d\' '"' 'e? f' '' g"#, r#"[a\"b][c d\]["][e? f][][g]"#),
    ]);
}

#[test]
fn pwsh_passes_everything_on() {
    let cases = [("function f { __ $tdd -a:b @args }; f c d", "[$tdd][-a:b][c][d]")];
    passes_everything_on("pwsh", "$plan = 'mine'", "\x1b[A", &cases);
}

#[test]
fn bash_reports_a_keyword_that_it_cannot_restore() {
    let sandbox = Sandbox::new();
    let prompt = Prompt::recording(&sandbox, "bash", "");
    prompt.expect(&[("__ -f $(echo a) $tdd b", "[-f][a][b]")]);
    prompt.terminal.wait_for("bash dropped $tdd");
}

#[test]
fn init_prints_a_snippet_that_each_shell_runs() {
    let sandbox = Sandbox::new();
    for (shell, script) in [
        ("bash", "set -eu; eval \"$(omghc init bash)\"\nshopt -s expand_aliases\n__ --help"),
        ("zsh", "set -eu; eval \"$(omghc init zsh)\"; eval '__ --help'"),
        ("fish", "omghc init fish | source; functions -q __; and __ --help"),
        ("pwsh", "omghc init pwsh | Out-String | Invoke-Expression; if (Get-Alias __) { __ --help }"),
    ] {
        let ran = sandbox.command(shell).args(["-c", script]).run().success().stdout_has("--session");
        assert_eq!(ran.stderr, "", "{shell}");
    }
}

fn reaches_copilot_and_is_remembered(shell: &str) {
    let mut sandbox = Sandbox::new();
    let model = sandbox.model(|_| Reply::text("the linker"));
    let prompt = Prompt::open(&sandbox, shell, "");
    prompt.enter("__ $analyze \"why is the build slow\"");
    prompt.terminal.wait_for("the linker");
    let skill = std::fs::read_to_string(super::source("skills/analyze/SKILL.md")).unwrap();
    assert_has(&model.last().prompt(), skill.lines().last().unwrap());

    prompt.enter("cd ..; __ and now?");
    assert_has(&model.last().history(), "why is the build slow");
    assert_has(&model.last().prompt(), "and now?");
    assert_lacks(&model.last().prompt(), "why is the build slow");
}

#[test]
fn a_keyword_typed_in_bash_reaches_copilot() {
    reaches_copilot_and_is_remembered("bash");
}

#[test]
fn a_keyword_typed_in_zsh_reaches_copilot() {
    reaches_copilot_and_is_remembered("zsh");
}

#[test]
fn a_keyword_typed_in_fish_reaches_copilot() {
    reaches_copilot_and_is_remembered("fish");
}

#[test]
fn a_keyword_typed_in_pwsh_reaches_copilot() {
    reaches_copilot_and_is_remembered("pwsh");
}
