# shellcheck shell=bash
# Pretend machines for testing the scripts. Their programs are mocks that keep a log. Source it.

set -euo pipefail
# shellcheck disable=SC2034 # Used by the scripts that source this file.
repository=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# bare_machine NAME [TOOL...]: a user whose folder has a space in it, and a few real tools on PATH.
bare_machine() {
    name=$1 home="$scratch/é $1" variables=()
    mkdir -p "$home/bin"
    local tool
    for tool in bash chmod cmp cp dirname env ln mkdir mktemp readlink rm touch "${@:2}"; do
        ln -s "$(command -v "$tool")" "$home/bin/"
    done
}

# mock NAME BODY: a program that logs its call. Bodies are expanded when they run.
mock() {
    # shellcheck disable=SC2016
    printf '#!%s\necho "%s $*" >>"$HOME/calls"\n%s\n' "$BASH" "$1" "$2" >"$home/bin/$1"
    chmod +x "$home/bin/$1"
}

fail() {
    echo "FAILED on '$name': $1" && cat "$home/calls"
    exit 1
}

# run STATUS [VARIABLE=VALUE...] COMMAND...: its output joins the log of calls. It reads `typed`, and
# also has the machine's `variables`.
run() {
    local wanted=$1 status=0
    shift
    : >"$home/calls"
    (cd / && env -i HOME="$home" PATH="$home/bin" CARGO_TARGET_DIR="$home/target" "${variables[@]}" "$@") \
        <<<"${typed:-}" >>"$home/calls" 2>&1 || status=$?
    [[ $status == "$wanted" ]] || fail "exit code $status"
}

saw() { grep -qE -- "$1" "$home/calls" || fail "expected /$1/"; }
never() { ! grep -qE -- "$1" "$home/calls" || fail "didn't expect /$1/"; }
