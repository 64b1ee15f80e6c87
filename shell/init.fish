# `__` for fish. Locals start with _om_ so that they never hide a variable that a prompt names.
#
# For one command line, an unset `$name` typed after `__` is lent its own name as its value.

set -g _omghc_word '(?:[^\s;|&()\'"<>\\\\]|\\\\.|\'[^\']*\'|"[^"]*"|\([^()]*\))+'

function __omghc_preexec --on-event fish_preexec
    set -g _omghc_line_before $_omghc_line
    set -g _omghc_line $argv[1]
    set -l _om_calls
    string match -qra -- "(?:^|[\s;|&(])__(?<_om_calls>(?: +$_omghc_word)+)" $argv[1]; or return 0
    set -g _omghc_calls $_om_calls
    for _om_name in (string match -ra -- $_omghc_word $_om_calls | string replace -rf -- '^"?\$([a-z][a-z0-9_]*)([-" :,.].*)?$' '$1')
        set -q $_om_name; and continue
        set -g $_om_name \$$_om_name
        set -ga _omghc_lent $_om_name
    end
end

function __omghc_postexec --on-event fish_postexec
    for _om_name in $_omghc_lent
        test "$$_om_name" = \$$_om_name; and set -eg $_om_name
    end
    set -g _omghc_calls
    set -g _omghc_lent
end

# Succeeds if this typed call is the one that gave _om_args, and then names the user's own variables in it.
function __omghc_match --no-scope-shadowing
    set -l _om_meant $_om_args
    set -l _om_shadowed
    set -l _om_before ''
    set -l _om_at 1
    for _om_word in (string match -ra -- $_omghc_word $argv[1])
        set -l _om_name
        set -l _om_suffix
        if test $_om_word = '$status'
            # Always set in fish, but nobody starts a prompt with it for its value.
            test "$_om_meant[$_om_at]" = $_om_status; or return 1
            set _om_meant[$_om_at] $_om_word
        else if string match -qr -- '^\$(?<_om_name>[a-z][a-z0-9_]*)(?<_om_suffix>[-:,.][a-z0-9:,.-]*|)$' $_om_word
            set -l _om_values $$_om_name"$_om_suffix"
            if test "$_om_values" != $_om_word; and not contains -- $_om_before -s -m -f --{session,model,file,role,skill}
                set -a _om_shadowed --shadowed=$_om_word
            end
            set -q _om_values[1]; or continue
            test "$_om_meant[$_om_at]" = $_om_values[1]; or return 1
            set _om_at (math $_om_at + (count $_om_values) - 1)
        else if not string match -qr -- '[$~*({]' $_om_word
            test "$_om_meant[$_om_at]" = "$(string unescape -- $_om_word)"; or return 1
        end
        # A keyword can follow flags, their values, a model and other keywords, but not prose.
        string match -qr -- '^[-$]|-.*\d' $_om_word; or string match -q -- '-*' $_om_before; or break
        set _om_before $_om_word
        set _om_at (math $_om_at + 1)
    end
    set _om_args $_om_meant
    set -a _om_flags $_om_shadowed
    return 0
end

# Adds the words from a `#` on, which fish took for a comment.
function __omghc_restore_comment --no-scope-shadowing
    set -l _om_last
    set -l _om_comment
    set -q _omghc_calls[1]; or return 0
    string match -qr -- "(?:^|[\s;|&(])__(?: +(?!#)(?<_om_last>(?>$_omghc_word)))*+ +(?<_om_comment>#.*)\$" "$_omghc_line"; or return 0
    # Of several calls on the line, only the last one has the comment.
    if set -q _omghc_calls[2]
        test "$_om_args[-1]" = "$(string unescape -- $_om_last)"; or return 0
    end
    set -a _om_args (string split --no-empty -- ' ' $_om_comment)
end

function __ --no-scope-shadowing --description 'Ask GitHub Copilot'
    set -l _om_status $status
    set -l _om_args $argv
    set -l _om_flags --shell=fish
    for _om_call in $_omghc_calls
        __omghc_match $_om_call; and break
    end
    __omghc_restore_comment

    set -l _om_recalled
    if string match -qr -- '^\$why(?![\w-])' $_om_args ''
        # The start of this line if `__` follows a command there, else the line before.
        set -l _om_command
        set -l _om_joint
        string match -qr -- '(?s)^(?<_om_command>.*[^ ;&|]) *(?<_om_joint>; *(?:or|and)?|&&|\|\||\|) *__ ' "$_omghc_line"
        or set _om_command $_omghc_line_before
        set _om_recalled "OMGHC_LAST_COMMAND=$_om_command"
        test "$_om_joint" = '|'; or set -a _om_recalled OMGHC_LAST_STATUS=$_om_status
    end
    set -l _om_offer
    if string match -qr -- '^\$cmd(?![\w-])' $_om_args ''; and status is-interactive; and isatty stdout
        set _om_offer (mktemp)
    end

    command env $_om_recalled omghc ask $_om_flags --offer-file=$_om_offer $_om_args
    set _om_status $status
    if set -q _om_offer[1]
        test -s $_om_offer; and commandline --replace -- (string collect <$_om_offer)
        command rm -f -- $_om_offer
    end
    return $_om_status
end

# In fish 3 a `?` is a wildcard, so Enter first escapes those that are typed after `__`.
function __omghc_enter
    set -l _om_typed (commandline | string collect)
    set -l _om_before '(?:[^;|&()\'"<>?\\\\\n]|\\\\.|\'[^\']*\'|"[^"]*"|\([^()]*\))*'
    set -l _om_kept (string replace -ra -- "(?:(?:^|[\s;|&(])__ |\G(?!^))$_om_before\K\?" '\\\\?' "$_om_typed" | string collect)
    test "$_om_kept" = "$_om_typed"; or commandline --replace -- $_om_kept
    for _om_step in $argv
        if contains -- $_om_step (bind --function-names)
            commandline --function $_om_step
        else
            eval $_om_step
        end
    end
end

# At the first prompt, plugins have bound their own Enter.
function __omghc_bind_enter --on-event fish_prompt
    functions --erase __omghc_bind_enter
    status test-feature qmark-noglob; and return
    for _om_mode in default insert
        for _om_key in \r \n
            set -l _om_steps (bind --user --mode $_om_mode $_om_key 2>/dev/null | string replace -r -- '^.*? \\\\[rn] ' '')
            set -q _om_steps[1]; or set _om_steps execute
            string match -q -- '*__omghc_enter*' $_om_steps; and continue
            set -l _om_then
            test $_om_mode = default; and string match -qr -- 'vi|hybrid' "$fish_key_bindings"; and set _om_then --sets-mode insert
            bind --mode $_om_mode $_om_then $_om_key "__omghc_enter $_om_steps"
        end
    end
end

# Turns the words on the command line into a command, and runs nothing.
function __omghc_suggest
    set -l _om_words (commandline | string collect)
    string match -qr -- '\S' "$_om_words"; or return 0
    echo >&2
    set -l _om_command (command omghc ask --shell=fish --once --no-stdin '$cmd' "$_om_words" | string collect)
    test -z "$_om_command"; or commandline --replace -- $_om_command
    commandline --function repaint
end

# At the first prompt, plugins have bound their own keys.
function __omghc_bind_suggest --on-event fish_prompt
    functions --erase __omghc_bind_suggest
    bind --user \ek &>/dev/null; or bind \ek __omghc_suggest
end
