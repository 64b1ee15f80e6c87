# Builds and installs omghc, gets Copilot CLI if it is missing, and sets up your shells and Copilot.
# Run it again at any time. Arguments go to `omghc setup`. CARGO_INSTALL_ROOT picks another folder than cargo's.

function Find-Program($name) {
    # VS Code's terminals have a launcher named copilot, which is not Copilot CLI.
    Get-Command $name -CommandType Application -All -ErrorAction Ignore |
        Where-Object Source -NotMatch 'copilotCli[\\/]' | Select-Object -First 1
}

$cargoHome = if ($env:CARGO_HOME) { $env:CARGO_HOME } else { Join-Path $HOME '.cargo' }
$root = if ($env:CARGO_INSTALL_ROOT) { $env:CARGO_INSTALL_ROOT } else { $cargoHome }
$bin = Join-Path $root 'bin'
$omghc = Join-Path $bin 'omghc'

# A shell that has only just run rustup lacks cargo's folder.
$cargo = Find-Program 'cargo', (Join-Path $cargoHome 'bin/cargo')
if (-not $cargo) {
    [Console]::Error.WriteLine("error: cargo was not found`nhint: install Rust from https://rustup.rs and run this again")
    exit 1
}

try {
    # `omghc update` compares this commit with the newest one.
    if (Find-Program git) { $env:OMGHC_BUILD_COMMIT = git -C $PSScriptRoot rev-parse --verify --quiet HEAD 2>$null }
    & $cargo install --locked --force --root $root --path $PSScriptRoot
    if ($LASTEXITCODE) { exit $LASTEXITCODE }
} finally {
    $env:OMGHC_BUILD_COMMIT = $null
}
if ($env:OS -ne 'Windows_NT') { & $omghc man (Join-Path $root 'share/man/man1') }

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
& $omghc setup @args
if ($LASTEXITCODE) { exit $LASTEXITCODE }
# This script may have been let through for its own process alone.
$policy = Get-ExecutionPolicy -List | Where-Object { $_.Scope -ne 'Process' -and $_.ExecutionPolicy -ne 'Undefined' }
if (-not $policy -or @($policy)[0].ExecutionPolicy -in 'Restricted', 'AllSigned') {
    Write-Output 'PowerShell runs no profile yet. Allow it with: Set-ExecutionPolicy -Scope CurrentUser RemoteSigned'
}
exit $status
