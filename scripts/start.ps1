# Installs what is missing on Windows, builds Filbert, and opens the editor on a sample.
# Arguments go to `filbert edit`.
#
#   powershell -ExecutionPolicy Bypass -File scripts\start.ps1

. "$PSScriptRoot/common.ps1"
$typed = @(Get-TypedArguments $MyInvocation $args)

Install-Compilers
if (-not (Install-Dotnet)) { Write-Host "warning: going on without .NET, so C# scripts won't run." }

Invoke-Program cargo $settings.build_arguments
if ($LASTEXITCODE) { exit $LASTEXITCODE }

$target = if ($env:CARGO_TARGET_DIR) { $env:CARGO_TARGET_DIR } else { 'target' }
$editor = [IO.Path]::Combine($repository, $target, 'release', 'filbert.exe')
if (-not [IO.File]::Exists($editor)) { Stop-Script "there is no $editor. Set CARGO_TARGET_DIR to the folder that Cargo builds in." }
Invoke-Program $editor ($settings.start_arguments + $typed)
exit $LASTEXITCODE
