# What start.ps1 and test.ps1 share: finding and installing what Filbert needs on Windows. Dot-source it.
# These scripts must run in Windows PowerShell 5.1, so they keep to its syntax, and to ASCII.

Set-StrictMode -Version 2
$ErrorActionPreference = 'Stop'

$env:DOTNET_CLI_TELEMETRY_OPTOUT = '1'
$env:DOTNET_NOLOGO = '1'

$repository = Split-Path -Parent $PSScriptRoot
# The engine looks here for .NET with no variable set.
$ownDotnet = [IO.Path]::Combine($env:LOCALAPPDATA, 'filbert', 'dotnet')

# Each setting is a list of words.
$settings = @{}
foreach ($line in [IO.File]::ReadAllLines("$PSScriptRoot/settings.sh")) {
    if ($line -match '^(\w+)=\(?([^)]*)') { $settings[$Matches[1]] = -split $Matches[2] }
}
$dotnetMajor = $settings.dotnet_major[0]

function Stop-Script([string]$Reason) {
    Write-Host "error: $Reason"
    exit 1
}

# Returns a script's arguments as they were typed, given its $MyInvocation and $args.
function Get-TypedArguments($Invocation, [object[]]$Parsed) {
    # PowerShell splits an argument such as --screenshot=C:\a.png at its colon, but the command line has it whole.
    $words = [Environment]::GetCommandLineArgs()
    $isOutermost = -not $Invocation.ScriptName
    for ($index = 1; $isOutermost -and $index -lt $words.Count; $index++) {
        if ($words[$index - 1] -like '-f*' -and $words[$index] -like "*$($Invocation.MyCommand.Name)") {
            return $words | Select-Object -Skip ($index + 1)
        }
    }
    # At a prompt, PowerShell reads a,b as a list.
    foreach ($word in $Parsed) { $word -join ',' }
}

# Returns the program's path, or nothing.
function Find-Program([string]$Name) {
    Get-Command $Name -CommandType Application -ErrorAction Ignore | Select-Object -First 1 -ExpandProperty Path
}

# Runs a program in the repository, and leaves its status in $LASTEXITCODE.
function Invoke-Program([string]$Program, [string[]]$Arguments) {
    Push-Location -LiteralPath $repository
    try {
        # Otherwise Windows PowerShell stops at the first line of a redirected standard error.
        $ErrorActionPreference = 'Continue'
        & $Program @Arguments
    } finally {
        Pop-Location
    }
}

# Puts a folder first on this process's PATH, if it exists.
function Add-ToPath([string]$Folder) {
    if ([IO.Directory]::Exists($Folder)) { $env:PATH = [IO.Path]::GetFullPath($Folder) + [IO.Path]::PathSeparator + $env:PATH }
}

function Get-Subfolders([string]$Folder, [string]$Pattern) {
    if ([IO.Directory]::Exists($Folder)) { [IO.Directory]::GetDirectories($Folder, $Pattern) }
}

# Says what is about to be installed. On a terminal, asks first.
function Confirm-Install([string]$What) {
    Write-Host "Filbert needs to install $What."
    $question = 'Go ahead? [Y/n]'
    if (-not [Environment]::UserInteractive) {
        return $true
    } elseif ($Host.Name -ne 'ConsoleHost') {
        # An editor such as PowerShell ISE has no console, but can still ask.
        $answer = Read-Host $question
    } elseif ([Console]::IsInputRedirected) {
        return $true
    } else {
        [Console]::Error.Write("$question ")
        $answer = [Console]::In.ReadLine()
    }
    $null -ne $answer -and $answer -match '^(y|yes)?$'
}

# Callers look for the result themselves, because an installer that wants a restart also reports a failure.
function Invoke-Winget([string]$Id, [string[]]$Options = @()) {
    $agreements = '--accept-source-agreements', '--accept-package-agreements'
    Invoke-Program winget (@('install', '--id', $Id, '--exact', '--source', 'winget') + $agreements + $Options) | Out-Host
}

# Installs a winget package unless the test passes, and stops the script if it still fails afterwards.
function Install-Tool([string]$What, [string]$Id, [scriptblock]$Test, [string]$Page, [string[]]$Options = @()) {
    if (& $Test) { return }
    if ((Find-Program winget) -and (Confirm-Install "$What, by accepting the terms of the winget package $Id")) {
        Invoke-Winget $Id $Options
        if (& $Test) { return }
    }
    Stop-Script "Filbert needs $What. Install it from $Page, and run this again in a new terminal."
}

# An installer changes PATH only for new terminals, so this and Test-MinGW also look in its folder.
function Test-Rust {
    if (-not (Find-Program cargo)) {
        Add-ToPath $(if ($env:CARGO_HOME) { "$env:CARGO_HOME/bin" } else { "$env:USERPROFILE/.cargo/bin" })
    }
    [bool](Find-Program cargo)
}

function Test-MinGW {
    if (-not (Find-Program g++)) {
        foreach ($package in Get-Subfolders "$env:LOCALAPPDATA/Microsoft/WinGet/Packages" 'BrechtSanders.WinLibs.*') {
            Add-ToPath "$package/mingw64/bin"
        }
    }
    [bool](Find-Program g++)
}

function Test-VisualCpp {
    if (Find-Program cl) { return $true }
    $vswhere = "${env:ProgramFiles(x86)}/Microsoft Visual Studio/Installer/vswhere.exe"
    $query = '-products', '*', '-requires', 'Microsoft.VisualStudio.Component.VC.Tools.x86.x64', '-property', 'installationPath'
    [IO.File]::Exists($vswhere) -and (Invoke-Program $vswhere $query)
}

# Installs Rust, and the C and C++ compiler that suits it.
function Install-Compilers {
    Install-Tool 'Rust' Rustlang.Rustup { Test-Rust } 'https://rustup.rs'
    $triple = Invoke-Program rustc '--print', 'host-tuple'
    if ($LASTEXITCODE) { Stop-Script "rustc doesn't work, or is too old. Run: rustup default stable, then: rustup update" }

    if ($triple -like '*-windows-msvc') {
        # --force runs the installer even if the Build Tools are there without C++.
        $options = '--force', '--override',
            '--wait --passive --norestart --add Microsoft.VisualStudio.Workload.VCTools --includeRecommended'
        Install-Tool 'Visual Studio Build Tools with C++' Microsoft.VisualStudio.2022.BuildTools { Test-VisualCpp } `
            'https://visualstudio.microsoft.com/downloads' $options
    } elseif ($triple -like '*-windows-gnu') {
        # Rust's standard library for this triple uses MSVCRT.
        Install-Tool 'MinGW-w64' BrechtSanders.WinLibs.POSIX.MSVCRT { Test-MinGW } 'https://winlibs.com'
    } else {
        Write-Host "warning: check that you have a C and C++ compiler for $triple."
    }
}

# Looks where the engine looks.
function Test-Dotnet {
    $places = @(
        $env:DOTNET_ROOT
        $env:PATH -split [IO.Path]::PathSeparator
        $ownDotnet
        $env:CONDA_PREFIX
        "$env:USERPROFILE/.dotnet"
        "$env:LOCALAPPDATA/Microsoft/dotnet"
        "$env:ProgramFiles/dotnet/x64"
        "$env:ProgramFiles/dotnet"
    )
    # A conda environment keeps .NET in a subfolder.
    foreach ($root in $places | Where-Object { $_ } | ForEach-Object { $_, "$_/dotnet" }) {
        if (-not [IO.File]::Exists("$root/dotnet.exe")) { continue }
        foreach ($sdk in Get-Subfolders "$root/sdk" "$dotnetMajor.*") {
            if ([IO.File]::Exists("$sdk/$($settings.csharp_compiler)")) { return $true }
        }
    }
    $false
}

# This needs no administrator.
function Install-DotnetFromMicrosoft {
    $installer = [IO.Path]::Combine([IO.Path]::GetTempPath(), "dotnet-install-$([Guid]::NewGuid()).ps1")
    try {
        Invoke-Program curl.exe '--proto', '=https', '-fsSL', '-o', $installer, 'https://dot.net/v1/dotnet-install.ps1'
        if ($LASTEXITCODE -eq 0) { & $installer -Channel "$dotnetMajor.0" -InstallDir $ownDotnet -NoPath }
    } catch {
        Write-Host "warning: $_"
    } finally {
        [IO.File]::Delete($installer)
    }
}

# Returns false, having said why, if there is still no SDK afterwards.
function Install-Dotnet {
    # With FILBERT_DOTNET set the engine looks nowhere else, so installing wouldn't help.
    if ($env:FILBERT_DOTNET -or (Test-Dotnet)) { return $true }
    $id = "Microsoft.DotNet.SDK.$dotnetMajor"
    $what = "the .NET $dotnetMajor SDK, for C# scripts: from Microsoft into $ownDotnet, or as the winget package $id"
    if (-not (Confirm-Install $what)) { return $false }
    Install-DotnetFromMicrosoft | Out-Host
    if (-not (Test-Dotnet) -and (Find-Program winget)) { Invoke-Winget $id }
    if (Test-Dotnet) { return $true }
    Write-Host "Couldn't install the .NET $dotnetMajor SDK. Install it yourself, and set DOTNET_ROOT to its folder."
    $false
}
