#!/bin/sh
# Builds and installs omghc, gets Copilot CLI if it is missing, and sets up your shells and Copilot.
# Run it again at any time. Arguments go to `omghc setup`. CARGO_INSTALL_ROOT picks another folder than cargo's.
set -eu

fail() {
    echo "error: $1" >&2
    echo "hint: $2" >&2
    exit 1
}

case ${1-} in
-h | --help)
    sed -n '2,3s/^# //p' "$0"
    exit
    ;;
esac

source_dir=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
[ -f "$source_dir/Cargo.toml" ] || fail "$source_dir is not omghc's source" "clone the repository and run its install.sh"
cargo_home=${CARGO_HOME:-$HOME/.cargo}
root=${CARGO_INSTALL_ROOT:-$cargo_home}

# A shell that has only just run rustup lacks cargo's folder.
cargo=$(command -v cargo || echo "$cargo_home/bin/cargo")
[ -x "$cargo" ] || fail "cargo was not found" "install Rust from https://rustup.rs and run this again"

# `omghc update` compares this commit with the newest one.
OMGHC_BUILD_COMMIT=$(git -C "$source_dir" rev-parse --verify --quiet HEAD 2>/dev/null || true) \
    "$cargo" install --locked --force --root "$root" --path "$source_dir"
"$root/bin/omghc" man "$root/share/man/man1"

status=0
# VS Code's terminals have a launcher of that name, which is not Copilot CLI.
own_path=$(IFS=: && for dir in $PATH; do case $dir in */copilotCli | */copilotCli/) ;; *) printf %s: "$dir" ;; esac done)
if ! PATH=${own_path%:} command -v "${OMGHC_COPILOT:-copilot}" >/dev/null; then
    if ! command -v npm >/dev/null; then
        echo "error: Copilot CLI is missing, and so is npm, which installs it: get Node.js from https://nodejs.org" >&2
        status=1
    elif ! npm install --global @github/copilot; then
        # npm's own folder often belongs to root. Beside omghc, Copilot is found wherever omghc is.
        echo "installing Copilot CLI in $root instead" >&2
        npm install --global --prefix "$root" @github/copilot || status=1
    fi
fi

# It also says whether `copilot login` is still needed.
PATH=$PATH:$root/bin "$root/bin/omghc" setup "$@"
exit "$status"
