#!/bin/sh
# Installs harsh-critic from a release archive or from source, and optionally its hook in a repository.
set -eu

usage() {
    echo "usage: $0 [--prefix DIR] [--release URL | --build] [REPOSITORY]"
    echo "Installs DIR/bin/harsh-critic (default: ~/.local/bin), and the pre-commit hook in REPOSITORY."
    echo "It takes the archive from the folder at URL, or from this checkout's release. Without one, it builds."
}

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

# The release that holds exactly this source: the checkout is clean, and at the tag of a GitHub repository.
own_release() {
    [ -e "$source/.git" ] && [ -z "$(git -C "$source" status --porcelain --untracked-files=no)" ] || return 0
    tag=$(git -C "$source" describe --tags --exact-match --match 'v*' 2>/dev/null) || return 0
    name=$(git -C "$source" config --get remote.origin.url | sed -nE 's#\.git$##; s#^(https://|git@)github\.com[:/]##p')
    [ -z "$name" ] || echo "https://github.com/$name/releases/download/$tag"
}

platform() {
    case $(uname -sm) in
        'Linux x86_64') echo x86_64-unknown-linux-gnu ;;
        'Linux aarch64') echo aarch64-unknown-linux-gnu ;;
        'Darwin arm64') echo aarch64-apple-darwin ;;
        M*_NT*x86_64) echo x86_64-pc-windows-msvc ;;
    esac
}

sha256() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# Sets `program`, unless the release has no archive that runs here.
download() {
    folder=harsh-critic-$(platform)
    archive=$folder.tar.gz
    curl -fsL --connect-timeout 20 -o "$scratch/$archive" "$release/$archive" || return 0
    expected=$(curl -fsL "$release/SHA256SUMS" | awk -v name="$archive" '$2 == name { print $1 }')
    [ "$(sha256 <"$scratch/$archive")" = "$expected" ] ||
        fail "$archive does not match $release/SHA256SUMS, so nothing was installed; try again, or pass --build"
    tar -xzf "$scratch/$archive" -C "$scratch"
    if "$scratch/$folder/$file" --version >/dev/null 2>&1; then program=$scratch/$folder/$file; fi
}

build() {
    command -v cargo >/dev/null || fail "cargo is not on PATH; building needs a C compiler and Rust 1.95 or later"
    # rustup looks for its toolchains under HOME, which need not be the home that it was installed in.
    rustup_home=$(dirname "$(command -v cargo)")/../../.rustup
    if ! cargo --version >/dev/null 2>&1 && [ -d "$rustup_home" ]; then
        export RUSTUP_HOME="$rustup_home"
    fi
    target=${CARGO_TARGET_DIR:-$source/target}
    # Unless CFLAGS is set, the grammars are compiled with warnings on, which triples the time of some.
    CFLAGS=${CFLAGS--pipe} cargo build --release --locked --manifest-path "$source/Cargo.toml" --target-dir "$target"
    program=$target/release/$file
}

command -v git >/dev/null || fail "git is not on PATH; install it"
source=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
release=$(own_release)
prefix=${HOME:-}/.local
repository=''
while [ $# -gt 0 ]; do
    case $1 in
        --prefix) [ $# -ge 2 ] || fail "--prefix needs a folder"; prefix=$2; shift ;;
        --prefix=*) prefix=${1#--prefix=} ;;
        --release) [ $# -ge 2 ] || fail "--release needs a URL"; release=${2%/}; shift ;;
        --build) release='' ;;
        -h | --help) usage; exit 0 ;;
        -*) usage >&2; fail "unknown option $1" ;;
        *) [ -z "$repository" ] || fail "give one repository at most"; repository=$1 ;;
    esac
    shift
done

if [ -n "$repository" ]; then
    git -C "$repository" rev-parse --show-toplevel >/dev/null 2>&1 || fail "$repository is not a git work tree; run 'git init' there first"
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
case $(platform) in *windows*) file=harsh-critic.exe ;; *) file=harsh-critic ;; esac
program=''
if [ -n "$release" ]; then
    download
    [ -n "$program" ] || echo "No archive for this machine came from $release, so the program is built."
fi
[ -n "$program" ] || build

mkdir -p "$prefix/bin"
bin=$(CDPATH='' cd -- "$prefix/bin" && pwd)
# A rename is atomic, and works while the old program is running.
cp "$program" "$bin/.harsh-critic.new"
mv -f "$bin/.harsh-critic.new" "$bin/$file"
echo "Installed $("$bin/harsh-critic" --version) as $bin/harsh-critic"

case :$PATH: in
    *":$bin:"*) ;;
    *) echo "Add it to your PATH: export PATH=\"$bin:\$PATH\"" ;;
esac
if [ -n "$repository" ]; then
    (cd -- "$repository" && "$bin/harsh-critic" install)
fi
echo "Next: run 'harsh-critic init' in your repository."
