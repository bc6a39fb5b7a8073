# shellcheck shell=bash
# What the scripts share: finding and installing what Filbert needs. Source it; it enters the repository.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
# shellcheck source=scripts/settings.sh
source scripts/settings.sh

export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1

# The engine looks here for .NET with no variable set. A relative XDG_DATA_HOME doesn't count.
case ${XDG_DATA_HOME:-} in
    /*) data_dir=$XDG_DATA_HOME/filbert ;;
    *) data_dir=$HOME/.local/share/filbert ;;
esac

# Debian and Ubuntu packages. PACKAGE:COMMAND is satisfied by that command, wherever it came from.
# shellcheck disable=SC2034 # Used by the scripts that source this file.
engine_packages=(
    g++:c++ pkg-config:pkg-config libasound2-dev libudev-dev
    libvulkan1 mesa-vulkan-drivers libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0
    openssl # The C# compiler loads libssl, whose own package's name varies.
)
# shellcheck disable=SC2034 # Used by the scripts that source this file.
test_packages=(xvfb:Xvfb xdotool:xdotool x11-xkb-utils:setxkbmap imagemagick:import fonts-noto-cjk tiled:tmxrasterizer)

say() { printf '%s\n' "$*" >&2; }
die() { say "error: $*"; exit 1; }
# part TITLE COMMAND…: runs the command, and says how long it took.
part() {
    local start=$SECONDS
    "${@:2}"
    say "$1: $((SECONDS - start)) s"
}
has() { command -v "$1" >/dev/null; }

need_cargo() {
    has cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
    has cargo || die "Filbert needs Rust, and cargo isn't on PATH. Install it with rustup."
}

# Says what is about to be installed. On a terminal, asks first.
announce() {
    say "Filbert needs to install $1."
    [[ -t 0 ]] || return 0
    local answer
    read -r -p "Go ahead? [Y/n] " answer || return 1
    [[ $answer =~ ^([Yy]|[Yy][Ee][Ss])?$ ]]
}

apt_get() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120 "$@")
    if [[ $(id -u) == 0 ]]; then
        "${command[@]}"
    elif has sudo; then
        sudo "${command[@]}"
    else
        say "Installing packages needs root, and there is no sudo."
        return 1
    fi
}

update_package_lists() {
    [[ -z ${lists_updated:-} ]] || return 0
    lists_updated=1
    # One broken source shouldn't stop an install from the others.
    apt_get update -qq || say "warning: couldn't update the package lists."
}

apt_install() {
    update_package_lists
    apt_get install -y -qq --no-install-recommends "$@"
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# Installs those of the given packages that are missing.
need_packages() {
    local wanted missing=()
    for wanted in "$@"; do
        if [[ $wanted == *:* ]]; then
            has "${wanted#*:}" || missing+=("${wanted%:*}")
        else
            is_installed "$wanted" || missing+=("$wanted")
        fi
    done
    ((${#missing[@]})) || return 0
    if ! has apt-get; then
        say "warning: this isn't Debian or Ubuntu. Check that you have the equivalents of: ${missing[*]}"
    elif ! { announce "these packages: ${missing[*]}" && apt_install "${missing[@]}"; }; then
        die "packages are missing. As root, run: apt-get install ${missing[*]}"
    fi
}

conda_program() {
    local program
    for program in micromamba mamba conda; do
        command -v "$program" && return
    done
    return 1
}

# conda_install FOLDER PACKAGE. An environment left by an interrupted run is completed.
conda_install() {
    local action=create
    [[ -d $1/conda-meta ]] && action=install
    "$(conda_program)" "$action" -y -q -p "$1" --override-channels -c conda-forge "$2"
}

# Looks where the engine looks.
has_dotnet() {
    local place root on_path=
    has dotnet && on_path=$(dirname "$(readlink -f "$(command -v dotnet)")")
    for place in "${DOTNET_ROOT:-}" "$on_path" "$data_dir/dotnet" "${CONDA_PREFIX:-}" "$HOME/.dotnet" \
        /usr/lib/dotnet /usr/lib64/dotnet /usr/share/dotnet; do
        [[ -n $place ]] || continue
        for root in "$place" "$place/lib/dotnet"; do
            [[ -x $root/dotnet ]] || continue
            set -- "$root/sdk/$dotnet_major".*/"$csharp_compiler"
            [[ -f $1 ]] && return
        done
    done
    return 1
}

dotnet_from_conda() {
    conda_program >/dev/null && conda_install "$data_dir/dotnet" "dotnet-sdk=$dotnet_major"
}

dotnet_from_distribution() {
    has apt-get || return 1
    update_package_lists
    apt-cache show "dotnet-sdk-$dotnet_major.0" &>/dev/null && apt_install "dotnet-sdk-$dotnet_major.0"
}

dotnet_from_microsoft() {
    has curl || apt_install curl ca-certificates || return 1
    local installer status=0
    installer=$(mktemp) || return 1
    curl --proto '=https' -fsSL -o "$installer" https://dot.net/v1/dotnet-install.sh &&
        bash "$installer" --channel "$dotnet_major.0" --install-dir "$data_dir/dotnet" --no-path ||
        status=$?
    rm -f "$installer"
    return "$status"
}

# Fails, having said why, if there is still no SDK afterwards.
need_dotnet() {
    # With FILBERT_DOTNET set the engine looks nowhere else, so installing wouldn't help.
    if [[ -n ${FILBERT_DOTNET:-} ]] || has_dotnet; then return 0; fi
    announce "the .NET $dotnet_major SDK, for C# scripts: from conda-forge or Microsoft into $data_dir/dotnet, or as your distribution's package" ||
        return 1
    local source
    for source in conda distribution microsoft; do
        "dotnet_from_$source" && has_dotnet && return
    done
    say "Couldn't install the .NET $dotnet_major SDK. Install it yourself, and set DOTNET_ROOT to its folder."
    return 1
}

newer_lavapipe() {
    set -- "$data_dir"/lavapipe/share/vulkan/icd.d/lvp_icd*.json
    [[ -f $1 ]] && printf '%s\n' "$1"
}

# Debian's software Vulkan lacks texture binding arrays, so tests of that path need a newer one.
want_binding_arrays() {
    [[ -z ${FILBERT_BINDING_ARRAY_ICD:-} ]] || return 0
    if ! newer_lavapipe >/dev/null && conda_program >/dev/null &&
        announce "a newer software Vulkan driver, for tests only, into $data_dir/lavapipe"; then
        conda_install "$data_dir/lavapipe" mesa-lavapipe || true
    fi
    local icd
    if icd=$(newer_lavapipe); then
        export FILBERT_BINDING_ARRAY_ICD=$icd
    else
        say "note: without conda-forge's lavapipe, tests of texture binding arrays are skipped."
    fi
}
