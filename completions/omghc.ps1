# Tab for `omghc` and `__`. PowerShell completes `$ra` as a variable before it asks a command's completer, so
# this wraps the function that Tab calls. With no candidates, the usual completion takes over.
if (-not $ExecutionContext.SessionState.PSVariable.Get('OmghcNextTab')) {
    $global:OmghcNextTab = $function:TabExpansion2
}

function global:TabExpansion2 {
    $_omLine, $_omCursor = @($args | Where-Object { "$_" -notmatch '^-(inputScript|cursorColumn):?$' }) + $null
    $_omCursor = @($_omCursor)[0]
    if ($_omLine -is [string] -and $_omCursor -is [int] -and
        $_omLine.Substring(0, $_omCursor) -match '(?:^|[;|&({])\s*((?:omghc|__)\s(?:[^;|&]*\s)?)([^\s;|&]*)$') {
        $_omBefore, $_omCurrent = $Matches[1], $Matches[2]
        $_omFound = [Collections.ObjectModel.Collection[Management.Automation.CompletionResult]]::new()
        foreach ($_omCandidate in omghc "--complete=$_omCurrent" (-split $_omBefore)) {
            $_omValue, $_omHelp = $_omCandidate -split "`t"
            $_omFound.Add([Management.Automation.CompletionResult]::new($_omValue, $_omValue, 'ParameterValue', "$_omHelp "))
        }
        if ($_omFound.Count) {
            return [Management.Automation.CommandCompletion]::new($_omFound, -1, $_omCursor - $_omCurrent.Length, $_omCurrent.Length)
        }
    }
    & $global:OmghcNextTab @args
}
