use super::prompt::Prompt;
use crate::support::Sandbox;

fn tab_completes(shell: &str, own_rc: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "");
    Prompt::recording(&sandbox, shell, own_rc).expect(&[
        ("__ $ultraq\t x", "[$ultraqa][x]"),
        ("__ $deep-i\t x", "[$deep-interview][x]"),
        ("__ $ralph-i\t x", "[$ralph-init][x]"),
        ("__ --read-o\t --role cri\t x", "[--read-only][--role][critic][x]"),
        ("__ --model=claude-hai\t x", "[--model=claude-haiku-4.5][x]"),
        ("__ $team 3:exe\t x", "[$team][3:executor][x]"),
        ("echo a | __ $security-reviewe\t x", "[$security-reviewer][x] <a"),
        ("omghc as\t --skill wik\t x", "[--skill][wiki][x]"),
        ("__ -f not\t x", if shell == "pwsh" { "[-f][./notes.txt][x]" } else { "[-f][notes.txt][x]" }),
    ]);
}

#[test]
fn tab_completes_in_bash() {
    tab_completes("bash", "");
}

#[test]
fn tab_completes_in_zsh_with_no_compinit() {
    tab_completes("zsh", "");
}

#[test]
fn tab_completes_in_zsh_with_a_later_compinit() {
    let block = "# >>> omghc >>>\n# <<< omghc <<<";
    tab_completes("zsh", &format!("{block}\nautoload -Uz compinit; compinit -u -D"));
}

#[test]
fn tab_completes_in_fish() {
    tab_completes("fish3", "");
    tab_completes("fish4", "");
}

#[test]
fn tab_completes_in_pwsh() {
    tab_completes("pwsh", "");
}

#[test]
fn the_zsh_completions_also_load_from_fpath() {
    let sandbox = Sandbox::new();
    sandbox.write("_omghc", sandbox.run(&["completions", "zsh"]).success().stdout);
    // The rc file ends before the block.
    let rc = "fpath=($PWD $fpath); autoload -Uz compinit; compinit -u -D; return";
    Prompt::recording(&sandbox, "zsh", rc).expect(&[("omghc as\t --role cri\t x", "[--role][critic][x]")]);
}

fn candidates(sandbox: &Sandbox, line: &str) -> Vec<String> {
    let (before, current) = line.rsplit_once(' ').unwrap();
    let asked = format!("--complete={current}");
    let args: Vec<_> = [asked.as_str()].into_iter().chain(before.split(' ')).collect();
    sandbox
        .run(&args)
        .success()
        .stdout
        .lines()
        .map(|line| line.split('\t').next().unwrap().to_owned())
        .collect()
}

#[test]
fn candidates_come_from_the_users_own_things() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("answer fine");
    sandbox.ask(&["-s", "work", "hello"]).success();
    sandbox.write(".omghc/skills/rally/SKILL.md", "Rally.");
    assert_eq!(candidates(&sandbox, "__ $ral"), ["$rally", "$ralph", "$ralph-init", "$ralplan"]);
    assert_eq!(candidates(&sandbox, "__ -s w"), ["work"]);
    assert_eq!(candidates(&sandbox, "omghc session show w"), ["work"]);
    assert_eq!(candidates(&sandbox, "omghc config get perm"), ["permissions"]);
    assert_eq!(candidates(&sandbox, "omghc team 3:exe"), ["3:executor"]);
    assert_eq!(candidates(&sandbox, "__ claude-h"), ["claude-haiku-4.5"]);
}

#[test]
fn a_tab_starts_no_copilot_and_survives_broken_settings() {
    let sandbox = Sandbox::new();
    sandbox.program("copilot", "touch started");
    sandbox.settings("model = ");
    assert_eq!(candidates(&sandbox, "__ -m claude-h"), ["claude-haiku-4.5"]);
    assert!(!sandbox.path("started").exists());
}

#[test]
fn a_repositorys_skill_name_puts_no_syntax_on_the_line() {
    let sandbox = Sandbox::new();
    sandbox.write(".github/skills/wiki;date/SKILL.md", "Text.");
    assert_eq!(candidates(&sandbox, "__ $wik"), ["$wiki"]);
}

#[test]
fn tab_completes_in_zsh_with_a_plugin_that_switches_to_vi_keys_at_the_first_prompt() {
    let block = "# >>> omghc >>>\n# <<< omghc <<<";
    tab_completes("zsh", &format!("{block}\nfunction to_vi {{ bindkey -v }}; precmd_functions+=(to_vi)"));
}
