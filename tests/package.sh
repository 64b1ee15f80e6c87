#!/usr/bin/env bash
# Installs omghc outside the checkout, from its packaged crate and from git (the last commit), and with each
# runs `__`, a loop and a team in the real Copilot CLI.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# Debug builds in the checkout's target folder, where the dependencies are built already.
target=${CARGO_TARGET_DIR:-$PWD/target}
install=(cargo install --locked --debug --target-dir "$target")

version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
cargo package --locked --no-verify --allow-dirty
mkdir "$scratch/source"
# With new times, or cargo would take an earlier build for this one.
tar -xzmf "$target/package/omghc-$version.crate" -C "$scratch/source" --strip-components=1
"${install[@]}" --root "$scratch/crate" --path "$scratch/source"
rm -r "$scratch/source"
"${install[@]}" --root "$scratch/git" --git "file://$PWD" --rev "$(git rev-parse HEAD)" omghc

for way in crate git; do
    OMGHC_TEST_INSTALLED=$scratch/$way/bin tests/run.sh --test suite -- --exact \
        hardening::main_paths::they_work_in_paths_with_spaces_quotes_and_other_scripts | tee "$scratch/log"
    grep -q ' 1 passed' "$scratch/log"
done
