# Installs what the tests need on Windows, and runs them. Arguments go to `cargo test`.
# Tests marked `#[ignore]` stay skipped, because what they need is set up only on Linux.
#
#   powershell -ExecutionPolicy Bypass -File scripts\test.ps1

. "$PSScriptRoot/common.ps1"
$typed = @(Get-TypedArguments $MyInvocation $args)

Install-Compilers
if (-not (Install-Dotnet)) { Stop-Script 'the tests of C# scripting need the .NET SDK.' }

Invoke-Program cargo ($settings.test_arguments + $typed)
exit $LASTEXITCODE
