# shellcheck shell=bash disable=SC2034
# What the set-up scripts of every platform agree on. Bash sources this file and common.ps1 reads it,
# so keep each setting to one line, as NAME=WORD or NAME=(WORD WORD), with no quotes or variables.

dotnet_major=10
# Every .NET SDK has this file, in its folder under sdk/.
csharp_compiler=Roslyn/bincore/csc.dll

# Arguments of cargo.
build_arguments=(build --release --locked --bin filbert --bin filbert-player)
test_arguments=(test --workspace --locked)

# Arguments of filbert.
start_arguments=(edit --sample orbits)
