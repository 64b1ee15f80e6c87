# What `__` runs. Variables start with _om so that they never hide one that a prompt names.
using namespace System.Management.Automation.Language

$_omSucceeded = $?
Set-StrictMode -Off
$_omStatus = if ($_omSucceeded) { 0 } elseif ($global:LASTEXITCODE) { $global:LASTEXITCODE } else { 1 }
$_omFlags = @('--shell=pwsh')

# The caller's own text says which $null was typed as `$ralph`, and what PowerShell made of the other words.
$_omText = $MyInvocation.Statement
if (-not $_omText) { $_omText = $MyInvocation.Line.Substring([Math]::Max($MyInvocation.OffsetInLine - 1, 0)) }
$_omCall = [Parser]::ParseInput($_omText, [ref]$null, [ref]$null).Find({ $args[0] -is [CommandAst] }, $true)
$_omWords = @()
$_omAt = 0
$_omBefore = ''
$_omProse = $_omDashes = $false
foreach ($_omElement in $_omCall.CommandElements | Select-Object -Skip 1) {
    if ($_omElement.Splatted) { break }
    $_omTyped = $_omElement.Extent.Text
    $_omValue = $args[$_omAt++]
    if ($_omTyped -eq '--' -and -not $_omDashes) {
        # PowerShell keeps the first one for itself.
        $_omDashes = $true
        $_omValue = '--'
        $_omAt--
    } elseif ($_omElement -is [CommandParameterAst] -and $_omElement.Argument) {
        $_omValue = "$_omValue$($args[$_omAt++])"
    } elseif ($_omTyped -cmatch '^\$([a-z][a-z0-9_]*)(\.\w+)+$' -and -not $ExecutionContext.SessionState.PSVariable.Get($Matches[1])) {
        # PowerShell took `$speckit.plan` for a property.
        $_omValue = $_omTyped
    } elseif ($_omTyped -cmatch '^("?)\$([a-z][a-z0-9_]*)([-". ]|$)') {
        if (-not $ExecutionContext.SessionState.PSVariable.Get($Matches[2])) {
            $_omValue = '$' + $Matches[2] + $_omValue
        } elseif (-not ($Matches[1] -or $_omProse -or $_omBefore -match '^(-[smf]|--(session|model|file|role|skill))$')) {
            $_omFlags += "--shadowed=$_omTyped"
        }
    } elseif ($_omTyped -notmatch '[$''"`(@{]') {
        # `1GB`, `007` and `yes, please` are words here, not numbers and arrays.
        $_omValue = -split $_omTyped
    }
    $_omWords += @($_omValue | Where-Object { $null -ne $_ } | ForEach-Object { "$_" })
    # A keyword can follow flags, their values, a model and other keywords, but not prose.
    if ($_omTyped -notmatch '^[-$]|-.*\d' -and $_omBefore -notlike '-*') { $_omProse = $true }
    $_omBefore = $_omTyped
}
while ($_omAt -lt $args.Count) { $_omWords += [string]$args[$_omAt++] }

# At the prompt, the words from a `#` on are part of the question, and no comment.
$_omEnding = [regex]::Escape($_omCall.Extent.Text) + '[ \t]+(#.*)'
if ($MyInvocation.CommandOrigin -eq 'Runspace' -and -not $MyInvocation.ScriptName -and
    $MyInvocation.Line.Substring([Math]::Max($MyInvocation.OffsetInLine - 1, 0)) -cmatch "^$_omEnding") {
    $_omWords += -split $Matches[1]
}

$_omOffer = $null
if ($_omWords -cmatch '^\$cmd(?![\w-])' -and $MyInvocation.CommandOrigin -eq 'Runspace' -and (Get-Module PSReadLine)) {
    $_omOffer = [IO.Path]::GetTempFileName()
    $_omFlags += "--offer-file=$_omOffer"
}

$_omWords = $_omFlags + $_omWords
# PowerShell 5.1 pastes each word into the command line as it is, so there it is escaped as Windows would read it.
$_omIsLegacy = $PSNativeCommandArgumentPassing -notin 'Standard', 'Windows'
$_omSent = @(foreach ($_omWord in $_omWords) {
    if ($_omIsLegacy -and $_omWord -match '^$|["\s]') {
        '"' + ($_omWord -replace '(\\*)("|\z)', '$1$1$2' -replace '"', '""') + '"'
    } else { $_omWord }
})
# PowerShell globs a program's arguments unless they stand in quotes. Only positions go into this code, no words.
$_omPlaces = foreach ($_omAt in 0..($_omWords.Count - 1)) {
    $(if ($_omWords[$_omAt] -match '[*?[]') { '"$($_omSent[{0}])"' } else { '$_omSent[{0}]' }) -f $_omAt
}
$_omPipe = if ($MyInvocation.ExpectingInput) { '$args[0] | ' }
$OutputEncoding = [Text.UTF8Encoding]::new($false)
$_omConsoleEncoding = [Console]::OutputEncoding
try {
    # PowerShell reads a program's output by this. A host with no console can't set it.
    try { [Console]::OutputEncoding = $OutputEncoding } catch { $_omConsoleEncoding = $null }
    if ($_omWords -cmatch '^\$why(?![\w-])') {
        # The start of this line if `__` follows a command there, else the line before.
        $_omSameLine = $MyInvocation.Line -match '^(.*[^ ;&|]) *(;|&&|\|\||\|) *__ '
        $env:OMGHC_LAST_COMMAND = if ($_omSameLine) { $Matches[1] } else { (Get-History -Count 1).CommandLine }
        $env:OMGHC_LAST_STATUS = $_omStatus
    }
    & ([scriptblock]::Create("$_omPipe omghc ask $_omPlaces")) $input
    if ($_omOffer -and ($_omCommand = [IO.File]::ReadAllText($_omOffer).TrimEnd())) {
        [Microsoft.PowerShell.PSConsoleReadLine]::AddToHistory($_omCommand)
        [Console]::Error.WriteLine('Press Up to edit or run it.')
    }
} finally {
    if ($_omConsoleEncoding) { [Console]::OutputEncoding = $_omConsoleEncoding }
    $env:OMGHC_LAST_COMMAND = $env:OMGHC_LAST_STATUS = $null
    if ($_omOffer) { [IO.File]::Delete($_omOffer) }
}
exit $LASTEXITCODE
