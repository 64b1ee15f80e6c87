#!/bin/sh
# Installs omghc, gets Copilot CLI if it is missing, and sets up your shells and Copilot. Run it again at any time.
# It takes this version's release from the clone's origin if there is one, and otherwise builds. --build always builds, and
# --program-only stops after omghc. Other arguments go to `omghc setup`. CARGO_INSTALL_ROOT picks another folder than cargo's.
set -eu

fail() {
    echo "error: $1" >&2
    echo "hint: $2" >&2
    exit 1
}

cargo_home=${CARGO_HOME:-$HOME/.cargo}
root=${CARGO_INSTALL_ROOT:-$cargo_home}

download() {
    if command -v curl >/dev/null; then curl -fsL --connect-timeout 10 -o "$2" -- "$1"; else wget -q -T 10 -t 1 -O "$2" -- "$1"; fi 2>/dev/null
}

# take_release ORIGIN VERSION: returns 3 where there is none that runs here.
take_release() {
    site=$(echo "$1" | sed -E 's#^ssh://([^@/]*@)?([^:/]*)(:[0-9]*)?/#https://\2/#; s#^[^@/:]*@([^:/]*):#https://\1/#; s#(\.git)?/*$##')
    case $site in http://* | https://*) site=$site/releases/download/v$2 ;; *) return 3 ;; esac
    name=omghc-$(uname -m | sed s/arm64/aarch64/)
    case $(uname -s) in Linux) name=$name-unknown-linux-gnu ;; Darwin) name=$name-apple-darwin ;; *) return 3 ;; esac
    # Beside the program, so that it arrives by a rename, and where programs may run.
    mkdir -p "$root" && work=$(mktemp -d "$root/.omghc-XXXXXX") || exit 1
    trap 'rm -rf "$work"' EXIT
    download "$site/SHA256SUMS" "$work/sums" || return 3
    wanted=$(tr -d '\r' <"$work/sums" | sed -n "s/^\([0-9a-f]*\) [ *]$name.tar.gz\$/\1/p")
    [ -n "$wanted" ] && download "$site/$name.tar.gz" "$work/archive" || return 3
    found=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$work/archive")
    [ "${found%% *}" = "$wanted" ] || fail "the checksum of $name.tar.gz is wrong, so nothing was installed" "try again, or build with --build"
    tar -xzf "$work/archive" -C "$work" && "$work/$name/bin/omghc" --version >/dev/null 2>&1 || return 3
    mkdir -p "$root/bin" && mv -f "$work/$name/bin/"* "$root/bin" || exit 1
    echo "installed the release of omghc $2 in $root/bin" >&2
}

build='' program_only=''
for word; do
    shift
    case $word in
    -h | --help) sed -n '2,4s/^# //p' "$0" && exit ;;
    # `omghc update` runs its own copy of this script so.
    --release-of) take_release "$@" && exit || exit ;;
    --build) build=yes ;;
    --program-only) program_only=yes ;;
    *) set -- "$@" "$word" ;;
    esac
done

source_dir=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
[ -f "$source_dir/Cargo.toml" ] || fail "$source_dir is not omghc's source" "clone the repository and run its install.sh"
# `omghc update` compares this commit with the newest one.
commit=$(git -C "$source_dir" rev-parse --verify --quiet HEAD 2>/dev/null || true)

if [ -z "$build" ] && origin=$(git -C "$source_dir" config remote.origin.url 2>/dev/null) &&
    take_release "$origin" "$(sed -n '/^version = /{s/^[^"]*"\([^"]*\).*/\1/p;q;}' "$source_dir/Cargo.toml")"; then
    printf '%s\n' "$commit" "$source_dir" >"$root/.omghc-release"
else
    # A shell that has only just run rustup lacks cargo's folder.
    cargo=$(command -v cargo || echo "$cargo_home/bin/cargo")
    [ -x "$cargo" ] || fail "cargo was not found" "install Rust from https://rustup.rs and run this again"
    OMGHC_BUILD_COMMIT=$commit "$cargo" install --locked --force --root "$root" --path "$source_dir"
    [ ! -e "$root/.omghc-release" ] || rm "$root/.omghc-release"
fi
"$root/bin/omghc" man "$root/share/man/man1"
[ -z "$program_only" ] || exit 0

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
