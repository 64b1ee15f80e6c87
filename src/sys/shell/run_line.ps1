# Runs the command line in OMGHC_LINE, and fails if any of its statements does. PowerShell itself heeds only the last.
$_omLine = $env:OMGHC_LINE
$env:OMGHC_LINE = $env:OMGHC_LINE_RUNNER = $null
$OutputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
$global:_omStatus = 0
$global:_omRefusal = $null

function global:_omFail {
    $cause = if ($Error.Count) { $Error[0] }
    $isUnknown = $cause.Exception -is [Management.Automation.CommandNotFoundException]
    if ($isUnknown -and -not $cause.InvocationInfo.ScriptName) {
        $global:_omRefusal = "no program or command is named $($cause.Exception.CommandName)"
    }
    if (-not $global:_omStatus) { $global:_omStatus = if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 } }
}

function _omRefuse([string] $cause) {
    [Console]::Out.WriteLine("omghc: $cause")
    exit 127
}

$_omErrors = $null
$_omTree = [Management.Automation.Language.Parser]::ParseInput($_omLine, [ref] $null, [ref] $_omErrors)
if ($_omErrors) { _omRefuse "PowerShell can't read it: $($_omErrors[0].Message -replace '\s+', ' ')" }

$_omStatements = $_omTree.FindAll({
        $node = $args[0]
        if ($node -isnot [Management.Automation.Language.PipelineBaseAst] -or -not $node.Parent.Statements) { return $false }
        # A line that looks at the result itself decides what a failure means.
        $next = $node.Parent.Statements[$node.Parent.Statements.IndexOf($node) + 1]
        "$next" -notmatch '\$\?|\$LASTEXITCODE'
    }, $true)
foreach ($_omEnd in $_omStatements.Extent.EndOffset | Sort-Object -Descending) {
    $_omLine = $_omLine.Insert($_omEnd, '; if (-not $?) { _omFail }')
}

# `Test-Path x` and its like answer False, and count that as a success.
try {
    & ([scriptblock]::Create($_omLine)) | ForEach-Object {
        if ($_ -is [bool] -and -not $_) { _omFail }
        $_
    } | Out-Default
} catch {
    [Console]::Out.WriteLine($_)
    _omFail
} finally {
    # Also after the line's own `exit 0`.
    if ($global:_omRefusal) { _omRefuse $global:_omRefusal }
    if ($global:_omStatus) { exit $global:_omStatus }
}
exit 0
