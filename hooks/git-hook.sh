#!/bin/sh
# harsh-critic git hook, version 2. `harsh-critic uninstall` removes it.
hook=pre-commit
binary=''
opt_in=''
search="$PATH"

# Git sends the pushed refs once, and every part of this file needs them.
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

run_gate() {
    # A hook that other people or repositories share cannot name this machine's program.
    [ -n "$binary" ] || binary=$(git config --get harsh-critic.binary)
    [ -z "$opt_in" ] || [ -n "$binary" ] || return 0

    if [ -x "$binary" ]; then
        found=$binary
    elif ! found=$(PATH=$search && command -v harsh-critic); then
        if [ -z "$binary" ]; then
            echo "harsh-critic is not installed, so nothing was checked." >&2
            return 0
        fi
        echo "harsh-critic: the program was not found at $binary or on PATH, so nothing was checked." >&2
        echo "Reinstall it and run 'harsh-critic install', or remove $0." >&2
        return 1
    fi
    case $hook in
        commit-msg) "$found" commit_msg "$1" ;;
        pre-push) with_refs "$found" before_push ;;
        *) "$found" before_commit ;;
    esac
}

if [ -x "$kept" ] && [ -z "${HARSH_CRITIC_PROBE:-}" ]; then
    with_refs run_kept "$@" || exit
fi
run_gate "$@" || exit
[ -z "$refs" ] || exec <<REFS
$refs
REFS
# End of the harsh-critic git hook. Lines below run when it passes.
