# Tab for `omghc` and `__`.

function __omghc_candidates
    set -l current (commandline --current-token --cut-at-cursor | string trim --left --chars '\\\'"')
    command omghc "--complete=$current" (commandline --current-process --cut-at-cursor -o) 2>/dev/null
end

function __omghc_complete
    set -l candidates (__omghc_candidates)
    set -q candidates[1]; or set candidates (__fish_complete_path (commandline --current-token))
    string join \n -- $candidates
end

complete --command omghc --command __ --erase
complete --command omghc --command __ --no-files --arguments '(__omghc_complete)'

# fish completes `$ra` as a variable before it asks a command's completer, so keywords need the Tab key itself.
function __omghc_tab
    set -l typed (commandline --current-process --cut-at-cursor)
    if string match -qr -- '^\s*(__|omghc) (.* )?\$[a-z0-9-]*$' $typed ''; and not commandline --paging-mode
        set -l keywords (__omghc_candidates | string split --fields 1 \t)
        if set -q keywords[2]
            commandline --current-token --replace -- \\(commandline --current-token)
        else if set -q keywords[1]
            commandline --current-token --replace -- "$keywords "
            return
        end
    end
    commandline --function complete
end

if status is-interactive; and not bind --user \t &>/dev/null
    bind \t __omghc_tab
    bind --mode insert \t __omghc_tab
end
