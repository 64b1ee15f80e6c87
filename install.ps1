# Installs omghc, gets Copilot CLI if it is missing, and sets up your shells and Copilot. Run it again at any time.
# It takes this version's release from the clone's origin if there is one, and otherwise builds. --build always builds, and
# --program-only stops after omghc. Other arguments go to `omghc setup`. CARGO_INSTALL_ROOT picks another folder than cargo's.

function Find-Program($name) {
    # VS Code's terminals have a launcher named copilot, which is not Copilot CLI.
    Get-Command $name -CommandType Application -All -ErrorAction Ignore |
        Where-Object Source -NotMatch 'copilotCli[\\/]' | Select-Object -First 1
}

$cargoHome = if ($env:CARGO_HOME) { $env:CARGO_HOME } else { Join-Path $HOME '.cargo' }
$root = if ($env:CARGO_INSTALL_ROOT) { $env:CARGO_INSTALL_ROOT } else { $cargoHome }
$bin = Join-Path $root 'bin'
$omghc = Join-Path $bin 'omghc'
$record = Join-Path $root '.omghc-release'

# False where there is none that runs here.
function Install-Release($origin, $version) {
    $site = "$origin" -replace '^ssh://([^@/]*@)?([^:/]*)(:\d*)?/', 'https://$2/' -replace '^[^@/:]*@([^:/]*):', 'https://$1/' -replace '(\.git)?/*$'
    if ($site -notmatch '^https?://') { return $false }
    $site += "/releases/download/v$version"
    $name = if ($env:OS -eq 'Windows_NT') { 'omghc-x86_64-pc-windows-msvc' } else {
        "omghc-$((uname -m) -replace 'arm64', 'aarch64')-$(if ($IsMacOS) { 'apple-darwin' } else { 'unknown-linux-gnu' })"
    }
    $file = $name + $(if ($env:OS -eq 'Windows_NT') { '.zip' } else { '.tar.gz' })
    $work = (New-Item -ItemType Directory -Force (Join-Path $root ".omghc-$PID")).FullName
    $sums, $archive, $programs = 'sums', $file, "$name/bin" | ForEach-Object { Join-Path $work $_ }
    $ProgressPreference, $ErrorActionPreference = 'SilentlyContinue', 'Stop'
    try {
        try {
            Invoke-WebRequest -UseBasicParsing "$site/SHA256SUMS" -OutFile $sums
            $wanted = @(Get-Content -LiteralPath $sums) -match "[ *]$([regex]::Escape($file))$" -replace ' .*'
            if (-not $wanted) { return $false }
            Invoke-WebRequest -UseBasicParsing "$site/$file" -OutFile $archive
        } catch { return $false }
        if ((Get-FileHash -Algorithm SHA256 -LiteralPath $archive).Hash -ne $wanted[0]) {
            [Console]::Error.WriteLine("error: the checksum of $file is wrong, so nothing was installed`nhint: try again, or build with --build")
            exit 1
        }
        if ($file -like '*.zip') { Expand-Archive -LiteralPath $archive $work } else { tar -xzf $archive -C $work }
        try { & (Join-Path $programs 'omghc') --version | Out-Null } catch { return $false }
        if ($LASTEXITCODE) { return $false }
        New-Item -ItemType Directory -Force $bin | Out-Null
        Get-ChildItem -LiteralPath $programs | Move-Item -Force -Destination $bin
        [Console]::Error.WriteLine("installed the release of omghc $version in $bin")
        return $true
    } finally { Remove-Item -Recurse -Force -LiteralPath $work }
}

# `omghc update` runs its own copy of this script so.
if ($args[0] -eq '--release-of') { exit $(if (Install-Release $args[1] $args[2]) { 0 } else { 3 }) }

$origin = $commit = $null
if (Find-Program git) {
    # `omghc update` compares this commit with the newest one.
    $commit = git -C $PSScriptRoot rev-parse --verify --quiet HEAD 2>$null
    $origin = git -C $PSScriptRoot config remote.origin.url 2>$null
}
$version = (Select-String -List -LiteralPath (Join-Path $PSScriptRoot 'Cargo.toml') '^version = "(.*)"').Matches.Groups[1].Value
if ($args -notcontains '--build' -and (Install-Release $origin $version)) {
    [IO.File]::WriteAllText($record, "$commit`n$PSScriptRoot`n")
} else {
    # A shell that has only just run rustup lacks cargo's folder.
    $cargo = Find-Program 'cargo', (Join-Path $cargoHome 'bin/cargo')
    if (-not $cargo) {
        [Console]::Error.WriteLine("error: cargo was not found`nhint: install Rust from https://rustup.rs and run this again")
        exit 1
    }
    try {
        $env:OMGHC_BUILD_COMMIT = $commit
        & $cargo install --locked --force --root $root --path $PSScriptRoot
        if ($LASTEXITCODE) { exit $LASTEXITCODE }
    } finally {
        $env:OMGHC_BUILD_COMMIT = $null
    }
    Remove-Item -Force -ErrorAction Ignore -LiteralPath $record
}
if ($env:OS -ne 'Windows_NT') { & $omghc man (Join-Path $root 'share/man/man1') }
if ($args -contains '--program-only') { exit 0 }

$status = 0
if (-not (Find-Program $(if ($env:OMGHC_COPILOT) { $env:OMGHC_COPILOT } else { 'copilot' }))) {
    if (-not ($npm = Find-Program npm)) {
        [Console]::Error.WriteLine('error: Copilot CLI is missing, and so is npm, which installs it: get Node.js from https://nodejs.org')
        $status = 1
    } else {
        & $npm install --global '@github/copilot'
        if ($LASTEXITCODE) {
            # npm's own folder may need an administrator. Beside omghc, Copilot is found wherever omghc is.
            [Console]::Error.WriteLine("installing Copilot CLI in $root instead")
            & $npm install --global --prefix $(if ($env:OS -eq 'Windows_NT') { $bin } else { $root }) '@github/copilot'
            if ($LASTEXITCODE) { $status = 1 }
        }
    }
}

# It also says whether `copilot login` is still needed.
if (-not $env:PATH.Contains($bin)) { $env:PATH += [IO.Path]::PathSeparator + $bin }
& $omghc setup @($args -ne '--build')
if ($LASTEXITCODE) { exit $LASTEXITCODE }
# This script may have been let through for its own process alone.
$policy = Get-ExecutionPolicy -List | Where-Object { $_.Scope -ne 'Process' -and $_.ExecutionPolicy -ne 'Undefined' }
if (-not $policy -or @($policy)[0].ExecutionPolicy -in 'Restricted', 'AllSigned') {
    Write-Output 'PowerShell runs no profile yet. Allow it with: Set-ExecutionPolicy -Scope CurrentUser RemoteSigned'
}
exit $status
