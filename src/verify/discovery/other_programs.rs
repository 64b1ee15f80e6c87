//! Says why a command that is no known check is left out.

use super::script::{self, program};
use super::step::{Scope, Step, UNKNOWN_VALUE};

const HOUSEKEEPING: &str = "cp mv rm rimraf del mkdir touch chmod chown ln tar zip unzip cat ls sed awk grep tee \
    sort head tail tr cut wc find jq sleep git gh source . for case esac read which command type local trap \
    shift unset return break continue function uname df env printenv date eval";
const INSTALLERS: &str = "sudo apt apt-get apk brew choco yum dnf pip pip3 gem rustup corepack curl wget conda \
    nvm pyenv virtualenv venv bundle";

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

pub(super) fn has_no_effect(words: &[String]) -> bool {
    is_in("echo printf true false : set exit pwd test [ [[", &words[0])
}

pub(super) fn leave_out(scope: &Scope, words: &[String]) -> Step {
    let (line, name) = (words.join(" "), program(&words[0]));
    let operands = script::operands(words, &[]);
    let has = |list: &str| operands.iter().take(3).any(|position| is_in(list, &words[*position]));
    let is_bare_yarn = name == "yarn" && operands.len() == 1;
    if is_in(INSTALLERS, &name)
        || is_bare_yarn
        || has("install ci i add sync restore download update get require")
    {
        scope.no_check(&line, "it installs")
    } else if has("deploy publish release upload push login twine codecov coveralls semantic-release") {
        scope.no_check(&line, "it publishes")
    } else if has("playwright cypress karma wdio") {
        scope.unchecked(&line, "it needs a browser")
    } else if has("docker docker-compose podman") {
        scope.unchecked(&line, "it needs a container")
    } else if name == "git" && has("diff") {
        scope.unchecked(&line, "it checks what an earlier step wrote")
    } else if is_in(HOUSEKEEPING, &name) || has("version config env clean") || line.ends_with("-version") {
        scope.no_check(&line, "it checks nothing")
    } else if !script::is_known(&words[0]) {
        scope.unchecked(&line, UNKNOWN_VALUE)
    } else {
        scope.unchecked(&line, "it is not a known check")
    }
}
