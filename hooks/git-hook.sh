#!/bin/sh
# harsh-critic git hook, version 1. `harsh-critic uninstall` removes it.
hook=pre-commit
binary=''
opt_in=''

# A hook that other people or repositories share cannot name this machine's program.
[ -n "$binary" ] || binary=$(git config --get harsh-critic.binary)

# Git sends the pushed refs once, and both hooks need them.
refs=''
[ "$hook" != pre-push ] || refs=$(cat)
with_refs() {
    if [ -n "$refs" ]; then printf '%s\n' "$refs" | "$@"; else "$@"; fi
}

# The hook that was here before runs first, because it may format and restage files.
kept="${0%/*}/$hook.before-harsh-critic"
run_kept() (
    # A hook that looks at its own path runs under its old name, in a stand-in for its folder.
    grep -qE '\$\{?0|BASH_SOURCE|argv|PROGRAM_NAME|__FILE__|__file|import\.meta' "$kept" || exec "$kept" "$@"
    folder=$(CDPATH='' cd -- "${0%/*}" && pwd -P)
    stand_in=$(mktemp -d "$folder.XXXXXX" 2>/dev/null) || exec "$kept" "$@"
    trap 'rm -rf "$stand_in"' EXIT
    trap 'exit 1' HUP INT TERM
    echo '*' >"$stand_in/.gitignore"
    for entry in "$folder"/* "$folder"/.[!.]*; do
        case ${entry##*/} in
            "$hook" | .gitignore | *.sample) ;;
            "${kept##*/}") cp -RPp "$entry" "$stand_in/$hook" ;;
            # `find` would not enter a link.
            *.d) cp -RPp "$entry" "$stand_in" ;;
            *) [ ! -e "$entry" ] || ln -s "$entry" "$stand_in" ;;
        esac
    done
    "$stand_in/$hook" "$@"
)
if [ -x "$kept" ] && [ -z "${HARSH_CRITIC_PROBE:-}" ]; then
    with_refs run_kept "$@" || exit
fi
[ -z "$opt_in" ] || [ -n "$binary" ] || exit 0

if [ ! -x "$binary" ]; then
    if ! found=$(PATH="$PATH:$HOME/.local/bin:$HOME/.cargo/bin" && command -v harsh-critic); then
        echo "harsh-critic: the program was not found at ${binary:-its usual places} or on PATH, so nothing was checked." >&2
        echo "Reinstall it and run 'harsh-critic install', or remove $0." >&2
        exit 1
    fi
    binary=$found
fi

[ -z "${HARSH_CRITIC_PROBE:-}" ] || exec "$binary" --version
case $hook in
    commit-msg) exec "$binary" commit_msg "$1" ;;
    pre-push) with_refs "$binary" before_push ;;
    *) exec "$binary" before_commit ;;
esac
