use crate::support::{Sandbox, assert_lacks};

#[test]
fn every_released_command_and_flag_is_still_taken() {
    let sandbox = Sandbox::new();
    let releases = [
        include_str!("../../released/1.0.0.txt"),
        include_str!("../../released/1.1.0.txt"),
        include_str!("../../released/2.0.0.txt"),
    ];
    for line in releases.concat().lines() {
        let (command, flags) = line.split_once(':').unwrap();
        let run = |more: &[&str]| sandbox.run(&[&command.split(' ').collect::<Vec<_>>(), more].concat());
        let help = run(&["--help"]).success().stdout;
        let is_shown = |flag: &&str| help.split([' ', ',', '[']).any(|word| word.trim_end() == *flag);
        // A hidden one gets as far as the help, or as its missing value.
        for flag in flags.split_whitespace().filter(|flag| !is_shown(flag)) {
            let ended = run(&[flag, "--help"]);
            assert!(
                ended.code == Some(0) || ended.stderr.contains("a value is required"),
                "{command} {flag}: {}",
                ended.stderr
            );
        }
    }
}

#[test]
fn the_help_opens_with_examples_and_keeps_the_plumbing_for_all() {
    let sandbox = Sandbox::new();
    let front =
        sandbox.run(&["--help"]).success().stdout_has("__ $ralph fix").stdout_has("omghc help --all").stdout;
    for plumbing in ["  hook ", "  mcp-serve ", "  state "] {
        assert_lacks(&front, plumbing);
        sandbox.run(&["help", "--all"]).success().stdout_has(plumbing);
    }
}
