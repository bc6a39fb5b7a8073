# shellcheck shell=bash
# Toolchains and emulators for the other platforms, on x86-64 Linux. Source it after common.sh.

windows_triple=x86_64-pc-windows-gnu
arm_triple=aarch64-unknown-linux-gnu
# shellcheck disable=SC2154 # common.sh sets it.
wine_prefix=$data_dir/wine

need_rust_target() {
    [[ -d $(rustc --print target-libdir --target "$1") ]] && return
    { announce "Rust's standard library for $1, into your toolchain" && { rustup target add "$1" || build_rust_target "$1"; }; } ||
        die "Rust can't build for $1. Run: rustup target add $1"
}

# For a machine where rustup can't download: builds the library from conda-forge's copy of its source.
build_rust_target() {
    local version source library work
    read -r _ version _ < <(rustc --version)
    source=$data_dir/rust-src/lib/rustlib/src/rust/library library=$(rustc --print target-libdir --target "$1")
    conda_program >/dev/null && conda_install "$data_dir/rust-src" "rust-src=$version" && work=$(mktemp -d) || return
    (
        export RUSTC_BOOTSTRAP=1
        cargo new --quiet --vcs none --lib "$work/empty" && cd "$work/empty" &&
            __CARGO_TESTS_ONLY_SRC_ROOT=$source RUSTFLAGS=-Cembed-bitcode=yes \
                cargo build --release --target "$1" --target-dir "$work/target" -Zbuild-std=std,panic_unwind,panic_abort,test || exit
        mkdir "$work/lib" && cp "$work/target/$1"/release/deps/*.{rlib,rmeta} "$work/lib" && rm "$work"/lib/libempty-* || exit
        [[ $1 == *-windows-gnu ]] || exit 0
        for object in rsbegin rsend; do
            rustc --target "$1" --emit=obj -o "$work/lib/$object.o" "$source/rtstartup/$object.rs" || exit
        done
    ) && mkdir -p "${library%/*}" && mv "$work/lib" "$library"
    rm -rf "$work"
    [[ -d $library ]]
}

# Build scripts and macros run on this machine, so cross-building also needs its C compiler and library.
need_windows_toolchain() {
    need_packages gcc:cc libc6-dev \
        gcc-mingw-w64-x86-64-posix:x86_64-w64-mingw32-gcc g++-mingw-w64-x86-64-posix:x86_64-w64-mingw32-g++
    need_rust_target "$windows_triple"
}

need_arm() {
    need_packages gcc:cc libc6-dev \
        gcc-aarch64-linux-gnu:aarch64-linux-gnu-gcc libc6-dev-arm64-cross qemu-user:qemu-aarch64
    need_rust_target "$arm_triple"
}

use_wine_prefix() {
    export WINEPREFIX=$wine_prefix WINEDEBUG=${WINEDEBUG:--all}
    # Wine 8's Direct3D 12 can't compile wgpu's shaders. Without it, Vulkan is used.
    export WINEDLLOVERRIDES=${WINEDLLOVERRIDES-d3d12=d;winemenubuilder.exe=d}
    # With this on, the C# compiler crashes in most cold runs under Wine.
    export DOTNET_EnableWriteXorExecute=0
    # Wine passes the environment on, and these name Linux's .NET.
    unset DOTNET_ROOT CONDA_PREFIX
}

# Downloads the .NET SDK for Windows into $wine_prefix/sdk/dotnet.
fetch_windows_dotnet() {
    local folder=$wine_prefix/sdk
    # shellcheck disable=SC2154 # settings.sh sets it.
    conda_program >/dev/null && CONDA_SUBDIR=win-64 conda_install "$folder" "dotnet-sdk=$dotnet_major" && return
    need_packages curl:curl ca-certificates unzip:unzip
    curl --proto '=https' -fsSL -o "$folder.zip" "https://aka.ms/dotnet/$dotnet_major.0/dotnet-sdk-win-x64.zip" ||
        die "couldn't download the .NET SDK for Windows."
    mkdir -p "$folder"
    unzip -q -o "$folder.zip" -d "$folder/dotnet"
    rm "$folder.zip"
}

# Makes a Wine prefix, with Windows' .NET SDK in the folder where Microsoft's installer puts it.
need_wine() {
    need_windows_toolchain
    # Wine draws through this machine's Vulkan and X11 libraries.
    # shellcheck disable=SC2154 # common.sh sets it.
    need_packages wine:wine wine64 "${engine_packages[@]}"
    [[ -f $wine_prefix/ready ]] || make_wine_prefix
    # The prefix keeps the source of the fixes that it has.
    cmp -s scripts/wine-fixes.c "$wine_prefix/ready" && return
    x86_64-w64-mingw32-gcc -O1 -shared -o "$wine_prefix/drive_c/windows/system32/bcryptprimitives.dll" \
        scripts/wine-fixes.c -ladvapi32
    cp scripts/wine-fixes.c "$wine_prefix/ready"
}

make_wine_prefix() {
    announce "a Wine prefix with the .NET $dotnet_major SDK for Windows, from conda-forge or Microsoft, into $wine_prefix" ||
        die "Wine isn't set up."
    mkdir -p "$wine_prefix"
    (
        use_wine_prefix
        # These overrides stop Wine asking for Mono and Gecko.
        WINEDLLOVERRIDES="mscoree,mshtml=;winemenubuilder.exe=d" wineboot --init
        winecfg -v win10
        wineserver --wait
    )
    fetch_windows_dotnet
    ln -sfn "$wine_prefix/sdk/dotnet" "$wine_prefix/drive_c/Program Files/dotnet"
}
