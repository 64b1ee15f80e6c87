# shellcheck shell=bash
# Sourced by the test, CI and benchmark scripts: installs the programs that they drive and puts them on PATH.
# Everything goes into one cache folder, outside the checkout, so that clones and worktrees share it.

export OMGHC_TEST_TOOLS=${OMGHC_TEST_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/omghc-test-tools}
mkdir -p "$OMGHC_TEST_TOOLS"

# need_npm FOLDER PACKAGE@VERSION...
need_npm() {
    local dir=$OMGHC_TEST_TOOLS/$1
    shift
    [[ -e $dir/installed ]] && return
    echo "installing $*" >&2
    npm install --silent --no-audit --no-fund --prefix "$dir" "$@" >&2
    touch "$dir/installed"
}

# need_pip FOLDER PACKAGE==VERSION
need_pip() {
    local dir=$OMGHC_TEST_TOOLS/$1
    [[ -e $dir/installed ]] && return
    python3 -m pip install --quiet --disable-pip-version-check --target "$dir" "$2" >&2
    touch "$dir/installed"
}

# It is one program, and its makers publish it with a checksum. MICROMAMBA_RELEASE names a mirror.
get_micromamba() {
    local system
    case $(uname -sm) in
    "Linux x86_64") system=linux-64 ;;
    "Linux aarch64") system=linux-aarch64 ;;
    "Darwin arm64") system=osx-arm64 ;;
    *) system=osx-64 ;;
    esac
    echo "installing micromamba" >&2
    node "$(dirname "${BASH_SOURCE[0]}")/download.mjs" \
        "${MICROMAMBA_RELEASE:-https://github.com/mamba-org/micromamba-releases/releases/latest/download}/micromamba-$system" \
        "$OMGHC_TEST_TOOLS/bin/micromamba"
}

# need_conda FOLDER ARGUMENT...
need_conda() {
    local dir=$OMGHC_TEST_TOOLS/$1
    shift
    [[ -e $dir/installed ]] && return
    command -v micromamba >/dev/null || get_micromamba
    echo "installing $*" >&2
    rm -rf "$dir"
    micromamba create --quiet --yes --prefix "$dir" --override-channels --channel conda-forge "$@" >&2
    touch "$dir/installed"
}

# need_program PROGRAM [CONDA_PACKAGE]: only the program itself joins PATH, not its package's dependencies.
need_program() {
    command -v "$1" >/dev/null && return
    need_conda "$1" "${2:-$1}"
    if [[ $1 == pwsh ]]; then
        # Its launcher needs the .NET runtime that was installed beside it.
        printf '#!/bin/sh\nexport DOTNET_ROOT="%s/lib/dotnet" PATH="%s:%s/lib/dotnet"\nexec "%s/bin/pwsh" "$@"\n' \
            "$OMGHC_TEST_TOOLS/pwsh" "\$PATH" "$OMGHC_TEST_TOOLS/pwsh" "$OMGHC_TEST_TOOLS/pwsh" >"$OMGHC_TEST_TOOLS/bin/pwsh"
        chmod +x "$OMGHC_TEST_TOOLS/bin/pwsh"
    else
        ln -sf "$OMGHC_TEST_TOOLS/$1/bin/$1" "$OMGHC_TEST_TOOLS/bin/$1"
    fi
}

mkdir -p "$OMGHC_TEST_TOOLS/bin"
export PATH=$PATH:$OMGHC_TEST_TOOLS/bin

need_npm copilot-1.0.102 @github/copilot@1.0.102
need_npm copilot-1.0.80 @github/copilot@1.0.80
need_npm copilot-1.0.60 @github/copilot@1.0.60
need_program zsh
for version in 3.6 4; do
    need_conda "fish-$version" "fish=$version"
    ln -sf "$OMGHC_TEST_TOOLS/fish-$version/bin/fish" "$OMGHC_TEST_TOOLS/bin/fish${version%.*}"
done
ln -sf fish4 "$OMGHC_TEST_TOOLS/bin/fish"
need_npm schemas ajv@8.17.1
need_program pwsh powershell
need_program shellcheck
need_program actionlint
need_program act
need_npm runners jest@29.7.0 vitest@3.2.4 vite@6.3.5 mocha@10.8.2 tape@5.9.0
need_npm turbo turbo@2.5.8
need_program go
need_program cargo-nextest
need_program git-lfs
need_program make
need_program openssl
# Not on PATH: only the tests with a mock of GitHub run it.
need_conda gh-2.102.0 gh=2.102.0
# The sandbox's programs. Debian keeps some of them in a folder that only root has on PATH.
export PATH=$PATH:/usr/sbin
if [[ $(uname) == Linux ]] && ! type bwrap slirp4netns iptables-restore >/dev/null 2>&1; then
    echo "installing bubblewrap, slirp4netns and iptables" >&2
    as_root=$([[ $(id -u) == 0 ]] || echo sudo)
    $as_root apt-get update -qq >&2
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq bubblewrap slirp4netns iptables >/dev/null
fi
need_program python3 python
# Debian's own Python comes without pip.
if ! python3 -c 'import pip, ensurepip' 2>/dev/null; then
    need_conda python python pip
    export PATH=$OMGHC_TEST_TOOLS/python/bin:$PATH
fi
# A version manager's shim costs more than most of the tests' scripts do.
if [[ $(command -v python3) == */shims/* ]]; then
    PATH=$(python3 -c 'import os, sys; print(os.path.dirname(sys.executable))'):$PATH
fi
need_pip pytest pytest==8.3.5
need_pip pytest-9 pytest==9.0.2
need_pip ruff ruff==0.14.0
# The first with hooks in its settings.
need_conda git-2.54.0 git=2.54.0
# Reftable repositories came with git 2.45.
if ! printf '2.45\n%s\n' "$(git version | cut -d' ' -f3)" | sort -CV; then
    need_conda git git
    export PATH=$OMGHC_TEST_TOOLS/git/bin:$PATH
fi
