# `__` for PowerShell. It is a script and not a function, because only `exit` lets `__ x && y` see a failure.
${alias:__} = {{script}}

# Alt-K turns the words on the command line into a command, and runs nothing.
if ((Get-Module PSReadLine) -and -not (Get-PSReadLineKeyHandler -Bound | Where-Object Key -CEQ 'Alt+k')) {
    Set-PSReadLineKeyHandler -Chord Alt+k -BriefDescription OmghcSuggest -ScriptBlock {
        $_omLine = $null
        [Microsoft.PowerShell.PSConsoleReadLine]::GetBufferState([ref] $_omLine, [ref] $null)
        if (-not $_omLine.Trim()) { return }
        $_omSaid = @(__ --once --no-stdin '$cmd' $_omLine 2>&1)
        if ($LASTEXITCODE) {
            [Console]::Error.WriteLine("`n" + ($_omSaid -join "`n"))
            [Microsoft.PowerShell.PSConsoleReadLine]::InvokePrompt($null, [Console]::CursorTop)
        } else {
            $_omSuggested = @($_omSaid | Where-Object { $_ -is [string] }) -join "`n"
            [Microsoft.PowerShell.PSConsoleReadLine]::Replace(0, $_omLine.Length, $_omSuggested)
        }
    }
}
