#!/usr/bin/env bash
# Installs what the tests need and runs them. Arguments go to `cargo test`, so a name picks some.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=tests/tools.sh
. tests/tools.sh

# Each version unpacks itself on its first run, which parallel tests would race over.
for version in 1.0.102 1.0.80 1.0.60; do
    [[ -d $OMGHC_TEST_TOOLS/cache/copilot/pkg && -e $OMGHC_TEST_TOOLS/copilot-$version/unpacked ]] && continue
    home=$(mktemp -d)
    HOME=$home XDG_CACHE_HOME=$OMGHC_TEST_TOOLS/cache COPILOT_OFFLINE=true COPILOT_AUTO_UPDATE=false \
        "$OMGHC_TEST_TOOLS/copilot-$version/node_modules/.bin/copilot" help config >/dev/null
    rm -rf "$home"
    touch "$OMGHC_TEST_TOOLS/copilot-$version/unpacked"
done

# Many tests wait on a child process, so more of them than there are cores run at once.
RUST_TEST_THREADS=${RUST_TEST_THREADS:-$(($(getconf _NPROCESSORS_ONLN) + 2))} cargo test --locked "$@"
