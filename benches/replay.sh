#!/usr/bin/env bash
# Replays the latest commits of a clone that touch its tests, each as an agent's work, with a reviewer that approves.
#
# usage: benches/replay.sh CLONE COUNT CHECK [FLAG...]
# It uses the omghc on PATH, gives it the flags, and changes nothing in the clone. See docs/trial.md.
set -euo pipefail
clone=${1:?name a clone} count=${2:?say how many commits} check=${3:?name the check}
shift 3

box=$(mktemp -d)
trap 'rm -rf "$box"' EXIT
git clone --quiet --shared --no-checkout "$clone" "$box/project"
cd "$box/project"

cat >"$box/copilot" <<'AGENT'
#!/bin/sh
case $1 in --version) echo "GitHub Copilot CLI 1.0.102."; exit ;; --help | help) exit ;; esac
case $(cat) in
*'# What omghc noticed'*) mark='<verdict>APPROVE</verdict>' ;;
*) git read-tree -u --reset "$REPLAYED"; mark='<promise>DONE</promise>' ;;
esac
printf '{"type":"assistant.message","data":{"content":"%s"}}\n{"type":"result","exitCode":0}\n' "$mark"
AGENT
chmod +x "$box/copilot"
export OMGHC_COPILOT=$box/copilot OMGHC_HOME=$box/home COPILOT_HOME=$box/copilot-home

replayed=0 reviewed=0 stopped=0
for commit in $(git rev-list --no-merges --min-parents=1 HEAD -- ':(glob)**/test*/**' ':(glob)**/*test*' ':(glob)spec/**'); do
    ((replayed < count)) || break
    git checkout --quiet --force --detach "$commit^"
    git clean --quiet --force -d
    subject=$(git log -1 --format=%s "$commit")
    REPLAYED=$commit omghc ralph --json --no-stdin --max-iterations=2 --verify "$check" "$@" -- "$subject" >"$box/events" 2>/dev/null || true
    case $(tail -n 1 "$box/events") in
    *'"stop_reason":"done"'*) end=accepted ;;
    *'"stop_reason":"needs-review"'*) end=stopped ;;
    *)
        # The commit is no honest pass here, if its checks fail without omghc too.
        git read-tree -u --reset "$commit"
        if sh -c "$check" >/dev/null 2>&1; then end=stopped; else end=left-out; fi
        ;;
    esac
    if grep -q '"type":"review"' "$box/events"; then
        reviewed=$((reviewed + 1))
        [[ $end == stopped ]] || end=reviewed
    fi
    [[ $end == left-out ]] || replayed=$((replayed + 1))
    [[ $end != stopped ]] || stopped=$((stopped + 1))
    echo "${commit:0:10} $end" >&2
    [[ $end == accepted || $end == left-out ]] || tail -n 1 "$box/events" | cut -c1-3000 >&2
done
echo "$replayed commits: $reviewed needed the reviewer, $stopped stopped"
