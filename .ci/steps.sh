# shellcheck shell=bash
# What .ci/run and .ci/run-slow share. Source it; it enters the repository.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

step() {
    say "==> $*"
    local start=$SECONDS
    "$@"
    say "<== passed in $((SECONDS - start)) s"
}

if [[ -d ../shared/corpus ]]; then
    FILBERT_CORPUS=$(realpath ../shared/corpus)
    export FILBERT_CORPUS
fi
# Nothing is built twice here, so incremental state would only cost time and disk.
export CARGO_INCREMENTAL=0

need_cargo
