#!/usr/bin/env bash
# Measures omghc beside its peers and prints a Markdown table. Names pick areas: see docs/performance.md.
# `trial [--landlock] [NAME...]` tries omghc on published projects instead, and `kills [COUNT [SEED]]` kills runs.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tests/tools.sh
. tests/tools.sh

if [[ ${1-} == trial ]]; then
    need_npm pnpm pnpm@10.34.10
    # It judges correctness, and a copy's time goes to I/O, so an optimized build would change nothing.
    exec cargo bench --locked --profile dev --bench trial -- "${@:2}"
fi

if [[ ${1-} == kills ]]; then
    OMGHC_TEST_KILLS=${2:-1000} OMGHC_TEST_SEED=${3:-1} exec tests/run.sh --test suite -- --nocapture group_kills
fi

need_npm oh-my-ghcopilot-0.2.0 oh-my-ghcopilot@0.2.0
need_npm ralphy-4.7.2 ralphy-cli@4.7.2

# What users get: a benchmark's own build would also have the features that the tests' crates ask for.
cargo install --quiet --locked --force --path . --root target/installed
OMGHC_TEST_INSTALLED=$PWD/target/installed/bin cargo bench --locked --profile dev --bench figures -- "$@"
