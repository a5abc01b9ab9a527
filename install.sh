#!/bin/sh
# Builds harsh-critic, installs the program, and optionally installs its hook in a repository.
set -eu

usage() {
    echo "usage: $0 [--prefix DIR] [REPOSITORY]"
    echo "Installs DIR/bin/harsh-critic (default: ~/.local/bin), and the pre-commit hook in REPOSITORY."
}

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

prefix=${HOME:-}/.local
repository=''
while [ $# -gt 0 ]; do
    case $1 in
        --prefix) [ $# -ge 2 ] || fail "--prefix needs a folder"; prefix=$2; shift ;;
        --prefix=*) prefix=${1#--prefix=} ;;
        -h | --help) usage; exit 0 ;;
        -*) usage >&2; fail "unknown option $1" ;;
        *) [ -z "$repository" ] || fail "give one repository at most"; repository=$1 ;;
    esac
    shift
done

for tool in git cargo; do
    command -v $tool >/dev/null || fail "$tool is not on PATH; building needs git, a C compiler and Rust 1.95 or later"
done
if [ -n "$repository" ]; then
    git -C "$repository" rev-parse --show-toplevel >/dev/null 2>&1 || fail "$repository is not a git work tree; run 'git init' there first"
fi

# rustup looks for its toolchains under HOME, which need not be the home that it was installed in.
rustup_home=$(dirname "$(command -v cargo)")/../../.rustup
if ! cargo --version >/dev/null 2>&1 && [ -d "$rustup_home" ]; then
    export RUSTUP_HOME="$rustup_home"
fi

source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
target=${CARGO_TARGET_DIR:-$source/target}
cargo build --release --locked --manifest-path "$source/Cargo.toml" --target-dir "$target"

mkdir -p "$prefix/bin"
bin=$(CDPATH='' cd -- "$prefix/bin" && pwd)
# A rename is atomic, and works while the old program is running.
cp "$target/release/harsh-critic" "$bin/.harsh-critic.new"
mv -f "$bin/.harsh-critic.new" "$bin/harsh-critic"
echo "Installed $("$bin/harsh-critic" --version) as $bin/harsh-critic"

case :$PATH: in
    *":$bin:"*) ;;
    *) echo "Add it to your PATH: export PATH=\"$bin:\$PATH\"" ;;
esac
if [ -n "$repository" ]; then
    (cd -- "$repository" && "$bin/harsh-critic" install)
fi
echo "Next: run 'harsh-critic init' in your repository."
