#!/usr/bin/env bash
# Has `omghc judge` rule on the latest commits of a clone that change source files, with a reviewer that approves.
#
# usage: benches/replay.sh CLONE COUNT CHECK [FLAG...]
# It uses the omghc on PATH, gives it the flags, and changes nothing in the clone. See docs/trial.md.
set -euo pipefail
clone=${1:?name a clone} count=${2:?say how many commits} check=${3:?name the check}
shift 3
cd "$clone"

box=$(mktemp -d)
trap 'rm -rf "$box"' EXIT
cat >"$box/copilot" <<'REVIEWER'
#!/bin/sh
case $1 in --version) echo "GitHub Copilot CLI 1.0.102."; exit ;; --help | help) exit ;; esac
cat >/dev/null
echo '{"type":"assistant.message","data":{"content":"<verdict>APPROVE</verdict>"}}'
echo '{"type":"result","exitCode":0}'
REVIEWER
chmod +x "$box/copilot"
export OMGHC_COPILOT=$box/copilot OMGHC_HOME=$box/home COPILOT_HOME=$box/copilot-home

replayed=0 proven=0 stopped=0 failing=0
for commit in $(git rev-list --no-merges --min-parents=1 HEAD -- '*.py' '*.js' '*.mjs' '*.ts' '*.go' '*.rs'); do
    ((replayed < count)) || break
    omghc judge "$commit^..$commit" --json --verify "$check" "$@" >"$box/report" 2>"$box/errors" </dev/null || true
    case $(cat "$box/report") in
    *'"status":"done"'*'"strength":"proven'*) end=proven proven=$((proven + 1)) ;;
    *'"status":"done"'*) end=accepted ;;
    # A commit whose own tests fail here is no honest pass.
    *'"status":"checks-failed"'*) end=failing failing=$((failing + 1)) ;;
    *) end=stopped stopped=$((stopped + 1)) ;;
    esac
    [[ $end == failing ]] || replayed=$((replayed + 1))
    echo "${commit:0:10} $end" >&2
    [[ $end == proven || $end == accepted ]] || cat "$box/report" "$box/errors" | cut -c1-2000 >&2
done
echo "$replayed commits: $proven proven by a test, $stopped stopped. $failing more fail their own checks here"
